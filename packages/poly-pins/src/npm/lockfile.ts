import { join } from 'node:path';
import { Failure } from '@poly-lang/core';
import { type Fields, fieldsAt, isFields, type Reading, readJson } from '../files/json.ts';
import { PACKAGE_NAME, type PackagePin, SHA512_INTEGRITY, VERSION } from './names.ts';

export const LOCKFILE = 'package-lock.json';

/** The entries by the folder that each is installed in; the project's own is the empty string. */
export type Lockfile = ReadonlyMap<string, Fields>;

export function readLockfileAt(file: string): Reading<Lockfile> {
  return readJson(file, (json) => {
    const { packages } = fieldsAt(json, 'its top level');
    if (!isFields(packages)) throw new Failure('it has no `packages`, as one written by npm 7 or later has');
    return new Map(Object.entries(packages).map(([path, entry]) => [path, fieldsAt(entry, `packages["${path}"]`)]));
  });
}

export const readLockfile = (root: string): Reading<Lockfile> => readLockfileAt(join(root, LOCKFILE));

export const isInstalledPath = (path: string): boolean => /(^|\/)node_modules\//.test(path);

/** Undefined unless the entry has a name, an exact version and a SHA-512. */
export function pinOfEntry(path: string, entry: Fields): PackagePin | undefined {
  const { name = path.replace(/^(.*\/)?node_modules\//, ''), version, integrity } = entry;
  if (typeof name !== 'string' || typeof version !== 'string' || typeof integrity !== 'string') return undefined;
  const sha512 = integrity.split(/\s+/).find((hash) => SHA512_INTEGRITY.test(hash));
  return sha512 && PACKAGE_NAME.test(name) && VERSION.test(version) ? { name, version, integrity: sha512 } : undefined;
}

export function pinsOf(lockfile: Lockfile): PackagePin[] {
  return [...lockfile].flatMap(([path, entry]) => pinOfEntry(path, entry) ?? []);
}

/** The folders in which Node looks for `name` from the package at `path`, nearest first. */
export function lookupPaths(path: string, name: string): string[] {
  const paths: string[] = [];
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    const folder = path.slice(0, end);
    if (folder !== 'node_modules' && !folder.endsWith('/node_modules')) paths.push(`${folder}/node_modules/${name}`);
  }
  paths.push(`node_modules/${name}`);
  return paths;
}

/** The entry that Node finds for `name` from the package at `path`. */
export const entryFound = (lockfile: Lockfile, path: string, name: string): Fields | undefined =>
  lookupPaths(path, name)
    .map((folder) => lockfile.get(folder))
    .find(Boolean);
