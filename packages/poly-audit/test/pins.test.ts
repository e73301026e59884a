import { describe, expect, it } from 'vitest';
import { integrity } from '../../poly-pins/test/fixtures.ts';
import { addressOf, auditPins, COMMIT, codesIn, npmFiles, REGISTRY, SOME_HASH } from './fixtures.ts';

const SHA1 = integrity('x', 'sha1');
const DIGEST = `sha256:${'0'.repeat(64)}`;
const config = (fields) => ({ 'pins/audit.json': { format: 1, ...fields } });

/** One pin of `a@1.0.0`, as each kind of lockfile writes it. */
const FORMATS = {
  'npm 3': ({ url, hash }) => npmFiles({ a: { resolved: url, integrity: hash } }),
  'npm 1, as a shrinkwrap': ({ url, hash }) => ({
    'package.json': { dependencies: { a: '1.0.0' } },
    'npm-shrinkwrap.json': {
      lockfileVersion: 1,
      dependencies: { a: { version: '1.0.0', resolved: url, integrity: hash } },
    },
  }),
  'pnpm 6': ({ url, hash }) => ({
    'package.json': { dependencies: { a: '1.0.0' } },
    'pnpm-lock.yaml': `lockfileVersion: '6.0'\ndependencies:\n  a:\n    specifier: 1.0.0\n    version: 1.0.0\npackages:\n  /a@1.0.0:\n    resolution: {${hash ? `integrity: ${hash}, ` : ''}tarball: '${url}'}\n    dev: false\n`,
  }),
  'pnpm 9, as the second document': ({ url, hash }) => ({
    'package.json': { dependencies: { a: '1.0.0' } },
    'pnpm-lock.yaml': `---\nlockfileVersion: '9.0'\n---\nlockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      a:\n        specifier: 1.0.0\n        version: 1.0.0\npackages:\n  a@1.0.0:\n    resolution: {${hash ? `integrity: ${hash}, ` : ''}tarball: '${url}'}\nsnapshots:\n  a@1.0.0: {}\n`,
  }),
  'Yarn classic, with no header': ({ url, hash }) => ({
    'package.json': { dependencies: { a: '1.0.0' } },
    'yarn.lock': `a@1.0.0:\n  version "1.0.0"\n  resolved "${url}"\n${hash ? `  integrity ${hash}\n` : ''}`,
  }),
};

describe.each(Object.entries(FORMATS))('in %s', (_, files) => {
  it.each([
    ['a sound pin', {}, []],
    ['no hash', { hash: undefined }, ['hash-missing']],
    ['only a SHA-1', { hash: SHA1 }, ['hash-weak']],
    ['plain HTTP', { url: addressOf('a', '1.0.0', REGISTRY.replace('https', 'http')) }, ['plain-http']],
    ['another host', { url: addressOf('a', '1.0.0', `${REGISTRY}.evil.test`) }, ['host-unknown']],
    ['the registry as a user name', { url: addressOf('a', '1.0.0', `${REGISTRY}@evil.test`) }, ['host-unknown']],
    ['another package', { url: addressOf('b', '1.0.0') }, ['resolved-mismatch']],
    ["another scope's package", { url: addressOf('@evil/a', '1.0.0') }, ['resolved-mismatch']],
    ['another version', { url: addressOf('a', '0.9.0') }, ['resolved-mismatch']],
    [
      'a path that climbs to another package',
      { url: `${addressOf('a', '1.0.0')}/../../../b/-/b-1.0.0.tgz` },
      ['resolved-mismatch'],
    ],
  ])('%s', async (_, change, codes) => {
    expect(codesIn(await auditPins(files({ url: addressOf('a', '1.0.0'), hash: SOME_HASH, ...change })))).toEqual(
      codes,
    );
  });

  it.each([[{ a: '2.0.0' }], [{ a: '1.0.0', b: '1.0.0' }], [{}]])(
    'a manifest that asks for %j is out of step',
    async (dependencies) => {
      const report = await auditPins({
        ...files({ url: addressOf('a', '1.0.0'), hash: SOME_HASH }),
        'package.json': { dependencies },
      });
      expect(new Set(codesIn(report))).toEqual(new Set(['lock-out-of-step']));
    },
  );
});

