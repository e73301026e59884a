// What lies in a node_modules and belongs to no pinned package.
import type { Finding } from '../finding.ts';
import type { Disk } from '../project/disk.ts';
import { orNothing, textOrNone } from '../project/documents.ts';
import { below } from '../project/paths.ts';
import { importedName, type Survey } from './survey.ts';
import { entriesBelow, hashOfEntry, hashOfTree, type Kind } from './tree.ts';

export function unlistedPackage(disk: Disk, found: Survey, folder: string): Finding[] {
  // Package managers leave empty folders behind.
  if (entriesBelow(disk, folder).size === 0) return [];
  const { name, version } = found.manifestAt(folder);
  const id = { package: textOrNone(name) ?? importedName(folder), version: textOrNone(version) };
  return [
    { code: 'package-unlisted', path: folder, ...id, hash: hashOfTree(disk, [folder]), message: 'is in no lockfile' },
  ];
}

/** `packed` holds the files that archives have in their own node_modules. */
export function strayFiles(disk: Disk, stray: string, packed: ReadonlyMap<string, Buffer>): Finding[] {
  const place = disk.locate(stray);
  const kind: Kind =
    place.path !== stray || place.kind === 'loop' ? 'link' : place.kind === 'file' ? 'file' : 'special';
  const entries: [string, Kind][] =
    kind !== 'link' && place.kind === 'folder'
      ? [...entriesBelow(disk, stray, false)].map(([path, each]) => [below(stray, path), each])
      : [[stray, kind]];
  return entries
    .filter(
      ([path, each]) =>
        !(each === 'file' && packed.has(path) && orNothing(() => disk.read(path))?.equals(packed.get(path) as Buffer)),
    )
    .map(([path, each]) => ({
      code: each === 'link' ? 'file-link' : 'file-added',
      path,
      hash: hashOfEntry(disk, path, each),
      message: each === 'link' ? 'is a link that belongs to no package' : 'belongs to no package',
    }));
}
