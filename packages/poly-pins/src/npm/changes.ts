// The changes that npm itself makes to a package's files. These are allowed, and no others.
import { sha256Of } from '../files/disk.ts';
import type { FilePin, LinkPin, Tree } from '../files/tree.ts';
import type { PackedFile } from './tarball.ts';

const NEVER_PACKED =
  /(^|\/)(\.(npmignore|gitignore|npmrc|git|svn|hg|DS_Store|_[^/]*|[^/]*\.swp)|CVS|npm-debug\.log|[^/]*\.orig|[^/]*\*[^/]*)(\/|$)/i;

export const isDroppedByPack = (path: string): boolean => NEVER_PACKED.test(path);

export const asNpmignore = (path: string): string => path.replace(/(^|\/)\.gitignore$/, '$1.npmignore');

/** The pins as they hold of `tree`, a release that may have been through `npm pack` and `npm install`. */
export function afterPackAndInstall<Pin extends FilePin | LinkPin>(pins: readonly Pin[], tree: Tree): Pin[] {
  const pinned = new Set(pins.map(({ path }) => path));
  return pins.flatMap((pin) => {
    if (tree.has(pin.path)) return [pin];
    const renamed = asNpmignore(pin.path);
    if (tree.has(renamed) && !pinned.has(renamed)) return [{ ...pin, path: renamed }];
    return isDroppedByPack(pin.path) ? [] : [pin];
  });
}

export function withUnixShebang(bytes: Buffer): Buffer {
  const end = bytes.indexOf('\n');
  if (bytes.toString('latin1', 0, 2) !== '#!' || end < 0 || bytes[end - 1] !== 0x0d) return bytes;
  return Buffer.concat([bytes.subarray(0, end - 1), bytes.subarray(end)]);
}

/** What `npm install` writes for a tarball's files. `bins` are those that it has linked as commands. */
export function afterInstall(files: readonly PackedFile[], bins: ReadonlySet<string>): FilePin[] {
  const written = new Map<string, FilePin>();
  const ownNpmignores = new Set<string>();
  for (const file of files) {
    const path = asNpmignore(file.path);
    if (path !== file.path && ownNpmignores.has(path)) continue;
    if (file.path.endsWith('.npmignore')) ownNpmignores.add(path);
    const isBin = bins.has(path);
    const sha256 = sha256Of(isBin ? withUnixShebang(file.bytes) : file.bytes);
    written.set(path, { path, sha256, executable: file.executable || isBin });
  }
  return [...written.values()];
}
