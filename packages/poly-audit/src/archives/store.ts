// Finds the archive of a pinned package. A file's name and a cache's index only say where to look: the hash decides.
import { basename, join, relative, sep } from 'node:path';
import { UsageError } from '@poly-lang/core';
import { namesIn, targetOf } from '@poly-lang/pins/files';
import { contentFile, packageInAddress, readCacheIndex, readIfTarballSized, splitSpec } from '@poly-lang/pins/npm';
import { groupBy, remembered } from '../collections.ts';
import type { Lockfile } from '../inventory.ts';
import { type Hash, hashesIn, hexOf, matches } from '../locks/hashes.ts';
import { labelOf, type Pinned } from '../locks/model.ts';
import { addressOf, hostOf } from '../locks/source.ts';
import { isRegistryFor } from '../pins/entries.ts';
import type { Disk } from '../project/disk.ts';
import { fileNamesOf, givenFiles } from './given.ts';

export interface Archive {
  readonly file: string;
  readonly bytes: Buffer;
  /** As in "npm's cache". */
  readonly where: string;
}

export interface Lookup {
  /** It has the pinned hash or, where there is none, the package's name and version. */
  readonly archive?: Archive;
  /** One that claims to be the package's and has another hash. */
  readonly rival?: Archive;
}

export interface Store {
  readonly find: (lockfile: Lockfile, pinned: Pinned) => Lookup;
  readonly read: (file: string) => Buffer | undefined;
}

interface Candidate {
  readonly file: string;
  readonly where: string;
  /** Whether other bytes there are worth a finding. */
  readonly claims: boolean;
}

const GIVEN = 'the folder of --tarballs';
const CACHED_ADDRESS = 'make-fetch-happen:request-cache:';

