import { byText } from '@poly-lang/core';

const NAME_BYTES_MAX = 255;
const PATH_BYTES_MAX = 1024;

/** By UTF-8, as Nix and `sha256sum` lists are. */
export const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

export const byPath = (a: { readonly path: string }, b: { readonly path: string }): number => byText(a.path, b.path);

/** Why `path` could lead out of its folder, on any system. */
export function escapeIn(path: string): string | undefined {
  if (/^([/\\]|[A-Za-z]:)/.test(path)) return 'is an absolute path';
  if (/(?:^|[/\\])\.\.(?:[/\\]|$)/.test(path)) return 'has `..` in its path';
  return undefined;
}

/** Why `path` is not the one plain spelling of a file below its folder. */
export function faultIn(path: string): string | undefined {
  const names = path.split('/');
  const escapes = escapeIn(path);
  if (escapes) return escapes;
  if (path.includes('\\')) return 'has a backslash in its name, which Windows reads as a folder';
  if (names.some((name) => name === '' || name === '.') || /[\0\p{Cs}]/u.test(path)) return 'is not a plain path';
  if (Buffer.byteLength(path) > PATH_BYTES_MAX) return `has a path of more than ${PATH_BYTES_MAX} bytes`;
  if (names.some((name) => Buffer.byteLength(name) > NAME_BYTES_MAX)) {
    return `has a name of more than ${NAME_BYTES_MAX} bytes`;
  }
  return undefined;
}

/** macOS and Windows take names that differ only in case, or in how an accent is encoded, for one name. */
const folded = (path: string): string => path.normalize('NFD').toUpperCase().toLowerCase();

/** Why these files cannot all exist side by side on every file system. */
export function clashAmong(paths: Iterable<string>): string | undefined {
  const seen = new Map<string, { readonly path: string; readonly isFile: boolean }>();
  for (const file of paths) {
    for (let end = file.length; end > 0; end = file.lastIndexOf('/', end - 1)) {
      const path = file.slice(0, end);
      const isFile = end === file.length;
      const key = folded(path);
      const earlier = seen.get(key);
      if (!earlier) seen.set(key, { path, isFile });
      else if (earlier.path !== path) return `${earlier.path} and ${path} differ only in case or accent encoding`;
      else if (earlier.isFile !== isFile) return `${path} is both a file and a folder`;
      else if (isFile) return `${path} is there twice`;
      else break;
    }
  }
  return undefined;
}
