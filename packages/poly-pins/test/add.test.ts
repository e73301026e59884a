import { existsSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { addEngine, additionText, projectRoot, readEngines, syncVendor } from '../src/index.ts';
import { verifyVendor } from '../src/vendor/checking.ts';
import { integrity, pack, project, putInCache, read, scratch, sha256, write } from './fixtures.ts';

const layoutOf = (root) =>
  readEngines(root)[0].record.packages.map(
    ({ path, name, version }) => `${path.replaceAll('node_modules/', '')} ${name}@${version}`,
  );

it('copies a package unchanged and records each file', async () => {
  const { root, cache, publish } = project();
  const { tarball } = publish('@s/a@1.0.0', {}, { 'run.sh': 'a\r\n', '.gitignore': 'x' });
  await addEngine(root, ['@s/a@1.0.0'], { cache, why: 'It is good.' });
  const { packages, ...top } = JSON.parse(read(root, 'vendor/s__a/engine.json'));
  expect(top).toEqual({ format: 1, why: 'It is good.' });
  expect(packages).toMatchObject([
    {
      name: '@s/a',
      version: '1.0.0',
      license: 'MIT',
      integrity: integrity(tarball),
      direct: true,
      path: 'node_modules/@s/a',
    },
  ]);
  expect(packages[0].files).toContainEqual({ path: 'run.sh', sha256: sha256('a\r\n'), executable: true });
  expect(read(root, 'vendor/s__a/node_modules/@s/a/.gitignore')).toBe('x');
  expect(statSync(join(root, 'vendor/s__a/node_modules/@s/a/run.sh')).mode & 0o100).toBe(0o100);
});

describe('dependencies', () => {
  it('are followed to the end, and nested where versions conflict', async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0', { dependencies: { b: '^1', '@s/c': '1.x', old: 'npm:b@0' }, devDependencies: { d: '1' } });
    publish('@s/c@1.0.0', {
      dependencies: { a: '*', b: '^2' },
      peerDependencies: { p: '1', q: '1' },
      peerDependenciesMeta: { q: { optional: true } },
    });
    for (const spec of [
      'b@0.1.0',
      'b@1.0.0',
      'b@1.10.0',
      'b@1.11.0-rc.1',
      'b@2.0.0',
      'c@1.5.0',
      '@s/b@1.99.0',
      'p@1.0.0',
      'q@1.0.0',
    ])
      publish(spec);
    await addEngine(root, ['a@1.0.0'], { cache });
    expect(layoutOf(root)).toEqual([
      '@s/c @s/c@1.0.0',
      '@s/c/b b@2.0.0',
      'a a@1.0.0',
      'b b@1.10.0',
      'old b@0.1.0',
      'p p@1.0.0',
    ]);
    expect((await verifyVendor(root, { cache })).verdict).toBe('CLEAN');
  });

  it('resolve, under Node itself, to the versions that each package asks for', async () => {
    // A package needs only later letters, so every graph has a layout.
    const needs = fc.array(fc.option(fc.constantFrom('1.0.0', '2.0.0'), { nil: undefined, freq: 2 }), {
      minLength: 5,
      maxLength: 5,
    });
    const property = fc.asyncProperty(fc.array(needs, { minLength: 10, maxLength: 10 }), async (graph) => {
      const { root, cache, publish } = project();
      for (const [at, versions] of graph.entries()) {
        const later = versions.flatMap((version, letter) =>
          version && letter > at >> 1 ? [['abcde'[letter], version]] : [],
        );
        publish(`${'abcde'[at >> 1]}@${1 + (at % 2)}.0.0`, { dependencies: Object.fromEntries(later) });
      }
      await addEngine(root, ['a@1.0.0'], { cache });
      for (const { path } of readEngines(root)[0].record.packages) {
        const require = createRequire(join(root, 'vendor/a', path, 'index.js'));
        for (const [name, version] of Object.entries(require('./package.json').dependencies)) {
          expect(require(name)).toBe(`${name}@${version}`);
        }
      }
    });
    await fc.assert(property, { seed: 3, numRuns: 25 });
  });

  it('that could nest for ever meet a limit', async () => {
    const { root, cache, publish } = project();
    for (const [spec, name, version] of [
      ['a@1.0.0', 'b', '1'],
      ['b@1.0.0', 'a', '2'],
      ['a@2.0.0', 'b', '2'],
      ['b@2.0.0', 'a', '1'],
    ]) {
      publish(spec, { dependencies: { [name]: version } });
    }
    await expect(addEngine(root, ['a@1.0.0'], { cache })).rejects.toThrow('nested 16 deep');
  });

  it('that are bundled come from the tarball that bundles them', async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0', { dependencies: { b: '1' } }, { 'node_modules/b/package.json': '{}' });
    await addEngine(root, ['a@1.0.0'], { cache });
    expect(layoutOf(root)).toEqual(['a a@1.0.0']);
    expect((await verifyVendor(root, { cache })).verdict).toBe('CLEAN');
  });

  it('that are optional are taken if at hand and for this machine, and listed otherwise', async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0', { optionalDependencies: { here: '1', elsewhere: '1', absent: '1' } });
    publish('here@1.0.0', { os: [process.platform], scripts: { postinstall: 'x' } });
    publish('elsewhere@1.0.0', { os: [`!${process.platform}`] });
    expect(await addEngine(root, ['a@1.0.0'], { cache })).toMatchObject({
      leftOut: ['absent@1', 'elsewhere@1'],
      scriptsNotRun: ['here@1.0.0'],
    });
    expect((await addEngine(root, ['a@1.0.0', 'elsewhere@1.0.0'], { cache })).leftOut).toEqual(['absent@1']);
  });

  it('that are optional stay through an update, on any machine', async () => {
    const { root, cache, publish } = project();
    const optional = (range) => ({
      optionalDependencies: { elsewhere: range },
      peerDependencies: { peer: range },
      peerDependenciesMeta: { peer: { optional: true } },
    });
    publish('a@1.0.0', optional('1'));
    publish('a@2.0.0', optional('2'));
    publish('peer@1.0.0');
    const { file, tarball } = publish('elsewhere@1.0.0', { os: [`!${process.platform}`] });
    await addEngine(root, ['a@1.0.0', 'elsewhere@1.0.0', 'peer@1.0.0'], { cache });
    expect((await addEngine(root, ['a@1.0.0'], { cache, why: 'x' })).changes).toEqual({ packages: [], files: [] });
    expect((await verifyVendor(root, { cache })).verdict).toBe('CLEAN');
    write('/', file, tarball.subarray(1));
    await expect(addEngine(root, ['a@1.0.0'], { cache })).rejects.toThrow('npm cache add elsewhere@1.0.0');
    expect(await addEngine(root, ['a@2.0.0'], { cache })).toMatchObject({ packages: [{}], leftOut: ['elsewhere@2'] });
  });

  it("take the project's locked version before the cache's newest", async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0', { dependencies: { b: '1' } });
    publish('b@1.1.0');
    const locked = { version: '1.0.0', integrity: integrity(publish('b@1.0.0').tarball) };
    write(root, 'package-lock.json', { packages: { 'node_modules/b': locked } });
    await addEngine(root, ['a@1.0.0'], { cache });
    expect(layoutOf(root)).toContain('b b@1.0.0');
  });

  it('from git are never taken from a registry that has the same name', async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0', { dependencies: { b: 'github:someone/b' } });
    publish('b@1.0.0');
    await expect(addEngine(root, ['a@1.0.0'], { cache })).rejects.toThrow('which is not a registry');
    await addEngine(root, ['a@1.0.0', write(root, 'b.tgz', pack('b@0.0.1'))], { cache });
    expect(layoutOf(root)).toContain('b b@0.0.1');
  });

  it('that are not at hand get a command in which a range stays text', async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0', { dependencies: { b: '>=1 <3 || 4', "c'x": '1.0.0' } });
    await expect(addEngine(root, ['a@1.0.0'], { cache })).rejects.toThrow(
      `npm cache add 'b@>=1 <3 || 4' 'c'\\''x@1.0.0'\n`,
    );
    expect(existsSync(join(root, 'vendor'))).toBe(false);
  });
});

