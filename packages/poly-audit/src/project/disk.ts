// The audited folder. Links are followed here, one name at a time, so that nothing outside the folder is ever touched.
import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { codeOf, Failure } from '@poly-lang/core';
import { below, nameOf, parentOf } from './paths.ts';

const LINK_HOPS_MAX = 40;
export const TEXT_BYTES_MAX = 128 * 1024 * 1024;

export interface Place {
  /** With no link in it. For `absent` and `outside`, where the spelling leads. */
  readonly path: string;
  readonly kind: 'file' | 'folder' | 'special' | 'absent' | 'outside' | 'loop' | 'unreadable';
  readonly bytes?: number;
}

export interface Disk {
  readonly root: string;
  readonly absolute: (path: string) => string;
  readonly locate: (path: string) => Place;
  /** Where `written` leads from the real folder `from`. */
  readonly follow: (from: string, written: string) => Place;
  /** Throws a `Failure` that gives the reason. */
  readonly read: (path: string, bytesMax?: number) => Buffer;
  /** Of a real folder. Throws as `read` does. */
  readonly list: (folder: string) => Dirent[];
  readonly linkTarget: (path: string) => string;
}

const WHY_NOT_READ: Readonly<Record<Exclude<Place['kind'], 'file'>, string>> = {
  folder: 'it is a folder',
  special: 'it is not a regular file',
  absent: 'it is missing',
  outside: 'it leads out of the project, where the audit does not read',
  loop: `it is a loop of links, or a chain of more than ${LINK_HOPS_MAX}`,
  unreadable: 'a folder on the way to it cannot be read',
};

export const whyNotRead = ({ kind }: Place): string => (kind === 'file' ? 'it is a file' : WHY_NOT_READ[kind]);

/** Without the absolute path that Node puts in its message. */
function systemReason(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === undefined) throw error;
  return `it cannot be read (${/^\w+: ([^,]+)/.exec(message)?.[1] ?? code})`;
}

export function orFailure<T>(look: () => T): T {
  try {
    return look();
  } catch (error) {
    throw new Failure(systemReason(error));
  }
}

export function openDisk(folder: string): Disk {
  const root = realpathSync(folder);
  const absolute = (path: string): string => `${root}/${path}`;
  const spelled = (from: string, written: string): string =>
    relative(root, resolve(root, from, written))
      .split(sep)
      .join('/');
  const isAboveRoot = (path: string): boolean => /^\.\.(\/\.\.)*$/.test(path);
  const places = new Map<string, Place>();

  function look(path: string, hops: number): Place {
    try {
      const stats = lstatSync(absolute(path), { throwIfNoEntry: false });
      if (!stats) return { path, kind: 'absent' };
      if (stats.isFile()) return { path, kind: 'file', bytes: stats.size };
      if (!stats.isSymbolicLink()) return { path, kind: stats.isDirectory() ? 'folder' : 'special' };
      if (hops === LINK_HOPS_MAX) return { path, kind: 'loop' };
      return follow(parentOf(path), readlinkSync(absolute(path)), hops + 1);
    } catch (error) {
      return { path, kind: codeOf(error) === 'EACCES' ? 'unreadable' : 'absent' };
    }
  }

  function step(from: Place, name: string, hops: number): Place {
    if (from.kind === 'loop' || from.kind === 'unreadable') return from;
    if (from.kind === 'folder' && name !== '..') {
      const path = below(from.path, name);
      const place = places.get(path) ?? look(path, hops);
      places.set(path, place);
      return place;
    }
    if (from.kind === 'folder' && from.path !== '') return { path: parentOf(from.path), kind: 'folder' };
    const path = spelled(from.path, name);
    if (from.kind !== 'folder' && from.kind !== 'outside') return { path, kind: 'absent' };
    // The folders above the root are known to be no links, so a path may come back in through them.
    return { path, kind: path === '' && isAboveRoot(from.path) ? 'folder' : 'outside' };
  }

  function follow(from: string, written: string, hops = 0): Place {
    const start = isAbsolute(written) ? written.replace(/^([A-Za-z]:)?[/\\].*/s, '$1/') : '';
    let place: Place = start === '' ? { path: from, kind: 'folder' } : { path: spelled('', start), kind: 'outside' };
    if (place.path === '') place = { path: '', kind: 'folder' };
    for (const name of written.slice(start.length).split(sep === '/' ? '/' : /[/\\]/)) {
      if (name !== '' && name !== '.') place = step(place, name, hops);
    }
    return place;
  }

  function locate(path: string): Place {
    const parent = places.get(parentOf(path));
    return parent ? step(parent, nameOf(path), 0) : follow('', path);
  }

  function read(path: string, bytesMax = TEXT_BYTES_MAX): Buffer {
    const place = locate(path);
    if (place.kind !== 'file') throw new Failure(whyNotRead(place));
    if ((place.bytes ?? 0) > bytesMax) throw new Failure(`it is larger than the limit of ${bytesMax >> 20} MiB`);
    return orFailure(() => readFileSync(absolute(place.path)));
  }

  return {
    root,
    absolute,
    locate,
    follow,
    read,
    list: (path) => orFailure(() => readdirSync(absolute(path), { withFileTypes: true })),
    linkTarget: (path) => orFailure(() => readlinkSync(absolute(path))),
  };
}
