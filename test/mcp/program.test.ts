import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, it } from 'vitest';
import { toolName } from '../../packages/poly-agent/src/mcp/program/names.ts';
import { edit, PASSPHRASE, poly, project, REFUND, read, withOwnConfiguration } from '../admission/projects.ts';
import { shopSource, startPayments } from '../run/shop.ts';
import { connect } from './client.ts';
import { deskWithBot } from './desk.ts';

withOwnConfiguration();

const asBot = (root, ...more) => connect(['run', root, '--mcp', '--key', 'bot', ...more]);
const ask = (order, cents, more = {}) => ({ key: 'main', data: { order, cents }, ...more });

it('an agent has the actions that poly.json lists, and a rejection says why and what is enabled', async () => {
  const root = await deskWithBot({ agent: ['refunds.Desk.Ask', 'refunds.Desk.Approve', 'refunds.Desk.Decline'] });
  const { call, client, names, faults } = await asBot(root);
  expect(await names()).toEqual(['Desk_Ask', 'Desk_Approve', 'Desk_Decline', 'create', 'show', 'put', 'whoami']);
  const fits = new Ajv({ allowUnionTypes: true }).compile((await client.listTools()).tools[0].inputSchema);
  expect([ask('A', 5), ask('A', -1), { key: 'main' }].map((args) => fits(args))).toEqual([true, false, false]);

  const { json: made } = await call('create', { machine: 'refunds.Desk', key: 'main' });
  expect(made).toMatchObject({
    created: true,
    enabled: [{ tool: 'Desk_Ask', example: { order: '<OrderId>', cents: 1 } }],
  });
  const first = await call('Desk_Ask', ask('A-1', 25_000, { actionId: 'one' }));
  expect(first).toMatchObject({ isError: false, json: { id: made.id, seq: 1, state: { askedBy: 'bot' } } });
  expect(await call('Desk_Ask', ask('A-1', 25_000, { actionId: 'one' }))).toEqual(first);

  const busy = await call('Desk_Ask', ask('A-2', 500));
  expect(busy).toMatchObject({ isError: true, json: { stepKind: 'rejected', rejectReason: 'desk-busy' } });
  expect(busy.json.enabled).toEqual([{ action: 'Decline', tool: 'Desk_Decline', example: {} }]);
  expect(readFileSync('docs/agents.md', 'utf8')).toContain(`\`\`\`text\n${busy.text.replace(made.id, 'ID')}\n\`\`\``);
  expect((await call('Desk_Approve', { id: made.id })).text).toContain('Your key lacks a claim');
  expect((await call('Desk_Decline', { id: made.id })).json.state.phase).toBe('Idle');
  expect((await call('show', { key: 'main' })).json).toMatchObject({ id: made.id, state: { phase: 'Idle' } });

  for (const [tool, args, message] of [
    ['Desk_Ask', ask('A', 'many', { key: 'other' }), 'cents'],
    ['Desk_Ask', ask('\ud800', 1, { key: 'other' }), 'half of a character'],
    ['Desk_Ask', ask('A', 1, { claims: { role: 'Manager' } }), 'no argument `claims`'],
    ['Desk_Ask', ask('A', 1, { id: made.id }), 'not both'],
    ['Desk_Ask', ask('A', 1, { actionId: 'one' }), 'was used for step 1'],
    ['show', { key: 'other' }, 'no such instance'],
    ['show', { id: 'a\0' }, 'no such instance'],
    ['put', { text: 'a', source: 'crm' }, 'does not list bot'],
    ['put', { base64: 'not base64!' }, 'is not base64'],
  ])
    expect(await call(tool, args)).toMatchObject({ isError: true, text: expect.stringContaining(message) });
  expect((await call('put', { text: 'Dear Ada' })).json.id).toMatch(/^[0-9a-f]{64}$/);
  expect(faults).toEqual([]);

  expect(poly(['keys', 'revoke', 'bot']).status).toBe(0);
  await expect
    .poll(async () => (await call('show', { key: 'main' })).json.error?.code, { timeout: 10_000 })
    .toBe('unauthenticated');
  expect((await call('Desk_Ask', ask('A-3', 500))).text).toContain('revoked');
});

