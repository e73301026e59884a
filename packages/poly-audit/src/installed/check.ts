// Checks what is installed from one lockfile.

import { scriptedPatches } from '../archives/patches.ts';
import type { Lookup, Store } from '../archives/store.ts';
import { groupBy } from '../collections.ts';
import type { Finding, Tally } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { linkedFolders } from '../locks/graph.ts';
import { nameOfBytes } from '../locks/hashes.ts';
import { labelOf, type Pinned } from '../locks/model.ts';
import type { Disk } from '../project/disk.ts';
import { orNothing, textIn } from '../project/documents.ts';
import { globMatcher } from '../project/glob.ts';
import { below } from '../project/paths.ts';
import { checkCommands } from './commands.ts';
import type { Habits } from './compare.ts';
import { reportGaps } from './gaps.ts';
import { type Job, runJobs } from './jobs.ts';
import { setLeftoversAside } from './leftovers.ts';
import { checkLinks } from './links.ts';
import type { Bench } from './package.ts';
import { place } from './placement.ts';
import { type Plugged, pnpTableOf, readPlugged } from './pnp.ts';
import { leftTraces, storesOf } from './records.ts';
import { reportFolders, reportStrays, settleFolders, unhashed } from './settle.ts';
import { GENERATED, survey } from './survey.ts';
import { entriesBelow } from './tree.ts';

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

/** For a lockfile from which nothing is installed: its archives, where they are at hand. */
export async function checkArchives({ disk, store, tally, onProgress }: Run, lockfile: Lockfile): Promise<void> {
  const hashed = lockfile.lock.packages.filter(({ hashes }) => hashes.length > 0);
  const jobs = [...groupBy(hashed, archiveKey).values()].map((entries) => ({
    entries,
    folders: [],
    lookUp: () => store.find(lockfile, entries[0]),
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
    return { entries: [pinned], folders: [], lookUp };
  });
}

/** The folders that have a finding as a whole, so that a command which leads into one needs none of its own. */
function reportedWhole({ disk, found }: Bench, findings: readonly Finding[]): Set<string> {
  const wholes = findings.filter(({ code }) =>
    /^package-(missing|replaced|unlisted)$|^file-link$|^not-compared$/.test(code),
  );
  return new Set(
    wholes.flatMap(({ path }) => {
      const target = disk.locate(path);
      if (found.folders.has(path) || target.kind === 'absent') return [path, target.path];
      return found.links.has(path) ? [target.path] : [];
    }),
  );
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
    const entries = [...new Set(group.map(([, pinned]) => pinned))];
    return { entries, folders: group.map(([folder]) => folder), lookUp: () => store.find(lockfile, entries[0]) };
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

  const settled = settleFolders(bench, placed, outcomes);
  reportFolders(bench, placed, settled, stubs);
  reportStrays(bench, settled);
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

  const reported = reportedWhole(bench, tally.findings.slice(firstFinding));
  const commandOwners = new Set([...found.folders, ...linkedFolders(lockfile.lock)]);
  checkCommands(disk, lockfile, found, commandOwners, (path) => reported.has(path), tally);
}
