// The yarn.lock of Yarn 2 and later. Keys are descriptors (what is asked for), and `resolution` is a locator (what it is).
import { Failure } from '@poly-lang/core';
import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { splitSpec } from '@poly-lang/pins/npm';
import { textEntries, textOrNone } from '../project/documents.ts';
import { resolveIn } from '../project/paths.ts';
import { asksOf, overriddenIn, projectAt, selectedName } from './manifest.ts';
import type { Edge, Lock, LockContext, Pinned } from './model.ts';
import { type Source, sourceOf } from './source.ts';

const VERSIONS = /^([4-9]|10)$/;

const unbound = (descriptor: string): string => descriptor.replace(/::.*/s, '');
const decoded = (text: string): string =>
  new URLSearchParams(`_=${text.replace(/[+&]/g, encodeURIComponent)}`).get('_') ?? '';
const parameterIn = (reference: string, name: string): string | undefined =>
  new URLSearchParams(/::(.*)/s.exec(reference)?.[1]).get(name) ?? undefined;

/** The locator that a `patch:` locator patches. */
function patchedIn(locator: string): string | undefined {
  const inner = /^patch:([^#]*)/.exec(splitSpec(locator).version)?.[1];
  return inner === undefined ? undefined : decoded(inner);
}

function sourceIn(locator: string, folder: string): Source {
  const inner = patchedIn(locator);
  if (inner !== undefined) return sourceIn(inner, folder);
  const reference = splitSpec(locator).version;
  if (reference.startsWith('npm:')) return { kind: 'registry', url: parameterIn(reference, '__archiveUrl') };
  if (reference.startsWith('workspace:'))
    return { kind: 'link', path: resolveIn(folder, reference.slice('workspace:'.length)) };
  const parent = parameterIn(reference, 'locator');
  const base = parent === undefined ? undefined : sourceIn(parent, folder);
  return sourceOf(unbound(reference), base && 'path' in base ? base.path : folder) ?? { kind: 'copy', path: folder };
}

function pinnedOf(key: string, entry: Fields, { folder, manifests }: LockContext): Pinned {
  const { resolution: locator, version, checksum, linkType } = entry;
  // Every entry ends in its linkType.
  if (typeof locator !== 'string' || !/^(hard|soft)$/i.test(textOrNone(linkType) ?? '')) {
    throw new Failure(`it is cut short or was edited: the entry of ${splitSpec(key).name} is incomplete`);
  }
  const { name, version: reference } = splitSpec(locator);
  const source = sourceIn(locator, folder);
  if (reference.startsWith('workspace:') && source.kind === 'link') {
    return { ...projectAt(source.path, key, { name, version: manifests.get(source.path)?.version }), locator };
  }
  const hex = /^(?:\w+\/)?([0-9a-f]{128})$/.exec(textOrNone(checksum) ?? '')?.[1];
  return {
    key,
    name,
    version: source.kind === 'link' ? '' : (textOrNone(version) ?? ''),
    source,
    hashes: hex ? [{ algorithm: 'sha512', hex }] : [],
    edges: [],
    conditional: 'conditions' in entry,
    patch: reference.startsWith('patch:') ? { hash: parameterIn(reference, 'hash') ?? '' } : undefined,
    locator,
  };
}

export function readBerryLock(document: Fields, context: LockContext): Lock {
  const { __metadata, ...listed } = document;
  const { version, cacheKey } = fieldsOrNone(__metadata);
  if (typeof version !== 'string') throw new Failure('it is cut short or was edited: `__metadata` has no version');
  if (!VERSIONS.test(version)) {
    throw new Failure(`it has the unknown lockfile version ${version}; Poly reads Yarn Berry's 4 to 10`);
  }
  const entries = Object.entries(listed).map(([key, entry]) => {
    const fields = fieldsOrNone(entry);
    return { fields, pinned: pinnedOf(key, fields, context) };
  });
  const byDescriptor = new Map<string, Pinned>();
  const byName = new Map<string, Pinned>();
  const builtInPatches = new Map<string, Pinned>();
  const projects = new Map<string, Pinned>();
  const packages: Pinned[] = [];
  for (const { pinned } of entries) {
    const { key, locator = '', source } = pinned;
    for (const descriptor of key.split(/, +/)) {
      byDescriptor.set(descriptor, pinned).set(unbound(descriptor), pinned);
      byName.set(splitSpec(descriptor).name, pinned);
    }
    if (/builtin<[^#]*$/.test(locator)) builtInPatches.set(patchedIn(locator) ?? '', pinned);
    if (source.kind === 'link' && splitSpec(locator).version.startsWith('workspace:'))
      projects.set(source.path, pinned);
    else packages.push(pinned);
  }
  if (!projects.has(context.folder))
    throw new Failure('it is cut short or was edited: it has no entry for the project');

  const manifest = context.manifests.get(context.folder);
  const resolutions = textEntries(manifest?.resolutions);
  const lookUp = (name: string, spec: string, from: Pinned): Pinned | undefined =>
    byDescriptor.get(`${name}@${spec}::locator=${encodeURIComponent(from.locator ?? '')}`) ??
    byDescriptor.get(`${name}@${spec}`) ??
    byDescriptor.get(`${name}@npm:${spec}`);
  const edgeOf = (from: Pinned, name: string, spec: string, kind: Edge['kind'], isPeer: boolean): Edge => {
    const forced = resolutions.filter(([selector]) => selectedName(selector) === name);
    const everywhere = forced.find(([selector]) => selector === name || selector === `${name}@${spec}`);
    const exact = (everywhere && lookUp(name, everywhere[1], from)) ?? lookUp(name, spec, from);
    // A resolution, a catalog or a plugin may stand between what is asked for and the entry.
    const found = exact ?? byName.get(name);
    if (!found)
      throw new Failure(`it is cut short or was edited: it has no entry for ${name}, which ${from.name} needs`);
    const to = builtInPatches.get(found.locator ?? '') ?? found;
    const loose = isPeer || !exact || (forced.length > 0 && !everywhere);
    return { name, spec, kind: to.conditional && kind === 'prod' ? 'optional' : kind, to, loose };
  };
  for (const { pinned, fields } of entries) {
    const own = pinned.source.kind === 'link' ? context.manifests.get(pinned.source.path) : undefined;
    const kinds = new Map(asksOf(own ?? {}).map(({ name, kind }) => [name, kind]));
    for (const [name, spec] of textEntries(fields.dependencies)) {
      const isOptional = fieldsOrNone(fieldsOrNone(fields.dependenciesMeta)[name]).optional === 'true';
      const kind = kinds.get(name) === 'dev' ? 'dev' : isOptional ? 'optional' : 'prod';
      pinned.edges.push(edgeOf(pinned, name, spec, kind, Object.hasOwn(fieldsOrNone(fields.peerDependencies), name)));
    }
  }
  const format = `Yarn Berry lockfile ${version}`;
  return {
    manager: 'yarn-berry',
    format,
    projects,
    packages,
    overridden: overriddenIn(manifest),
    cacheKey: textOrNone(cacheKey),
  };
}
