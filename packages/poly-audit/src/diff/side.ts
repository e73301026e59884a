// One side of a diff: a lockfile's pins, in a form that is the same for every package manager.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure, UsageError } from '@poly-lang/core';
import { targetOf } from '@poly-lang/pins/files';
import { scriptsIn, unpackArchive } from '../archives/contents.ts';
import { openStore } from '../archives/store.ts';
import { lockfileOf } from '../inventory.ts';
import type { Hash } from '../locks/hashes.ts';
import { isFetchable } from '../locks/model.ts';
import { readLock, usualNameOf } from '../locks/read.ts';
import { addressOf, hostOf } from '../locks/source.ts';
import { LOCKFILE_NAMES } from '../project/discover.ts';
import { openDisk, orFailure, TEXT_BYTES_MAX } from '../project/disk.ts';
import { plainText } from '../project/documents.ts';
import { readFlakeLock } from '../references/flake.ts';

export interface Item {
  readonly name: string;
  /** With the commit, for a repository. */
  readonly version: string;
  readonly hashes: readonly Hash[];
  /** Hashes are comparable only where they are of the same kind of archive. */
  readonly hashedAs: string;
  readonly patch?: string;
  /** Undefined where the lockfile gives no address. */
  readonly host?: string;
  readonly address?: string;
  /** Whether `npm cache add` can fetch its archive by name and version. */
  readonly isFetchable: boolean;
  /** What the lockfile says of an install script. */
  readonly claimsScript?: boolean;
  readonly neededBy: () => readonly string[];
  /** Its archive, where one with its hash is at hand. */
  readonly archive: () => Buffer | undefined;
  /** Undefined where neither the lockfile nor an archive at hand says. */
  readonly hasInstallScript: () => Promise<boolean | undefined>;
}

function textOf(file: string): string {
  const stats = targetOf(file);
  if (!stats) throw new UsageError(`There is no file ${file}. Name two lockfiles, the old one first.`);
  if (stats.size > TEXT_BYTES_MAX) throw new Failure(`it is larger than the limit of ${TEXT_BYTES_MAX >> 20} MiB`);
  if (!stats.isFile() && !stats.isFIFO() && !stats.isSocket()) throw new Failure('it is neither a file nor a pipe');
  return plainText(orFailure(() => readFileSync(file)));
}

function lockfileIn(folder: string): string {
  const file = [...LOCKFILE_NAMES, 'flake.lock'].map((name) => join(folder, name)).find((each) => targetOf(each));
  if (file === undefined) throw new UsageError(`The folder ${folder} holds no lockfile that Poly reads.`);
  return file;
}

/** `path` is a lockfile of any name, a pipe, or a folder that holds one. Throws a `Failure` that gives the reason. */
export async function readSide(path: string, cwd: string, tarballs: string | undefined): Promise<Item[]> {
  const file = targetOf(path)?.isDirectory() ? lockfileIn(path) : path;
  const text = textOf(file);
  const name = usualNameOf(text);
  if (name === 'flake.lock') {
    return readFlakeLock(text).map(({ name, version, hash, url }) => ({
      name,
      version,
      hashes: hash ? [hash] : [],
      hashedAs: 'nar',
      host: url && hostOf(url),
      address: url,
      archive: () => undefined,
      isFetchable: false,
      neededBy: () => [],
      hasInstallScript: async () => false,
    }));
  }
  const manifests = new Map();
  const lock = await readLock(name, text, { folder: '', manifests });
  const disk = openDisk(targetOf(join(dirname(file), 'package.json')) ? dirname(file) : cwd);
  const lockfile = lockfileOf(disk, name, text, lock, manifests);
  const store = openStore(disk, tarballs);
  return lock.packages
    .filter(({ source }) => source.kind !== 'link')
    .map((pinned) => {
      const { source, version, hashes, patch } = pinned;
      const host = hostOf(addressOf(source) ?? '');
      const hasInstallScript = async (): Promise<boolean | undefined> => {
        // A lockfile that was edited may hide a script, so the archive is asked first.
        const { archive } = hashes.length > 0 ? store.find(lockfile, pinned) : {};
        const packed = archive && (await unpackArchive(lockfile, archive).catch(() => undefined));
        if (packed) return scriptsIn(packed).length > 0;
        return pinned.hasInstallScript ?? (source.kind === 'copy' || source.kind === 'bundled' ? false : undefined);
      };
      return {
        name: pinned.name,
        version: source.kind === 'git' ? `${version}#${source.ref}` : version,
        hashes,
        hashedAs: lock.manager === 'yarn-berry' ? `zip ${lock.cacheKey} ${patch?.hash}` : 'tarball',
        patch: patch?.hash,
        host,
        address: addressOf(source),
        archive: () => (hashes.length > 0 ? store.find(lockfile, pinned).archive?.bytes : undefined),
        isFetchable: lock.manager !== 'yarn-berry' && isFetchable(pinned),
        claimsScript: pinned.hasInstallScript,
        neededBy: () => lockfile.about(pinned).neededBy ?? [],
        hasInstallScript,
      };
    });
}
