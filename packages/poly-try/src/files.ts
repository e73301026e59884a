// Saves a run, and never over a file that is something else.
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, Failure, messageOf, type Witness } from '@poly-lang/core';

/** A diagnostic's keys, so that whatever reads the one reads the other. */
export interface SavedRun {
  readonly format: 'poly-run/1';
  readonly machine: string;
  readonly file: string;
  readonly set?: Readonly<Record<string, string>>;
  /** The first thing that the run breaks. */
  readonly code?: string;
  readonly subject?: string;
  readonly witness: Witness;
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file or folder. Check the path.',
  EISDIR: 'it is a folder. Name a file.',
  EACCES: 'permission is denied.',
  ENOTDIR: 'a part of its path is not a folder. Check the path.',
  ENOSPC: 'the disk is full.',
};

export const causeOf = (error: unknown): string => CAUSES[codeOf(error)] ?? messageOf(error);

const holdsOtherThings = (path: string): boolean =>
  existsSync(path) &&
  statSync(path).isFile() &&
  !/^(\s*$|\{\s*"format": "poly-run\/1")/.test(readFileSync(path, 'utf8'));

export function saveRun(run: SavedRun, path: string, cwd: string): void {
  const absolute = resolve(cwd, path);
  try {
    if (holdsOtherThings(absolute)) throw new Error('it exists, and is not a saved run. Choose another name.');
    writeFileSync(absolute, `${JSON.stringify(run, null, 2)}\n`);
  } catch (error) {
    throw new Failure(`Cannot save to ${path}: ${causeOf(error)}`);
  }
}
