import { loadForTest } from '@poly-lang/poly/testing';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../cli.ts';

const PAY = 'bank.pay';
const FILES = {
  'desk.poly': `
module desk
budget refunds { cap cents 1000 per day on exhausted escalate }
credential bank: oauth { scopes { refund, read } }
quantity Cents 0..1000000
service machine Desk {
  state { flip: bool = false }
  action Ask(amount: Cents, to: Content)
  effect pay(amount: Cents, to: Content) {
    kind "bank.pay" labels { egress:external } class irreversible targets { egress: "https://bank.example.com/pay" }
    idempotent header "Idempotency-Key" window 24h
    envelope to
    budget refunds cost amount
    uses bank { refund }
  }
  on Ask(amount, to) { flip' = !flip emit pay(amount: amount, to: to) }
}`,
  'poly.json': JSON.stringify({
    format: 1,
    project: 'desk',
    credentials: { bank: { env: 'BANK_KEY' } },
    callers: { agent: ['*'] },
    sources: { crm: { trusted: true } },
  }),
};

async function openDesk(files = {}) {
  const rt = await loadForTest(folderWith({ ...FILES, ...files }));
  onTestFinished(() => rt.close());
  rt.script(PAY, 'ok');
  const [{ id }, trusted] = [await rt.create('desk.Desk'), await rt.put('DE02', { source: 'crm' })];
  async function lastRuling() {
    await rt.settle();
    const { type, reason } = (await rt.ledger(id)).findLast(({ type }) => /^(allowed|denied|escalated)$/.test(type));
    return reason ? `${type}: ${reason}` : type;
  }
  const ask = (amount, { by = rt, to = trusted } = {}) => by.dispatch(id, 'Ask', { amount, to }).then(lastRuling);
  return { rt, ask, lastRuling };
}

it('needs a grant that stands, and a body from a trusted source', async () => {
  const { rt, ask } = await openDesk();
  const ungranted = await ask(1);
  expect(ungranted).toMatch(/^denied: .*grant/);
  await rt.grant('bank', ['refund'], { expiresIn: '1h' });
  await rt.restart();
  expect([await ask(2), await ask(3, { to: await rt.put('XX99') })]).toEqual([
    'allowed',
    expect.stringMatching(/^denied: .*origin/),
  ]);
  await rt.advance('1h');
  expect(await ask(4)).toBe(ungranted);
  await rt.revoke(await rt.grant('bank', ['refund']));
  expect(await ask(5)).toBe(ungranted);
  expect(rt.requests().map(({ json }) => json)).toEqual([{ amount: 2, to: 'DE02' }]);
});

it('holds an agent to its mandate, and to one that was passed on', async () => {
  const { rt, ask } = await openDesk();
  await rt.grant('bank', ['refund']);
  const [helper, junior] = ['helper', 'junior'].map((name) => ({ by: rt.asAgent(name) }));
  const denied = expect.stringMatching(/^denied: .*mandate/);
  expect(await ask(1, helper)).toEqual(denied);
  const parent = await rt.mandate('helper', [{ kind: PAY, ceilings: { amount: 50 } }]);
  await rt.advance('1m');
  await rt.mandate('junior', [{ kind: PAY, values: { amount: [5] } }], { parent });
  await expect(rt.mandate('junior', [PAY], { parent })).rejects.toThrow('wider');
  await rt.restart();
  const rulings = [await ask(50, helper), await ask(51, helper), await ask(5, junior), await ask(6, junior)];
  expect(rulings).toEqual(['allowed', denied, 'allowed', denied]);
  await rt.revoke(parent);
  expect([await ask(5, junior), await ask(99)]).toEqual([denied, 'allowed']);
});

it('lets the test approve or deny what waits, or leave it to its deadline', async () => {
  const { rt, ask, lastRuling } = await openDesk();
  await rt.grant('bank', ['refund']);
  for (const amount of [1001, 1002, 1003]) expect(await ask(amount)).toMatch(/^escalated: .*budget/);
  const [first, second, third] = await rt.inbox();
  await rt.approve(first.intent);
  expect(await lastRuling()).toBe('allowed');
  await rt.deny(second.intent);
  expect([await lastRuling(), await rt.inbox()]).toEqual(['denied: person', [third]]);
  await expect(rt.approve(second.intent)).rejects.toMatchObject({ code: 'not-found' });
  await rt.advance(third.deadline - rt.now());
  expect([await lastRuling(), rt.requests().map(({ data }) => data.amount)]).toEqual(['denied: unanswered', [1001]]);
});

it("asks the project's policy", async () => {
  const { rt, ask } = await openDesk({
    'desk.policy.poly': `module desk.rules
      policy limits { scope "desk" obligation closed "The desk is closed." rule { require false else deny } }`,
  });
  await rt.grant('bank', ['refund']);
  expect(await ask(1)).toMatch(/^denied: .*closed/);
});

it('names what a record gets wrong', async () => {
  const { rt } = await openDesk();
  for (const [call, message] of [
    [() => rt.grant('bnak', ['refund']), 'did you mean `bank`'],
    [() => rt.grant('bank', 'refund'), 'must be a list'],
    [() => rt.grant('bank', ['refund'], { expires: '1h' }), 'no option `expires`'],
    [() => rt.mandate('helper', ['bank.pya']), 'did you mean `bank.pay`'],
    [() => rt.mandate('helper', [{ kind: PAY, ceilings: { cents: 1 } }]), 'no parameter `cents`'],
    [() => rt.mandate('helper', [PAY], { parent: 'x' }), 'an id that `mandate` gave'],
    [() => rt.revoke('x'), 'an id that `grant` or `mandate` gave'],
  ])
    await expect(call()).rejects.toThrow(message);
});
