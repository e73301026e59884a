import { createHash } from 'node:crypto';
import { closeSync, lstatSync, openSync, readdirSync, readSync, type Stats, statSync } from 'node:fs';
import { byText, Failure, messageOf } from '@poly-lang/core';

const CHUNK_BYTES = 256 * 1024;
let chunk: Buffer | undefined;

export function sha256Of(bytes: Uint8Array | string): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** Hands over a file of any size piece by piece. A piece is overwritten by the next. */
export function readInPieces(file: string, onPiece: (piece: Buffer) => void): void {
  chunk ??= Buffer.allocUnsafe(CHUNK_BYTES);
  const descriptor = openSync(file, 'r');
  try {
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      onPiece(chunk.subarray(0, size));
    }
  } finally {
    closeSync(descriptor);
  }
}

export function sha256OfFile(file: string): string {
  const hash = createHash('sha256');
  readInPieces(file, (piece) => hash.update(piece));
  return hash.digest('hex');
}

function orAbsent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR' || code === 'ELOOP' || code === 'ENAMETOOLONG') return undefined;
    throw new Failure(`A file or folder cannot be read: ${messageOf(error)}`);
  }
}

/** What is at `path` itself, a symlink included. */
export const entryAt = (path: string): Stats | undefined => orAbsent(() => lstatSync(path));

/** What `path` leads to. */
export const targetOf = (path: string): Stats | undefined => orAbsent(() => statSync(path));

/** Sorted, and empty where there is no such folder. */
export const namesIn = (folder: string): string[] => orAbsent(() => readdirSync(folder))?.sort(byText) ?? [];
