// Checks what is installed from one lockfile.
import { scriptedPatches } from '../archives/patches.ts';
import type { Lookup, Store } from '../archives/store.ts';
import type { Finding, Tally } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { groupBy } from '../locks/graph.ts';
import { nameOfBytes } from '../locks/hashes.ts';
import { bundlesOf } from '../locks/manifest.ts';
import { labelOf, type Pinned } from '../locks/model.ts';
import type { Disk } from '../project/disk.ts';
import { orNothing, textIn } from '../project/documents.ts';
import { globMatcher } from '../project/glob.ts';
import { andAbove, below } from '../project/paths.ts';
import { checkCommands } from './commands.ts';
import type { Habits } from './compare.ts';
import { reportGaps } from './gaps.ts';
import { type Job, runJobs } from './jobs.ts';
import { setLeftoversAside } from './leftovers.ts';
import { checkLinks } from './links.ts';
import { type Bench, isUnhashed, labelIn, type Outcome } from './package.ts';
import { place } from './placement.ts';
import { type Plugged, pnpTableOf, readPlugged } from './pnp.ts';
import { leftTraces, storesOf } from './records.ts';
import { strayFiles, unlistedPackage } from './strays.ts';
import { GENERATED, survey } from './survey.ts';
import { entriesBelow, hashOfTree } from './tree.ts';

export interface Run {
  readonly disk: Disk;
  readonly store: Store;
  readonly tally: Tally;
  readonly onProgress: (line: string) => void;
}

