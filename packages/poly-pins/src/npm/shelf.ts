// The tarballs at hand: in npm's cache, kept by `vendor add`, or given. Whatever it hands out has the hash asked for.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '@poly-lang/core';
import ssri from 'ssri';
import { namesIn, sha256Of, targetOf } from '../files/disk.ts';
import { cachedVersions, contentFile, readCacheIndex } from './cache.ts';
import { npmCacheFolder } from './config.ts';
import { type PackagePin, specOf } from './names.ts';
import { readIfTarballSized } from './tarball.ts';

export interface TarballSources {
  /** Tarballs, and folders of them. Their names do not matter. */
  readonly from?: readonly string[];
  /** npm's cache, or false for none. By default it is found as npm finds it. */
  readonly cache?: string | false;
}

export interface Shelf {
  readonly find: (pin: PackagePin) => Buffer | undefined;
  /** Whether npm has fetched this name and version, and got other bytes than the pinned ones. */
  readonly holdsRival: (pin: PackagePin) => boolean;
  readonly givenFiles: readonly string[];
  readonly cached: (name: string, origin: 'registry' | 'file') => PackagePin[];
}

const KEPT_FOLDER = join('.poly', 'tarballs');

export const integrityOf = (tarball: Buffer): string => ssri.fromData(tarball, { algorithms: ['sha512'] }).toString();

const keptFile = (root: string, integrity: string): string => join(root, KEPT_FOLDER, `${sha256Of(integrity)}.tgz`);

/** A tarball that was given as a file may be on no registry, and `verify` and `sync` will need it again. */
export function keepTarball(root: string, tarball: Buffer): void {
  const file = keptFile(root, integrityOf(tarball));
  try {
    mkdirSync(join(root, KEPT_FOLDER), { recursive: true });
    writeFileSync(join(root, KEPT_FOLDER, '.gitignore'), '*\n');
    writeFileSync(`${file}.${process.pid}`, tarball);
    renameSync(`${file}.${process.pid}`, file);
  } catch (error) {
    throw new Failure(`Cannot keep the tarball in ${KEPT_FOLDER}: ${messageOf(error)}. Nothing was added.`);
  }
}

/** Where the content with this integrity would lie, strongest hash first. */
export function contentFiles(cache: string, integrity: string): string[] {
  const hashes = ssri.parse(integrity);
  return ['sha512', 'sha384', 'sha256', 'sha1'].flatMap((algorithm) =>
    (hashes?.[algorithm] ?? []).map((hash) =>
      contentFile(cache, { algorithm, hex: Buffer.from(hash.digest, 'base64').toString('hex') }),
    ),
  );
}

/** Why `shelf.find(pin)` found nothing. */
export function unfetchedMessage(shelf: Shelf, pin: PackagePin): string {
  const where = pin.tarball === undefined ? '' : ` or at ${pin.tarball}`;
  const absent = `no tarball of ${specOf(pin)} with the pinned hash is in npm's cache${where}`;
  if (pin.tarball !== undefined || !shelf.holdsRival(pin)) return absent;
  return `${absent}, but one with another hash is: check whether the pin was edited, or is from another registry`;
}

function filesAt(path: string): string[] {
  const stats = targetOf(path);
  if (!stats) throw new Failure(`There is no ${path}. Give a tarball, or a folder of tarballs.`);
  if (!stats.isDirectory()) return [path];
  return namesIn(path).flatMap((name) => (/\.(tgz|tar\.gz|tar)$/i.test(name) ? [join(path, name)] : []));
}

function filesByIntegrity(files: readonly string[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const file of files) {
    const bytes = readIfTarballSized(file);
    if (bytes) found.set(integrityOf(bytes), file);
  }
  return found;
}

export function openShelf(root: string, sources: TarballSources = {}): Shelf {
  const cache = sources.cache ?? npmCacheFolder(root);
  const givenFiles = (sources.from ?? []).flatMap(filesAt);
  let given: Map<string, string> | undefined;
  let index: Map<string, string> | undefined;

  const cached: Shelf['cached'] = (name, origin) => {
    if (cache === false) return [];
    index ??= readCacheIndex(cache);
    return cachedVersions(index, name, origin);
  };

  /** The cheap places come first. */
  function* placesOf({ name, version, integrity, tarball }: PackagePin): Generator<string> {
    if (cache !== false) yield* contentFiles(cache, integrity);
    yield keptFile(root, integrity);
    if (tarball !== undefined) yield join(root, tarball);
    given ??= filesByIntegrity(givenFiles);
    const file = given.get(integrity);
    if (file !== undefined) yield file;
    // A registry that publishes only SHA-1 has its tarballs cached under that.
    for (const other of cached(name, 'registry')) {
      if (cache !== false && other.version === version) yield* contentFiles(cache, other.integrity);
    }
  }

  const find: Shelf['find'] = (pin) => {
    for (const file of placesOf(pin)) {
      const bytes = readIfTarballSized(file);
      if (bytes && ssri.checkData(bytes, pin.integrity)) return bytes;
    }
    return undefined;
  };

  const holdsRival: Shelf['holdsRival'] = ({ name, version, integrity }) =>
    cached(name, 'registry').some((other) => {
      const bytes = other.version === version && find(other);
      return !!bytes && integrityOf(bytes) !== integrity;
    });
  return { find, holdsRival, givenFiles, cached };
}
