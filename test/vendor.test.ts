import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, watch } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { named, pack, project, read, scratch, write } from '../packages/poly-pins/test/fixtures.ts';
import { describeWith } from '../tools/test/outside-programs.ts';
import { withRegistry } from './vendor-registry.ts';

const POLY = resolve('dist/poly.js');

/** With no PATH, so that nothing can depend on another program. */
const poly = ({ root, cache }, ...args) =>
  spawnSync(process.execPath, [POLY, ...args], { cwd: root, env: { npm_config_cache: cache }, encoding: 'utf8' });

it("Poly's own engines are what their tarballs hold", () => {
  const { status, stdout } = spawnSync(process.execPath, [POLY, 'vendor', 'verify', '--json'], { encoding: 'utf8' });
  expect(JSON.parse(stdout).engines.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual([
    'cedar CLEAN',
    'quickjs CLEAN',
    'sam CLEAN',
    'sqlite CLEAN',
  ]);
  expect(status).toBe(0);
});

it('exits as `poly check` does', () => {
  const place = project();
  const status = (...args) => poly(place, 'vendor', ...args).status;
  write(place.root, 'a.tgz', pack('a@1.0.0'));
  expect([status('verify'), status('add', 'a'), status('add', 'a@1.0.0'), status('add', 'a.tgz')]).toEqual([
    2, 64, 4, 0,
  ]);
  expect([
    status('verify'),
    status('verify', 'vendor/a/'),
    status('verify', 'b'),
    status('sync', '--from', 'nowhere'),
  ]).toEqual([0, 0, 64, 4]);
  write(place.root, 'vendor/a/node_modules/a/index.js', '');
  expect([status('verify'), status('sync'), status('verify')]).toEqual([1, 0, 0]);
  write(place.root, 'vendor/a/engine.json', '[]');
  expect([status('verify'), status('sync')]).toEqual([2, 4]);
});

it.each(['SIGINT', 'SIGKILL'])('a sync that gets %s as it writes leaves the old copy whole', async (signal) => {
  const place = project();
  const folder = join(place.root, 'vendor/a');
  place.publish('a@1.0.0', {}, Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`${n}/file`, ''])));
  poly(place, 'vendor', 'add', 'a@1.0.0');
  write(folder, 'node_modules/a/index.js', 'old');
  const sync = spawn(process.execPath, [POLY, 'vendor', 'sync'], {
    cwd: place.root,
    env: { npm_config_cache: place.cache },
  });
  const watcher = watch(folder, () => sync.kill(signal));
  await once(sync, 'exit');
  watcher.close();
  expect(named(JSON.parse(poly(place, 'vendor', 'verify', '--json').stdout).engines)).toEqual([
    'changed vendor/a/node_modules/a/index.js',
  ]);
  expect(poly(place, 'vendor', 'sync').status).toBe(0);
  expect(readdirSync(folder)).toEqual(['engine.json', 'node_modules']);
});

describeWith(['npm', 'sh'], 'with the real npm', () => {
  it('the commands that Poly prints fetch all that it needs, and run no script', async () => {
    const root = scratch();
    const run = await withRegistry([
      ['@s/a@1.0.0', { dependencies: { b: '>=1 <2' }, scripts: { install: `touch ${root}/ran` } }],
      ['b@1.0.0', { dependencies: { c: '^1' } }],
      ['c@1.0.0'],
    ]);
    const vendor = (...args) => run(root, process.execPath, POLY, 'vendor', ...args);
    const obey = async ({ stderr }) =>
      expect(await run(root, 'sh', '-ec', stderr.match(/^ {2}npm .*/gm).join('\n'))).toMatchObject({ status: 0 });
    write(root, 'package.json', {});
    write(root, '.npmrc', 'cache=first');
    await obey(await vendor('add', '@s/a@1.0.0'));
    expect((await vendor('add', '@s/a@1.0.0')).stdout).toContain('Added vendor/s__a: 3 packages');

    // As on a colleague's machine.
    write(root, '.npmrc', 'cache=second');
    rmSync(join(root, 'vendor/s__a/node_modules'), { recursive: true });
    await obey(await vendor('sync'));
    expect([(await vendor('sync')).status, (await vendor('verify')).status]).toEqual([0, 0]);
    expect([existsSync(join(root, 'ran')), read(root, 'package.json')]).toEqual([false, '{}']);
  });

  it('a tarball that `npm cache add` took from a file is found by its name', async () => {
    const [root, run] = [scratch(), await withRegistry([])];
    await run(root, 'npm', 'cache', 'add', write(root, 's-a-1.0.0.tgz', pack('@s/a@1.0.0')));
    expect((await run(root, process.execPath, POLY, 'vendor', 'add', '@s/a@1.0.0')).status).toBe(0);
  });
});
