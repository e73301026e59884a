import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { accept, admit, build, verify } from '@poly-lang/api';
import { describe, expect, it } from 'vitest';
import { openProject } from '../../packages/poly-api/src/admission/open.ts';
import { exampleOf } from '../../packages/poly-report/src/explain/explanation.ts';
import { EXPLANATIONS } from '../../packages/poly-report/src/explain/explanations.ts';
import { folderWith } from '../cli.ts';
import { edit, project, read, STOCK, startAsAlice, statementOf, withOwnConfiguration } from './projects.ts';

withOwnConfiguration();

const DEV = { dev: true };
const idsOf = ({ objections }) => objections.filter(({ accepted }) => !accepted).map(({ id }) => id);
const accepting = (root, ...ids) => accept(root, { ...DEV, ids, reason: 'known' });

async function admitted(program = STOCK, options = DEV) {
  const root = project(program);
  expect(await admit(root, options)).toMatchObject({ admitted: true });
  return root;
}

it.each([
  ...['PL3904', 'PL3901', 'PL5301', 'PL3902', 'PL4003', 'PL4004', 'PL4005', 'PL1001'].map((code) => [
    code,
    exampleOf(EXPLANATIONS[code].example).failing,
    {},
  ]),
  ['PL3903', STOCK, { maxStates: 2 }],
  ['PL3903', STOCK, { signal: AbortSignal.abort() }],
  ['PL3904', 'module empty', {}],
])('%s blocks admission, and cannot be accepted', async (code, program, limits) => {
  const root = folderWith({ 'main.poly': program });
  const options = { ...DEV, ...limits };
  const { diagnostics, ...result } = await admit(root, options);
  const [{ machine, subject }] = diagnostics.filter((each) => each.code === code);
  expect(result).toMatchObject({ admitted: false, digest: null, objections: [] });
  const ids = [`${code}:${machine}.${subject}`];
  expect(await accept(root, { ...options, ids, reason: 'please' })).toMatchObject({ digest: null, objections: [] });
  expect(await admit(root, options)).toMatchObject({ admitted: false });
  expect(['build', 'poly.cert', 'poly.accepted'].filter((path) => existsSync(join(root, path)))).toEqual([]);
});

it.each([{ sample: 5 }, { set: { MOST: 9 } }])('a build does not take %j', async (options) => {
  await expect(admit(project(STOCK), { ...DEV, ...options })).rejects.toThrow('as it is written');
});

describe('a finding', () => {
  const BROKEN = STOCK.replace('invariant', 'invariant full: left == 3 invariant some: left > 0 invariant');
  const [FULL, SOME] = ['full', 'some'].map((name) => `PL3001:shop.Stock.${name}`);

  it('blocks until each is accepted, and the certificate then says so', async () => {
    const root = project(BROKEN);
    expect(idsOf(await admit(root, DEV))).toEqual([FULL, SOME]);
    await accepting(root, FULL);
    expect(idsOf(await admit(root, DEV))).toEqual([SOME]);
    expect(await build(root, DEV)).toMatchObject({ built: false });
    await accepting(root, SOME);
    expect(await admit(root, DEV)).toMatchObject({ admitted: true, verdict: 'FINDINGS' });
    rmSync(join(root, 'poly.accepted'));
    expect(await admit(root, DEV)).toMatchObject({ admitted: true });
    const { verified, certificate } = await verify(root, { ...DEV, rebuild: true });
    expect([verified, certificate.acceptances.map(({ id }) => id)]).toEqual([true, [FULL, SOME]]);
  });

  it('is accepted for one program only', async () => {
    const root = project(BROKEN);
    await accepting(root, FULL, SOME);
    edit(root, 'main.poly', 'left - 1', '0');
    expect(idsOf(await admit(root, DEV))).toEqual([FULL, SOME]);
  });

  it('is not accepted by a development key, for a person who admits', async () => {
    const root = project(BROKEN);
    await accepting(root, FULL, SOME);
    await startAsAlice();
    expect(idsOf(await admit(root))).toEqual([FULL, SOME]);
  });

  it('needs its exact id, and a reason', async () => {
    await expect(accepting(project(BROKEN), 'PL3001:shop.Stock.ful')).rejects.toThrow(`did you mean \`${FULL}\``);
    await expect(accept(project(BROKEN), { ids: [FULL], reason: ' ' })).rejects.toThrow('needs a reason');
  });
});

