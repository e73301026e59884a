import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { admit, build } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { project, REFUND, read, STOCK, withOwnConfiguration } from './projects.ts';

withOwnConfiguration();

async function manifestOf(root) {
  expect(await build(root)).toMatchObject({ built: true });
  return JSON.parse(read(root, 'build/manifest.json'));
}

const NO_TARGET = STOCK.replace(/targets.*/, '');
const TWO_TARGETS = STOCK.replace(/"https.*"/, '[$&, "https://b.example.com"]');
const TRIAGE = `module mail service machine Box { state { asked: bool = false } action Ask() action Done()
  decision spam() -> bool { provider "model" labels { read:private } timeout 5s ok -> Done() failed -> Done() }
  on Ask { require !asked else reject "busy" asked' = true decide spam() } on Done { asked' = false } }`;

it('by default an effect is posted to its target, and only an agent may dispatch nothing', async () => {
  const open = ['Ask', 'Approve', 'Decline'];
  expect((await manifestOf(project())).machines).toMatchObject([
    {
      callable: { person: open, host: open, agent: [] },
      effects: [{ marginMs: 300_000, performer: { kind: 'http', url: 'https://payments.example.com/v1/refunds' } }],
    },
  ]);
});

it('callers are given what poly.json lists', async () => {
  const callers = { person: ['refunds.Desk.*'], agent: ['refunds.Desk.Ask'], host: [] };
  const [{ callable }] = (await manifestOf(project(REFUND, { callers }))).machines;
  expect(callable).toEqual({ person: ['Ask', 'Approve', 'Decline'], agent: ['Ask'], host: [] });
});

it("a configuration's instances start as it says, with a used machine under its own name", async () => {
  const town = `module town use shop
    service machine Buyer { state { from: Ref<shop.Stock> = none, done: bool = false } action Buy()
      on Buy { require !done && from != none else reject "no" done' = true send from <- Take() } }
    configuration day { stock: shop.Stock { left: 2 } buyers[1]: Buyer { from: stock } inputs { buyers[*].Buy } bounds { transit 1 } }`;
  expect((await manifestOf(project(STOCK, {}, { 'town.poly': town }))).configurations).toEqual([
    {
      name: 'town.day',
      instances: [
        { name: 'stock', machine: 'shop.Stock', state: { left: 2 } },
        { name: 'buyers[0]', machine: 'town.Buyer', state: { from: 'stock', done: false } },
      ],
    },
  ]);
});

it.each([
  [NO_TARGET, {}, 'Under "effects", write "orders.ship": { "host": true }'],
  [TRIAGE, {}, 'Under "providers", write "model": { "host": true }'],
  [TWO_TARGETS, {}, '"orders.ship" has several targets'],
  [STOCK, { effects: { 'orders.ship': { http: { url: 'https://ship.example.com/v12' } } } }, 'is outside the targets'],
  [STOCK, { effects: { 'order.ship': { host: true } } }, 'did you mean `orders.ship`?'],
  [
    STOCK,
    { effects: { 'orders.ship': { handler: 'ship.ts' } } },
    'names the handler ship.ts, and there is no such file',
  ],
  [STOCK, { providers: { model: { host: true } } }, 'a provider that the program does not have'],
  [
    STOCK,
    { environments: { test: { 'https://shop.example.com': 'http://127.0.0.1:1' } } },
    'did you mean `https://ship.example.com`?',
  ],
  [REFUND, { callers: { agent: ['Ask'] } }, 'did you mean `refunds.Desk.Ask`?'],
  [REFUND, { callers: { agent: ['refunds.Desk.Settled'] } }, 'only the runtime may offer'],
])('poly.json must fit the program (%#)', async (program, settings, message) => {
  await expect(build(project(program, settings))).rejects.toThrow(message);
});

it('`dev` writes a poly.json that hands what has no target to the host, and never overwrites one', async () => {
  const root = folderWith({ 'a.poly': NO_TARGET, 'b.poly': TRIAGE });
  expect(await admit(root, { dev: true })).toMatchObject({ admitted: true });
  expect(JSON.parse(read(root, 'poly.json'))).toMatchObject({
    project: expect.stringMatching(/^poly-check-\w+-[\da-f]{8}$/),
    effects: { 'orders.ship': { host: true } },
    providers: { model: { host: true } },
  });
  expect(read(root, '.poly/.gitignore')).toBe('*\n');
  const mine = project(NO_TARGET);
  const before = read(mine, 'poly.json');
  await expect(admit(mine, { dev: true })).rejects.toThrow('nothing carries out "orders.ship"');
  expect(read(mine, 'poly.json')).toBe(before);
});

it('`dev` writes no poly.json from a program that has an error', async () => {
  const root = folderWith({ 'a.poly': NO_TARGET.replace('left - 1', 'lfet') });
  expect(await admit(root, { dev: true })).toMatchObject({ verdict: 'REFUSED', diagnostics: [{ code: 'PL1001' }] });
  expect(existsSync(join(root, 'poly.json'))).toBe(false);
});

it('the example of docs/project.md builds with the refund seed', async () => {
  const [, example] = /```json\n(.*?)```/s.exec(readFileSync('docs/project.md', 'utf8'));
  const manifest = await manifestOf(folderWith({ 'refund.poly': REFUND, 'poly.json': example }));
  expect(manifest.machines[0].effects[0].performer.credential).toBe('payments');
  expect(manifest.environments).toEqual([
    { name: 'staging', targets: [{ target: 'https://payments.example.com', base: 'http://127.0.0.1:4010' }] },
  ]);
});