describe('over an older version', () => {
  it('shows which files and licences changed, and keeps the rest', async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0', { dependencies: { b: '1' } }, { gone: '', same: 's', tool: 't' });
    publish('b@1.0.0');
    await addEngine(root, ['a@1.0.0'], { cache, name: 'mine', why: 'Because.' });
    publish('b@1.1.0');
    publish('a@2.0.0', { license: 'GPL-3.0', dependencies: { b: '1' } }, { 'new\x1b': '', same: 's' }, [
      { path: 'package/tool', text: 't', mode: 0o755 },
    ]);
    const addition = await addEngine(root, ['a@2.0.0'], { cache });
    expect(addition).toMatchObject({ engine: 'mine', why: 'Because.' });
    expect(additionText(addition).split('\n')).toEqual([
      'Updated vendor/mine: 2 packages, 7 files',
      '  moved  a@1.0.0 -> a@2.0.0  licence: MIT -> GPL-3.0',
      '',
      'Files: 2 changed, 1 added, 1 removed, 1 with another executable bit',
      '  removed     node_modules/a/gone',
      '  changed     node_modules/a/index.js',
      '  added       node_modules/a/new\\u001b',
      '  changed     node_modules/a/package.json',
      '  executable  node_modules/a/tool',
    ]);
    expect(existsSync(join(root, 'vendor/mine/node_modules/a/gone'))).toBe(false);
  });

  it('moves one of two direct packages, or only a dependency', async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0', { dependencies: { c: '1' } });
    for (const spec of ['b@1.0.0', 'b@2.0.0', 'c@1.0.0', 'c@1.1.0']) publish(spec);
    await expect(addEngine(root, ['a@1.0.0', 'b@1.0.0'], { cache })).rejects.toThrow('pass --name');
    await addEngine(root, ['a@1.0.0', 'b@1.0.0'], { cache, name: 'both' });
    await addEngine(root, ['b@2.0.0'], { cache });
    await addEngine(root, ['c@1.0.0'], { cache, name: 'both' });
    expect(layoutOf(root)).toEqual(['a a@1.0.0', 'b b@2.0.0', 'c c@1.0.0']);
    expect(readEngines(root)[0].record.packages.map(({ direct }) => direct)).toEqual([true, true, false]);
  });
});

