// Reads any tar, through the library. It is loaded only for an archive that plain-tar.ts declines.
import { Failure } from '@poly-lang/core';
import { Parser } from 'tar/parse';
import type { TarEntry } from './plain-tar.ts';

export function parsedEntries(archive: Buffer, entriesMax: number): TarEntry[] {
  const entries: TarEntry[] = [];
  const take = (entry: { path: string; type: string; mode?: number; linkpath?: string }): Buffer[] => {
    if (entries.length === entriesMax) throw new Failure(`it has more than the limit of ${entriesMax} entries`);
    const pieces: Buffer[] = [];
    const { path, type, linkpath = '', mode = 0 } = entry;
    entries.push({ path, type, linkpath, executable: (mode & 0o111) !== 0, pieces });
    return pieces;
  };
  const parser = new Parser({
    zstd: false,
    onReadEntry: (entry) => {
      const pieces = take(entry);
      entry.on('data', (piece) => pieces.push(piece));
    },
    onwarn: (_code, message) => {
      throw new Failure(entries.length === 0 ? 'it is not a tarball' : `it is damaged or cut short (${message})`);
    },
  });
  parser.on('ignoredEntry', take);
  parser.end(archive);
  return entries;
}
