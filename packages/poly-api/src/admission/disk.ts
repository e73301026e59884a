import {
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf, Failure, messageOf } from '@poly-lang/core';

const FILE_BYTES_MAX = 256 * 2 ** 20;

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: 'permission is denied. Change its permissions, or those of its folder.',
  EROFS: 'it is on a read-only disk. Use a copy that you can write.',
  ENOSPC: 'the disk is full. Make room.',
  EISDIR: 'a folder is in its place. Move that away.',
  ENOTDIR: 'a file is in the place of its folder. Move that away.',
  EEXIST: 'a file is in the place of its folder. Move that away.',
  ELOOP: 'its links go round in a circle. Mend or remove the link.',
};

export function cannot(verb: 'read' | 'write', path: string, error: unknown): Failure {
  return new Failure(`Cannot ${verb} ${path}: ${CAUSES[codeOf(error)] ?? messageOf(error)}`);
}

/** Undefined if it is not there. It is opened without waiting, as a pipe would make it. */
export function readIfThere(path: string): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('it is not a plain file. Move it away.');
    if (stats.size > FILE_BYTES_MAX) throw new Error('it is larger than 256 MiB.');
    return readFileSync(descriptor);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw cannot('read', path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function writeBeside<Result>(
  path: string,
  content: Uint8Array | string,
  isSecret: boolean,
  place: (temporary: string) => Result,
): Result {
  const temporary = join(dirname(path), `.${basename(path).slice(0, 100)}.${crypto.randomUUID()}`);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: isSecret ? 0o700 : 0o777 });
    const descriptor = openSync(temporary, 'wx', isSecret ? 0o600 : 0o666);
    try {
      writeFileSync(descriptor, content);
      fsyncSync(descriptor);
      return place(temporary);
    } finally {
      closeSync(descriptor);
      rmSync(temporary, { force: true });
    }
  } catch (error) {
    throw cannot('write', path, error);
  }
}

/** All at once or not at all. A file that is right already is left alone. */
export function replaceFile(path: string, content: Uint8Array | string): void {
  if (readIfThere(path)?.equals(Buffer.from(content))) return;
  writeBeside(path, content, false, (temporary) => renameSync(temporary, path));
}

/** All at once, and never over another file: then it gives false. */
export function createFile(path: string, content: string, { isSecret = false } = {}): boolean {
  if (readIfThere(path)) return false;
  return writeBeside(path, content, isSecret, (temporary) => {
    try {
      linkSync(temporary, path);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      // Some file systems have no hard links.
      writeFileSync(path, content, { flag: 'wx', mode: isSecret ? 0o600 : 0o666 });
    }
    return true;
  });
}

export const jsonText = (json: unknown): string => `${JSON.stringify(json, null, 2)}\n`;
