import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { audit, auditText, diff, diffText, jsonText, sarifOf, sbom } from '@poly-lang/audit';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { integrity, scratch, write } from '../../poly-pins/test/fixtures.ts';
import { redact } from '../src/redact.ts';
import { addressOf, auditPins, cache, codesIn, folderWith, installed, npmFiles, SOME_HASH } from './fixtures.ts';

const SOUND = npmFiles({ a: { dependencies: { b: '1' } }, b: { resolved: addressOf('b', '1.0.0') } });
const BOMB = Array.from(
  { length: 12 },
  (_, at) => `a${at}: &a${at} [${Array(9).fill(at === 0 ? 'x' : `*a${at - 1}`)}]`,
).join('\n');

it.each([
  ['package-lock.json', SOUND['package-lock.json'].slice(0, 200), 'cut short'],
  ['package-lock.json', '', 'empty'],
  ['package-lock.json', SOUND['package.json'], 'no `lockfileVersion`'],
  ['package-lock.json', '{\n<<<<<<< HEAD\n}', 'line 2 has the conflict marker'],
  ['package-lock.json', '{ "lockfileVersion": 4, "packages": {} }', 'unknown lockfile version 4'],
  ['package.json', '{ "name": ', 'cut short'],
  ['pnpm-lock.yaml', 'lockfileVersion: 5.4\n', 'unknown lockfile version 5.4'],
  ['pnpm-lock.yaml', "lockfileVersion: '9.0'\npackages:\n  a@1.0.0:\n    resolution: {integ", 'cut short'],
  ['pnpm-lock.yaml', `lockfileVersion: '9.0'\n${BOMB}`, 'aliases expand to more than the limit'],
  ['pnpm-lock.yaml', `a: &a x\nb: [${Array(2000).fill('*a')}]`, 'limit of 1000 YAML aliases'],
  ['yarn.lock', '__metadata:\n  version: 99\n', 'unknown lockfile version 99'],
  ['yarn.lock', `__metadata:\n  version: 8\n${BOMB}`, 'aliases expand'],
  ['yarn.lock', '# yarn lockfile v2\n', 'unknown lockfile version 2'],
  ['yarn.lock', '# yarn lockfile v1\n\na@1:\n  version "1.', 'cut short'],
  ['yarn.lock', '# yarn lockfile v1\r\n<<<<<<< ours\r\n', 'conflict marker'],
  ['flake.lock', '{ "version": 9 }', 'unknown lockfile version 9'],
  ['.github/workflows/ci.yml', BOMB, 'aliases expand'],
  ['.github/workflows/ci.yml', 'jobs: &a\n  x: *a\n', 'alias'],
  ['Dockerfile', Buffer.from([0, 1, 2]), 'not text'],
  ['package-lock.json/x', '', 'it is a folder'],
])('a bad %s is refused, by its cause', async (path, content, cause) => {
  const { 'package-lock.json': _, ...rest } = SOUND;
  const report = await auditPins({ ...(path === 'package.json' ? SOUND : rest), [path]: content });
  expect(report.verdict).toBe('REFUSED');
  expect(report.findings[0].message).toContain(cause);
});

it.each(['node_modules/a', 'node_modules/a/index.js', 'node_modules', 'package-lock.json', 'package.json'])(
  'a link at %s is not followed out of the project, or round a loop',
  async (path) => {
    const { root } = installed();
    const outside = join(scratch(), 'moved');
    renameSync(join(root, path), outside);
    for (const target of [outside, join(root, path)]) {
      rmSync(join(root, path), { force: true });
      symlinkSync(target, join(root, path));
      expect(codesIn(await audit(root))).toEqual([expect.stringMatching(/^(file-link|not-compared|input-damaged)$/)]);
    }
  },
);

it('links to folders are not searched', async () => {
  const { root } = installed();
  mkdirSync(join(root, 'src'));
  symlinkSync('..', join(root, 'src/up'));
  symlinkSync(join(write(scratch(), 'Dockerfile', 'FROM node'), '..'), join(root, 'src/out'));
  expect((await audit(root)).verdict).toBe('CLEAN');
});

it('a tarball bomb ends at the limit', async () => {
  const { root } = installed();
  const bomb = Buffer.concat(Array(40).fill(gzipSync(Buffer.alloc(16 << 20))));
  cache('a@1.0.0', bomb);
  for (const [path, content] of Object.entries(npmFiles({ a: { integrity: integrity(bomb) } })))
    write(root, path, content);
  expect((await audit(root)).findings).toMatchObject([
    { code: 'archive-unreadable', message: expect.stringContaining('512 MiB') },
  ]);
});