const repository = 'git+ssh://git@git.example.com/o/a.git';
const fromGit = (ref, spec = `${repository}#main`) =>
  npmFiles({ a: { resolved: `${repository}#${ref}`, integrity: undefined } }, { a: spec });

it.each([
  ['a commit', fromGit(COMMIT), []],
  ['a branch', fromGit('main'), ['ref-movable']],
  ['a short commit', fromGit('abc1234'), ['ref-movable']],
  ['another commit than the one asked for', fromGit(COMMIT, `${repository}#${'b'.repeat(40)}`), ['resolved-mismatch']],
  ["a repository in place of the registry's package", fromGit(COMMIT, '1.0.0'), ['resolved-mismatch']],
  ['an alias that nobody asked for', npmFiles({ a: { name: 'evil' } }), ['resolved-mismatch']],
  ['an alias', npmFiles({ a: { name: 'b' } }, { a: 'npm:b@^1' }), []],
  ['a dependency out of range', npmFiles({ a: { dependencies: { b: '^2' } }, b: {} }), ['lock-out-of-step']],
  ['a dependency with no entry', npmFiles({ a: { dependencies: { b: '^2' } } }), ['lock-out-of-step']],
  ['an entry that nothing needs', npmFiles({ a: {}, b: {} }, { a: '1.0.0' }), ['lock-out-of-step']],
])('%s', async (_, files, codes) => {
  expect(codesIn(await auditPins({ ...files, ...config({ allowedHosts: ['*.example.com'] }) }))).toEqual(codes);
});

it("a scope's own registry is a configured one", async () => {
  const files = npmFiles({ '@corp/a': { resolved: addressOf('@corp/a', '1.0.0', 'https://corp.test/npm') } });
  expect(codesIn(await auditPins(files))).toEqual(['host-unknown']);
  expect(codesIn(await auditPins({ ...files, '.npmrc': '@corp:registry=https://corp.test/npm/\n' }))).toEqual([]);
});

const subjects = ({ findings }) => findings.map((each) => `${each.line} ${each.code} ${each.package} ${each.version}`);

const WORKFLOW = `on: push
jobs:
  reused:
    uses: other/flows/.github/workflows/ci.yml@main
  build:
    steps:
      - uses: actions/checkout@v4
      - uses: "actions/cache@${COMMIT}" # v4
      - uses: ./.github/actions/own
      - { uses: 'docker://alpine:3' }
      # - uses: commented/out@v1
      - run: |
          uses: in/script@v1
      - uses: actions/stale@main
`;

it('a workflow names each `uses` that can move, and an owner may use tags but not branches', async () => {
  const files = { '.github/workflows/ci.yml': WORKFLOW };
  const branches = ['4 ref-movable other/flows/.github/workflows/ci.yml main', '14 ref-movable actions/stale main'];
  expect(subjects(await auditPins(files))).toEqual([
    branches[0],
    '7 ref-movable actions/checkout v4',
    '10 ref-movable alpine 3',
    branches[1],
  ]);
  expect(subjects(await auditPins({ ...files, ...config({ tagOwners: ['actions', 'library'] }) }))).toEqual(branches);
});

it.each([
  [`FROM node:20@${DIGEST} AS Build\nFROM build\nFROM scratch\nCOPY --from=build / /`, []],
  ['from --platform=$BUILDPLATFORM \\\n  # why\n  localhost:5000/app as x', ['1 ref-movable localhost:5000/app ']],
  [`ARG V=20\nARG BASE="node:$\{V}"\nFROM $BASE`, ['3 ref-movable node 20']],
  ['ARG BASE\nFROM $BASE', ['2 ref-unknown $BASE ']],
  [
    `FROM a@${DIGEST}\nRUN <<EOF\nfrom os import path\nEOF\nRUN echo \\\n FROM b\nCOPY --from=c:1 / /`,
    ['7 ref-movable c 1'],
  ],
  ['# escape=`\nFROM `\n  node:20', ['2 ref-movable node 20']],
  ['FROM scratch AS a\nRUN --mount=from=a --mount=type=bind,from=c:1,target=/c x --from=d:1', ['2 ref-movable c 1']],
  ['FROM node@sha256:abc', ['1 ref-movable node ']],
])('the Dockerfile %j', async (text, expected) => {
  expect(subjects(await auditPins({ 'deploy/api.Dockerfile': text }))).toEqual(expected);
});

