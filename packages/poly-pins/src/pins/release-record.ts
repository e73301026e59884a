// dist/pins.json: a release's record of its own files, and of the npm packages that it was built from.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { byText, Failure } from '@poly-lang/core';
import { entryAt, namesIn, sha256OfFile } from '../files/disk.ts';
import {
  type Fields,
  fieldsAt,
  formatOne,
  formatRecord,
  listAt,
  pathAt,
  type Reading,
  readJson,
  textAt,
} from '../files/json.ts';
import { byPath } from '../files/paths.ts';
import { compareTree, type Entry, type FilePin, filePinAt, type LinkPin, scanTree } from '../files/tree.ts';
import { isDroppedByPack } from '../npm/changes.ts';
import { LOCKFILE, pinsOf, readLockfileAt } from '../npm/lockfile.ts';
import { type PackagePin, specOf } from '../npm/names.ts';
import { damaged, type Problem } from '../problem.ts';

export const RELEASE_RECORD = 'dist/pins.json';

export interface ReleaseRecord {
  readonly format: 1;
  readonly name: string;
  readonly version: string;
  readonly packages: readonly PackagePin[];
  /** All but this record and the engines' copies, which their own records cover. */
  readonly files: readonly (FilePin | LinkPin)[];
}

/** A release has no sources. */
export const isCheckout = (root: string): boolean => !!entryAt(join(root, 'packages', 'poly-pins', 'package.json'));

/** The engine whose copy is the folder at `path`. */
export const engineOfCopy = (path: string): string | undefined => /^vendor\/([^/]+)\/node_modules$/.exec(path)?.[1];

function recordOf(json: unknown): ReleaseRecord {
  const fields = formatOne(json);
  const packages = listAt(fields.packages, 'packages', (value, where) => {
    const text = (key: string): string => textAt(fieldsAt(value, where)[key], `${where}.${key}`);
    return { name: text('name'), version: text('version'), integrity: text('integrity') };
  });
  const files = listAt(fields.files, 'files', (value, where) => {
    const { path, link } = fieldsAt(value, where);
    if (link === undefined) return filePinAt(value, where);
    return { path: pathAt(path, `${where}.path`), link: textAt(link, `${where}.link`) };
  });
  return { format: 1, name: textAt(fields.name, 'name'), version: textAt(fields.version, 'version'), packages, files };
}

export const readReleaseRecord = (root: string): Reading<ReleaseRecord> =>
  readJson(join(root, RELEASE_RECORD), recordOf);

/** Checks some files of a release against its record. */
export function checkAgainstRelease(root: string, paths: readonly string[]): Problem[] {
  const record = readReleaseRecord(root);
  if (!record.ok) return [damaged(RELEASE_RECORD, record.reason)];
  const pins = record.value.files.filter(({ path }) => paths.includes(path));
  return compareTree(root, pins, new Map(paths.flatMap((path) => [...scanTree(root, path)])));
}

function required<T>(file: string, reading: Reading<T>): T {
  if (!reading.ok) throw new Failure(`The release's pins cannot be recorded without ${file}: ${reading.reason}.`);
  return reading.value;
}

/** The files and folders at the top of a checkout that `npm pack` takes. */
function packedNames(root: string, manifest: Fields): string[] {
  const listed = listAt(manifest.files, "package.json's files", (value, where) =>
    textAt(value, where, /^\w[\w./-]*$/, 'a plain path, for the record of pins to follow it'),
  );
  const always = namesIn(root).filter((name) =>
    /^(package\.json|(readme|copying|licen[cs]e)(\..*[^~$])?)$/i.test(name),
  );
  return [...new Set([...always, ...listed.map((path) => path.replace(/\/$/, ''))])];
}

function pinEntry(root: string, path: string, entry: Entry): FilePin | LinkPin {
  if (entry.kind === 'link') return { path, link: entry.target };
  if (entry.kind !== 'file') throw new Failure(`${path} is not a readable file, so a release cannot hold it.`);
  return { path, sha256: sha256OfFile(join(root, path)), executable: (entry.mode & 0o111) !== 0 };
}

/** Records a staged release whole, and of a checkout what `npm pack` will take. Call it once every file is final. */
export function writeReleaseRecord(root: string, options: { readonly lockfile?: string } = {}): void {
  const manifest = required(
    'package.json',
    readJson(join(root, 'package.json'), (json) => fieldsAt(json, 'it')),
  );
  const lockfile = required(LOCKFILE, readLockfileAt(options.lockfile ?? join(root, LOCKFILE)));
  const skip = (path: string): boolean => path === RELEASE_RECORD || engineOfCopy(path) !== undefined;
  const entries = isCheckout(root)
    ? packedNames(root, manifest)
        .flatMap((name) => [...scanTree(root, name, skip)])
        .filter(([path, { kind }]) => kind === 'file' && !isDroppedByPack(path))
    : [...scanTree(root, '', skip)];
  const packages = new Map(pinsOf(lockfile).map((pin) => [`${specOf(pin)} ${pin.integrity}`, pin]));
  const record: ReleaseRecord = {
    format: 1,
    name: textAt(manifest.name, "package.json's name"),
    version: textAt(manifest.version, "package.json's version"),
    packages: [...packages].sort(([a], [b]) => byText(a, b)).map(([, pin]) => pin),
    files: entries.map(([path, entry]) => pinEntry(root, path, entry)).sort(byPath),
  };
  mkdirSync(join(root, 'dist'), { recursive: true });
  writeFileSync(join(root, RELEASE_RECORD), formatRecord(record));
}
