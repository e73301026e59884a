import { chmodSync, cpSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { addEngine, pinsReportText, verifyPins, writeReleaseRecord } from '../src/index.ts';
import { pinStdlib } from '../src/pins/stdlib.ts';
import { loadEngine } from '../src/vendor/load.ts';
import { editJson, integrity, named, project, read, scratch, sha256, write } from './fixtures.ts';

const SYSTEM = `${{ x64: 'x86_64', arm64: 'aarch64' }[process.arch]}-${process.platform}`;
const TOOLCHAIN = '.nix/inputs/poly-toolchain';
const SAM = 'vendor/sam/node_modules/sam-pattern';
/** What `nix hash path` prints for the tree that `fetchToolchain` makes. */
const NAR_HASH = 'sha256-FhtYA4rOfDGooGMRsFBiOV6YlXKK2Qi4FOxJtH+lGrA=';

function fetchToolchain(root) {
  write(root, `${TOOLCHAIN}/bin/node`, 'node', 0o755);
  write(root, `${TOOLCHAIN}/lib/npm/cli.js`, 'cli');
}

/** A small checkout as `npm ci` leaves it, with a stand-in for each engine. */
async function checkout() {
  const { root, cache, publish } = project();
  const entry = (spec, ...contents) => ({
    version: spec.split('@')[1],
    integrity: integrity(publish(spec, ...contents).tarball),
  });
  const tool = { 'cli.js': '#!/usr/bin/env node\r\nrun()\r\n', '.gitignore': 'x' };
  const link = [{ path: 'package/link', type: 'SymbolicLink', linkpath: 'cli.js' }];
  const devDependencies = { tool: '1.0.0' };
  const packages = {
    '': { devDependencies },
    'packages/poly-pins': {},
    'node_modules/@poly-lang/pins': { link: true, resolved: 'packages/poly-pins' },
    'node_modules/tool': { ...entry('tool@1.0.0', {}, tool, link), bin: { tool: 'cli.js' }, hasInstallScript: true },
    'node_modules/other-os': { version: '1.0.0', integrity: integrity('never fetched'), optional: true },
  };
  for (const [engine, name] of Object.entries({
    sqlite: 'sqlite',
    cedar: 'cedar',
    quickjs: 'quickjs',
    sam: 'sam-pattern',
  })) {
    packages[`node_modules/${name}`] = entry(`${name}@1.0.0`, {}, { 'notes.orig': '' });
    await addEngine(root, [`${name}@1.0.0`], { cache, name: engine });
    cpSync(join(root, 'vendor', engine, 'node_modules'), join(root, 'node_modules'), { recursive: true });
  }
  write(root, 'node_modules/tool/package.json', { name: 'tool', version: '1.0.0', license: 'MIT' });
  write(root, 'node_modules/tool/index.js', 'module.exports = "tool@1.0.0";');
  write(root, 'node_modules/tool/cli.js', '#!/usr/bin/env node\nrun()\r\n', 0o755);
  write(root, 'node_modules/tool/.npmignore', 'x');
  write(root, 'node_modules/.package-lock.json', {});
  for (const folder of ['.bin', '@poly-lang']) mkdirSync(join(root, 'node_modules', folder));
  symlinkSync('../tool/cli.js', join(root, 'node_modules/.bin/tool'));
  symlinkSync('../../packages/poly-pins', join(root, 'node_modules/@poly-lang/pins'));

  write(root, 'package-lock.json', { packages });
  write(root, 'package.json', {
    name: 'poly',
    version: '1.0.0',
    files: ['dist', 'pins', 'seeds', 'vendor'],
    devDependencies,
  });
  write(root, 'packages/poly-pins/package.json', {});
  write(root, 'dist/poly.js', 'poly', 0o755);
  for (const miner of ['rule-miner', 'flow-miner']) write(root, `dist/tools/${miner}.mjs`, miner);
  cpSync('pins/profiles', join(root, 'pins/profiles'), { recursive: true });
  write(root, 'README.md', 'read me');
  write(root, 'pins/stdlib.json', { format: 1, natures: ['http.get'] });
  pinStdlib(root);
  const node = {
    sha256: sha256(''),
    shipped: true,
    files: { 'bin/node': sha256('node') },
    folders: { 'lib/npm': sha256(`${sha256('cli')}  cli.js\n`) },
  };
  write(root, 'pins/toolchain.json', {
    format: 1,
    systems: { [SYSTEM]: { loader: 'lib/ld.so', narHash: NAR_HASH, packages: [node] } },
  });
  writeReleaseRecord(root);
  return { root, cache, publish };
}

/** The files of a release, recorded again as the release's build does once `stage` has added its own. */
async function release(stage = (_root) => {}) {
  const [source, root] = [await checkout(), scratch()];
  for (const name of ['package.json', 'README.md', 'dist', 'pins', 'vendor'])
    cpSync(join(source.root, name), join(root, name), { recursive: true });
  write(root, 'seeds/a/.gitignore', 'state');
  stage(root);
  writeReleaseRecord(root, { lockfile: join(source.root, 'package-lock.json') });
  return { root, cache: source.cache };
}

function forgeSam(root) {
  write(root, `${SAM}/index.js`, 'throw new Error("it ran")');
  editJson(root, 'vendor/sam/engine.json', ({ packages }) => {
    packages[0].files[0].sha256 = sha256(read(root, `${SAM}/index.js`));
  });
}

const lock = (edit) => (root) =>
  editJson(root, 'package-lock.json', ({ packages }) => edit(packages['node_modules/tool']));
const remove = (path) => (root) => rmSync(join(root, path), { recursive: true });
const overwrite = (path) => (root) => write(root, path, 'other');

describe('a checkout', () => {
  it('with no toolchain is CLEAN in the rest, says so, and is not CLEAN when the toolchain is asked for', async () => {
    const { root, cache } = await checkout();
    const report = await verifyPins(root, { cache });
    expect(report).toMatchObject({ verdict: 'CLEAN', copy: 'checkout', notChecked: ['toolchain'] });
    expect(report.parts[1]).toMatchObject({ name: 'toolchain', verdict: 'INCONCLUSIVE' });
    expect(pinsReportText(report, false)).toMatch(
      /\nCLEAN: release, lockfile, engines, tools, stdlib\. Not checked: toolchain\.$/,
    );
    expect((await verifyPins(root, { cache, parts: ['stdlib', 'toolchain'] })).verdict).toBe('INCONCLUSIVE');
    fetchToolchain(root);
    expect(await verifyPins(root, { cache, parts: ['toolchain'] })).toMatchObject({ verdict: 'CLEAN', notChecked: [] });
  });

  it("without npm's cache is not CLEAN, and names what to fetch", async () => {
    const { root } = await checkout();
    const { verdict, fetchCommand } = await verifyPins(root, { cache: false });
    expect(verdict).toBe('INCONCLUSIVE');
    expect(fetchCommand).toBe('npm cache add tool@1.0.0 sqlite@1.0.0 cedar@1.0.0 quickjs@1.0.0 sam-pattern@1.0.0');
  });

  it.each([
    ['release', overwrite('dist/poly.js'), 'changed dist/poly.js'],
    ['toolchain', overwrite(`${TOOLCHAIN}/bin/node`), `changed ${TOOLCHAIN}/bin/node`],
    ['toolchain', overwrite(`${TOOLCHAIN}/lib/npm/more.js`), `changed ${TOOLCHAIN}/lib/npm`],
    ['toolchain', overwrite(`${TOOLCHAIN}/lib/more.so`), `added ${TOOLCHAIN}/lib/more.so`],
    [
      'toolchain',
      (root) =>
        write(
          root,
          'pins/toolchain.json',
          read(root, 'pins/toolchain.json').replace(NAR_HASH, integrity('', 'sha256')),
        ),
      `record ${TOOLCHAIN}`,
    ],
    ['toolchain', overwrite('pins/toolchain.json'), 'damaged pins/toolchain.json'],
    ['lockfile', overwrite('node_modules/tool/index.js'), 'changed node_modules/tool/index.js'],
    ['lockfile', overwrite('node_modules/stray/index.js'), 'added node_modules/stray/index.js'],
    ['lockfile', overwrite('node_modules/.bin/git'), 'added node_modules/.bin/git'],
    [
      'lockfile',
      overwrite('packages/poly-pins/node_modules/tool/index.js'),
      'added packages/poly-pins/node_modules/tool/index.js',
    ],
    ...['packages', 'packages/poly-pins/src/deep', 'tools'].map((folder) => {
      const path = `${folder}/node_modules/tool/index.js`;
      return ['lockfile', overwrite(path), `added ${path}`];
    }),
    ['lockfile', remove('node_modules/cedar'), 'missing node_modules/cedar'],
    [
      'lockfile',
      lock((entry) => Object.assign(entry, { integrity: integrity('', 'sha1') })),
      'record package-lock.json',
    ],
    ['lockfile', lock((entry) => Object.assign(entry, { version: '1.0.1' })), 'record package-lock.json'],
    [
      'lockfile',
      lock((entry) => Object.assign(entry, { resolved: 'http://127.0.0.1/t.tgz' })),
      'record package-lock.json',
    ],
    [
      'lockfile',
      (root) => write(root, 'packages/poly-pins/package.json', { dependencies: { more: '1.0.0' } }),
      'record package-lock.json',
    ],
    ['lockfile', remove('package-lock.json'), 'damaged package-lock.json'],
    ['engines', forgeSam, `record ${SAM}/index.js`],
    ['engines', remove('vendor/cedar'), 'missing vendor/cedar/engine.json'],
    ['tools', overwrite('dist/tools/flow-miner.mjs'), 'changed dist/tools/flow-miner.mjs'],
    ['tools', remove('dist/tools/rule-miner.mjs'), 'missing dist/tools/rule-miner.mjs'],
    ['tools', overwrite('pins/profiles/plain.json'), 'damaged pins/profiles/plain.json'],
    ['tools', overwrite('pins/tools.json'), 'unchecked pins/tools.json'],
    [
      'stdlib',
      (root) => editJson(root, 'pins/stdlib.json', ({ natures }) => natures.push('http.post')),
      'changed pins/stdlib.json',
    ],
    ['stdlib', remove('pins/stdlib.sha256'), 'damaged pins/stdlib.sha256'],
  ])('fails in its %s, case %#', async (part, tamper, expected) => {
    const { root, cache } = await checkout();
    fetchToolchain(root);
    tamper(root);
    const report = await verifyPins(root, { cache, parts: [part] });
    expect(new Set(named(report.parts))).toEqual(new Set([expected]));
    expect([report.verdict, (await verifyPins(root, { cache })).verdict]).not.toContain('CLEAN');
  });

  it('finds a dependency that the lockfile leaves out, or fills with another package', async () => {
    const { root, cache, publish } = await checkout();
    const install = (folder, name, manifest = {}) => {
      const { tarball } = publish(`${name}@1.0.0`, manifest);
      rmSync(join(root, folder), { recursive: true, force: true });
      write(root, `${folder}/package.json`, { name, version: '1.0.0', license: 'MIT', ...manifest });
      write(root, `${folder}/index.js`, `module.exports = "${name}@1.0.0";`);
      editJson(root, 'package-lock.json', ({ packages }) => {
        packages[folder] = { name, version: '1.0.0', integrity: integrity(tarball) };
      });
    };
    const text = async () => pinsReportText(await verifyPins(root, { cache, parts: ['lockfile'] }), false);
    install('node_modules/x', 'x', { dependencies: { y: '1' }, optionalDependencies: { none: '1' } });
    expect(await text()).toContain('leaves out y, which x@1.0.0 needs');
    install('node_modules/y', 'z');
    expect(await text()).toContain('has z in place of y, which x@1.0.0 needs');
    install('node_modules/y', 'y');
    expect(await text()).toContain('CLEAN: lockfile.');
    install('node_modules/tool', 'z');
    expect(await text()).toContain('disagrees with package.json about tool');
  });

  it('says when an install script may have made the difference', async () => {
    const { root, cache } = await checkout();
    write(root, 'node_modules/tool/built.node', '');
    expect(pinsReportText(await verifyPins(root, { cache }), false)).toContain(
      'built.node has no pin; its package has an install script',
    );
  });

  it('finds an engine that is true to a tarball which the lockfile does not pin', async () => {
    const { root, cache, publish } = await checkout();
    publish('cedar@1.0.1');
    await addEngine(root, ['cedar@1.0.1'], { cache });
    expect(named((await verifyPins(root, { cache, parts: ['engines'] })).parts)).toEqual([
      'record vendor/cedar/engine.json',
    ]);
  });

  it('has no part with a mistyped name', async () => {
    await expect(verifyPins(scratch(), { parts: ['engine'] })).rejects.toThrow('did you mean `engines`?');
  });
});

describe('a release', () => {
  it('verifies itself with no tarball, and lists what it does not hold', async () => {
    const { root } = await release();
    const report = await verifyPins(root, { cache: false });
    expect(report).toMatchObject({ verdict: 'CLEAN', copy: 'release', notChecked: ['toolchain', 'lockfile'] });
    expect(report.parts[0].summary).toContain(sha256(read(root, 'dist/pins.json')));
    expect((await verifyPins(root, { cache: false, parts: ['lockfile'] })).verdict).toBe('INCONCLUSIVE');
  });

  it('allows what npm drops and renames, and a umask', async () => {
    const { root } = await release();
    rmSync(join(root, SAM, 'notes.orig'));
    renameSync(join(root, 'seeds/a/.gitignore'), join(root, 'seeds/a/.npmignore'));
    chmodSync(join(root, 'dist/poly.js'), 0o700);
    expect((await verifyPins(root, { cache: false })).verdict).toBe('CLEAN');
    write(root, 'seeds/a/.npmignore', 'other');
    write(root, `${SAM}/notes.orig`, 'other');
    expect(named((await verifyPins(root, { cache: false })).parts)).toEqual([
      'changed seeds/a/.npmignore',
      `changed ${SAM}/notes.orig`,
    ]);
  });

  it.each([
    [overwrite('dist/poly.js'), 'changed dist/poly.js'],
    [overwrite('package.json'), 'changed package.json'],
    [overwrite('node_modules/x/index.js'), 'added node_modules/x/index.js'],
    [overwrite('vendor/x/node_modules/x.js'), 'added vendor/x/node_modules/x.js'],
    [overwrite('.npmrc'), 'added .npmrc'],
    [remove('README.md'), 'missing README.md'],
    [remove('dist/pins.json'), 'damaged dist/pins.json'],
    [overwrite(`${SAM}/index.js`), `changed ${SAM}/index.js`],
    [forgeSam, 'changed vendor/sam/engine.json'],
  ])('is not CLEAN after change %#', async (tamper, expected) => {
    const { root } = await release();
    tamper(root);
    const report = await verifyPins(root, { cache: false });
    expect(named(report.parts)).toContain(expected);
    expect(report.verdict).not.toBe('CLEAN');
  });

  it('holds a part that is asked for alone against its record too', async () => {
    const { root } = await release();
    forgeSam(root);
    editJson(root, 'pins/stdlib.json', ({ natures }) => natures.pop());
    pinStdlib(root);
    for (const part of ['engines', 'stdlib'])
      expect((await verifyPins(root, { cache: false, parts: [part] })).verdict).toBe('FINDINGS');
  });

  it("checks an archive's runtime against the toolchain's pins", async () => {
    const withNode = async (text) => {
      const { root } = await release((stage) => write(stage, 'runtime/bin/node', text, 0o755));
      return named((await verifyPins(root, { cache: false })).parts);
    };
    expect([await withNode('node'), await withNode('other')]).toEqual([[], ['changed runtime/bin/node']]);
  });
});

describe('loadEngine', () => {
  it('loads the copy', async () => {
    expect(await loadEngine('sam', (await release()).root)).toBe('sam-pattern@1.0.0');
  });

  it('runs nothing of a copy that differs', async () => {
    const { root } = await checkout();
    write(root, `${SAM}/index.js`, `require('fs').writeFileSync(${JSON.stringify(join(root, 'ran'))}, '')`);
    await expect(loadEngine('sam', root)).rejects.toThrow(`${SAM}/index.js differs from its pin`);
    expect(existsSync(join(root, 'ran'))).toBe(false);
  });

  it('runs nothing of a release whose engine was changed together with its record', async () => {
    const { root } = await release();
    forgeSam(root);
    await expect(loadEngine('sam', root)).rejects.toThrow('vendor/sam/engine.json differs from its pin');
  });

  it.each(['vendor/sam', 'vendor'])('is not led out of the copy by a package.json in %s', async (folder) => {
    const { root } = await checkout();
    write(root, `${folder}/package.json`, { name: 'sam-pattern', exports: './other.js' });
    write(root, `${folder}/other.js`, 'module.exports = "other";');
    expect(await loadEngine('sam', root)).toBe('sam-pattern@1.0.0');
  });

  it('takes no package from a node_modules above', async () => {
    const { root } = await checkout();
    write(root, 'node_modules/@photostructure/sqlite/index.js', '');
    await expect(loadEngine('sqlite', root)).rejects.toThrow('does not list @photostructure/sqlite');
  });
});
