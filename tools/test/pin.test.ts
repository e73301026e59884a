import { cpSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { read, scratch, sha256, write } from '../../packages/poly-pins/test/fixtures.ts';
import { withRegistry } from '../../test/vendor-registry.ts';
import { BUNDLE } from '../bundle.ts';
import { moveToolchain } from '../pin/toolchain.ts';
import { describeWith } from './outside-programs.ts';

/** A workspace with a library, and an engine that has a dependency, each of which has newer versions. */
async function workspace() {
  const [root, script] = [scratch(), join(scratch(), 'pin.mjs')];
  const run = await withRegistry([
    ['lib@1.0.0'],
    ['lib@2.0.0', { license: 'ISC' }, { 'new.js': '' }],
    ['core@1.0.0', { dependencies: { part: '~1.0.0' } }],
    ['core@2.0.0', { dependencies: { part: '^2' } }],
    ['part@1.0.0'],
    ['part@1.0.1'],
    ['part@2.0.0'],
  ]);
  buildSync({
    entryPoints: ['tools/pin.ts'],
    outfile: script,
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: BUNDLE.banner,
  });
  cpSync('pins', join(root, 'pins'), { recursive: true });
  write(root, 'package.json', { workspaces: ['packages/*'] });
  write(root, 'packages/a/package.json', {
    name: 'a',
    dependencies: { lib: '1.0.0' },
    devDependencies: { core: '1.0.0' },
  });
  await run(root, 'npm', 'install');
  const poly = (...args) => run(root, process.execPath, resolve('dist/poly.js'), ...args);
  await poly('vendor', 'add', 'core@1.0.0');
  return { root, poly, pin: (...args) => run(root, process.execPath, script, ...args) };
}

describeWith(['npm'], 'moving a pin', () => {
  it('of a library, an engine or its dependency changes every record of it, and shows the files', async () => {
    const { root, poly, pin } = await workspace();
    const ofLibrary = (await pin('lib@2.0.0')).stdout;
    expect(ofLibrary).toContain('moved  lib@1.0.0 -> lib@2.0.0  MIT -> ISC');
    expect(ofLibrary).toMatch(/added +new\.js/);
    expect(read(root, 'node_modules/lib/index.js')).toContain('lib@2.0.0');

    expect((await pin('part@1.0.0')).stdout).toMatch(/changed +node_modules\/part\/index\.js/);
    expect((await pin('core@2.0.0')).stdout).toContain(
      'commit packages/a/package.json package-lock.json vendor/core/engine.json',
    );
    expect(JSON.parse((await poly('vendor', 'verify', '--json')).stdout).engines).toMatchObject([
      { verdict: 'CLEAN', packages: ['core@2.0.0', 'part@2.0.0'] },
    ]);
    expect(JSON.parse(read(root, 'package.json'))).toEqual({ workspaces: ['packages/*'] });
  });

  it('that cannot be done leaves every pin as it was', async () => {
    const { root, pin } = await workspace();
    const pins = () =>
      ['package.json', 'packages/a/package.json', 'package-lock.json', 'vendor/core/engine.json'].map((path) =>
        read(root, path),
      );
    const before = pins();
    expect((await pin('lib@2.0.0', 'part@2.0.0')).stderr).toContain('accepts part@2.0.0');
    expect((await pin('core@9.0.0')).stderr).toContain('Every pin is as it was');
    expect((await pin('croe@2.0.0')).stderr).toContain('did you mean `core`?');
    expect(pins()).toEqual(before);

    write(root, 'pins/stdlib.json', { format: 1, natures: [] });
    await pin('stdlib');
    expect(read(root, 'pins/stdlib.sha256')).toBe(`${sha256(read(root, 'pins/stdlib.json'))}  pins/stdlib.json\n`);
  });
});

describeWith(['npm'], "moving a pin of the toolchain, with a stand-in for conda's download,", () => {
  function enterCopy() {
    const [root, home] = [scratch(), process.cwd()];
    cpSync('pins', join(root, 'pins'), { recursive: true });
    symlinkSync(resolve('node_modules'), join(root, 'node_modules'));
    process.chdir(root);
    onTestFinished(() => process.chdir(home));
  }
  const download = (changed) => (choice) => ({
    ...choice,
    narHash: 'new',
    packages: choice.packages.map((each) =>
      changed.includes(each.name)
        ? { ...each, build: each.build ?? 'newest', sha256: 'new', files: { 'bin/patchelf': 'new' } }
        : each,
    ),
  });
  const TARGETS = [{ name: 'patchelf', version: '9.0' }];

  it('records the new version and shows its files', () => {
    enterCopy();
    expect(moveToolchain(TARGETS, download(['patchelf']))).toMatch(
      /-> patchelf@9\.0 \(newest\)\n.*\n +changed +bin\/patchelf/,
    );
    expect(JSON.parse(read('.', 'pins/toolchain.json')).systems['x86_64-linux'].packages).toContainEqual(
      expect.objectContaining(TARGETS[0]),
    );
  });

  it('stops if another package comes with other bytes', () => {
    enterCopy();
    const before = read('.', 'pins/toolchain.json');
    expect(() => moveToolchain(TARGETS, download(['patchelf', 'nodejs']))).toThrow('another hash than its pin');
    expect(read('.', 'pins/toolchain.json')).toBe(before);
  });
});
