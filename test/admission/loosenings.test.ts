import { accept, admit } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { edit, project, STOCK, settings, statementOf, withOwnConfiguration } from './projects.ts';

withOwnConfiguration();

const DESK = `module desk
audience { everyone < customer < staff }
budget refunds { cap cents 500 per day }
credential bank: oauth { scopes { refund, read } }
service machine Desk {
  state { asked: bool = false }
  action Ask(amount: 0..3, account: Content, who: Principal)
  effect refund(amount: 0..3, account: Content, who: Principal) { kind "bank.refund"
    labels { egress:external } class reversible
    envelope account
    audience customer for who
    freshness 10m
    budget refunds cost amount
    uses bank { refund }
  }
  on Ask { require !asked else reject "asked" asked' = true emit refund(amount, account, who) }
}
`;
const DEV = { dev: true, threads: 1 };
const EFFECT = 'loosened:desk.Desk.refund';

async function admittedDesk() {
  const sources = { crm: { trusted: true, keys: ['alice'] }, inbox: { trusted: false } };
  const root = folderWith({
    'desk.poly': DESK,
    'poly.json': settings({ sources, effects: { 'bank.refund': { host: true } } }),
  });
  expect(await admit(root, DEV)).toMatchObject({ admitted: true, diagnostics: [] });
  return root;
}

it.each([
  ['envelope account', '', [EFFECT]],
  ['audience customer for who', 'audience staff for who', [EFFECT]],
  [' for who', '', [EFFECT]],
  ['customer < staff', 'staff < customer', [EFFECT]],
  ['freshness 10m', 'freshness 11m', [EFFECT]],
  ['cost amount', 'cost 1', [EFFECT]],
  ['uses bank { refund }', 'uses bank { read }', [EFFECT]],
  [
    'who) }\n}',
    'who) emit other() }\n  effect other() { kind "bank.refund" labels { egress:external } class reversible }\n}',
    ['loosened:desk.Desk.other'],
  ],
  ['500 per day', '501 per day', ['budget:refunds']],
  ['500 per day', '500 per hour', ['budget:refunds']],
  ['500 per day', '500 per day on exhausted escalate', ['budget:refunds']],
  ['"trusted": false', '"trusted": true', ['trusted:inbox']],
  ['"alice"', '"alice", "helper"', ['trusted:crm']],
  ['500 per day', '499 per month', []],
  ['freshness 10m', 'freshness 9m', []],
  ['audience customer for', 'audience everyone for', []],
  ['uses bank { refund }', 'uses bank { refund, read }', []],
  ['machine Desk', 'machine Counter', []],
  ['"trusted": true', '"trusted": false', []],
])('%j changed to %j raises %j', async (from, to, ids) => {
  const root = await admittedDesk();
  edit(root, from.startsWith('"') ? 'poly.json' : 'desk.poly', from, to);
  const { admitted, objections } = await admit(root, DEV);
  expect([admitted, objections.map(({ id }) => id)]).toEqual([ids.length === 0, ids]);
});

it('a new name hides no dropped clause, and an acceptance lets it through', async () => {
  const root = await admittedDesk();
  edit(root, 'desk.poly', 'machine Desk', 'machine Counter');
  edit(root, 'desk.poly', 'envelope account', '');
  for (const file of ['desk.poly', 'poly.json']) edit(root, file, 'bank.refund', 'bank.pay');
  const id = 'loosened:desk.Counter.refund';
  const message = 'the effect desk.Counter.refund drops or loosens `envelope account` of desk.Desk.refund';
  expect((await admit(root, DEV)).objections).toEqual([{ id, message, accepted: null }]);
  await accept(root, { ...DEV, ids: [id], reason: 'the bank checks the account' });
  expect((await admit(root, DEV)).admitted).toBe(true);
});

it('the certificate of a program without clauses says nothing of the gate', async () => {
  const root = project(STOCK);
  await admit(root, DEV);
  expect(JSON.stringify(statementOf(root))).not.toContain('"gate"');
  expect(JSON.stringify(statementOf(await admittedDesk()))).toContain('"gate"');
});
