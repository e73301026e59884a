// Paths go from the audited folder, which is the empty string, and have forward slashes.
import { posix } from 'node:path';

export const below = (folder: string, name: string): string => (folder === '' ? name : `${folder}/${name}`);

export const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const isWithin = (path: string, folder: string): boolean =>
  folder === '' || path === folder || path.startsWith(`${folder}/`);

export const fromFolder = (folder: string, path: string): string =>
  folder === '' ? path : path.slice(folder.length + 1);

/** A backslash, or a name that is empty or all dots. */
const UNTIDY = /\\|(?:^|\/)\.{0,2}(?:\/|$)/;

/** Where a path that is written in a file in `folder` leads, by its spelling alone. */
export function resolveIn(folder: string, written: string): string {
  if (!UNTIDY.test(written) && !UNTIDY.test(folder || written)) return below(folder, written);
  const slashed = written.replaceAll('\\', '/');
  const path = posix.normalize(slashed.startsWith('/') ? slashed : posix.join(folder, slashed)).replace(/(.)\/$/, '$1');
  return path === '.' ? '' : path;
}

/** `path` and each folder above it, nearest first. */
export function andAbove(path: string): string[] {
  const paths = [path];
  for (let folder = path; folder !== ''; paths.push(folder)) folder = parentOf(folder);
  return paths;
}

export const shownPath = (path: string): string => path || '.';
