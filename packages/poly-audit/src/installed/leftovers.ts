// pnpm keeps a package in its virtual store for some days after the lockfile has dropped it.
import { targetOf } from '@poly-lang/pins/files';
import { groupBy } from '../collections.ts';
import type { Tally } from '../finding.ts';
import type { Disk } from '../project/disk.ts';
import { andAbove, parentOf } from '../project/paths.ts';
import type { Placement } from './placement.ts';
import type { Survey } from './survey.ts';

/** Takes from the survey each entry of a store that no link leads to and that was there when pnpm last ran. */
export function setLeftoversAside(
  disk: Disk,
  found: Survey,
  { placed }: Placement,
  stores: readonly string[],
  tally: Tally,
): void {
  const entryOf = (path: string): string | undefined =>
    andAbove(path).find((each) => stores.includes(parentOf(each)) && !each.endsWith('/node_modules'));
  const linksIn = groupBy(found.links, entryOf);
  const reached = new Set<string | undefined>([undefined]);
  for (const entry of reached)
    for (const link of linksIn.get(entry) ?? []) reached.add(entryOf(disk.locate(link).path));

  const writtenAt = (path: string): number => {
    const place = disk.locate(path);
    const isHere = place.kind === 'file' || place.kind === 'folder';
    return (isHere ? targetOf(disk.absolute(place.path))?.mtimeMs : undefined) ?? Number.NaN;
  };
  for (const [entry, paths] of groupBy([...found.folders, ...found.links, ...found.commands.keys()], entryOf)) {
    if (entry === undefined || reached.has(entry) || !(writtenAt(entry) < writtenAt(`${parentOf(entry)}/lock.yaml`)))
      continue;
    const isPinned = paths.some((path) => placed.has(path));
    for (const path of paths) {
      found.links.delete(path);
      found.commands.delete(path);
      if (!isPinned) found.folders.delete(path);
    }
    if (!isPinned) tally.unverified.push({ path: entry, reason: 'pnpm has left it over, and nothing links to it' });
  }
}