describe('a tarball given as a file', () => {
  it('serves verify and sync after it is gone, and leaves no path of this machine in the record', async () => {
    const { root, cache } = project();
    const file = write(scratch(), 'a.tgz', pack('a@1.0.0'));
    await addEngine(root, [file], { cache });
    expect(readEngines(root)[0].record.packages[0].tarball).toBe('a.tgz');
    for (const path of [file, join(root, 'vendor/a/node_modules')]) rmSync(path, { recursive: true });
    await syncVendor(root, { cache });
    expect((await verifyVendor(root, { cache })).verdict).toBe('CLEAN');
  });

  it('is found in a clone where it was committed, and its dependencies in a folder', async () => {
    const [{ root, cache }, clone] = [project(), scratch()];
    for (const folder of [root, clone]) {
      write(folder, 'third/a.tgz', pack('a@1.0.0', { dependencies: { b: '1' } }));
      write(folder, 'third/anything.tgz', pack('b@1.0.0'));
      write(folder, 'third/junk.tgz', 'junk');
    }
    await addEngine(root, ['third/a.tgz'], { cache, from: [join(root, 'third')] });
    write(clone, 'vendor/a/engine.json', read(root, 'vendor/a/engine.json'));
    expect(await syncVendor(clone, { cache })).toMatchObject([{ written: true, files: 4 }]);
  });
});

describe("npm's cache", () => {
  it('is read when a registry gave only a SHA-1', async () => {
    const { root, cache } = project();
    putInCache(cache, 'a@1.0.0', pack('a@1.0.0'), { algorithm: 'sha1' });
    await addEngine(root, ['a@1.0.0'], { cache });
    expect((await verifyVendor(root, { cache })).verdict).toBe('CLEAN');
  });

  it('is not believed about what a tarball holds', async () => {
    const { root, cache } = project();
    putInCache(cache, 'a@1.0.0', pack('b@1.0.0'));
    await expect(addEngine(root, ['a@1.0.0'], { cache })).rejects.toThrow('listed as a@1.0.0 holds b@1.0.0');
  });

  it('is not guessed at when two registries disagree', async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0');
    putInCache(cache, 'a@1.0.0', pack('a@1.0.0', {}, { other: '' }), { registry: 'http://127.0.0.1:81' });
    await expect(addEngine(root, ['a@1.0.0'], { cache })).rejects.toThrow('Two different tarballs');
  });
});

it.each([
  [['a'], {}, 'npm view a version'],
  [['a@^1 || $(id)'], {}, "npm view 'a@^1 || $(id)' version"],
  [['missing.tgz'], {}, 'no tarball at missing.tgz'],
  [['./vendor'], {}, 'npm pack '],
  [['a b'], {}, 'neither NAME@VERSION'],
  [['a@1.0.0'], { name: '../out' }, 'cannot name an engine'],
  [['a@1.0.0'], { name: 'theirs' }, 'has no engine.json'],
  [['a@1.0.0'], { name: 'THEIRS' }, 'only in case'],
  [['a@1.0.0'], { name: 'broken' }, 'engine.json cannot be used'],
])('add %j %j says what is wrong, and loses nothing', async (operands, options, message) => {
  const { root, cache, publish } = project();
  publish('a@1.0.0');
  write(root, 'vendor/theirs/node_modules/work.js', 'mine');
  write(root, 'vendor/broken/engine.json', '{');
  await expect(addEngine(root, operands, { cache, ...options })).rejects.toThrow(message);
  expect([read(root, 'vendor/theirs/node_modules/work.js'), read(root, 'vendor/broken/engine.json')]).toEqual([
    'mine',
    '{',
  ]);
});

it('finds the project from a folder inside it, but not from another repository', () => {
  const { root } = project();
  write(root, 'src/deep/x', '');
  write(root, 'other/.git/HEAD', '');
  expect([projectRoot(join(root, 'src/deep')), projectRoot(join(root, 'other'))]).toEqual([root, join(root, 'other')]);
});
