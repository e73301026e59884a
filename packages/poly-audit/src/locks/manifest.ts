// What a package.json, or a lockfile's copy of one, asks for.
import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { splitSpec } from '@poly-lang/pins/npm';
import { textOrNone } from '../project/documents.ts';
import { type Edge, linkedFolder, type Pinned } from './model.ts';

export type Ask = Edge & { readonly spec: string };

/** A later list overrules an earlier one. */
const LISTS = [
  { list: 'peerDependencies', kind: 'peer' },
  { list: 'devDependencies', kind: 'dev' },
  { list: 'dependencies', kind: 'prod' },
  { list: 'optionalDependencies', kind: 'optional' },
] as const;

/** A name is there once for each list that has it. */
export function everyAskOf(fields: Fields): Ask[] {
  const asks: Ask[] = [];
  for (const { list, kind } of LISTS) {
    const specs = fieldsOrNone(fields[list]);
    for (const name of Object.keys(specs)) {
      const spec = specs[name];
      if (typeof spec === 'string') asks.push({ name, spec, kind });
    }
  }
  return asks;
}

export function asksOf(fields: Fields): Ask[] {
  const asks = new Map<string, Ask>();
  for (const ask of everyAskOf(fields)) asks.set(ask.name, ask);
  return [...asks.values()];
}

/** A list of names, or true for all. */
export const bundlesOf = (fields: Fields): unknown => fields.bundleDependencies ?? fields.bundledDependencies;

export const projectAt = (folder: string, key: string, fields: Fields = {}): Pinned =>
  linkedFolder(key, textOrNone(fields.name) ?? (key || '.'), textOrNone(fields.version) ?? '', folder);

/** The package that a selector such as `a/b`, `a@1>@scope/b@2` or `b@^1` ends in. */
export function selectedName(selector: string): string {
  const last = selector.split(/(?<=[^ |@])>(?=[@a-z])/i).at(-1) ?? '';
  return splitSpec(/(?:^|\/)(@[^/]+\/[^/]+)$/.exec(last)?.[1] ?? last.slice(last.lastIndexOf('/') + 1)).name;
}

/** The names in npm's `overrides`, at any depth, and in Yarn's `resolutions`. */
export function forcedNames(manifest: Fields = {}): string[] {
  const names: string[] = [];
  const pending = [manifest.overrides, manifest.resolutions];
  for (const level of pending) {
    for (const [selector, value] of Object.entries(fieldsOrNone(level))) {
      names.push(selectedName(selector));
      pending.push(value);
    }
  }
  return names;
}

export const overriddenIn = (manifest?: Fields): Set<string> => new Set(forcedNames(manifest));
