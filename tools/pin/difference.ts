import {
  fileChangeLines,
  fileChanges,
  LOCKFILE,
  type Lockfile,
  openShelf,
  type PackagePin,
  pinFiles,
  pinOfEntry,
  specOf,
  tableLines,
  unpackLeniently,
} from '@poly-lang/pins/moving';
import { attempt } from '../programs.ts';

/** What a reviewer should know of an entry besides its version. */
function traitsOf(lockfile: Lockfile, path: string): string {
  const { license = 'no licence stated', hasInstallScript } = lockfile.get(path) ?? {};
  return `${license}${hasInstallScript ? ', install script' : ''}`;
}

async function filesDifference(before: PackagePin, after: PackagePin): Promise<string[]> {
  const shelf = openShelf('.');
  const newer = shelf.find(after);
  // It is for another kind of machine, or npm would have fetched it.
  if (!newer) return [];
  if (!shelf.find(before)) attempt('npm', ['cache', 'add', specOf(before)]);
  const older = shelf.find(before);
  const heading = `${specOf(before)} -> ${specOf(after)}`;
  if (!older) return [`${heading}\nThe files cannot be compared, as the old tarball could not be fetched.`];
  const changes = fileChanges(pinFiles(await unpackLeniently(older)), pinFiles(await unpackLeniently(newer)));
  const command = `npm diff --diff=${specOf(before)} --diff=${specOf(after)}`;
  return [[heading, ...fileChangeLines(changes), `To read the changes: ${command}`].join('\n')];
}

/** Paragraphs: the entries that moved, then the files of each but those in `shownElsewhere`. */
export async function lockfileDifference(
  before: Lockfile,
  after: Lockfile,
  shownElsewhere: readonly PackagePin[],
): Promise<string[]> {
  const rows: string[][] = [];
  const ofFiles: string[] = [];
  for (const path of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const [older, newer] = [before, after].map((lockfile) => pinOfEntry(path, lockfile.get(path) ?? {}));
    const [was, now] = [before, after].map((lockfile) => traitsOf(lockfile, path));
    if (older?.integrity === newer?.integrity) continue;
    if (older && newer) {
      rows.push(['moved', `${specOf(older)} -> ${specOf(newer)}`, was === now ? '' : `${was} -> ${now}`]);
      if (shownElsewhere.some(({ integrity }) => integrity === newer.integrity)) continue;
      ofFiles.push(...(await filesDifference(older, newer)));
    } else if (newer) rows.push(['added', specOf(newer), now]);
    else if (older) rows.push(['removed', specOf(older)]);
  }
  return [[LOCKFILE, ...tableLines(rows, '  ')].join('\n'), ...ofFiles];
}
