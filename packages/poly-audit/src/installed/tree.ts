// Reads a package's folder, and opens only regular files.

import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { byText } from '@poly-lang/core';
import { sha256OfFile } from '@poly-lang/pins/files';
import { nameOfBytes } from '../locks/hashes.ts';
import { type Disk, orFailure } from '../project/disk.ts';
import { attempt, orNothing } from '../project/documents.ts';
import { below } from '../project/paths.ts';

export type Kind = 'file' | 'link' | 'special' | 'unreadable';

const CHUNK_BYTES = 128 * 1024;
const OPEN_FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);
let chunk: Buffer | undefined;

/** All but the folders below a real folder, by their paths from it. A package's node_modules is surveyed apart. */
export function entriesBelow(disk: Disk, folder: string, isPackage = true): Map<string, Kind> {
  const entries = new Map<string, Kind>();
  const pending = [''];
  for (const inner of pending) {
    const listing = attempt(() => disk.list(inner === '' ? folder : below(folder, inner)));
    if (!listing.ok) entries.set(inner, 'unreadable');
    for (const entry of listing.ok ? listing.value : []) {
      const path = below(inner, entry.name);
      if (!entry.isDirectory())
        entries.set(path, entry.isFile() ? 'file' : entry.isSymbolicLink() ? 'link' : 'special');
      else if (!isPackage || path !== 'node_modules') pending.push(path);
    }
  }
  return entries;
}

/** Throws a `Failure` if the file cannot be read. */
export function compareFile(file: string, bytes: Buffer): { readonly same: boolean; readonly executable: boolean } {
  return orFailure(() => {
    chunk ??= Buffer.allocUnsafe(CHUNK_BYTES);
    const descriptor = openSync(file, OPEN_FLAGS);
    try {
      const { size, mode } = fstatSync(descriptor);
      let same = size === bytes.length;
      for (let at = 0; same && at < size; ) {
        const count = readSync(descriptor, chunk, 0, Math.min(CHUNK_BYTES, size - at), at);
        same = count > 0 && chunk.compare(bytes, at, at + count, 0, count) === 0;
        at += count;
      }
      return { same, executable: process.platform !== 'win32' && (mode & 0o111) !== 0 };
    } finally {
      closeSync(descriptor);
    }
  });
}

/** Of a file's bytes, or of a link's target as it is written. */
export function hashOfEntry(disk: Disk, path: string, kind: Kind): string | undefined {
  if (kind === 'link') return orNothing(() => nameOfBytes(disk.linkTarget(path)));
  return kind === 'file' ? orNothing(() => `sha256:${orFailure(() => sha256OfFile(disk.absolute(path)))}`) : undefined;
}

const isExecutable = (disk: Disk, path: string): boolean =>
  orNothing(() => compareFile(disk.absolute(path), Buffer.alloc(0)).executable) === true;

/** One hash for the names, bytes and executable bits of all that is in `folders`, the first of which holds the others. */
export function hashOfTree(disk: Disk, folders: readonly string[]): string {
  const lines = folders.flatMap((folder) =>
    [...entriesBelow(disk, folder)].map(([path, kind]) =>
      JSON.stringify([
        below(folder, path).slice(folders[0].length),
        kind,
        hashOfEntry(disk, below(folder, path), kind),
        ...(kind === 'file' && isExecutable(disk, below(folder, path)) ? ['executable'] : []),
      ]),
    ),
  );
  return nameOfBytes(lines.sort(byText).join('\n'));
}
