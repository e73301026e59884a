// Each link in a node_modules must lead to a package that the lockfile knows by that name.
import type { Tally } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { nameOfBytes } from '../locks/hashes.ts';
import type { Disk } from '../project/disk.ts';
import { orNothing } from '../project/documents.ts';
import { isWithin } from '../project/paths.ts';
import type { Placement } from './placement.ts';
import { importedName, type Survey } from './survey.ts';

export function checkLinks(
  disk: Disk,
  lockfile: Lockfile,
  found: Survey,
  { placed, knownAs }: Placement,
  stores: readonly string[],
  tally: Tally,
): void {
  const places = found.stored.size === 0 ? lockfile.lock.places : undefined;
  for (const path of found.links) {
    const target = disk.locate(path);
    const atPlace = places?.get(path);
    const known = places ? (atPlace ? [atPlace] : []) : knownAs(importedName(path));
    const isInStore = stores.some((store) => isWithin(target.path, store));
    if (known.some(({ source }) => source.kind === 'link' && disk.locate(source.path).path === target.path)) {
      if (target.kind === 'outside')
        tally.unverified.push({ path, reason: 'the lockfile links it to a folder outside the project' });
      continue;
    }
    const there = found.stored.has(target.path) ? placed.get(target.path) : undefined;
    if (there && known.some(({ name }) => name === there.name)) continue;
    // A folder that is gone from a store, or is not pinned, has its own finding.
    if (known.length > 0 && isInStore && (target.kind === 'absent' || (found.stored.has(target.path) && !there)))
      continue;
    const about = known.length > 0 ? lockfile.about(known[0]) : { package: importedName(path) };
    if (known.length > 0 && isInStore && target.kind === 'outside') {
      const fix = 'Install with the virtual store inside the project.';
      tally.findings.push({
        code: 'not-compared',
        path,
        ...about,
        message: 'lies in a store outside the project',
        fix,
      });
      continue;
    }
    const written = orNothing(() => disk.linkTarget(path)) ?? '';
    const aside =
      target.kind === 'outside' ? ', outside the project' : target.kind === 'loop' ? ', which is a loop' : '';
    const code = known.length > 0 ? 'file-link' : 'package-unlisted';
    tally.findings.push({
      code,
      path,
      ...about,
      hash: nameOfBytes(written),
      message: `is a link to ${written}${aside}`,
    });
  }
}
