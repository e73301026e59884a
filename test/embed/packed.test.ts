// The package as a service has it: only its published files, under the service's node_modules.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { compile } from '../../tools/typescript.ts';
import { PLAIN_ENV } from '../cli.ts';
import { installIn } from '../installed.ts';

let service: string;

function node(args, cwd = service) {
  const env = { ...PLAIN_ENV, XDG_CONFIG_HOME: join(service, 'config') };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8' });
  return { status, stdout, stderr };
}

const poly = (...args) => node([join(service, 'node_modules/@poly-lang/poly/dist/poly.js'), ...args]);
const write = (name, text) => writeFileSync(join(service, name), text);

const SERVICE = `
import { Failure, load, RuntimeError } from '@poly-lang/poly';
import { loadForTest } from '@poly-lang/poly/testing';
import type { Program } from './plans/program.js';

async function main(): Promise<void> {
  const rt = await load<Program>('plans', { dev: true, anchor: 'anchor' });
  const { id } = await rt.create('plans.Plan');
  await rt.dispatch(id, 'Start', { price: 366 });
  await rt.dispatch(id, 'Cancel', { daysLeft: 1 });
  const { state } = await rt.waitFor(id, ({ phase }) => phase === 'Ended', { timeout: '1m' });
  let created = 0;
  for await (const event of rt.events({ follow: false })) if (event.instance === id && event.type === 'created') created++;
  await rt.close();

  const kit = await loadForTest<Program>('plans');
  kit.script('payments.refund', 'lost', 'ok');
  const plan = await kit.create('plans.Plan');
  await kit.dispatch(plan.id, 'Start', { price: 366 });
  await kit.dispatch(plan.id, 'Cancel', { daysLeft: 100 });
  await kit.advance('7d');
  const errors = await Promise.all([rt, kit].map((each) => each.get('none').catch((error: unknown) => error)));
  await kit.close();
  const areOurs = errors.every((error) => error instanceof RuntimeError && error instanceof Failure);
  console.log(state.paid, created, kit.requests().map(({ body }) => body).join(' '), areOurs);
  return;
  // @ts-expect-error
  kit.script('payments.refnud', 'ok');
  // @ts-expect-error
  kit.advance('a week');
  // @ts-expect-error
  rt.waitFor(id, ({ phase }) => phase === 'Over');
}
void main();
`;
const SAID = { status: 0, stdout: '366 1 {"cents":100} {"cents":100} true\n', stderr: '' };

beforeAll(() => {
  service = mkdtempSync(join(tmpdir(), 'poly service '));
  installIn(service);
  mkdirSync(join(service, 'plans'));
  cpSync('seeds/prorated-refund/prorated-refund.poly', join(service, 'plans/plans.poly'));
  write('plans/prorate.js', 'export default ({ paid, daysLeft }) => ({ cents: (paid * daysLeft) / 366 });');
  write(
    'plans/poly.json',
    '{ "format": 1, "project": "plans", "effects": { "billing.prorate": { "handler": "prorate.js" } } }',
  );
  expect(poly('admit', 'plans', '--dev')).toMatchObject({ status: 0 });
  expect(poly('types', 'plans', '--out', 'plans/program.d.ts')).toMatchObject({ status: 0 });
  for (const name of ['service.cts', 'service.mts']) write(name, SERVICE);
});
afterAll(() => rmSync(service, { recursive: true }));

it('is typed and runs from CommonJS and from an ES module, with or without `require` of ES modules', () => {
  const compilerOptions = {
    module: 'node16',
    target: 'es2022',
    strict: true,
    types: ['node'],
    typeRoots: [resolve('node_modules/@types')],
  };
  write('tsconfig.json', JSON.stringify({ compilerOptions, files: ['service.cts', 'service.mts'] }));
  compile(['--project', service], 'The service is ill-typed:');
  expect(readFileSync(join(service, 'service.cjs'), 'utf8')).toContain('require("@poly-lang/poly")');
  for (const args of [['service.mjs'], ['service.cjs'], ['--no-experimental-require-module', 'service.cjs']])
    expect(node(args)).toEqual(SAID);
});

it.each(['cjs', 'esm'])('runs from an esbuild bundle in %s that leaves it external', async (format) => {
  const outfile = join(service, `out/bundle.${format === 'esm' ? 'mjs' : 'cjs'}`);
  const entryPoints = [join(service, 'service.mts')];
  await build({
    entryPoints,
    outfile,
    format,
    bundle: true,
    minify: true,
    platform: 'node',
    external: ['@poly-lang/poly'],
  });
  expect(node([outfile])).toEqual(SAID);
});

it.each(readdirSync('seeds'))('`node --test` passes in a new project from the seed %s, and leaves nothing', (seed) => {
  expect(poly('new', seed, '--seed', seed)).toMatchObject({ status: 0 });
  const files = () => readdirSync(join(service, seed), { recursive: true });
  const before = files();
  const { status, stdout } = node(['--test', '--test-reporter=tap'], join(service, seed));
  expect(stdout).toMatch(/^# pass [1-9]\d*\n# fail 0$/m);
  expect([status, files()]).toEqual([0, before]);
});

it("the manual's test passes", () => {
  const [, example] = /^```js\n(.*?)^```$/ms.exec(readFileSync('docs/testing.md', 'utf8'));
  cpSync('seeds/subscription/subscription.poly', join(service, 'manual/subscription/subscription.poly'));
  write('manual/charge.test.mjs', example);
  expect(node(['--test-reporter=tap', 'charge.test.mjs'], join(service, 'manual')).stdout).toContain(
    '# pass 1\n# fail 0',
  );
});