describe('after a certificate', () => {
  it.each([
    ['layout and comments', 'bounded: within(left)', 'bounded :\n // why\n (within( left ))', []],
    ['a constant that no property uses', 'UNUSED = 1', 'UNUSED = 2', []],
    ['a field before the one that it reads', 'state {', 'state { open: bool = true,', []],
    ['one more property', 'invariant', 'invariant low: left < 4 invariant', []],
    ['a deleted property', 'invariant bounded: within(left)', '', ['gone:shop.Stock.bounded']],
    ['a renamed machine', 'Stock', 'Shelf', ['gone:shop.Stock.bounded']],
    ['a weakened property', 'within(left)', 'within(left) || true', ['changed:shop.Stock.bounded']],
    ['a function that it uses', 'n <= MOST', 'n <= MOST + 1', ['changed:shop.Stock.bounded']],
    ['a constant that its function uses', 'MOST = 3', 'MOST = 9', ['changed:shop.Stock.bounded']],
    ['a new `once per`', 'reversible', 'reversible once per order', ['once-per:orders.ship']],
  ])('%s raises what it should', async (_, from, to, ids) => {
    const root = await admitted();
    const certificate = read(root, 'poly.cert');
    edit(root, 'main.poly', from, to);
    const result = await admit(root, DEV);
    expect([idsOf(result), result.admitted]).toEqual([ids, ids.length === 0]);
    expect(read(root, 'poly.cert') === certificate).toBe(ids.length > 0);
    await accepting(root, ...ids);
    expect(await admit(root, DEV)).toMatchObject({ admitted: true });
  });

  it('a machine cannot leave the check for deadlock unnoticed', async () => {
    const root = await admitted(STOCK.replace('service ', '').replace('action', 'terminal left == 0 action'));
    writeFileSync(join(root, 'main.poly'), STOCK);
    expect(idsOf(await admit(root, DEV))).toEqual(['service:shop.Stock']);
  });

  it('an accepted `once per` is carried forward, and is remembered while its kind is away', async () => {
    const root = await admitted();
    expect(openProject(root, DEV).build.oncePerAccepted).toEqual([]);
    edit(root, 'main.poly', 'reversible', 'reversible once per order');
    await accepting(root, 'once-per:orders.ship');
    await admit(root, DEV);
    edit(root, 'main.poly', 'orders.ship', 'orders.post');
    await admit(root, DEV);
    expect(openProject(root, DEV).build.oncePerAccepted).toEqual(['orders.ship']);
    writeFileSync(join(root, 'main.poly'), STOCK);
    expect(idsOf(await admit(root, DEV))).toEqual(['once-per:orders.ship']);
  });

  it('deleting, damaging, replacing or rolling back poly.cert is no way to drop a rule', async () => {
    await startAsAlice();
    const weaker = STOCK.replace('invariant bounded: within(left)', '');
    const root = await admitted(weaker, {});
    const [path, older] = [join(root, 'poly.cert'), read(root, 'poly.cert')];
    writeFileSync(join(root, 'main.poly'), STOCK);
    await admit(root);
    writeFileSync(join(root, 'main.poly'), weaker);
    for (const meddle of [
      () => rmSync(path),
      () => admit(root, DEV),
      () => writeFileSync(path, '<<<<<<< HEAD'),
      () => writeFileSync(path, older),
    ]) {
      await meddle();
      expect(idsOf(await admit(root))).toEqual(['gone:shop.Stock.bounded']);
    }
  });

  it('a damaged poly.cert is not passed over where it is all there is', async () => {
    const root = await admitted();
    writeFileSync(join(root, 'poly.cert'), '{}');
    await expect(admit(root, DEV)).rejects.toThrow('cannot be compared with this build');
  });
});

