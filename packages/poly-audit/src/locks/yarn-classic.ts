// Yarn 1's yarn.lock. It lists neither the project nor its workspaces, so those come from their package.json.
import { posix } from 'node:path';
import { Failure } from '@poly-lang/core';
import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { satisfies, splitSpec } from '@poly-lang/pins/npm';
import { parseSyml } from '@yarnpkg/parsers';
import { textEntries, textOrNone } from '../project/documents.ts';
import { type Hash, hashesIn } from './hashes.ts';
import { type Ask, asksOf, everyAskOf, overriddenIn, projectAt, selectedName } from './manifest.ts';
import type { Lock, LockContext, Pinned } from './model.ts';
import { registryOr, type Source, sourceOf } from './source.ts';

const HEADER = '# yarn lockfile v1\n';

function parse(text: string): Fields {
  const version = /^# yarn lockfile v(\S+)/m.exec(text)?.[1];
  if (version !== undefined && version !== '1') {
    throw new Failure(`it has the unknown lockfile version ${version}; Poly reads Yarn classic's 1`);
  }
  try {
    // The parser chooses the grammar by the header, which some tools drop.
    const entries = parseSyml(HEADER + text.replace(/[ \t]+$/gm, ''));
    if (version === undefined && Object.keys(entries).length === 0)
      throw new Failure('it is cut short: it has no entry');
    return entries;
  } catch (error) {
    if (error instanceof Failure) throw error;
    const line = ((error as { location?: { start: { line: number } } }).location?.start.line ?? 2) - 1;
    const isLast = line >= text.trimEnd().split('\n').length;
    throw new Failure(`it ${isLast ? 'is cut short' : "is not in Yarn's format"} at line ${line}`);
  }
}

function pinnedOf(patterns: readonly string[], entry: Fields, folder: string): Pinned {
  const { name: imported, version: spec } = splitSpec(patterns[0]);
  const asked = sourceOf(spec, folder);
  const { version, resolved, integrity } = entry;
  if (typeof version !== 'string') throw new Failure(`it is cut short or was edited: ${imported} has no version`);
  if (typeof integrity === 'string' && /^sha\d+-/.test(integrity) && hashesIn(integrity).length === 0) {
    throw new Failure(`it is cut short or was edited: the hash of ${imported} is incomplete`);
  }
  if (['dependencies', 'optionalDependencies'].some((list) => list in entry && textEntries(entry[list]).length === 0)) {
    throw new Failure(`it is cut short or was edited: ${imported} has an empty list`);
  }
  const found = typeof resolved === 'string' ? sourceOf(resolved, folder) : asked;
  const source: Source = found?.kind === 'url' && !asked ? { kind: 'registry', url: found.url } : registryOr(found);
  const sha1 = source.kind === 'git' ? undefined : /#([0-9a-f]{40})$/.exec(textOrNone(resolved) ?? '')?.[1];
  const inAddress: Hash[] = sha1 ? [{ algorithm: 'sha1', hex: sha1 }] : [];
  return {
    key: patterns[0],
    name: /^npm:[^\d^~<>=*]/.test(spec) ? splitSpec(spec.slice('npm:'.length)).name : imported,
    version,
    source,
    hashes: [...hashesIn(integrity), ...inAddress],
    edges: [],
  };
}

export function readClassicLock(text: string, { folder, manifests }: LockContext): Lock {
  const patternsOf = new Map<unknown, string[]>();
  for (const [key, entry] of Object.entries(parse(text))) {
    patternsOf.set(entry, [...(patternsOf.get(entry) ?? []), ...key.split(/, +/)]);
  }
  const byPattern = new Map<string, Pinned>();
  const byPath = new Map<string, Pinned>();
  const entries = [...patternsOf].map(([entry, patterns]) => {
    const pinned = pinnedOf(patterns, fieldsOrNone(entry), folder);
    for (const pattern of patterns) byPattern.set(pattern, pinned);
    if ('path' in pinned.source) byPath.set(`${pinned.name}@${pinned.source.path}`, pinned);
    return { pinned, fields: fieldsOrNone(entry) };
  });
  const projects = new Map(
    [...manifests].map(([at, fields]) => [at, projectAt(at, posix.relative(`/${folder}`, `/${at}`), fields)]),
  );
  const workspaces = new Map(
    [...projects].flatMap(([at, each]) => (at === folder ? [] : [[each.name, each] as const])),
  );
  const overridden = overriddenIn(manifests.get(folder));

  const targetOf = ({ name, spec }: Ask, from: string): Pinned | undefined => {
    const workspace = workspaces.get(name);
    if (workspace && satisfies(workspace.version, spec)) return workspace;
    const source = sourceOf(spec, from);
    const local = source && 'path' in source ? byPath.get(`${name}@${source.path}`) : undefined;
    return local ?? byPattern.get(`${name}@${spec}`);
  };
  for (const { pinned, fields } of entries) {
    for (const ask of asksOf(fields)) {
      const to = targetOf(ask, pinned.source.kind === 'copy' ? pinned.source.path : folder);
      // An entry that is not there may be optional or, for a lockfile read alone, a workspace. Only the end can be cut.
      const isPastEnd = ask.name > splitSpec(entries.at(-1)?.pinned.key ?? '').name;
      const isNeeded = isPastEnd ? ask.kind !== 'peer' : ask.kind === 'prod' && manifests.size > 0;
      if (!to && isNeeded && !overridden.has(ask.name)) {
        throw new Failure(`it is cut short or was edited: it has no entry for ${ask.name}, which ${pinned.name} needs`);
      }
      pinned.edges.push({ ...ask, to, loose: overridden.has(ask.name) });
    }
  }
  for (const [at, project] of projects) {
    const fields = manifests.get(at) ?? {};
    for (const ask of asksOf({ ...fields, peerDependencies: {} })) {
      const twin = everyAskOf(fields).find((each) => each.name === ask.name && each.kind === 'dev');
      project.edges.push({
        ...ask,
        to: targetOf(ask, at) ?? (twin && targetOf(twin, at)),
        loose: overridden.has(ask.name),
      });
    }
  }
  for (const [selector, spec] of textEntries(manifests.get(folder)?.resolutions)) {
    const ask: Ask = { name: selectedName(selector), spec, kind: 'peer' };
    projects.get(folder)?.edges.push({ ...ask, to: targetOf(ask, folder), loose: true });
  }
  const packages = entries.map(({ pinned }) => pinned);
  return { manager: 'yarn-classic', format: 'Yarn classic lockfile 1', projects, packages, overridden, rootless: true };
}
