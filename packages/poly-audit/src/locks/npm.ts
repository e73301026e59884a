// package-lock.json and npm-shrinkwrap.json. Version 1 nests its entries, and is first put into the later form.
import { Failure } from '@poly-lang/core';
import { type Fields, fieldsAt, fieldsOrNone, isFields } from '@poly-lang/pins/files';
import { isInstalledPath, licenseOf, lookupPaths, splitSpec } from '@poly-lang/pins/npm';
import { textOrNone, textsIn } from '../project/documents.ts';
import { andAbove, below, nameOf, resolveIn } from '../project/paths.ts';
import { hashesIn } from './hashes.ts';
import { asksOf, bundlesOf, overriddenIn, projectAt } from './manifest.ts';
import type { Lock, LockContext, Pinned } from './model.ts';
import { registryOr, sourceOf } from './source.ts';

const NESTING_MAX = 100;

type Entries = Map<string, Fields>;

function flatten(dependencies: unknown, parent: string, entries: Entries, depth: number): void {
  if (depth > NESTING_MAX) throw new Failure(`its packages are nested deeper than the limit of ${NESTING_MAX}`);
  for (const [name, value] of Object.entries(fieldsOrNone(dependencies))) {
    const path = below(parent, `node_modules/${name}`);
    const { version, resolved, integrity, bundled, optional, requires, ...rest } = fieldsAt(
      value,
      `the entry of ${name}`,
    );
    const written = textOrNone(version) ?? '';
    const source = sourceOf(written, '');
    const common = { integrity, resolved, optional, inBundle: bundled, dependencies: requires };
    if (source?.kind === 'copy') {
      entries.set(path, { link: true, resolved: source.path });
      if (source.path !== '') entries.set(source.path, { name, dependencies: requires });
    } else if (written.startsWith('npm:')) entries.set(path, { ...common, ...splitSpec(written.slice('npm:'.length)) });
    else entries.set(path, source ? { ...common, resolved: written } : { ...common, version });
    flatten(rest.dependencies, source?.kind === 'copy' ? source.path : path, entries, depth + 1);
  }
}

function entriesOf(fields: Fields, version: number, { folder, manifests }: LockContext): Entries {
  if (version === 1) {
    const entries: Entries = new Map([['', manifests.get(folder) ?? { name: fields.name, version: fields.version }]]);
    flatten(fields.dependencies, '', entries, 0);
    return entries;
  }
  if (!isFields(fields.packages)) throw new Failure(`it has no \`packages\`, as a lockfile of version ${version} must`);
  const listed = Object.entries(fields.packages).map(
    ([path, each]) => [path, fieldsAt(each, `the entry ${path}`)] as const,
  );
  return new Map([['', {}], ...listed]);
}

function pinnedAt(path: string, entries: Entries, folder: string, version: number): Pinned {
  const entry = entries.get(path) ?? {};
  const hashes = hashesIn(entry.integrity);
  const resolved = textOrNone(entry.resolved);
  const source = registryOr(resolved === undefined ? undefined : sourceOf(resolved, folder));
  // What the project itself bundles is marked too, and is fetched like any other package.
  const isMarked = entry.inBundle === true && hashes.length === 0 && /node_modules\/.*\/node_modules\//.test(path);
  // npm goes by the host's list and not by the mark, so with no such list it fetches from the address.
  const isHost = (above: string): boolean => isInstalledPath(above) && !!bundlesOf(entries.get(above) ?? {});
  const isBundled = isMarked && (resolved === undefined || version === 1 || andAbove(path).slice(1).some(isHost));
  // npm reads `resolved` as it reads a dependency, so an alias there decides what is fetched.
  const alias = resolved?.startsWith('npm:') ? splitSpec(resolved.slice('npm:'.length)) : undefined;
  return {
    key: path,
    name: alias?.name ?? textOrNone(entry.name) ?? path.replace(/^(.*\/)?node_modules\//s, ''),
    version: alias?.version || (textOrNone(entry.version) ?? ''),
    source: isBundled ? { kind: 'bundled' } : source,
    hashes,
    edges: [],
    hasInstallScript: version === 1 ? undefined : entry.hasInstallScript === true,
    license: licenseOf(entry.license) ?? undefined,
  };
}

function repeatedIn(fields: Fields, folder: string): Pinned[] {
  const entries: Entries = new Map();
  flatten(fields.dependencies, '', entries, 0);
  return [...entries].flatMap(([path, { link }]) =>
    link || !isInstalledPath(path) ? [] : pinnedAt(path, entries, folder, 1),
  );
}

export function readNpmLock(fields: Fields, context: LockContext): Lock {
  const { folder, manifests } = context;
  // A shrinkwrap from before npm 5 has no number, and neither has a package.json.
  const version =
    fields.lockfileVersion ??
    (isFields(fields.dependencies) && Object.values(fields.dependencies).every(isFields) ? 1 : undefined);
  if (version === undefined) throw new Failure('it has no `lockfileVersion`, as a lockfile of npm has');
  if (version !== 1 && version !== 2 && version !== 3) {
    throw new Failure(`it has the unknown lockfile version ${JSON.stringify(version)}; Poly reads npm's 1, 2 and 3`);
  }
  const entries = entriesOf(fields, version, context);
  const byPath = new Map<string, Pinned>();
  const projects = new Map<string, Pinned>();
  const packages: Pinned[] = [];
  for (const [path, entry] of entries) {
    if (entry.link) continue;
    const place = resolveIn(folder, path);
    const named = { name: nameOf(path) || undefined, ...entry };
    const pinned = isInstalledPath(path) ? pinnedAt(path, entries, folder, version) : projectAt(place, path, named);
    byPath.set(path, pinned);
    if (path === '' || (manifests.has(place) && version > 1)) projects.set(place, pinned);
    else packages.push(pinned);
  }
  for (const [path, { link, resolved }] of entries) {
    const target = textOrNone(resolved) ?? '';
    if (link) byPath.set(path, byPath.get(target) ?? projectAt(resolveIn(folder, target), target));
  }
  const listed = new Set(projects.values());
  for (const [path, entry] of entries) {
    const from = byPath.get(path);
    if (entry.link || !from) continue;
    for (const ask of asksOf(entry)) {
      if (ask.kind === 'dev' && !listed.has(from)) continue;
      const found = lookupPaths(path, ask.name).find((each) => byPath.has(each));
      const isOptional = version === 1 && ask.kind === 'prod' && found !== undefined && entries.get(found)?.optional;
      const loose = textsIn(entry.bundleDependencies).includes(ask.name) && isInstalledPath(path);
      from.edges.push({
        ...ask,
        loose,
        kind: isOptional ? 'optional' : ask.kind,
        to: found ? byPath.get(found) : undefined,
      });
    }
  }
  const places = [...byPath].filter(([path]) => isInstalledPath(path));
  return {
    manager: 'npm',
    format: `npm lockfile ${version}`,
    projects,
    packages,
    overridden: overriddenIn(manifests.get(folder)),
    rootless: version === 1,
    repeated: version === 2 ? repeatedIn(fields, folder) : undefined,
    places: new Map(places.map(([path, pinned]) => [resolveIn(folder, path), pinned])),
  };
}
