import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { addEngine, additionText } from '../src/index.ts';
import { syncVendor, vendorReportText, verifyVendor } from '../src/vendor/checking.ts';
import { editJson, integrity, named, pack, project, read, scratch, sha256, write } from './fixtures.ts';

const A = 'vendor/a/node_modules/a';
const RECORD = 'vendor/a/engine.json';

async function vendored(files = {}) {
  const { root, cache, publish } = project();
  const { file } = publish('a@1.0.0', { dependencies: { b: '1' } }, { 'run.sh': 'run', 'lib/x.js': 'x', ...files });
  publish('b@1.0.0');
  await addEngine(root, ['a@1.0.0'], { cache });
  return { root, cache, cachedFile: file, at: (path) => join(root, A, path) };
}

/** Puts a symlink to the very same bytes where `path` was. */
function linkInPlaceOf(path) {
  const moved = join(scratch(), 'moved');
  renameSync(path, moved);
  symlinkSync(moved, path);
}

it.each([
  ['a changed file', (at) => writeFileSync(at('lib/x.js'), 'y'), [`changed ${A}/lib/x.js`]],
  ['an added file', (at) => writeFileSync(at('.hidden'), ''), [`added ${A}/.hidden`]],
  ['an added package', (at) => write(at('..'), 'c/index.js', ''), ['added vendor/a/node_modules/c/index.js']],
  ['a missing file', (at) => rmSync(at('index.js')), [`missing ${A}/index.js`]],
  ['a renamed file', (at) => renameSync(at('lib/x.js'), at('lib/X.js')), [`renamed ${A}/lib/x.js`]],
  ['a gained executable bit', (at) => chmodSync(at('index.js'), 0o654), [`executable ${A}/index.js`]],
  ['a lost executable bit', (at) => chmodSync(at('run.sh'), 0o655), [`executable ${A}/run.sh`]],
  ['a symlink for a file', (at) => linkInPlaceOf(at('index.js')), [`symlink ${A}/index.js`]],
  ['a symlink for a folder', (at) => linkInPlaceOf(at('lib')), [`symlink ${A}/lib`]],
  ['a symlink for the copy', (at) => linkInPlaceOf(at('..')), ['symlink vendor/a/node_modules']],
  ['a symlink to itself', (at) => symlinkSync('loop', at('loop')), [`symlink ${A}/loop`]],
  ['no copy', (at) => rmSync(at('..'), { recursive: true }), ['missing vendor/a/node_modules']],
])('%s is found and named, and sync puts it right', async (_, tamper, expected) => {
  const { root, cache, at } = await vendored();
  tamper(at);
  const report = await verifyVendor(root, { cache });
  expect([report.verdict, ...named(report.engines)]).toEqual(['FINDINGS', ...expected]);
  expect(await syncVendor(root, { cache })).toMatchObject([{ written: true }]);
  expect((await verifyVendor(root, { cache })).verdict).toBe('CLEAN');
  expect(readdirSync(join(root, 'vendor/a'))).toEqual(['engine.json', 'node_modules']);
});

it('gives both names of a renamed file, and spells out what a terminal would act on', async () => {
  const { root, cache, at } = await vendored();
  renameSync(at('lib/x.js'), at('y\x1b[2J\n.js'));
  expect(vendorReportText(await verifyVendor(root, { cache }), false)).toContain(
    `${A}/lib/x.js is now ${A}/y\\u001b[2J\\u000a.js`,
  );
});

const pinOf = (record, path) => record.packages[0].files.find((file) => file.path === path);

it.each([
  [
    'a file changed with its hash',
    (record, at) => {
      writeFileSync(at('index.js'), 'evil');
      pinOf(record, 'index.js').sha256 = sha256('evil');
    },
    `${A}/index.js`,
  ],
  [
    'a file added with its hash',
    (record, at) => {
      writeFileSync(at('new'), '');
      record.packages[0].files.push({ path: 'new', sha256: sha256(''), executable: false });
    },
    `${A}/new`,
  ],
  ['a file removed with its hash', (record, at) => rmSync(at(record.packages[0].files.pop().path)), `${A}/run.sh`],
  [
    'a mode changed with its record',
    (record, at) => {
      chmodSync(at('index.js'), 0o755);
      pinOf(record, 'index.js').executable = true;
    },
    `${A}/index.js`,
  ],
  [
    'a dependency removed with its record',
    (record, at) => rmSync(at(`../${record.packages.pop().name}`), { recursive: true }),
    RECORD,
  ],
  ['a version raised by hand', (record) => Object.assign(record.packages[0], { version: '1.0.1' }), RECORD],
  ['a licence changed by hand', (record) => Object.assign(record.packages[0], { license: 'ISC' }), RECORD],
])('%s is found against the tarball, and sync does not accept it', async (_, tamper, path) => {
  const { root, cache, at } = await vendored();
  editJson(root, RECORD, (record) => tamper(record, at));
  const report = await verifyVendor(root, { cache });
  expect([report.verdict, ...named(report.engines)]).toEqual(['FINDINGS', `record ${path}`]);
  await expect(syncVendor(root, { cache })).rejects.toThrow('disagrees with the tarballs');
});