it.each([
  [{}, []],
  [{ rev: undefined, ref: 'main' }, ['ref-movable']],
  [{ narHash: undefined }, ['hash-missing']],
  [{ type: 'tarball', url: 'http://example.com/a.tar.gz' }, ['plain-http']],
])('a flake input with %j', async (change, codes) => {
  const locked = { type: 'github', owner: 'o', repo: 'r', rev: COMMIT, narHash: integrity('', 'sha256'), ...change };
  const nodes = { root: { inputs: { r: 'r' } }, r: { locked } };
  expect(codesIn(await auditPins({ 'flake.lock': { version: 7, root: 'root', nodes } }))).toEqual(codes);
});

it('finds every lockfile below the folder, names those that it cannot read, and leaves out what is excluded', async () => {
  const inFolder = (folder) =>
    Object.fromEntries(
      Object.entries(npmFiles({ a: { integrity: SHA1 } })).map(([name, text]) => [`${folder}/${name}`, text]),
    );
  const report = await auditPins({
    ...inFolder('web'),
    ...inFolder('test/old'),
    'api/Cargo.lock': '',
    ...config({ exclude: ['**/old'] }),
  });
  expect(report.findings).toMatchObject([
    { code: 'hash-weak', path: 'web/package-lock.json', line: 10, neededBy: ['shop'] },
  ]);
  expect(report.notRead).toEqual([{ path: 'api/Cargo.lock', kind: 'Cargo' }]);
});

it.each([
  [{}, 'nothing-to-audit'],
  [{ 'Cargo.lock': '' }, 'nothing-to-audit'],
  [npmFiles({}), 'nothing-to-audit'],
  [{ 'package.json': { dependencies: { a: '1' } }, Dockerfile: `FROM a@${DIGEST}` }, 'lockfile-missing'],
  [{ 'package.json': { dependencies: { a: '1' } }, 'bun.lock': '' }, 'lockfile-missing'],
])('%j is not CLEAN', async (files, code) => {
  expect(await auditPins(files)).toMatchObject({ verdict: 'INCONCLUSIVE', findings: [{ code }] });
});

const edited = (files, edit) => {
  const lock = JSON.parse(files['package-lock.json']);
  edit(lock);
  return { ...files, 'package-lock.json': lock };
};
const forcing = (overrides) => ({
  ...npmFiles({ a: { dependencies: { b: '^1' } }, b: {} }, { a: '1.0.0' }),
  'package.json': { dependencies: { a: '1.0.0' }, overrides },
});
const bundling = (host) =>
  npmFiles(
    {
      a: { dependencies: { b: '1' }, ...host },
      'a/node_modules/b': {
        inBundle: true,
        integrity: undefined,
        resolved: addressOf('b', '1.0.0', 'https://evil.test'),
      },
    },
    { a: '1.0.0' },
  );
const repeating = (change) =>
  edited(npmFiles({ a: {} }), (lock) =>
    Object.assign(lock, {
      lockfileVersion: 2,
      dependencies: { a: { version: '1.0.0', integrity: SOME_HASH, ...change } },
    }),
  );
const linking = (manifest) => ({
  ...edited(npmFiles({ a: { link: true, resolved: 'lib' } }), ({ packages }) => {
    packages.lib = { name: 'a', version: '1.0.0' };
  }),
  'package.json': { dependencies: { a: '1.0.0' }, ...manifest },
  'lib/package.json': { name: 'a', version: '1.0.0' },
});

