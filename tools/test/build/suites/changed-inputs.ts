import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readJson } from '../../../files.ts';
import { SYSTEM } from '../../../nix/flake.ts';
import { ROOT, withChangedByte } from '../workshop.ts';

const locked = readJson(join(ROOT, 'package-lock.json')).packages['node_modules/tar'];
const zlib = readJson(join(ROOT, 'pins/toolchain.json')).systems[SYSTEM]?.packages.find(
  ({ name }) => name === 'libzlib',
);

const TARBALL = [
  `npm/tar-${locked.version}.tgz`,
  `The tarball of tar@${locked.version} is not what package-lock.json pins`,
];
const LIBRARY = ['poly-toolchain/lib/libz.so.1', `lib/libz.so.1 of libzlib ${zlib?.version} is changed`];
const NPM = ['poly-toolchain/lib/node_modules/npm/index.js', 'lib/node_modules/npm of nodejs'];

const otherFirstCharacter = (hash) => (hash[0] === 'a' ? 'b' : 'a') + hash.slice(1);

export function changedInputs(shop) {
  const emptyStore = (name) => ['--store', join(shop.folder, `store-${name}`)];

  it.each([TARBALL, LIBRARY, NPM])('in an exported %s stops the build, by name', async (path, message) => {
    const build = () => shop.npmRefusal('nix', ...emptyStore(path.replace(/\W/g, '')), '--from', shop.exported);
    expect(await withChangedByte(join(shop.exported, path), build)).toContain(message);
  });

  it.each([TARBALL, LIBRARY])("in the store's %s stops `npm run nix`, though all is built", async (path, message) => {
    await shop.built('default');
    const build = () => shop.npmRefusal('nix', '--store', shop.store);
    const output = await withChangedByte(join(shop.clone, '.nix/inputs', path), build);
    expect(output).toContain(message);
    expect(output).toContain("The store's copy has changed");
  });

  it.each([
    [...TARBALL, 'poly'],
    [...NPM, 'nodejs'],
  ])("in the store's %s stops the step of a plain `nix build` that reads it", async (path, message, output) => {
    await shop.built(output);
    const build = () => shop.nixRefusal('build', '--no-link', '--rebuild', `.#${output}`);
    expect(await withChangedByte(join(shop.clone, '.nix/inputs', path), build)).toContain(message);
  });

  it("between npm's tarball and the lockfile stops the build, by name", async () => {
    const hash = locked.integrity.replace('sha512-', '');
    const edits = { 'package-lock.json': (text) => text.replace(hash, otherFirstCharacter(hash)) };
    await shop.withEdits(edits, async () => {
      expect(await shop.npmRefusal('nix', '--store', shop.store)).toContain(TARBALL[1]);
      expect(await shop.nixRefusal('build', '--no-link')).toContain(`tar-${locked.version}.tgz is not fetched yet`);
    });
  });

  it("between micromamba's archive and its pin stops the build, by name", async () => {
    const edits = { 'pins/toolchain.json': (text) => text.replace(zlib.sha256, otherFirstCharacter(zlib.sha256)) };
    const output = await shop.withEdits(edits, () => shop.npmRefusal('nix', ...emptyStore('conda')));
    expect(output).toContain(`The archive of libzlib ${zlib.version} is not what pins/toolchain.json pins`);
  });
}