it.each([
  ['another package for a dependency', 'c@1.0.0', 'node_modules/b', 'has c@1.0.0 where a@1.0.0 needs b@1'],
  ['a dependency out of range', 'b@2.0.0', 'node_modules/b', 'has b@2.0.0 where a@1.0.0 needs b@1'],
  ['a package in front of a dependency', 'c@1.0.0', 'node_modules/a/node_modules/b', 'has c@1.0.0 where a@1.0.0 needs'],
  [
    'a package that nothing needs',
    'c@1.0.0',
    'node_modules/c',
    'has c@1.0.0 at node_modules/c, where nothing needs it',
  ],
  ['another package for the direct one', 'c@1.0.0', 'node_modules/a', 'has c@1.0.0 at node_modules/a, and not under'],
])('a record with %s is found, though each package is true to its tarball', async (_, spec, path, message) => {
  const { root, cache } = await vendored();
  await addEngine(root, [write(root, 'other.tgz', pack(spec))], { cache, name: 'other' });
  const [other] = JSON.parse(read(root, 'vendor/other/engine.json')).packages;
  editJson(root, RECORD, (record) => {
    const rest = record.packages.filter((pinned) => pinned.path !== path);
    record.packages = [...rest, { ...other, path, direct: path === 'node_modules/a' }];
  });
  cpSync(join(root, 'vendor/other', other.path), join(root, 'vendor/a', path), { recursive: true });
  const report = await verifyVendor(root, { cache });
  expect(report.verdict).toBe('FINDINGS');
  expect(vendorReportText(report, false)).toContain(`${RECORD} ${message}`);
  await expect(syncVendor(root, { cache })).rejects.toThrow(message);
});

it('says so when npm has fetched other bytes than a record pins', async () => {
  const { root, cache, at } = await vendored();
  editJson(root, RECORD, ({ packages }) => Object.assign(packages[0], { integrity: integrity('swapped') }));
  const report = await verifyVendor(root, { cache });
  expect(report.verdict).toBe('INCONCLUSIVE');
  expect(vendorReportText(report, false)).toContain('one with another hash is');
  expect(vendorReportText(await verifyVendor(root, { cache: scratch() }), false)).not.toContain('another hash');
  rmSync(at('index.js'));
  await expect(syncVendor(root, { cache })).rejects.toThrow('one with another hash is');
  await expect(addEngine(root, ['a@1.0.0'], { cache })).rejects.toThrow('pins another tarball of a@1.0.0');
});

it('add lists the edits that it overwrites', async () => {
  const { root, cache, at } = await vendored();
  writeFileSync(at('mine.js'), 'mine');
  const addition = await addEngine(root, ['a@1.0.0'], { cache });
  expect(addition.overwritten).toMatchObject([{ kind: 'added', path: `${A}/mine.js` }]);
  expect(additionText(addition)).toContain(`${A}/mine.js`);
});

it('sync replaces a copy that has a read-only folder', async () => {
  // Permissions do not bind root.
  if (process.geteuid?.() === 0) {
    process.seteuid?.(65534);
    onTestFinished(() => process.seteuid?.(0));
  }
  const { root, cache, at } = await vendored();
  writeFileSync(at('lib/x.js'), 'y');
  chmodSync(at('lib'), 0o555);
  expect(await syncVendor(root, { cache })).toMatchObject([{ written: true }]);
  expect(readdirSync(join(root, 'vendor/a'))).toEqual(['engine.json', 'node_modules']);
});

it.each([
  ['gone', rmSync],
  ['damaged', (file) => writeFileSync(file, 'damaged')],
])('with a tarball %s, verify is not CLEAN and sync writes nothing', async (_, spoil) => {
  const { root, cache, cachedFile, at } = await vendored();
  spoil(cachedFile);
  expect(await verifyVendor(root, { cache })).toMatchObject({
    verdict: 'INCONCLUSIVE',
    fetchCommand: 'npm cache add a@1.0.0',
  });
  expect(await syncVendor(root, { cache })).toMatchObject([{ written: false }]);
  writeFileSync(at('index.js'), 'edited');
  expect((await verifyVendor(root, { cache })).verdict).toBe('FINDINGS');
  await expect(syncVendor(root, { cache })).rejects.toThrow('npm cache add a@1.0.0');
  expect(read(root, `${A}/index.js`)).toBe('edited');
});

