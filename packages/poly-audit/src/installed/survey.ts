// Lists what lies in node_modules folders, down to each package's folder, whatever the layout. It follows no link.
import type { Dirent } from 'node:fs';
import type { Fields } from '@poly-lang/pins/files';
import type { Tally } from '../finding.ts';
import type { Disk } from '../project/disk.ts';
import { attempt, jsonIn, orNothing } from '../project/documents.ts';
import { below, nameOf, parentOf } from '../project/paths.ts';

export interface Survey {
  /** Packages' folders, each after the one that it is nested in. */
  readonly folders: Set<string>;
  /** Those that lie in a store, from which a package manager links them. */
  readonly stored: Set<string>;
  /** Links that stand where a package's folder could. */
  readonly links: Set<string>;
  /** The entries of each .bin, and whether each is a link. */
  readonly commands: Map<string, boolean>;
  /** Files and hidden folders that belong to no package. */
  readonly strays: string[];
  /** The package.json that is installed in a folder, which is no evidence. Empty if it cannot be read. */
  readonly manifestAt: (folder: string) => Fields;
  /** Those that are known so far. One that was found the same as its archive's need not be read again. */
  readonly manifests: Map<string, Fields>;
}

export const GENERATED = 'the package manager generates it';

const MANAGERS_OWN =
  /^\.(package-lock\.json|modules\.yaml|pnpm-workspace-state(-v\d+)?\.json|yarn-integrity|yarn-state\.yml|package-map\.json)$/;
const isManagersOwn = (entry: Dirent): boolean =>
  entry.name === '.pnpm-config' || (entry.isFile() && MANAGERS_OWN.test(entry.name));
export const PNPM_MARKER = /^\.pnpm-(shared-files|needs-build)$/;
const TOOLS_SCRATCH = /^\.(cache|tmp|vite|vite-temp|vitest|astro|vue-global-types|DS_Store)$/;

/** The name by which Node finds the package in a folder. */
export const importedName = (folder: string): string =>
  folder.slice(folder.lastIndexOf('node_modules/') + 'node_modules/'.length);

/** `owners` are the folders whose node_modules are surveyed, and `stores` the folders that may be stores. */
export function survey(disk: Disk, owners: Iterable<string>, stores: readonly string[], tally: Tally): Survey {
  const manifests = new Map<string, Fields>();
  const found: Survey = {
    folders: new Set(),
    stored: new Set(),
    links: new Set(),
    commands: new Map(),
    strays: [],
    manifests,
    manifestAt: (folder) => {
      const manifest = manifests.get(folder) ?? orNothing(() => jsonIn(disk, below(folder, 'package.json'))) ?? {};
      manifests.set(folder, manifest);
      return manifest;
    },
  };
  const entriesOf = (folder: string): [string, Dirent][] => {
    const listing = attempt(() => disk.list(folder));
    if (!listing.ok)
      tally.findings.push({ code: 'not-compared', path: folder, message: `was not searched: ${listing.reason}` });
    return listing.ok ? listing.value.map((entry) => [below(folder, entry.name), entry]) : [];
  };
  const isRealFolder = (path: string): boolean => {
    const place = disk.locate(path);
    return place.kind === 'folder' && place.path === path;
  };

  function takePackage(path: string, entry: Dirent, isStored: boolean): void {
    if (entry.isSymbolicLink()) found.links.add(path);
    else if (!entry.isDirectory()) found.strays.push(path);
    else {
      found.folders.add(path);
      if (isStored) found.stored.add(path);
      if (isRealFolder(`${path}/node_modules`)) takeModules(`${path}/node_modules`, 'nested');
    }
  }

  function takeModules(modules: string, level: 'top' | 'nested' | 'stored'): void {
    for (const [path, entry] of entriesOf(modules)) {
      const { name } = entry;
      if (name === '.bin' && entry.isDirectory()) {
        for (const [command, each] of entriesOf(path)) found.commands.set(command, each.isSymbolicLink());
      } else if (name.startsWith('@') && entry.isDirectory()) {
        for (const [scoped, each] of entriesOf(path)) takePackage(scoped, each, level === 'stored');
      } else if (!name.startsWith('.')) takePackage(path, entry, level === 'stored');
      else if (level === 'top' && isManagersOwn(entry)) tally.unverified.push({ path, reason: GENERATED });
      else if (level === 'top' && TOOLS_SCRATCH.test(name))
        tally.unverified.push({ path, reason: 'tools keep their caches here' });
      else if (!(stores.includes(path) && entry.isDirectory())) found.strays.push(path);
    }
  }

  function takeStore(store: string): void {
    for (const [path, entry] of entriesOf(store)) {
      if (entry.name === 'lock.yaml' && parentOf(path) === store) tally.unverified.push({ path, reason: GENERATED });
      else if (!entry.isDirectory()) found.strays.push(path);
      else if (entry.name === 'node_modules') takeModules(path, 'nested');
      else if (
        /^@[^+@]+$/.test(entry.name) &&
        !isRealFolder(`${path}/node_modules`) &&
        !isRealFolder(`${path}/package`)
      )
        takeStore(path);
      else {
        for (const [inner, each] of entriesOf(path)) {
          if (nameOf(inner) === 'node_modules' && each.isDirectory()) takeModules(inner, 'stored');
          else if (nameOf(inner) === 'package') takePackage(inner, each, true);
          else if (each.isFile() && PNPM_MARKER.test(each.name))
            tally.unverified.push({ path: inner, reason: GENERATED });
          else found.strays.push(inner);
        }
      }
    }
  }

  for (const owner of owners) {
    const modules = below(owner, 'node_modules');
    if (isRealFolder(modules)) takeModules(modules, 'top');
    else if (disk.locate(modules).kind !== 'absent') {
      tally.findings.push({ code: 'not-compared', path: modules, message: 'is a link or a file, not a folder' });
    }
  }
  for (const store of stores) if (isRealFolder(store)) takeStore(store);
  return found;
}