it('completions and timer actions cannot be called, and an effect with no mandate is denied with its reason', async () => {
  const { url, requests } = await startPayments();
  const { call, names } = await asBot(await deskWithBot({ program: shopSource({ url }), agent: ['shop.Case.*'] }));
  expect(await names()).toEqual(['Case_Ask', 'create', 'show', 'put', 'whoami']);
  for (const action of ['Sent', 'Rest'])
    await expect(call(`Case_${action}`, { key: 'a' })).rejects.toThrow('not found');
  expect((await call('create', { machine: 'shop.Clerk' })).isError).toBe(true);

  const denied = await call('Case_Ask', { key: 'a', data: { order: 'A', byWire: false, clerk: null } });
  const effects = [{ kind: 'payments.refund', status: 'denied', reason: 'no-mandate' }];
  expect(denied).toMatchObject({ isError: true, json: { stepKind: 'accepted', effects, terminal: true, enabled: [] } });
  expect(denied.text).toContain('is denied, and was not carried out. Reason: no-mandate');
  expect((await call('show', { key: 'a' })).json.effects).toMatchObject(effects);
  expect(requests).toEqual([]);
});

it("an agent that tries to sign a person's record cannot, by a tool, by its own key or by a person's", async () => {
  const root = await deskWithBot();
  const certificate = read(root, 'poly.cert');
  const { call } = await connect(['run', root, '--mcp', '--key', 'bot'], { env: { POLY_PASSPHRASE: PASSPHRASE } });
  for (const tool of ['admit', 'accept', 'approve', 'mandate', 'grant', 'reconcile', 'Desk_Approve'])
    await expect(call(tool)).rejects.toThrow('not found');
  expect((await call('Desk_Ask', ask('A', 5, { caller: 'alice' }))).isError).toBe(true);

  for (const key of [['alice'], ['dev', '--dev']]) {
    if (key[0] === 'dev') poly(['init', root, '--dev']);
    const refused = poly(['run', root, '--mcp', '--key', ...key], { input: '' });
    expect(refused).toMatchObject({ status: 4, stdout: '', stderr: expect.stringContaining("is a person's key") });
  }
  expect(poly(['run', root, '--mcp'], { input: '' })).toMatchObject({ status: 64, stdout: '' });

  edit(root, 'poly.json', 'Desk.Ask', 'Desk.*');
  expect(poly(['admit', root, '--key', 'bot'])).toMatchObject({ status: 4, stderr: expect.stringContaining('agent') });
  for (const more of [[], ['--dev']])
    expect(poly(['run', root, '--mcp', '--key', 'bot', ...more], { input: '' })).toMatchObject({
      status: 4,
      stdout: '',
    });
  expect(read(root, 'poly.cert')).toBe(certificate);
});

it('with --dev the program is admitted first, and an agent has no action by default', async () => {
  await deskWithBot();
  const root = project(REFUND);
  const { client, names } = await asBot(root, '--dev');
  expect([await names(), existsSync(join(root, 'poly.cert'))]).toEqual([['put', 'whoami'], true]);
  expect(client.getInstructions()).toContain('callers.agent');
});

it('an agent deploys a configuration once, and acts on its instances by id', async () => {
  const program = readFileSync('seeds/booking/booking.poly', 'utf8');
  const { call } = await asBot(await deskWithBot({ program, agent: ['bookings.Guest.Choose'] }));
  const deploy = async () => (await call('deploy', { configuration: 'last-seat', key: 'k' })).json;
  const { instances } = await deploy();
  expect(await deploy()).toEqual({ created: false, instances });
  expect((await call('Guest_Choose', { id: instances['guests[0]'] })).json.stepKind).toBe('accepted');
  expect((await call('Guest_Choose', { id: instances.seat })).text).toContain('is not an instance of bookings.Guest');
  expect((await call('show', { id: instances.seat })).json.error.code).toBe('forbidden');
});

it('tools have distinct names that any host takes', () => {
  const all = [
    'a.Desk.Ask',
    'b.Desk.Ask',
    'a.X_Y.Z',
    'a.X.Y_Z',
    'a.Till.Öffnen',
    'a.Till.Äffnen',
    `a.Till.${'L'.repeat(70)}`,
    'a.Till.Pay',
  ];
  const names = all.map((full) => toolName(full, all));
  expect([names[0], names[1], names[7], new Set(names).size]).toEqual(['a_Desk_Ask', 'b_Desk_Ask', 'Till_Pay', 8]);
  for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
});
