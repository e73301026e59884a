// Unpacks an npm tarball in memory, so that all of it is judged before any of it is written.
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gunzip, gunzipSync } from 'node:zlib';
import { codeOf, Failure, messageOf } from '@poly-lang/core';
import { targetOf } from '../files/disk.ts';
import { byPath, clashAmong, escapeIn, faultIn } from '../files/paths.ts';
import { plainEntries, type TarEntry } from './plain-tar.ts';

export const UNPACKED_BYTES_MAX = 512 * 1024 * 1024;
export const ENTRIES_MAX = 100_000;
const CHUNK_BYTES_MIN = 4 * 1024;
const CHUNK_BYTES_MAX = 64 * 1024 * 1024;
/** Below this, handing the work to another thread takes longer than doing it. */
const THREAD_BYTES_MIN = 32 * 1024;
/** An empty name, or a dot. */
const NEEDLESS_NAME = /(?:^|\/)\.?(?:\/|$)/;
const FILE_TYPES: ReadonlySet<string> = new Set(['File', 'OldFile', 'ContiguousFile']);

export interface PackedFile {
  /** From the package's own folder. */
  readonly path: string;
  readonly bytes: Buffer;
  readonly executable: boolean;
}

export interface PackedLink {
  readonly path: string;
  /** Of a hard link, a path from the package's own folder. */
  readonly target: string;
  readonly hard: boolean;
}

export function readIfTarballSized(file: string): Buffer | undefined {
  try {
    const stats = targetOf(file);
    return stats?.isFile() && stats.size <= UNPACKED_BYTES_MAX ? readFileSync(file) : undefined;
  } catch {
    // One place that cannot be read does not end the search.
    return undefined;
  }
}

/** Whether unpacking it is left to another thread. */
export const isSlowToUnpack = (tarball: Buffer): boolean => tarball.length >= THREAD_BYTES_MIN && isGzip(tarball);

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;
const tooLarge = (): Failure => new Failure(`it unpacks to more than the limit of ${UNPACKED_BYTES_MAX >> 20} MiB`);

async function decompress(tarball: Buffer): Promise<Buffer> {
  if (!isGzip(tarball) || tarball.length < 4) return tarball;
  // gzip ends with the unpacked size. It may lie, so it only sizes the buffer: one pass, and no copy afterwards.
  const claimedBytes = tarball.readUInt32LE(tarball.length - 4);
  const chunkSize = Math.min(Math.max(claimedBytes + 1, CHUNK_BYTES_MIN), CHUNK_BYTES_MAX);
  const options = { chunkSize, maxOutputLength: UNPACKED_BYTES_MAX };
  try {
    return isSlowToUnpack(tarball) ? await promisify(gunzip)(tarball, options) : gunzipSync(tarball, options);
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge();
    throw new Failure(`it is damaged or cut short (${messageOf(error)})`);
  }
}

async function entriesOf(tarball: Buffer): Promise<TarEntry[]> {
  const archive = await decompress(tarball);
  if (archive.length > UNPACKED_BYTES_MAX) throw tooLarge();
  // The parser would unpack the inner layer itself, with no limit.
  if (isGzip(archive)) throw new Failure('it is compressed twice');
  return plainEntries(archive, ENTRIES_MAX) ?? (await import('./any-tar.ts')).parsedEntries(archive, ENTRIES_MAX);
}

/** Gives paths without the top folder, whatever its name. As with npm, a file beside that is left out. */
function innerPaths(entries: readonly TarEntry[]): (path: string) => string {
  const topIsDot = entries.some(({ path }) => path === './package.json');
  return (path) => {
    if (!NEEDLESS_NAME.test(path)) return path.slice(path.indexOf('/') + 1 || path.length);
    const names = path.split('/').filter((name) => name !== '' && name !== '.');
    return names.slice(topIsDot && path.startsWith('./') ? 0 : 1).join('/');
  };
}

function filesOf(entries: readonly TarEntry[]): PackedFile[] {
  const innerPath = innerPaths(entries);
  const files: PackedFile[] = [];
  for (const { path, type, executable, pieces } of entries) {
    const inner = FILE_TYPES.has(type) ? innerPath(path) : '';
    if (inner !== '')
      files.push({ path: inner, bytes: pieces.length === 1 ? pieces[0] : Buffer.concat(pieces), executable });
  }
  return files;
}

function linksOf(entries: readonly TarEntry[]): PackedLink[] {
  const innerPath = innerPaths(entries);
  return entries
    .filter(({ type }) => type === 'SymbolicLink' || type === 'Link')
    .map(({ path, type, linkpath }) => {
      const hard = type === 'Link';
      return { path: innerPath(path), target: hard ? innerPath(linkpath) : linkpath, hard };
    });
}

export interface Packed {
  readonly files: readonly PackedFile[];
  /** npm and pnpm drop these, and Yarn keeps them. */
  readonly links: readonly PackedLink[];
}

/** What a package manager would take, in the tarball's order, with nothing refused: for comparing, never for writing. */
export async function unpackWithLinks(tarball: Buffer): Promise<Packed> {
  const entries = (await entriesOf(tarball)).filter(({ path }) => !escapeIn(path));
  return { files: filesOf(entries), links: linksOf(entries) };
}

export async function unpackLeniently(tarball: Buffer): Promise<readonly PackedFile[]> {
  return (await unpackWithLinks(tarball)).files;
}

/** Throws a `Failure`, whose message completes "it is refused:", unless the files are safe to write on any system. */
export async function unpack(tarball: Buffer): Promise<PackedFile[]> {
  const entries = await entriesOf(tarball);
  for (const { path, type } of entries) {
    const escapes = escapeIn(path);
    if (escapes) throw new Failure(`${path} ${escapes}`);
    if (type === 'SymbolicLink' || type === 'Link') {
      throw new Failure(`${path} is a ${type === 'Link' ? 'hard' : 'symbolic'} link`);
    }
    if (!FILE_TYPES.has(type) && type !== 'Directory') throw new Failure(`${path} is not a file or a folder (${type})`);
  }

  const files = new Map<string, PackedFile>();
  for (const file of filesOf(entries)) {
    const fault = faultIn(file.path);
    if (fault) throw new Failure(`${file.path} ${fault}`);
    // Real tarballs repeat a file. With other bytes, a reviewer could read one and the program run the other.
    if (files.get(file.path)?.bytes.equals(file.bytes) === false) {
      throw new Failure(`${file.path} is there twice, with different contents`);
    }
    files.set(file.path, file);
  }
  const clash = clashAmong(files.keys());
  if (clash) throw new Failure(clash);
  return [...files.values()].sort(byPath);
}
