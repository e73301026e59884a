// Reviews a change to a lockfile.
import { resolve } from 'node:path';
import { Failure, foldVerdicts, type Verdict } from '@poly-lang/core';
import { distinct, groupBy } from '../collections.ts';
import { integrityOf, matches } from '../locks/hashes.ts';
import { labelOf } from '../locks/model.ts';
import { isUnencrypted } from '../pins/entries.ts';
import { isDefaultRegistry } from '../project/settings.ts';
import { redacted } from '../redact.ts';
import { type Item, readSide } from './side.ts';

/** The keys are public, and reports follow their order. */
export const CHANGES = {
  'new-hash': { verdict: 'FINDINGS', title: 'The same version has a new hash' },
  'lost-hash': { verdict: 'FINDINGS', title: 'The same version has lost its hash, or has a weaker one' },
  'new-host': { verdict: 'FINDINGS', title: 'A new host' },
  'new-address': {
    verdict: 'FINDINGS',
    title: 'On the same host, an address without encryption, or another one that no hash holds',
  },
  'new-install-script': { verdict: 'FINDINGS', title: 'A new install script' },
  'script-unknown': {
    verdict: 'INCONCLUSIVE',
    title: 'Neither the lockfile nor an archive at hand says whether these have an install script',
  },
  'hash-unknown': {
    verdict: 'INCONCLUSIVE',
    title: 'The same version has a hash of a stronger kind, and no archive at hand shows that it is of the same bytes',
  },
  patched: { verdict: 'CLEAN', title: 'The patch has changed' },
  added: { verdict: 'CLEAN', title: 'Added' },
  removed: { verdict: 'CLEAN', title: 'Removed' },
  moved: { verdict: 'CLEAN', title: 'Moved to another version' },
} as const satisfies Record<string, { readonly verdict: Verdict; readonly title: string }>;

export interface Change {
  readonly kind: keyof typeof CHANGES;
  readonly package: string;
  readonly version: string;
  /** A version, a hash, a host or an address, as the kind says. */
  readonly before?: string;
  readonly after?: string;
  readonly neededBy: readonly string[];
}

export interface DiffReport {
  readonly format: 1;
  readonly verdict: Verdict;
  readonly changes: readonly Change[];
  /** The lockfiles that cannot be used. */
  readonly problems: readonly { readonly path: string; readonly message: string }[];
  /** What `npm cache add` takes, to settle the changes that are unknown. */
  readonly missing: readonly string[];
}

export interface DiffOptions {
  readonly cwd?: string;
  readonly tarballs?: string;
}

const inVersionOrder = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

const changeOf = (kind: Change['kind'], item: Item, before?: string, after?: string): Change => ({
  kind,
  package: item.name,
  version: item.version,
  before,
  after,
  neededBy: item.neededBy(),
});

function* hashChanges(olds: readonly Item[], item: Item): Generator<Change> {
  if (!olds.some(({ patch }) => patch === item.patch)) yield changeOf('patched', item, olds[0].patch, item.patch);
  const known = olds.filter(({ hashedAs }) => hashedAs === item.hashedAs).flatMap(({ hashes }) => hashes);
  const [[strongest], [now]] = [known.toSorted((a, b) => b.hex.length - a.hex.length), item.hashes];
  if (!strongest) return;
  const fresh = item.hashes.find(
    ({ algorithm, hex }) =>
      known.some((each) => each.algorithm === algorithm) && !known.some((each) => each.hex === hex),
  );
  const isAsBefore = olds.some(({ hashes }) => hashes[0]?.hex === now?.hex);
  if (fresh)
    yield changeOf(
      'new-hash',
      item,
      integrityOf(known.find(({ algorithm }) => algorithm === fresh.algorithm) ?? strongest),
      integrityOf(fresh),
    );
  else if (!isAsBefore && (now?.hex.length ?? 0) < strongest.hex.length)
    yield changeOf('lost-hash', item, integrityOf(strongest), now && integrityOf(now));
  else if (!isAsBefore && now && !known.some(({ hex }) => hex === now.hex)) {
    // Only the stronger hash counts from now on, and only an archive can tie it to the old one.
    const bytes = item.archive() ?? olds.map((old) => old.archive()).find(Boolean);
    if (!bytes || !matches(bytes, [strongest]) || !matches(bytes, item.hashes))
      yield changeOf(bytes ? 'new-hash' : 'hash-unknown', item, integrityOf(strongest), integrityOf(now));
  }
}

