// Gives each node_modules to the lockfile that it was installed from, and checks it.

import { groupBy } from '../collections.ts';
import type { Finding } from '../finding.ts';
import type { Inventory, Lockfile } from '../inventory.ts';
import { linkedFolders } from '../locks/graph.ts';
import { LOCKFILE_NAMES } from '../project/discover.ts';
import { andAbove, below, nameOf, parentOf } from '../project/paths.ts';
import { checkArchives, checkInstall, type Run } from './check.ts';
import { pnpTableOf } from './pnp.ts';
import { leftTraces } from './records.ts';
import { strayFiles, unlistedPackage } from './strays.ts';
import { survey } from './survey.ts';

function isEngineCopy({ vendors }: Inventory, folder: string): boolean {
  const isOf = (top: string, engines: readonly string[]): boolean =>
    parentOf(folder) === below(top, 'vendor') && engines.includes(nameOf(folder));
  return vendors.some((vendor) => isOf(vendor.folder, vendor.engines));
}

/** Node searches every node_modules above a file, so one that no lockfile made can shadow a pinned package. */
function checkUnowned({ disk, tally }: Run, folder: string, isBelowLock: boolean): void {
  const path = below(folder, 'node_modules');
  if (/(^|\/)\./.test(folder)) {
    tally.unverified.push({ path, reason: 'it lies in a hidden folder, as the output of a build does' });
    return;
  }
  const found = survey(disk, [folder], [], tally);
  const findings: Finding[] = [
    ...[...found.folders].flatMap((each) => unlistedPackage(disk, found, each)),
    ...[...found.strays, ...found.links, ...found.commands.keys()].flatMap((each) => strayFiles(disk, each, new Map())),
  ];
  if (isBelowLock) for (const finding of findings) tally.findings.push(finding);
  else if (findings.length > 0)
    tally.findings.push({
      code: 'not-compared',
      path,
      message: 'was installed from no lockfile that Poly reads',
      fix: 'Commit a lockfile of npm, pnpm or Yarn, or exclude the folder in pins/audit.json.',
    });
}

export async function checkInstalls(run: Run, inventory: Inventory): Promise<void> {
  const { disk, tally } = run;
  const rank = (each: Lockfile): number =>
    LOCKFILE_NAMES.indexOf(nameOf(each.path)) - (leftTraces(disk, each) ? LOCKFILE_NAMES.length : 0);
  const chosen = [...groupBy(inventory.lockfiles, ({ folder }) => folder).values()].map(
    (each) => each.toSorted((a, b) => rank(a) - rank(b))[0],
  );
  const members = new Set(
    chosen.flatMap(({ lock, folder }) => [...lock.projects.keys()].filter((each) => each !== folder)),
  );
  const installers = chosen.filter((each) => !members.has(each.folder) || leftTraces(disk, each));
  const tops = new Set(installers.map(({ folder }) => folder));
  const read = new Set(inventory.lockfiles.map(({ path }) => path));
  const refused = new Set(inventory.found.lockfiles.filter((path) => !read.has(path)).map(parentOf));
  const owned = new Set<string>();
  for (const lockfile of inventory.lockfiles) {
    const { path, folder, lock } = lockfile;
    if (!installers.includes(lockfile)) {
      tally.notes.push(`Only the pins of ${path} were audited: the install beside it is another lockfile's.`);
      continue;
    }
    const owners = [...new Set([folder, ...linkedFolders(lock)])].filter(
      (each) => (each === folder || !tops.has(each)) && disk.locate(each).kind === 'folder',
    );
    for (const owner of owners) owned.add(owner);
    const modules = disk.locate(below(folder, 'node_modules'));
    const isInstalled = modules.kind !== 'absent' || pnpTableOf(disk, lockfile) !== undefined;
    if (modules.kind !== 'absent' && (modules.kind !== 'folder' || modules.path !== below(folder, 'node_modules'))) {
      tally.findings.push({
        code: 'not-compared',
        path: below(folder, 'node_modules'),
        message: 'is a link or a file, not a folder',
      });
    } else if (isInstalled || lock.packages.every(({ source }) => source.kind === 'link')) {
      await checkInstall(run, lockfile, owners);
    } else {
      tally.findings.push({ code: 'not-installed', path, message: 'has no node_modules beside it' });
      await checkArchives(run, lockfile);
    }
  }
  for (const folder of inventory.found.moduleFolders) {
    const above = andAbove(folder);
    if (owned.has(folder) || isEngineCopy(inventory, folder) || above.some((each) => refused.has(each))) continue;
    checkUnowned(
      run,
      folder,
      above.some((each) => tops.has(each)),
    );
  }
}
