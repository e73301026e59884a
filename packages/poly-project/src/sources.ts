import { closeSync, existsSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { byText, Failure, isPolicyFile, LIMITS, nearest, partnerOf, type Source } from '@poly-lang/core';
import { type Decoded, decode } from './decode.ts';
import { ifReadable, isSkipped, programsNear } from './neighbours.ts';

export interface ReadSource extends Source, Decoded {
  /** Reads the files among which its `use` looks. */
  readonly neighbours: () => readonly (Source & Decoded)[];
}

/** Whether an absolute path may be read. */
export type Fence = (path: string) => boolean;

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: 'permission is denied. Make it readable.',
  ELOOP: 'its links go round in a circle. Mend or remove the link.',
  ENOTDIR: 'a part of its path is not a folder. Check the path.',
};

function reading<Result>(path: string, cwd: string, read: (absolute: string) => Result): Result {
  try {
    return read(resolve(cwd, path));
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Failure(`Cannot read ${path}: ${code === 'ENOENT' ? whyMissing(path, cwd) : (CAUSES[code] ?? message)}`);
  }
}

function whyMissing(path: string, cwd: string): string {
  const folder = resolve(cwd, dirname(path));
  const neighbours = existsSync(folder) ? readdirSync(folder) : [];
  if (neighbours.includes(basename(path))) return 'it is a link to nothing. Mend or remove the link.';
  const likely = neighbours.find((name) => name === `${basename(path)}.poly`) ?? nearest(basename(path), neighbours);
  return `there is no such file or folder. ${likely ? `Did you mean ${join(dirname(path), likely)}?` : 'Check the path.'}`;
}

/** A program that was passed over would leave the rest looking clean. */
function fenced(path: string, cwd: string, mayRead: Fence): string {
  if (mayRead(resolve(cwd, path))) return path;
  throw new Failure(`Cannot read ${path}: it leads to no plain file inside the project. Put a copy in its place.`);
}

/** A link to a folder is not followed: it may lead back, or to a build's `result`. */
function programsIn(folder: string, cwd: string, mayRead: Fence): string[] {
  const entries = reading(folder, cwd, (absolute) => readdirSync(absolute, { withFileTypes: true }));
  return entries
    .filter(({ name }) => !isSkipped(name))
    .sort((a, b) => byText(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return programsIn(path, cwd, mayRead);
      if (!/\.poly$/i.test(entry.name)) return [];
      return reading(fenced(path, cwd, mayRead), cwd, (absolute) => statSync(absolute).isFile()) ? [path] : [];
    });
}

function filesAt(path: string, cwd: string, mayRead: Fence): string[] {
  if (!reading(fenced(path, cwd, mayRead), cwd, (absolute) => statSync(absolute).isDirectory())) {
    // A program is never checked without the policy that governs it, nor a policy without its program.
    const isThere = (file: string): boolean => file !== path && existsSync(resolve(cwd, fenced(file, cwd, mayRead)));
    if (isPolicyFile(path)) return [...[partnerOf(path)].filter(isThere), path];
    return [path, ...[partnerOf(path)].filter(isThere)];
  }
  const files = programsIn(path, cwd, mayRead);
  if (files.length > 0) return files;
  throw new Failure(
    `There is no .poly file in ${path === '.' ? 'this folder' : path} or below it. Name a program, or a folder that holds one.`,
  );
}

/** One byte more than the limit, so that neither a huge file nor an endless pipe is read whole. */
function firstBytes(absolute: string): Uint8Array {
  const bytes = Buffer.allocUnsafe(LIMITS.fileBytes + 1);
  const descriptor = openSync(absolute, 'r');
  try {
    let length = 0;
    for (let got = 1; got > 0 && length < bytes.length; length += got)
      got = readSync(descriptor, bytes, length, bytes.length - length, null);
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

/** A pipe has no real path. */
function identityOf(absolute: string): string {
  return statSync(absolute).isFile() ? realpathSync(absolute) : absolute;
}

/** Each is named as `file` is, in full or from `cwd`. `known` saves reading one again for the next file. */
function neighboursOf(file: string, cwd: string, known: Map<string, Decoded>, mayRead: Fence): (Source & Decoded)[] {
  const seen = new Set<string>();
  return programsNear(dirname(resolve(cwd, file))).flatMap((path) =>
    ifReadable(() => {
      if (!mayRead(path)) return [];
      const identity = identityOf(path);
      if (seen.has(identity)) return [];
      seen.add(identity);
      const decoded = known.get(identity) ?? decode(firstBytes(path));
      known.set(identity, decoded);
      return [{ file: isAbsolute(file) ? path : relative(cwd, path), ...decoded }];
    }),
  );
}

/** Each named file, and every `.poly` file in and below each named folder, once. */
export function readSources(paths: readonly string[], cwd: string, mayRead: Fence = () => true): ReadSource[] {
  const seen = new Set<string>();
  const known = new Map<string, Decoded>();
  return paths
    .flatMap((path) => filesAt(path, cwd, mayRead))
    .filter((file) => seen.size < seen.add(reading(file, cwd, identityOf)).size)
    .map((file) => ({
      file,
      ...decode(reading(file, cwd, firstBytes)),
      neighbours: () => neighboursOf(file, cwd, known, mayRead),
    }));
}