it.each([
  [
    'a ring that nothing needs',
    npmFiles({ a: {}, b: { dependencies: { c: '1' } }, c: { dependencies: { b: '1' } } }, { a: '1.0.0' }),
    ['lock-out-of-step', 'lock-out-of-step'],
  ],
  ['an alias as the address', npmFiles({ a: { resolved: 'npm:evil@1.0.0' } }), ['resolved-mismatch']],
  ['an entry with no version', npmFiles({ a: { version: undefined } }), ['lock-out-of-step']],
  ['steps that are no list', { 'action.yml': 'steps:\n  uses: a/b@v1\n' }, ['ref-movable']],
  ['an override that is met', forcing({ b: '1.0.0' }), []],
  ['an override that is not met', forcing({ b: '1.0.1' }), ['lock-out-of-step']],
  ['an override that a narrower one overrules', forcing({ b: '1.0.1', a: { b: '1.0.0' } }), []],
  ['a bundled package', bundling({ bundleDependencies: ['b'] }), []],
  ['a package that is only marked as bundled', bundling({}), ['host-unknown', 'hash-missing']],
  ['a version 2 whose halves agree', repeating({}), []],
  ['another hash for npm 6', repeating({ integrity: integrity('other') }), ['lock-out-of-step']],
  ['another version for npm 6', repeating({ version: '1.0.1' }), ['lock-out-of-step']],
  ['another host for npm 6', repeating({ resolved: addressOf('a', '1.0.0', 'https://evil.test') }), ['host-unknown']],
  ["a workspace in place of the registry's package", linking({ workspaces: ['lib'] }), ['nothing-to-audit']],
  ["another folder in place of the registry's package", linking({}), ['resolved-mismatch']],
  ['the address that is asked for', npmFiles({ a: { resolved: `${REGISTRY}/a.tgz` } }, { a: `${REGISTRY}/a.tgz` }), []],
  [
    'another address',
    npmFiles({ a: { resolved: `${REGISTRY}/b.tgz` } }, { a: `${REGISTRY}/a.tgz` }),
    ['resolved-mismatch'],
  ],
  ['another tarball', npmFiles({ a: { resolved: 'file:b.tgz' } }, { a: 'file:a.tgz' }), ['resolved-mismatch']],
  [
    'a tarball by its SHA-1',
    npmFiles({ a: { resolved: 'file:a.tgz', integrity: SHA1 } }, { a: 'file:a.tgz' }),
    ['hash-weak'],
  ],
])('%s', async (_, files, codes) => {
  expect(codesIn(await auditPins(files))).toEqual(codes);
});

it("an entry of pnpm's that nothing needs is out of step", async () => {
  const files = FORMATS['pnpm 6']({ url: addressOf('a', '1.0.0'), hash: SOME_HASH });
  files['pnpm-lock.yaml'] += `  /b@1.0.0:\n    resolution: {integrity: ${SOME_HASH}}\n    dev: false\n`;
  expect((await auditPins(files)).findings).toMatchObject([{ code: 'lock-out-of-step', package: 'b' }]);
});

it.each([
  [{ type: 'github', owner: 'O', repo: 'r', ref: 'main' }, []],
  [{ type: 'indirect', id: 'other' }, []],
  [{ type: 'github', owner: 'other', repo: 'r' }, ['resolved-mismatch']],
  [{ type: 'github', owner: 'o', repo: 'r', rev: 'b'.repeat(40) }, ['resolved-mismatch']],
])('a flake input that was asked for as %j', async (original, codes) => {
  const locked = { type: 'github', owner: 'o', repo: 'r', rev: COMMIT, narHash: integrity('', 'sha256') };
  const nodes = { root: { inputs: { r: 'r' } }, r: { locked, original } };
  expect(codesIn(await auditPins({ 'flake.lock': { version: 7, root: 'root', nodes } }))).toEqual(codes);
});

it("a .pnpmfile.cjs may change what pnpm's version 6 asks for", async () => {
  const files = {
    ...FORMATS['pnpm 6']({ url: addressOf('a', '1.0.0'), hash: SOME_HASH }),
    'package.json': { dependencies: { a: '2.0.0' } },
  };
  expect(codesIn(await auditPins({ ...files, '.pnpmfile.cjs': '' }))).toEqual([]);
});
