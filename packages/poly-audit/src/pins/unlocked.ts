import type { Tally } from '../finding.ts';
import type { Inventory } from '../inventory.ts';
import { everyPinned } from '../locks/graph.ts';
import { everyAskOf } from '../locks/manifest.ts';
import { jsonIn, orNothing } from '../project/documents.ts';
import { andAbove, below, parentOf } from '../project/paths.ts';

/** The package.json files with dependencies that no lockfile is for. */
export function checkUnlocked({ disk, config, found, lockfiles }: Inventory, tally: Tally): void {
  const lockFolders = new Set(found.lockfiles.map(parentOf));
  const covered = new Set(
    lockfiles.flatMap((each) => [
      ...each.manifests.keys(),
      ...everyPinned(each.lock).flatMap(({ source }) => ('path' in source ? [source.path] : [])),
    ]),
  );
  const foreign = new Map(
    found.unread.filter(({ kind }) => /^(Bun|Deno|pnpm)/.test(kind)).map(({ path, kind }) => [parentOf(path), kind]),
  );
  for (const folder of found.manifestFolders) {
    const path = below(folder, 'package.json');
    if (lockFolders.has(folder) || covered.has(folder) || config.isExcluded(path)) continue;
    const manifest = orNothing(() => jsonIn(disk, path));
    if (manifest && everyAskOf(manifest).every(({ kind }) => kind === 'peer')) continue;
    const kind = foreign.get(folder);
    if (
      kind === undefined &&
      andAbove(folder)
        .slice(1)
        .some((above) => lockFolders.has(above) || foreign.has(above))
    ) {
      tally.unverified.push({ path, reason: 'no lockfile pins its dependencies, and it is no workspace' });
    } else {
      const message = kind
        ? `is locked by ${kind}, whose lockfile Poly cannot read`
        : 'has no lockfile beside it or above it';
      tally.findings.push({ code: 'lockfile-missing', path, detail: path, message });
    }
  }
}