function habitsOf(disk: Disk, lockfile: Lockfile): Habits {
  const { manager } = lockfile.lock;
  const cleaned =
    manager === 'yarn-classic' ? orNothing(() => textIn(disk, below(lockfile.folder, '.yarnclean'))) : undefined;
  const patterns = (cleaned ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /^[^#!]/.test(line));
  const dropped = patterns.map((pattern) => globMatcher(`**/${pattern.toLowerCase()}/**`));
  return {
    manager,
    rewritesManifests: manager === 'npm' && !leftTraces(disk, lockfile),
    drops: (path) => dropped.some((matches) => matches(path.toLowerCase())),
  };
}

const archiveKey = (pinned: Pinned): string =>
  JSON.stringify([labelOf(pinned), pinned.hashes[0]?.hex ?? pinned.source, pinned.patch?.hash]);

/** Yarn may put the lockfile's package where a bundled one goes, or one over the other. Each file must be of either. */
function settle(outcomes: readonly Outcome[], looksLikeOwn: () => boolean): Outcome {
  const bundled = outcomes.find(({ host }) => host !== undefined);
  const own = outcomes.find(({ host }) => host === undefined);
  if (!bundled || !own?.comparison || bundled.findings.length === 0) return bundled ?? outcomes[0];
  const hasOtherManifest = bundled.comparison?.differences.some(({ path }) => path === `${own.folder}/package.json`);
  const [chosen, other] = looksLikeOwn() && hasOtherManifest !== false ? [own, bundled] : [bundled, own];
  const faulty = new Set(other.comparison?.differences.map(({ path }) => path));
  const stands = ({ code, path, hash }: Finding): boolean =>
    hash === 'absent' || code.startsWith('package-') || faulty.has(path);
  return { ...chosen, findings: chosen.findings.filter(stands) };
}

function unhashed({ about }: Lockfile, pinned: Pinned, path: string, hash: string): Finding {
  const why =
    pinned.source.kind === 'git'
      ? 'it comes from a repository'
      : pinned.conditional
        ? "Yarn writes none for a platform's package"
        : 'its entry has none';
  return { code: 'package-unhashed', path, ...about(pinned), hash, message: `has no hash to be held to: ${why}` };
}

/** For a lockfile from which nothing is installed: its archives, where they are at hand. */
export async function checkArchives({ disk, store, tally, onProgress }: Run, lockfile: Lockfile): Promise<void> {
  const hashed = lockfile.lock.packages.filter(({ hashes }) => hashes.length > 0);
  const jobs = [...groupBy(hashed, archiveKey).values()].map(([pinned]) => ({
    pinned,
    folders: [],
    lookUp: () => store.find(lockfile, pinned),
  }));
  const bench = {
    disk,
    lockfile,
    tally,
    found: survey(disk, [], [], tally),
    habits: habitsOf(disk, lockfile),
    patchesOf: () => [],
  };
  await runJobs(bench, jobs, onProgress);
}

function zipJobs(lockfile: Lockfile, table: string, { zips }: Plugged, tally: Tally): Job[] {
  return [...zips].map(([pinned, read]) => {
    const lookUp = (): Lookup => {
      const { archive, rival } = read();
      if (archive && pinned.hashes.length === 0)
        tally.findings.push(unhashed(lockfile, pinned, table, nameOfBytes(archive.bytes)));
      else if (archive) tally.packagesCompared++;
      else if (!rival)
        tally.findings.push({
          code: 'package-missing',
          path: table,
          ...lockfile.about(pinned),
          message: "has no zip in Yarn's cache",
        });
      return { archive, rival };
    };
    return { pinned, folders: [], lookUp };
  });
}

/** `owners` are the folders whose node_modules belong to this lockfile. */
export async function checkInstall(
  { disk, store, tally, onProgress }: Run,
  lockfile: Lockfile,
  owners: readonly string[],
): Promise<void> {
  const firstFinding = tally.findings.length;
  const table = pnpTableOf(disk, lockfile);
  const plugged = table === undefined ? undefined : readPlugged(disk, lockfile, table, store, tally);
  const stores = storesOf(disk, lockfile);
  const found = survey(disk, [...owners, ...(plugged?.placed.keys() ?? [])], stores, tally);
  const placement = plugged
    ? { placed: plugged.placed, gaps: [], met: new Set<never>(), knownAs: () => [] }
    : place(disk, lockfile, found);

  if (lockfile.lock.manager === 'pnpm') setLeftoversAside(disk, found, placement, stores, tally);

  // Yarn Berry puts a stub where another platform's package would be.
  const isStub = (folder: string): boolean =>
    lockfile.lock.manager === 'yarn-berry' &&
    JSON.stringify(Object.keys(found.manifestAt(folder)).sort()) === '["mocked","name"]' &&
    entriesBelow(disk, folder).size === 1;
  const stubs = new Set([...found.folders, ...placement.placed.keys()].filter(isStub));
  for (const path of stubs) tally.unverified.push({ path: `${path}/package.json`, reason: GENERATED });
  const placed = new Map([...placement.placed].filter(([folder]) => !stubs.has(folder)));
  const jobs = [...groupBy(placed, ([, pinned]) => archiveKey(pinned)).values()].map((group): Job => {
    const [[, pinned]] = group;
    return { pinned, folders: group.map(([folder]) => folder), lookUp: () => store.find(lockfile, pinned) };
  });
  const bench: Bench = {
    disk,
    lockfile,
    found,
    tally,
    habits: habitsOf(disk, lockfile),
    patchesOf: scriptedPatches(disk, lockfile),
  };
  const outcomes = await runJobs(
    bench,
    [...jobs, ...(plugged && table ? zipJobs(lockfile, table, plugged, tally) : [])],
    onProgress,
  );

  const settled = new Map(
    [...groupBy(outcomes, ({ folder }) => folder)].map(([folder, each]) => {
      const pinned = placed.get(folder);
      return [folder, settle(each, () => !!pinned && labelIn(found.manifestAt(folder)) === labelOf(pinned))];
    }),
  );
  const uncomparedAbove = (folder: string): string | undefined => {
    const host = andAbove(folder)
      .slice(1)
      .find((above) => settled.has(above));
    return host !== undefined && !settled.get(host)?.comparison ? host : undefined;
  };
  // With no archive of its host, what may be a bundled package cannot be told from the lockfile's of that name.
  for (const folder of lockfile.lock.places ? [] : [...settled.keys()]) {
    const host = uncomparedAbove(folder);
    if (host !== undefined && bundlesOf(found.manifestAt(host))) settled.delete(folder);
  }
  const unsettled = [...found.folders].filter((folder) => !settled.has(folder) && !stubs.has(folder));
  const maybeBundled = groupBy(unsettled, uncomparedAbove);
  for (const [folder, { findings, comparison, host }] of settled) {
    const pinned = host === undefined ? placed.get(folder) : undefined;
    for (const finding of findings) tally.findings.push(finding);
    tally.unverified.push(...(comparison?.unverified ?? []));
    if (pinned && isUnhashed(pinned) && !(comparison && (pinned.source.kind === 'copy' || pinned.hashes.length > 0))) {
      tally.findings.push(
        unhashed(lockfile, pinned, folder, hashOfTree(disk, [folder, ...(maybeBundled.get(folder) ?? [])])),
      );
    } else if (comparison) {
      tally.packagesCompared++;
      tally.filesCompared += comparison.files;
    }
  }
  for (const folder of maybeBundled.get(undefined) ?? []) tally.findings.push(...unlistedPackage(disk, found, folder));
  const packed = new Map([...settled.values()].flatMap(({ loose }) => [...(loose ?? [])]));
  for (const [path, isLink] of found.commands) {
    if (!isLink && packed.has(path) && strayFiles(disk, path, packed).length === 0) found.commands.delete(path);
  }
  for (const stray of found.strays) for (const finding of strayFiles(disk, stray, packed)) tally.findings.push(finding);
  reportGaps(
    disk,
    lockfile,
    placement,
    (folder) => settled.get(folder)?.host !== undefined || stubs.has(folder),
    tally,
  );
  checkLinks(disk, lockfile, found, placement, stores, tally);

  const hasNothing = outcomes.length === 0 && !plugged?.zips.size && tally.findings.length === firstFinding;
  if (hasNothing && lockfile.lock.packages.some(({ source }) => source.kind !== 'link')) {
    tally.findings.push({ code: 'not-installed', path: lockfile.path, message: 'has none of its packages installed' });
  }

  const wholes = tally.findings
    .slice(firstFinding)
    .filter(({ code }) => /^package-(missing|replaced|unlisted)$|^file-link$|^not-compared$/.test(code));
  const reported = new Set(
    wholes.flatMap(({ path }) =>
      found.folders.has(path) || disk.locate(path).kind === 'absent'
        ? [path, disk.locate(path).path]
        : found.links.has(path)
          ? [disk.locate(path).path]
          : [],
    ),
  );
  const linked = lockfile.lock.packages.flatMap(({ source }) => (source.kind === 'link' ? [source.path] : []));
  checkCommands(
    disk,
    lockfile,
    found,
    new Set([...found.folders, ...lockfile.lock.projects.keys(), ...linked]),
    (path) => reported.has(path),
    tally,
  );
}
