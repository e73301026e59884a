// The archives in the folder of --tarballs.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { byText } from '@poly-lang/core';
import type { Pinned } from '../locks/model.ts';
import { addressOf } from '../locks/source.ts';
import { orFailure } from '../project/disk.ts';
import { orNothing } from '../project/documents.ts';
import { nameOf } from '../project/paths.ts';

/** Enough for a registry's layout, `@scope/name/-/file`. */
const DEPTH_MAX = 3;

/** Every file in the folder, and below it those that are named as archives. No link to a folder is entered. */
export function givenFiles(folder: string, depth = 0): string[] {
  const entries = orNothing(() => orFailure(() => readdirSync(folder, { withFileTypes: true }))) ?? [];
  return entries
    .sort((a, b) => byText(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return depth === 0 || /\.(tgz|gz|tar|zip)$/i.test(entry.name) ? [path] : [];
      return depth < DEPTH_MAX && !/^(\.|node_modules$)/.test(entry.name) ? givenFiles(path, depth + 1) : [];
    });
}

/** The names that `npm pack`, a mirror and a download give to a package's tarball. */
export function fileNamesOf({ name, version, source }: Pinned): string[] {
  if (source.kind !== 'registry' && source.kind !== 'url') return [];
  const flat = `${name.replace('/', '-')}-${version}.tgz`;
  const downloaded = nameOf(addressOf(source)?.replace(/[?#].*/s, '') ?? '');
  // A registry's download of `@scope/a` is named as the tarball of `a` is, so that name says nothing.
  const isOwn = source.kind === 'url' && downloaded.endsWith('.tgz') && downloaded.includes(version);
  return [...new Set([flat.replace('@', ''), flat, ...(isOwn ? [downloaded] : [])])];
}