/** Pairs each new version with an old one of its major version, or else with the newest old one that is left. */
function* versionChanges(gone: Item[], come: readonly Item[]): Generator<Change> {
  const majorOf = ({ version }: Item): string => version.split('.')[0];
  const take = (at: number): Item | undefined => (at < 0 ? undefined : gone.splice(at, 1)[0]);
  const pairs = come.map((item) => ({ item, old: take(gone.findIndex((old) => majorOf(old) === majorOf(item))) }));
  for (const { item, old = take(gone.length - 1) } of pairs.reverse()) {
    yield old ? changeOf('moved', item, old.version, item.version) : changeOf('added', item);
  }
  for (const old of gone) yield changeOf('removed', old);
}

/** New to the lockfile, or to the package. An entry with no address may well have come from the public registry. */
function isNewHost(
  host: string | undefined,
  olds: readonly Item[],
  oldHosts: ReadonlySet<string | undefined>,
): boolean {
  if (host === undefined) return false;
  const isPublic = (each: string | undefined): boolean => each === undefined || isDefaultRegistry(each);
  if (olds.length === 0) return !oldHosts.has(host) && !isPublic(host);
  return !olds.some((old) => old.host === host || (isPublic(host) && isPublic(old.host)));
}

function isNewAddress({ address, version, hashes }: Item, olds: readonly Item[]): boolean {
  if (address === undefined || olds.length === 0 || olds.some((old) => old.address === address)) return false;
  if (isUnencrypted(address) && !olds.some((old) => isUnencrypted(old.address ?? ''))) return true;
  // A repository is held by its commit, which is part of its version here.
  return hashes.length === 0 && !version.includes('#') && olds.some((old) => old.version === version && old.address);
}

async function changesOf(before: readonly Item[], after: readonly Item[]): Promise<Change[]> {
  const changes: Change[] = [];
  const [oldByName, newByName] = [groupBy(before, ({ name }) => name), groupBy(after, ({ name }) => name)];
  const oldHosts = new Set(before.map(({ host }) => host));
  for (const name of new Set([...oldByName.keys(), ...newByName.keys()])) {
    const [olds, news] = [oldByName.get(name) ?? [], newByName.get(name) ?? []];
    const only = (these: Item[], those: Item[]): Item[] =>
      [...groupBy(these, ({ version }) => version)]
        .flatMap(([version, [item]]) => (those.some((each) => each.version === version) ? [] : [item]))
        .sort((a, b) => inVersionOrder(a.version, b.version));
    changes.push(...versionChanges(only(olds, news), only(news, olds)));
    for (const item of news) {
      const same = olds.filter(({ version }) => version === item.version);
      const ofHashes = same.length > 0 ? [...hashChanges(same, item)] : [];
      changes.push(...ofHashes);
      if (isNewHost(item.host, olds, oldHosts)) changes.push(changeOf('new-host', item, olds[0]?.host, item.host));
      else if (isNewAddress(item, olds))
        changes.push(changeOf('new-address', item, (same[0] ?? olds[0]).address, item.address));
      const isSameArchive = same.length > 0 && ofHashes.every(({ kind }) => kind === 'hash-unknown');
      if (isSameArchive && !(item.claimsScript && same.every(({ claimsScript }) => claimsScript === false))) continue;
      const has = isSameArchive || (await item.hasInstallScript());
      if (has === undefined) changes.push(changeOf('script-unknown', item));
      const had =
        has && !isSameArchive && (await Promise.all(olds.map((old) => old.hasInstallScript()))).includes(true);
      if (has && !had) changes.push(changeOf('new-install-script', item));
    }
  }
  const kinds = Object.keys(CHANGES);
  return distinct(changes, (each) =>
    [String(kinds.indexOf(each.kind)).padStart(2, '0'), each.package, each.version, each.after].join('\0'),
  );
}

export async function diff(
  oldPath: string,
  newPath: string,
  { cwd = process.cwd(), tarballs }: DiffOptions = {},
): Promise<DiffReport> {
  const problems: DiffReport['problems'][number][] = [];
  const read = (path: string): Promise<Item[]> =>
    readSide(resolve(cwd, path), cwd, tarballs).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      problems.push({ path, message: `cannot be used: ${error.message}` });
      return [];
    });
  const [before, after] = [await read(oldPath), await read(newPath)];
  if (problems.length > 0) return redacted({ format: 1, verdict: 'REFUSED', changes: [], problems, missing: [] });
  const changes = await changesOf(before, after);
  const unknown = new Set(
    changes.flatMap(({ kind, package: name, version }) =>
      CHANGES[kind].verdict === 'INCONCLUSIVE' ? [labelOf({ name, version })] : [],
    ),
  );
  const missing = new Set(after.filter((item) => item.isFetchable && unknown.has(labelOf(item))).map(labelOf));
  return redacted({
    format: 1,
    verdict: foldVerdicts(changes.map(({ kind }) => CHANGES[kind].verdict)),
    changes,
    problems,
    missing: [...missing],
  });
}