it.each([
  ['', 'envelope body', { envelopes: ['body'] }],
  ['', 'freshness 1h', { freshnessMs: 3_600_000 }],
  ['audience { Public < Own < Secret }', 'audience Own', { audience: { classes: ['Public', 'Own'], owner: null } }],
  ['budget day { cap eur 5 per day }', 'budget day cost 0.5', { costs: [{ budget: 'day', amount: '0.5' }] }],
  [
    'credential bank: oauth { scopes { pay } }',
    'uses bank { pay }',
    { uses: [{ credential: 'bank', scopes: ['pay'] }] },
  ],
])('%s %s is bound in a format that an older Poly refuses', async (declaration, clause, limits) => {
  const root = folderWith({
    'poly.json': JSON.stringify({ format: 1, project: 'mail', effects: { post: { host: true } } }),
    'main.poly': `module mail ${declaration} service machine Box { state { sent: bool = false } action Send(body: Content)
      effect post(body: Content) { labels { write:store } ${clause} }
      on Send { require !sent else reject "sent" sent' = true emit post(body) } }`,
  });
  expect(await admit(root, DEV)).toMatchObject({ admitted: true });
  expect(JSON.parse(read(root, 'build/manifest.json'))).toMatchObject({
    format: 2,
    machines: [{ effects: [{ limits }] }],
  });
});

it.each([
  ['a policy of no program', 'other.policy.poly', 'module p policy q { scope "shop" }', 'PL1001', 'other.poly'],
  ['a machine that two files declare', 'copy.poly', STOCK, 'PL1002', 'shop.Stock'],
  [
    'two rules of `once per` for one kind',
    'other.poly',
    STOCK.replace('shop', 'other').replace('reversible', 'reversible once per order'),
    'PL1002',
    'orders.ship',
  ],
])('%s is refused', async (_, file, text, code, subject) => {
  const result = await admit(project(STOCK, {}, { [file]: text }), DEV);
  expect(result).toMatchObject({ admitted: false, verdict: 'REFUSED', diagnostics: [{ code, subject }] });
});

it('the certificate is an in-toto statement that records the check and what it assumes', async () => {
  const effects = `effect pay() { labels { write:store } class irreversible idempotent header "Key" window 10m retry { attempts 2 } }
    effect put() { labels { write:store } class irreversible idempotent by nature "http.put" }`;
  const root = folderWith({
    'main.poly': STOCK.replace('action', `${effects} action`).replace('emit ship', 'emit pay() emit put() emit ship'),
  });
  expect((await admit(root, DEV)).diagnostics).toEqual([]);
  const { _type, predicate } = statementOf(root);
  expect([JSON.parse(read(root, 'poly.cert')).payloadType, _type]).toEqual([
    'application/vnd.in-toto+json',
    'https://in-toto.io/Statement/v1',
  ]);
  expect(predicate.assumptions.map(({ kind, subject }) => `${kind} ${subject}`)).toEqual([
    ...['K17 pay', 'K18 put', 'host pay', 'clock pay', 'host put'],
  ]);
  expect(predicate.assumptions[3].message).toContain('under 1m');
  expect(predicate.checked).toMatchObject([
    {
      states: 4,
      transitions: 3,
      domains: [{ name: 'left', domain: '0..3' }],
      properties: [{ name: 'bounded', status: 'holds' }],
    },
  ]);
  expect(predicate.poly.version).toBe(JSON.parse(read('.', 'package.json')).version);
  expect(predicate.poly.engines.map(({ engine }) => engine)).toContain('quickjs');
  expect(statementOf(await admitted()).predicate.assumptions).toEqual([]);
});
