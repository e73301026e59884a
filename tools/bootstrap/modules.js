// Lays out node_modules with no npm and no network. It runs before esbuild exists, so this folder is JavaScript.
import { createHash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { filesOfTarball } from './untar.js';

/** @typedef {{ name: string, version: string, integrity: string, path: string, bin: Record<string, string> }} Tarball */

/** @param {Omit<Tarball, 'bin'>} tarball */
export function readPinnedTarball({ name, version, integrity, path }) {
  if (!existsSync(path)) throw new Error(`The tarball of ${name}@${version} is missing: there is no ${path}.`);
  const bytes = readFileSync(path);
  const found = `sha512-${createHash('sha512').update(bytes).digest('base64')}`;
  if (found === integrity) return bytes;
  throw new Error(
    `The tarball of ${name}@${version} is not what package-lock.json pins:\n` +
      `  file    ${path}\n  pinned  ${integrity}\n  found   ${found}`,
  );
}

/** @param {string} target @param {string} path */
function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  symlinkSync(relative(dirname(path), target), path);
}

/** @param {string} root @param {Record<string, Tarball>} tarballs by their place below `root` */
export function unpackModules(root, tarballs) {
  for (const [place, tarball] of Object.entries(tarballs)) {
    const bytes = readPinnedTarball(tarball);
    try {
      for (const { path, data, executable } of filesOfTarball(bytes)) {
        const file = join(root, place, path);
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, data, { mode: executable ? 0o755 : 0o644 });
      }
    } catch (error) {
      throw new Error(`Cannot unpack ${tarball.name}@${tarball.version}: ${/** @type {Error} */ (error).message}`);
    }
    const binFolder = join(root, place.slice(0, place.lastIndexOf('node_modules/')), 'node_modules/.bin');
    for (const [command, path] of Object.entries(tarball.bin)) {
      const file = join(root, place, path);
      if (!existsSync(file)) continue;
      chmodSync(file, 0o755);
      link(file, join(binFolder, command));
    }
  }
}

/** @param {string} root */
export function linkWorkspaces(root) {
  for (const folder of readdirSync(join(root, 'packages'))) {
    const manifest = join(root, 'packages', folder, 'package.json');
    if (!existsSync(manifest)) continue;
    link(dirname(manifest), join(root, 'node_modules', JSON.parse(readFileSync(manifest, 'utf8')).name));
  }
}

/**
 * What `npm ci --ignore-scripts` does, from a folder that `npm run nix -- --export` wrote.
 * @param {string} root @param {string} exported
 */
export function installFromExport(root, exported) {
  if (!existsSync(join(exported, 'npm'))) {
    throw new Error(`${exported} holds no exported inputs. Make them with: npm run nix -- --export FOLDER`);
  }
  /** @type {Record<string, Tarball>} */
  const tarballs = {};
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  for (const [place, { name: alias, version, integrity, optional, bin = {} }] of Object.entries(packages)) {
    if (!integrity) continue;
    const name = alias ?? place.replace(/.*node_modules\//, '');
    const path = join(exported, 'npm', `${name.replace('@', '').replace('/', '-')}-${version}.tgz`);
    // The optional ones that are absent are for other platforms.
    if (!optional || existsSync(path)) tarballs[place] = { name, version, integrity, path, bin };
  }
  // All are checked first, so that a bad one leaves no half of an install.
  for (const tarball of Object.values(tarballs)) readPinnedTarball(tarball);
  unpackModules(root, tarballs);
  linkWorkspaces(root);
}
