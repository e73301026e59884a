// A program is opened once, and hashed and started through that descriptor, so that its path no longer matters.

import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { codeOf, messageOf } from '@poly-lang/core';
import type { PinnedFile } from './tool.ts';

const PIECE_BYTES = 1024 * 1024;
const HEAD_BYTES = 512;
const ELF_MACHINES: Readonly<Record<string, number>> = { x64: 62, arm64: 183 };
const MACH_O = ['cffaedfe', 'cafebabe'];

/** A file is not the one to run. The message is a clause, which the caller makes a sentence of. */
export class BadFile extends Error {}

export function openFile(path: string): number {
  let descriptor: number;
  try {
    // Without O_NONBLOCK a named pipe would wait for a writer.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    const missing = ['ENOENT', 'ENOTDIR'].includes(codeOf(error));
    throw new BadFile(`${path} ${missing ? 'is missing' : `cannot be read (${messageOf(error)})`}`);
  }
  if (fstatSync(descriptor).isFile()) return descriptor;
  closeSync(descriptor);
  throw new BadFile(`${path} is not a file`);
}

/** `onPiece` sees exactly the bytes that are hashed. */
export function sha256OfOpen(descriptor: number, onPiece?: (piece: Buffer) => void): string {
  const hash = createHash('sha256');
  const buffer = Buffer.allocUnsafe(PIECE_BYTES);
  for (let at = 0, size = 1; size > 0; at += size) {
    size = readSync(descriptor, buffer, 0, PIECE_BYTES, at);
    hash.update(buffer.subarray(0, size));
    onPiece?.(buffer.subarray(0, size));
  }
  return hash.digest('hex');
}

export function requirePinned({ path, sha256 }: PinnedFile, found: string): void {
  if (found !== sha256)
    throw new BadFile(`${path} has changed since it was pinned (SHA-256 ${found}, pinned ${sha256})`);
}

export function headOf(descriptor: number): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  return head.subarray(0, readSync(descriptor, head, 0, HEAD_BYTES, 0));
}

/** Anything else would be given to an interpreter that no pin covers: its `#!` line's, or failing that /bin/sh. */
export function isNative(head: Buffer): boolean {
  if (head.length < 20) return false;
  if (process.platform === 'darwin') return MACH_O.includes(head.toString('hex', 0, 4));
  if (process.platform === 'win32') return head.toString('latin1', 0, 2) === 'MZ';
  const machine = ELF_MACHINES[process.arch];
  return head.toString('latin1', 0, 4) === '\x7fELF' && (machine === undefined || head.readUInt16LE(18) === machine);
}

export function withOpenFile<Result>(path: string, use: (descriptor: number) => Result): Result {
  const descriptor = openFile(path);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