it.each([
  'http://user:s3cret@evil.test/a/-/a-2.0.0.tgz',
  'https://s3cret@evil.test/a.tgz?token=s3cret',
  'git+https://x:s3cret@evil.test/o/a.git#main',
  'https://user:s3/cret@evil.test/a.tgz',
  'https://user:p@s3cret@evil.test/a.tgz',
])('no report holds the credential in %s, or a terminal control', async (resolved) => {
  const name = 'a\x1b[2J\u009b\u202e';
  const root = folderWith({
    ...npmFiles({ [name]: { resolved } }, { [name]: resolved, b: resolved }),
    'old.json': SOUND['package-lock.json'],
  });
  const [report, changes] = [
    await audit(root, { writeBaseline: join(root, 'b.json') }),
    await diff('old.json', '.', { cwd: root }),
  ];
  const plain = await audit(root);
  const outputs = [
    auditText(plain, false),
    diffText(changes, false),
    ...[report, plain, sarifOf(plain), changes, await sbom(root)].map(jsonText),
  ];
  for (const output of outputs) expect(output).not.toMatch(/s3.{0,3}cret|[^\n\P{Cc}]|\u202e/u);
});

it.each([
  ['.pnpm/a@https+++me+s3cret@x.test+a.tgz+token=s3cret/node_modules/a', '.pnpm/a@https+++x.test+a.tgz/node_modules/a'],
  ['a@npm:1.0.0::__archiveUrl=https%3A%2F%2Fme%3As3cret%40x.test', 'a@npm:1.0.0'],
  ['me:s3cret@git.example.com:o/a.git', 'git.example.com:o/a.git'],
  ['https://x.test:8443/@scope/a/-/a-1.0.0.tgz', 'https://x.test:8443/@scope/a/-/a-1.0.0.tgz'],
  ['old@npm:@scope/a@1.0.0', 'old@npm:@scope/a@1.0.0'],
])('%s is shown as %s', (text, shown) => {
  expect(redact(text)).toBe(shown);
});

it('any JSON in any part of a lockfile gives a verdict, never a crash', { timeout: 900_000 }, async () => {
  const root = folderWith(SOUND);
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('../..', 'file:..', 'npm:', 'https://', '%', '__proto__', SOME_HASH),
  );
  const key = fc.constantFrom(
    'name',
    'version',
    'resolved',
    'integrity',
    'link',
    'dependencies',
    'inBundle',
    'license',
    'bundleDependencies',
  );
  const path = fc.constantFrom(
    '',
    'node_modules/a',
    'node_modules/',
    '../x',
    'x',
    'node_modules/a/node_modules/b',
    '__proto__',
  );
  write(root, 'node_modules/a/package.json', {});
  await fc.assert(
    fc.asyncProperty(
      fc.dictionary(path, fc.dictionary(key, value)),
      fc.constantFrom(1, 3),
      async (entries, lockfileVersion) => {
        write(root, 'package-lock.json', { lockfileVersion, packages: entries, dependencies: entries });
        expect((await audit(root)).verdict).not.toBe('CLEAN');
      },
    ),
    { seed: Number(process.env.POLY_SEED ?? 1), numRuns: process.env.POLY_SOAK ? 5000 : 200 },
  );
});

const classicEntry = (name, rest = '') => `\n${name}@1:\n  version "1.0.0"\n  integrity ${SOME_HASH}\n${rest}`;
const pnpmEntry = (name, rest = '') =>
  `\n  /${name}@1.0.0:\n    resolution: {integrity: ${SOME_HASH}}\n${rest}    dev: false\n`;
const pnpmAsks = ['a', 'b'].map((name) => `  ${name}:\n    specifier: '1'\n    version: 1.0.0\n`).join('');

it.each([
  [
    'yarn.lock',
    `# yarn lockfile v1\n${classicEntry('a')}${classicEntry('b', '  optionalDependencies:\n    c "1"\n')}${classicEntry('c')}`,
    'optionalDependencies',
  ],
  [
    'pnpm-lock.yaml',
    `lockfileVersion: '6.0'\ndependencies:\n${pnpmAsks}packages:\n${pnpmEntry('a')}${pnpmEntry('b', '    dependencies:\n      a: 1.0.0\n')}`,
    '/b@',
  ],
])('a %s that is cut at the end of a line is not CLEAN', async (name, text, from) => {
  const verdictOf = async (lock) =>
    (await auditPins({ 'package.json': { dependencies: { a: '1', b: '1' } }, [name]: lock })).verdict;
  expect(await verdictOf(text)).toBe('CLEAN');
  for (let end = text.indexOf('\n', text.indexOf(from)); end < text.length - 1; end = text.indexOf('\n', end + 1))
    expect(await verdictOf(text.slice(0, end + 1)), text.slice(0, end)).not.toBe('CLEAN');
});
