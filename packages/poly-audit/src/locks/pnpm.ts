// pnpm-lock.yaml. Version 9 keeps a package's pin in `packages` and its dependencies in `snapshots`; 6 has them together.
import { Failure } from '@poly-lang/core';
import { type Fields, fieldsAt, fieldsOrNone, isFields } from '@poly-lang/pins/files';
import { splitSpec } from '@poly-lang/pins/npm';
import { textEntries, textOrNone } from '../project/documents.ts';
import { resolveIn } from '../project/paths.ts';
import { reach } from './graph.ts';
import { hashesIn } from './hashes.ts';
import { projectAt, selectedName } from './manifest.ts';
import { type Edge, type Lock, type LockContext, linkedFolder, type Pinned } from './model.ts';
import { registryOr, type Source, sourceOf } from './source.ts';

const LISTS = { dependencies: 'prod', devDependencies: 'dev', optionalDependencies: 'optional' } as const;

const cutShort = (what: string): Failure => new Failure(`it is cut short or was edited: ${what}`);

const withoutPeers = (key: string): string => key.replace(/\(.*\)$/s, '');

function sourceIn(resolution: Fields, folder: string): Source {
  const { directory, repo, commit, tarball } = resolution;
  if (typeof directory === 'string') return { kind: 'copy', path: resolveIn(folder, directory) };
  if (typeof repo === 'string') return { kind: 'git', url: repo, ref: textOrNone(commit) ?? '' };
  return registryOr(typeof tarball === 'string' ? sourceOf(tarball, folder) : undefined);
}

