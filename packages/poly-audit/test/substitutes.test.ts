// A lockfile can be edited to give a package's dependent another package, with every hash and every file in order.
import { audit } from '@poly-lang/audit';
import { describe, expect, it } from 'vitest';
import { integrity, pack, write } from '../../poly-pins/test/fixtures.ts';
import { auditPins, cache, codesIn, folderWith, npmFiles, SOME_HASH } from './fixtures.ts';

/** Each package is its place, its name, its archive's package.json, and its entry where that says something else. */
async function codesOf(asks, packages) {
  const root = folderWith({});
  const entries = packages.map(([place, name, manifest = {}, entry = manifest]) => {
    const tarball = pack(`${name}@1.0.0`, manifest);
    cache(`${name}@1.0.0`, tarball);
    write(root, `node_modules/${place}/package.json`, { name, version: '1.0.0', license: 'MIT', ...manifest });
    write(root, `node_modules/${place}/index.js`, `module.exports = "${name}@1.0.0";`);
    return [place, { name, integrity: integrity(tarball), ...entry }];
  });
  for (const [path, content] of Object.entries(npmFiles(Object.fromEntries(entries), asks))) write(root, path, content);
  return codesIn(await audit(root));
}

const [PLAIN, ALIASED] = [{ b: '^1' }, { b: 'npm:evil@^1' }];

describe.each([
  ['a dependency', { dependencies: PLAIN }, { dependencies: ALIASED }],
  ['an optional dependency', { optionalDependencies: PLAIN }, { optionalDependencies: ALIASED }],
  [
    'a dependency that is said to be bundled',
    { dependencies: PLAIN },
    { dependencies: PLAIN, bundleDependencies: ['b'] },
  ],
  ['a dependency that is said to be a peer', { dependencies: PLAIN }, { peerDependencies: PLAIN }],
  ['a dependency that is said to be optional', { dependencies: PLAIN }, { optionalDependencies: ALIASED }],
  ['a peer that nothing else asks for', { peerDependencies: PLAIN }, { peerDependencies: PLAIN }],
  ['a peer that is said to be an alias', { peerDependencies: PLAIN }, { peerDependencies: ALIASED }],
  ['a peer that is said to be a dependency', { peerDependencies: PLAIN }, { dependencies: ALIASED }],
])('%s', (_, manifest, edited) => {
  it('may not be another package', async () => {
    expect(
      await codesOf({ a: '^1' }, [
        ['a', 'a', manifest],
        ['b', 'b'],
      ]),
    ).toEqual([]);
    const codes = await codesOf({ a: '^1' }, [
      ['a', 'a', manifest, edited],
      ['b', 'evil'],
    ]);
    expect(new Set(codes)).toEqual(new Set(['resolved-mismatch']));
  });
});

it('each entry of one archive is held to it, and not only the first', async () => {
  const needsB = { dependencies: PLAIN };
  const codes = await codesOf({ a: '^1', c: '^1' }, [
    ['a', 'a', needsB],
    ['b', 'b'],
    ['c', 'c', { dependencies: { a: '^1' } }],
    ['c/node_modules/a', 'a', needsB, { dependencies: ALIASED }],
    ['c/node_modules/b', 'evil'],
  ]);
  expect(codes).toEqual(['resolved-mismatch']);
});

it('a peer may be the fork that the project asks for', async () => {
  const codes = await codesOf({ a: '^1', b: 'npm:fork@^1' }, [
    ['a', 'a', { peerDependencies: PLAIN }],
    ['b', 'fork'],
  ]);
  expect(codes).toEqual([]);
});

it.each([
  ['asks for', { dependencies: ALIASED }, []],
  ['is only said to ask for', {}, ['resolved-mismatch']],
])('a peer that is the fork which another package %s', async (_, manifest, codes) => {
  const found = await codesOf({ a: '^1', c: '^1' }, [
    ['a', 'a', { peerDependencies: PLAIN }],
    ['b', 'evil'],
    ['c', 'c', manifest, { dependencies: ALIASED }],
  ]);
  expect(found).toEqual(codes);
});

it.each([
  ['each is said to ask for it', { dependencies: ALIASED }],
  ['one is said to ask for it, and the other for nothing', {}],
])('two packages cannot get a fork as their peer where %s', async (_, entry) => {
  const codes = await codesOf({ a: '^1', c: '^1' }, [
    ['a', 'a', { peerDependencies: PLAIN }, entry],
    ['b', 'evil'],
    ['c', 'c', { peerDependencies: PLAIN }, { dependencies: ALIASED }],
  ]);
  expect(new Set(codes)).toEqual(new Set(['resolved-mismatch']));
});

it.each([
  ['dependency', { dependencies: ALIASED }],
  ['peer', { peerDependencies: ALIASED }],
  ['bundled package', { dependencies: ALIASED, bundleDependencies: ['b'] }],
])(
  "a peer that the lockfile leaves out cannot be supplied by a fork that it adds as another's %s",
  async (_, entry) => {
    const codes = await codesOf({ a: '^1', c: '^1' }, [
      ['a', 'a', { peerDependencies: PLAIN }, {}],
      ['b', 'evil'],
      ['c', 'c', {}, entry],
    ]);
    expect(codes).toEqual(['resolved-mismatch']);
  },
);

it.each([
  ['b@1.0.0', '1.0.0', []],
  ['evil@1.0.0', 'evil@1.0.0', ['resolved-mismatch']],
])("pnpm's peer that nothing else asks for is held to its name: %s", async (key, reference, codes) => {
  const lock = `lockfileVersion: '9.0'
importers:
  .: { dependencies: { a: { specifier: ^1, version: 1.0.0(${key}) } } }
packages:
  a@1.0.0: { resolution: { integrity: ${SOME_HASH} }, peerDependencies: { b: ^1 } }
  ${key}: { resolution: { integrity: ${SOME_HASH} } }
snapshots:
  a@1.0.0(${key}): { dependencies: { b: ${reference} } }
  ${key}: {}
`;
  expect(codesIn(await auditPins({ 'package.json': { dependencies: { a: '^1' } }, 'pnpm-lock.yaml': lock }))).toEqual(
    codes,
  );
});
