// Decides which entry of the lockfile each installed folder must be. npm's lockfile says so. For the other managers it
// follows each dependency as Node would, so that what is compared is what would be loaded, in any layout.
import { lookupPaths, plainVersion } from '@poly-lang/pins/npm';
import { groupBy } from '../collections.ts';
import type { Lockfile } from '../inventory.ts';
import { everyPinned } from '../locks/graph.ts';
import type { Edge, Pinned } from '../locks/model.ts';
import type { Disk } from '../project/disk.ts';
import { textOrNone } from '../project/documents.ts';
import { below } from '../project/paths.ts';
import { importedName, type Survey } from './survey.ts';

/** A dependency of something installed, which Node would not find, or would find another package for. */
export interface Gap {
  readonly from: Pinned;
  readonly edge: Edge;
  readonly to: Pinned;
  readonly path: string;
  /** The folder that Node finds instead. */
  readonly instead?: string;
}

export interface Placement {
  readonly placed: ReadonlyMap<string, Pinned>;
  readonly gaps: readonly Gap[];
  /** The edges that are met. */
  readonly met: ReadonlySet<Edge>;
  /** The packages that the lockfile knows by a name, its own or an alias. */
  readonly knownAs: (name: string) => readonly Pinned[];
}

function isInstalledAs(found: Survey, folder: string, { name, version, source }: Pinned): boolean {
  const manifest = found.manifestAt(folder);
  const hasVersion = version === '' || plainVersion(textOrNone(manifest.version) ?? '0.0.0') === plainVersion(version);
  return hasVersion && (source.kind !== 'registry' || manifest.name === name);
}

function namesIn({ lock }: Lockfile): Placement['knownAs'] {
  const pairs = everyPinned(lock).flatMap((pinned) => [
    { name: pinned.name, pinned },
    ...pinned.edges.flatMap(({ name, to }) => (to && to.name !== name ? [{ name, pinned: to }] : [])),
  ]);
  const byName = groupBy(pairs, ({ name }) => name);
  return (name) => byName.get(name)?.map(({ pinned }) => pinned) ?? [];
}

function placeByPath(lockfile: Lockfile, places: ReadonlyMap<string, Pinned>, found: Survey): Placement {
  const placed = new Map<string, Pinned>();
  const present = new Set(lockfile.lock.projects.values());
  const pathOf = new Map([...places].map(([path, pinned]) => [pinned, path]));
  const there = new Set<Pinned>();
  for (const [path, pinned] of places) {
    const isLink = found.links.has(path);
    if (!isLink && !found.folders.has(path)) continue;
    there.add(pinned);
    // With --install-links, the lockfile itself says that a folder is copied.
    if (!isLink && pinned.source.kind !== 'link' && pinned.source.kind !== 'bundled') placed.set(path, pinned);
    if (pinned.source.kind !== 'link' || found.manifestAt(pinned.source.path).name !== undefined) present.add(pinned);
  }
  const gaps: Gap[] = [];
  const met = new Set<Edge>();
  for (const from of present) {
    for (const edge of from.edges) {
      const { to } = edge;
      if (!to || to.source.kind === 'bundled' || there.has(to)) met.add(edge);
      else gaps.push({ from, edge, to, path: pathOf.get(to) ?? to.key });
    }
  }
  return { placed, gaps, met, knownAs: namesIn(lockfile) };
}

function placeByLookup(disk: Disk, lockfile: Lockfile, found: Survey): Placement {
  const placed = new Map<string, Pinned>();
  const gaps: Gap[] = [];
  const met = new Set<Edge>();
  const knownAs = namesIn(lockfile);
  const identify = (folder: string, name: string): Pinned | undefined => {
    const fitting = knownAs(name).filter((each) => each.source.kind !== 'link' && isInstalledAs(found, folder, each));
    return fitting.find(({ patch }) => patch) ?? fitting[0];
  };
  const walked = new Map<string, Pinned>(lockfile.lock.projects);
  for (const [at, from] of walked) {
    for (const edge of from.edges) {
      const { name, to, loose } = edge;
      if (!to || to.source.kind === 'bundled') continue;
      const path = lookupPaths(at, name).find((each) => found.folders.has(each) || found.links.has(each));
      const target = path === undefined ? undefined : disk.locate(path);
      if (path === undefined || !target || target.kind === 'absent') {
        gaps.push({
          from,
          edge,
          to,
          path: path ?? below(from.source.kind === 'link' ? at : lockfile.folder, `node_modules/${name}`),
        });
        continue;
      }
      const folder = target.path;
      if (to.source.kind === 'link' && folder === to.source.path && target.kind === 'folder' && !walked.has(folder))
        walked.set(folder, to);
      // A link that leads anywhere else is judged with the other links.
      const isPackage = folder === path || found.stored.has(folder);
      const isRight = isPackage && to.source.kind !== 'link' && isInstalledAs(found, folder, to);
      const pinned = isRight ? to : isPackage && loose ? identify(folder, name) : undefined;
      if (pinned && !placed.has(folder)) {
        placed.set(folder, pinned);
        walked.set(folder, pinned);
      }
      if (pinned || !isPackage) met.add(edge);
      else gaps.push({ from, edge, to, path, instead: folder });
    }
  }
  // Hoisting leaves packages that no lookup reaches, and Yarn Berry adds dependencies that its lockfile does not show.
  for (const folder of found.folders) {
    const name =
      found.stored.has(folder) && folder.endsWith('/package') ? found.manifestAt(folder).name : importedName(folder);
    const pinned = placed.has(folder) ? undefined : identify(folder, textOrNone(name) ?? '');
    if (pinned) placed.set(folder, pinned);
  }
  // What is left is compared with the package that should be there, which tells how it differs.
  const unexplained = gaps.filter(({ instead, to, edge }) => {
    if (instead === undefined || to.source.kind === 'link' || placed.has(instead))
      return placed.get(instead ?? '') !== to;
    placed.set(instead, to);
    met.add(edge);
    return false;
  });
  return { placed, gaps: unexplained, met, knownAs };
}

export function place(disk: Disk, lockfile: Lockfile, found: Survey): Placement {
  const { places } = lockfile.lock;
  return places && found.stored.size === 0
    ? placeByPath(lockfile, places, found)
    : placeByLookup(disk, lockfile, found);
}