/** Yarn Berry names a zip by the first digits of this. */
function locatorHash(locator: string): string {
  const { name, version: reference } = splitSpec(locator);
  return hexOf('sha512', hexOf('sha512', name.replace(/^@|\//g, '')) + reference).slice(0, 10);
}

export const isZipOf = (file: string, { locator = '' }: Pinned): boolean =>
  basename(file).includes(`-${locatorHash(locator)}-`);

export function openStore(disk: Disk, given: string | undefined): Store {
  if (given !== undefined && !targetOf(given)?.isDirectory()) {
    throw new UsageError(`There is no folder ${given}. \`--tarballs\` needs a folder of tarballs.`);
  }
  /** A cache may lie in the project, where no link is followed out. */
  const permitted = (file: string): string | undefined => {
    if (!file.startsWith(disk.root + sep) || (given !== undefined && file.startsWith(given + sep))) return file;
    const place = disk.locate(relative(disk.root, file).split(sep).join('/'));
    return place.kind === 'file' || place.kind === 'folder' ? disk.absolute(place.path) : undefined;
  };
  const read: Store['read'] = (file) => {
    const real = permitted(file);
    return real === undefined ? undefined : readIfTarballSized(real);
  };
  const namesAt = remembered((folder: string) => (permitted(folder) ? new Set(namesIn(folder)) : new Set<string>()));
  const files = given === undefined ? [] : givenFiles(given);
  const givenByHash = remembered((algorithm: Hash['algorithm']) =>
    groupBy(files, (file) => hexOf(algorithm, read(file) ?? '')),
  );
  const namesakesIn = remembered(({ lock }: Lockfile) =>
    groupBy(
      lock.packages.flatMap((pinned) => fileNamesOf(pinned).map((name) => ({ name, pinned }))),
      ({ name }) => name,
    ),
  );
  const zipsIn = remembered((folder: string) =>
    groupBy(namesAt(folder), (name) => /-([0-9a-f]{10})-\w+\.zip$/.exec(name)?.[1]),
  );
  const classicIn = remembered((folder: string) =>
    groupBy(namesAt(folder), (name) => name.replace(/(-[0-9a-f]{40})?(-integrity)?$/, '')),
  );
  const cachedIn = remembered((cache: string) => {
    const index = permitted(join(cache, '_cacache', 'index-v5')) ? [...readCacheIndex(cache)] : [];
    const fetched = index.flatMap(([key, integrity]) =>
      key.startsWith(CACHED_ADDRESS) ? [{ url: key.slice(CACHED_ADDRESS.length), integrity }] : [],
    );
    return groupBy(fetched, ({ url }) => {
      const named = packageInAddress(url);
      return named ? labelOf(named) : url;
    });
  });

  function* zipPlaces({ lock, settings }: Lockfile, { locator = '', hashes }: Pinned): Generator<Candidate> {
    const endings = [lock.cacheKey, hashes[0]?.hex.slice(0, 10)].map((ending) => `-${ending}.zip`);
    for (const folder of [...(given ? [given] : []), ...settings.berryCaches]) {
      for (const name of zipsIn(folder).get(locatorHash(locator)) ?? []) {
        const claims = endings.some((ending) => name.endsWith(ending));
        if (claims || hashes.length > 0)
          yield { file: join(folder, name), where: folder === given ? GIVEN : "Yarn's cache", claims };
      }
    }
  }

  function* classicPlaces(
    { settings }: Lockfile,
    { name, key, version, source, hashes }: Pinned,
  ): Generator<Candidate> {
    const sha1 = hashes.find(({ algorithm }) => algorithm === 'sha1')?.hex;
    for (const cache of settings.classicCaches.map((folder) => join(folder, 'v6'))) {
      for (const imported of new Set([name, splitSpec(key).name])) {
        for (const entry of classicIn(cache).get(`npm-${imported.replace('/', '-')}-${version}`) ?? []) {
          const file = join(cache, entry, 'node_modules', imported, '.yarn-tarball.tgz');
          const claims = sha1 !== undefined && entry.includes(sha1);
          if (source.kind === 'registry' || hashes.length > 0) yield { file, where: "Yarn's cache", claims };
        }
      }
    }
    for (const mirror of settings.classicMirrors) {
      const file = join(mirror, `${name.replace('/', '-')}-${version}.tgz`);
      yield { file, where: "Yarn's offline mirror", claims: source.kind === 'registry' };
    }
  }

  function* namedPlaces(folder: string, lockfile: Lockfile, pinned: Pinned): Generator<Candidate> {
    for (const name of fileNamesOf(pinned).filter((each) => namesAt(folder).has(each))) {
      const file = join(folder, name);
      // `@a/b` and `a-b` are packed under one name, and a fork under that of its original.
      const isAnothers = (namesakesIn(lockfile).get(name) ?? []).some(
        ({ pinned: other }) =>
          (other.name !== pinned.name || other.source.kind !== pinned.source.kind) &&
          other.hashes.length > 0 &&
          matches(read(file) ?? Buffer.alloc(0), other.hashes),
      );
      if (!isAnothers) yield { file, where: GIVEN, claims: true };
    }
  }

  function* tarballPlaces(lockfile: Lockfile, pinned: Pinned): Generator<Candidate> {
    const { name, source, hashes } = pinned;
    const { npmCache } = lockfile.settings;
    if (given) yield* namedPlaces(given, lockfile, pinned);
    if (source.kind === 'tarball' && disk.locate(source.path).kind === 'file') {
      yield { file: join(disk.root, source.path), where: 'the project', claims: true };
    }
    if (lockfile.lock.manager === 'yarn-classic') yield* classicPlaces(lockfile, pinned);
    for (const hash of hashes) yield { file: contentFile(npmCache, hash), where: "npm's cache", claims: true };
    yield* givenPlaces(pinned);
    // npm files a tarball under one hash, which need not be the lockfile's.
    const address = addressOf(source);
    const named = source.kind === 'registry' ? labelOf(pinned) : (address ?? '');
    for (const { url, integrity } of cachedIn(npmCache).get(named) ?? []) {
      const host = hostOf(url) ?? '';
      const claims =
        source.kind !== 'git' && (address ? hostOf(address) === host : isRegistryFor(name, host, lockfile.settings));
      if (claims || hashes.length > 0)
        for (const hash of hashesIn(integrity))
          yield { file: contentFile(npmCache, hash), where: "npm's cache", claims };
    }
  }

  function* givenPlaces({ hashes }: Pinned): Generator<Candidate> {
    for (const { algorithm, hex } of hashes) {
      for (const file of givenByHash(algorithm).get(hex) ?? []) yield { file, where: GIVEN, claims: false };
    }
  }

  function* placesOf(lockfile: Lockfile, pinned: Pinned): Generator<Candidate> {
    if (lockfile.lock.manager !== 'yarn-berry') return yield* tarballPlaces(lockfile, pinned);
    yield* zipPlaces(lockfile, pinned);
    yield* givenPlaces(pinned);
  }

  const find: Store['find'] = (lockfile, pinned) => {
    let rival: Archive | undefined;
    for (const { file, where, claims } of placesOf(lockfile, pinned)) {
      const bytes = read(file);
      if (!bytes) continue;
      if (pinned.hashes.length === 0 || matches(bytes, pinned.hashes))
        return { archive: { file, bytes, where }, rival };
      if (claims) rival ??= { file, bytes, where };
    }
    return { rival };
  };
  return { find, read };
}