function patchOf(key: string, label: string, patches: Fields, folder: string): Pinned['patch'] {
  // Only the first bracket is the package's own: a peer's patch is nested in a later one.
  const hash = /^[^(]*\(patch_hash=(\w+)\)/.exec(key)?.[1];
  if (hash === undefined) return undefined;
  const listed = [patches[label], ...Object.values(patches)].map(fieldsOrNone).find((each) => each.hash === hash);
  return { hash, path: typeof listed?.path === 'string' ? resolveIn(folder, listed.path) : undefined };
}

function pinnedOf(key: string, entry: Fields, document: Fields, folder: string, isNine: boolean): Pinned {
  if (!isFields(entry.resolution)) throw cutShort(`${withoutPeers(key)} has no resolution`);
  const bare = withoutPeers(key);
  if (!isNine && !bare.includes('@') && !('name' in entry)) throw cutShort(`${bare} has no name`);
  const id = splitSpec(isNine ? bare : bare.replace(/^[^/]*\//, ''));
  const name = textOrNone(entry.name) ?? id.name;
  const version = textOrNone(entry.version) ?? (/^\d/.test(id.version) ? id.version : '');
  // A runtime such as Node is pinned once for each platform.
  const [variant] = Array.isArray(entry.resolution.variants) ? entry.resolution.variants : [];
  const resolution = variant ? fieldsOrNone(fieldsOrNone(variant).resolution) : entry.resolution;
  const source = sourceIn(resolution, folder);
  const isAskedByVersion = /^\d/.test(id.version) && (isNine || bare.startsWith('/'));
  return {
    key: bare,
    name,
    version,
    source: source.kind === 'url' && isAskedByVersion ? { kind: 'registry', url: source.url } : source,
    hashes: hashesIn(resolution.integrity),
    edges: [],
    // pnpm 8 marks every optional package so, without having looked.
    hasInstallScript: isNine || entry.optional === 'true' ? undefined : entry.requiresBuild === 'true',
    patch: patchOf(key, `${name}@${version}`, fieldsOrNone(document.patchedDependencies), folder),
  };
}

function readDocument(document: Fields, { folder, manifests }: LockContext): Pick<Lock, 'projects' | 'packages'> {
  const isNine = parseFloat(String(document.lockfileVersion)) >= 9;
  const pins = fieldsOrNone(document.packages);
  const snapshots = isNine ? fieldsOrNone(document.snapshots) : pins;
  const entryOf = (key: string): Fields => fieldsOrNone(pins[isNine ? withoutPeers(key) : key]);
  const byKey = new Map(
    Object.keys(snapshots).map((key) => [key, pinnedOf(key, entryOf(key), document, folder, isNine)]),
  );
  const used = new Set([...byKey.values()].map(({ key }) => key));
  const unused = Object.keys(pins).find((key) => !used.has(withoutPeers(key)));
  if (unused !== undefined) throw cutShort(`${unused} has no snapshot`);

  const importers = Object.entries(isFields(document.importers) ? document.importers : { '.': document });
  const projects = new Map<string, Pinned>();
  for (const [key] of importers) {
    const place = resolveIn(folder, key);
    projects.set(place, projectAt(place, key, manifests.get(place)));
  }
  const links = new Map<string, Pinned>();
  const targetOf = (name: string, reference: string, from: string): Pinned => {
    if (reference.startsWith('link:')) {
      const path = resolveIn(from, reference.slice('link:'.length));
      const linked = projects.get(path) ?? links.get(path) ?? linkedFolder(reference, name, '', path);
      if (!projects.has(path)) links.set(path, linked);
      return linked;
    }
    const found = byKey.get(`${isNine ? '' : '/'}${name}@${reference}`) ?? byKey.get(reference);
    if (!found) throw cutShort(`it has no entry for ${name}@${withoutPeers(reference)}`);
    return found;
  };
  for (const [key, importer] of importers) {
    const place = resolveIn(folder, key);
    for (const [list, kind] of Object.entries(LISTS)) {
      for (const [name, value] of Object.entries(fieldsOrNone(fieldsOrNone(importer)[list]))) {
        const { specifier, version } = fieldsOrNone(value);
        if (typeof version !== 'string') throw cutShort(`${name} has no version`);
        projects
          .get(place)
          ?.edges.push({ name, spec: textOrNone(specifier), kind, to: targetOf(name, version, place) });
      }
    }
  }
  for (const [key, pinned] of byKey) {
    const snapshot = snapshots[key];
    if (!isFields(snapshot)) throw cutShort(`the snapshot of ${pinned.key} is empty`);
    if ([snapshot.dev, snapshot.optional].some((flag) => flag !== undefined && !/^(true|false)$/i.test(String(flag)))) {
      throw cutShort(`the entry of ${pinned.key} is incomplete`);
    }
    const peers = fieldsOrNone(entryOf(key).peerDependencies);
    for (const [list, kind] of Object.entries(LISTS)) {
      if (list in snapshot && !isFields(snapshot[list])) throw cutShort(`${pinned.key} has an empty list`);
      for (const [name, reference] of textEntries(snapshot[list])) {
        const edge: Edge = { name, kind, to: targetOf(name, reference, folder), loose: Object.hasOwn(peers, name) };
        pinned.edges.push(edge);
      }
    }
  }
  return { projects, packages: [...byKey.values(), ...links.values()] };
}

/** Version 6 ends an entry with `dev`, unless the package is needed both ways. Nothing else shows a lost last line. */
function refuseLostEnd(document: Fields, lock: Lock): void {
  const entries = Object.values(fieldsOrNone(document.packages)).map(fieldsOrNone);
  const last = lock.packages[entries.length - 1];
  const isMarked = (entry: Fields = {}): boolean => 'dev' in entry;
  if (isMarked(entries.at(-1)) || !entries.some(isMarked)) return;
  const tops = new Set([...lock.projects.values()].flatMap(({ edges }) => edges));
  const isNeeded = (forDevelopment: boolean): boolean =>
    reach(lock, (edge) => !tops.has(edge) || (edge.kind === 'dev') === forDevelopment).has(last);
  if (isNeeded(true) !== isNeeded(false)) throw cutShort(`the entry of ${last.key} is incomplete`);
}

export function readPnpmLock(documents: readonly unknown[], context: LockContext): Lock {
  const all = documents.map((document) => fieldsAt(document, 'its top level'));
  const own = all.at(-1) ?? {};
  const version = textOrNone(own.lockfileVersion);
  if (version === undefined) throw new Failure('it has no `lockfileVersion`, as a lockfile of pnpm has');
  if (!/^(6(\.[01])?|9(\.0)?)$/.test(version)) {
    throw new Failure(`it has the unknown lockfile version ${version}; Poly reads pnpm's 6 and 9`);
  }
  const { projects, packages } = readDocument(own, context);
  // An earlier document pins pnpm itself and its plugins.
  const tools = all.slice(0, -1).flatMap((document) => readDocument(document, context).packages);
  const overrides = fieldsOrNone(own.overrides);
  const hasHooks = version.startsWith('6') ? context.hasPnpmfile === true : 'pnpmfileChecksum' in own;
  const lock: Lock = {
    manager: 'pnpm',
    format: `pnpm lockfile ${parseInt(version, 10)}`,
    projects,
    packages: [...packages, ...tools],
    tools: new Set(tools),
    overridden: new Set(Object.keys(overrides).map(selectedName)),
    copied: {
      overrides,
      catalogs: fieldsOrNone(own.catalogs),
      hasHooks,
      hasExtensions: 'packageExtensionsChecksum' in own,
    },
  };
  if (version.startsWith('6')) refuseLostEnd(own, lock);
  return lock;
}
