// Keeps paths inside the project. A path is judged by where it really leads, and one that does not exist by its folder.
import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ownerFolder, STATE_FOLDER } from '@poly-lang/api/places';
import { UsageError } from '@poly-lang/core';
import { targetOf } from '@poly-lang/pins/files';
import { isSkipped } from '@poly-lang/project';

const OUTSIDE = 'is outside the project, or leads through a link to nothing inside it';

function isUnder(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Undefined for a link to nothing, through which a write would go wherever it points. */
function realPathOf(path: string): string | undefined {
  try {
    lstatSync(path);
  } catch {
    const folder = dirname(path) === path ? undefined : realPathOf(dirname(path));
    return folder && join(folder, basename(path));
  }
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Reading a pipe or a device may never end. */
function isSpecial(path: string): boolean {
  const found = targetOf(path);
  return found !== undefined && !found.isFile() && !found.isDirectory();
}

/** `root` is a real path, and `path` an absolute one. Undefined if it may be used. */
export function whyBarred(root: string, path: string): string | undefined {
  const real = realPathOf(path);
  if (real === undefined || !isUnder(root, real)) return OUTSIDE;
  // An error in a program quotes its text, so to check a key would be to read it.
  const names = relative(root, real).toLowerCase().split(sep);
  if (names.includes(STATE_FOLDER) || isUnder(realPathOf(ownerFolder()) ?? ownerFolder(), real))
    return "is among Poly's keys and stores";
  if (names.includes('.git')) return "is one of git's own files";
  return isSpecial(real) ? 'is neither a plain file nor a folder' : undefined;
}

/** The path from the root, as a command is to be given it. */
export function confine(root: string, given: string): string {
  if (given === '-')
    throw new UsageError('`-` is standard input, which a tool does not have. Name a file of the project.');
  if (given === '' || given.includes('\0'))
    throw new UsageError(`${JSON.stringify(given)} is no path. Name one of the project.`);
  const path = resolve(root, given);
  const why = whyBarred(root, path);
  if (why) throw new UsageError(`${given} ${why}. Name a file or folder of the project, which is ${root}.`);
  const way = relative(root, isUnder(root, path) ? path : (realPathOf(path) ?? path)) || '.';
  return way.startsWith('-') ? `.${sep}${way}` : way;
}

/** For a folder whose every file is read, by code that knows of no project. */
export function confineAllIn(root: string, folder: string): void {
  const path = resolve(root, folder);
  if (!targetOf(path)?.isDirectory()) return;
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.isSymbolicLink()) confine(root, join(folder, entry.name));
    else if (entry.isDirectory() && !isSkipped(entry.name)) confineAllIn(root, join(folder, entry.name));
  }
}