describe('a record', () => {
  const inJson = (edit) => (root) => editJson(root, RECORD, edit);
  it.each([
    ['that is empty', (root) => write(root, RECORD, ''), 'it is empty'],
    ['that is cut short', (root) => write(root, RECORD, read(root, RECORD).slice(0, 90)), 'not JSON'],
    [
      'in the middle of a merge',
      (root) => write(root, RECORD, `<<<<<<< HEAD\n${read(root, RECORD)}`),
      'unfinished merge',
    ],
    ['that is null', (root) => write(root, RECORD, 'null'), 'must be an object'],
    ['of a later format', inJson((record) => Object.assign(record, { format: 2 })), 'needs a newer Poly'],
    ['with no packages', inJson((record) => record.packages.splice(0)), 'no direct package'],
    [
      'with a weak hash',
      inJson(({ packages }) => Object.assign(packages[0], { integrity: 'sha1-AAAA' })),
      'packages[0].integrity',
    ],
    [
      'with a package outside the copy',
      inJson(({ packages }) => Object.assign(packages[1], { path: 'src' })),
      'packages[1].path',
    ],
    [
      'with a file outside the copy',
      inJson(({ packages }) => Object.assign(packages[0].files[0], { path: '../../../x' })),
      'has `..`',
    ],
    ['with a file twice', inJson(({ packages }) => packages[0].files.push(packages[0].files[0])), 'there twice'],
  ])('%s is refused with the reason', async (_, damage, reason) => {
    const { root, cache } = await vendored();
    damage(root);
    const report = await verifyVendor(root, { cache });
    expect(report.verdict).toBe('REFUSED');
    expect(report.engines[0].problems[0].message).toContain(reason);
    await expect(syncVendor(root, { cache })).rejects.toThrow(reason);
  });

  it.each(['utf8', 'utf16le'])('saved by Windows as %s is read', async (encoding) => {
    const { root, cache } = await vendored();
    write(root, RECORD, Buffer.from(`\uFEFF${read(root, RECORD).replaceAll('\n', '\r\n')}`, encoding));
    expect((await verifyVendor(root, { cache })).verdict).toBe('CLEAN');
  });

  it("that is deleted is missed, while other tools' folders are left alone", async () => {
    const { root, cache } = await vendored();
    rmSync(join(root, RECORD));
    for (const path of ['modules.txt', 'theirs/package.json', 'theirs/node_modules/x'])
      write(root, `vendor/${path}`, '');
    expect(named((await verifyVendor(root, { cache })).engines)).toEqual([`missing ${RECORD}`]);
  });
});

it('is not CLEAN where there is nothing to check', async () => {
  expect((await verifyVendor(scratch(), { cache: false })).verdict).toBe('INCONCLUSIVE');
});

it('writes nothing through an engine that is a symlink', async () => {
  const { root, cache } = await vendored();
  linkInPlaceOf(join(root, 'vendor/a'));
  expect(named((await verifyVendor(root, { cache })).engines)).toEqual(['symlink vendor/a']);
  await expect(syncVendor(root, { cache })).rejects.toThrow('is a symlink');
});

describe('an interrupted sync', () => {
  it('leaves the old copy whole, and nothing else', async () => {
    const { root, cache, at } = await vendored(
      Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`f${n}`, ''])),
    );
    writeFileSync(at('index.js'), 'old');
    const halfWritten = () =>
      readdirSync(at('../..')).some((name) => existsSync(at(`../../${name}/node_modules/a/f50`)));
    const signal = {
      get aborted() {
        return halfWritten();
      },
    };
    await expect(syncVendor(root, { cache, signal })).rejects.toThrow('Interrupted');
    expect(named((await verifyVendor(root, { cache })).engines)).toEqual([`changed ${A}/index.js`]);
    expect(readdirSync(at('../..'))).toEqual(['engine.json', 'node_modules']);
  });

  it('that was killed between its two renames is undone by the next, with no tarball', async () => {
    const { root, cache, at } = await vendored();
    // No process has so high a number.
    const work = at('../../.sync-99999999-0');
    mkdirSync(join(work, 'old'), { recursive: true });
    renameSync(at('..'), join(work, 'old/node_modules'));
    expect(await syncVendor(root, { cache: false })).toMatchObject([{ written: false }]);
    expect([(await verifyVendor(root, { cache })).verdict, existsSync(work)]).toEqual(['CLEAN', false]);
  });
});
