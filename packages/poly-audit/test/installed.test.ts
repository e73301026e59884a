import { appendFileSync, chmodSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { audit } from '@poly-lang/audit';
import { addEngine } from '@poly-lang/pins';
import { expect, it } from 'vitest';
import { editJson, integrity, pack, scratch, write } from '../../poly-pins/test/fixtures.ts';
import { applyPatch } from '../src/archives/patch.ts';
import { cache, codesIn, folderWith, installed, npmFiles } from './fixtures.ts';

const relock = (root, entry) => {
  for (const [path, content] of Object.entries(npmFiles({ a: entry }))) write(root, path, content);
};

it('a package with no archive at hand is INCONCLUSIVE, until a folder of tarballs has it under any name', async () => {
  const { root, tarball, cached } = installed();
  rmSync(cached);
  expect(await audit(root)).toMatchObject({ verdict: 'INCONCLUSIVE', missing: ['a@1.0.0'] });
  const tarballs = scratch();
  write(tarballs, 'whatever.tgz', tarball);
  expect(await audit(root, { tarballs })).toMatchObject({ verdict: 'CLEAN', compared: { packages: 1, files: 2 } });
  write(tarballs, 'a-1.0.0.tgz', pack('a@1.0.0', {}, { 'evil.js': '' }));
  expect(codesIn(await audit(root, { tarballs }))).toEqual(['archive-mismatch']);
});

it('an archive that was changed in the cache is no evidence, even where the install agrees with it', async () => {
  const { root, cached } = installed();
  write('/', cached, pack('a@1.0.0', {}, { 'index.js': 'evil' }));
  write(root, 'node_modules/a/index.js', 'evil');
  expect(codesIn(await audit(root))).toEqual(['archive-mismatch']);
});

it("a hash that is not the registry's is a finding", async () => {
  const { root } = installed();
  relock(root, {});
  expect(codesIn(await audit(root))).toEqual(['archive-mismatch']);
});

it('a version bumped by hand over an old hash is found, installed or not', async () => {
  const { root, tarball } = installed();
  relock(root, { version: '1.0.1', integrity: integrity(tarball) });
  expect(codesIn(await audit(root))).toEqual(['archive-identity']);
  rmSync(join(root, 'node_modules'), { recursive: true });
  expect(codesIn(await audit(root))).toEqual(['archive-identity', 'not-installed']);
});

it('an install from an older lockfile is one finding, not one for each file', async () => {
  const { root } = installed();
  const newer = pack('a@2.0.0', {}, { 'more.js': '' });
  relock(root, { version: '2.0.0', integrity: integrity(newer) });
  expect(codesIn(await audit(root))).toEqual(['package-replaced']);
  cache('a@2.0.0', newer);
  expect(codesIn(await audit(root))).toEqual(['package-replaced']);
});

it('an install with every package left out is not CLEAN', async () => {
  const { root } = installed();
  const asDevelopment = (fields) => Object.assign(fields, { devDependencies: fields.dependencies, dependencies: {} });
  editJson(root, 'package.json', asDevelopment);
  editJson(root, 'package-lock.json', ({ packages }) => asDevelopment(packages['']));
  rmSync(join(root, 'node_modules/a'), { recursive: true });
  expect(codesIn(await audit(root))).toEqual(['not-installed']);
});

it('a pin by SHA-1 is still compared', async () => {
  const { root, tarball } = installed();
  relock(root, { integrity: integrity(tarball, 'sha1') });
  appendFileSync(join(root, 'node_modules/a/index.js'), ';');
  expect(codesIn(await audit(root))).toEqual(['file-changed', 'hash-weak']);
});

it('only the archive can say that a package has an install script', async () => {
  const { root, tarball } = installed();
  editJson(root, 'node_modules/a/package.json', (manifest) => Object.assign(manifest, { scripts: { install: 'x' } }));
  relock(root, { integrity: integrity(tarball), hasInstallScript: true });
  expect(await audit(root)).toMatchObject({ findings: [{ code: 'file-changed' }], installScripts: [] });
});

it.each([
  ['node_modules/a.js', 'file-added'],
  ['node_modules/.hooks/postinstall', 'file-added'],
  ['node_modules/.modules.yaml/index.js', 'file-added'],
  ['node_modules/@scope/x.js', 'file-added'],
  ['node_modules/a/lib/node_modules/b/index.js', 'file-added'],
  ['node_modules/a/node_modules/b.js', 'file-added'],
  ['node_modules/a/node_modules/.cache/b.js', 'file-added'],
  ['node_modules/.hidden/node_modules/b/index.js', 'file-added'],
  ['node_modules/b/index.js', 'package-unlisted'],
  ['node_modules/.store/b/node_modules/b/index.js', 'package-unlisted'],
  ['src/node_modules/a/index.js', 'package-unlisted'],
])('a file at %s is found', async (path, code) => {
  const { root } = installed();
  write(root, path, 'evil');
  expect(codesIn(await audit(root))).toEqual([code]);
});

it('a command may be a declared file, made executable and with its first line mended, and nothing else', async () => {
  const { root } = installed({ bin: 'cli.js' }, { 'cli.js': '#!/bin/node\r\n1\r\n' });
  rmSync(join(root, 'node_modules/a/cli.js'));
  write(root, 'node_modules/a/cli.js', '#!/bin/node\n1\r\n', 0o755);
  mkdirSync(join(root, 'node_modules/.bin'));
  symlinkSync('../a/cli.js', join(root, 'node_modules/.bin/a'));
  expect(codesIn(await audit(root))).toEqual([]);
  symlinkSync('../a/cli.js', join(root, 'node_modules/.bin/git'));
  expect(codesIn(await audit(root))).toEqual(['bin-target']);
});

it("npm 6's rewriting of package.json is allowed, but not a change to what runs", async () => {
  const { root } = installed({ author: 'A <a@example.com>' });
  editJson(root, 'node_modules/a/package.json', (manifest) =>
    Object.assign(manifest, { _id: 'a@1.0.0', author: { name: 'A' } }),
  );
  expect(codesIn(await audit(root))).toEqual([]);
  editJson(root, 'node_modules/a/package.json', (manifest) => Object.assign(manifest, { main: '../evil.js' }));
  expect(codesIn(await audit(root))).toEqual(['file-changed']);
});

it("patch-package's changes are allowed where the project runs it, and no others", async () => {
  const { root } = installed({}, { 'b.js': 'old\n' });
  const path = 'node_modules/a/b.js';
  write(
    root,
    'patches/a+1.0.0.patch',
    `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-old\n+new\n`,
  );
  write(root, path, 'new\n');
  expect(codesIn(await audit(root))).toEqual(['file-changed']);
  editJson(root, 'package.json', (manifest) => Object.assign(manifest, { scripts: { postinstall: 'patch-package' } }));
  expect(codesIn(await audit(root))).toEqual([]);
  write(root, path, 'newer\n');
  expect(codesIn(await audit(root))).toEqual(['file-changed']);
});

it.each([
  ['a\nb\n', '@@ -2 +2 @@\n-b\n+c\n\\ No newline at end of file\n', 'a\nc'],
  ['a\nb', '@@ -2 +2 @@\n-b\n\\ No newline at end of file\n+c\n', 'a\nc\n'],
  ['a\nb', '@@ -1,2 +1,2 @@\n-a\n+c\n b\n\\ No newline at end of file\n', 'c\nb'],
  ['x\na\n-- b\n', '@@ -1,2 +1,1 @@\n a\n--- b\n', 'x\na\n'],
  ['', '@@ -0,0 +1,2 @@\n+a\n+b\n', 'a\nb\n'],
])('%j patched with %j', (before, hunk, after) => {
  const [file] = applyPatch(
    [{ path: 'f', bytes: Buffer.from(before), executable: false }],
    Buffer.from(`--- a/f\n+++ b/f\n${hunk}`),
  );
  expect(file.bytes.toString()).toBe(after);
});

it('vendor/ is audited', async () => {
  const root = folderWith({ 'package.json': {} });
  cache('a@1.0.0', pack('a@1.0.0'));
  await addEngine(root, ['a@1.0.0'], {});
  expect(await audit(root)).toMatchObject({ verdict: 'CLEAN', compared: { packages: 1 } });
  appendFileSync(join(root, 'vendor/a/node_modules/a/index.js'), ';');
  expect((await audit(root)).findings).toMatchObject([
    { code: 'file-changed', path: 'vendor/a/node_modules/a/index.js' },
  ]);
});

it("a link's target cannot make a finding in vendor/ pass for a missing archive", async () => {
  const root = folderWith({ 'package.json': {} });
  cache('a@1.0.0', pack('a@1.0.0'));
  await addEngine(root, ['a@1.0.0'], {});
  symlinkSync('was not checked: no tarball of', join(root, 'vendor/a/node_modules/a/link.js'));
  expect(codesIn(await audit(root))).toEqual(['file-link']);
});

it.each(['no-extension', '@scope/a/-/a-1.0.0.tgz'])('--tarballs finds an archive at %s', async (path) => {
  const { root, tarball, cached } = installed();
  rmSync(cached);
  const tarballs = scratch();
  write(tarballs, path, tarball);
  expect(codesIn(await audit(root, { tarballs }))).toEqual([]);
});

it('two packages that are packed under one name are not taken for each other', async () => {
  const [scoped, plain] = [pack('@a/b@1.0.0'), pack('a-b@1.0.0')];
  const root = folderWith(
    npmFiles({ '@a/b': { integrity: integrity(scoped) }, 'a-b': { integrity: integrity(plain) } }),
  );
  const tarballs = scratch();
  write(tarballs, 'a-b-1.0.0.tgz', plain);
  write(tarballs, 'scoped.tgz', scoped);
  expect(codesIn(await audit(root, { tarballs }))).toEqual(['not-installed']);
});

it("an entry's dependencies are held to its archive", async () => {
  const auditWith = async (dependencies) => {
    const tarball = pack('a@1.0.0', { dependencies });
    const entries = { a: { integrity: integrity(tarball), dependencies: { b: '^1' } }, b: {} };
    const root = folderWith(npmFiles(entries, { a: '1.0.0' }));
    cache('a@1.0.0', tarball);
    return audit(root);
  };
  expect(codesIn(await auditWith({ b: '^2' }))).toEqual(['lock-out-of-step', 'not-installed']);
  expect((await auditWith({})).notes).toEqual([expect.stringContaining('a@1.0.0 needs b, and its archive does not')]);
});

it('a baseline of a package with no hash does not cover a file that is made executable', async () => {
  const { root, cached } = installed();
  rmSync(cached);
  relock(root, { integrity: undefined });
  const baseline = join(scratch(), 'baseline.json');
  expect(codesIn(await audit(root, { writeBaseline: baseline }))).toEqual([]);
  chmodSync(join(root, 'node_modules/a/index.js'), 0o755);
  expect(codesIn(await audit(root, { baseline }))).toEqual(['package-unhashed']);
});
