import { join, posix } from 'node:path';
import { showCount } from '@poly-lang/core';
import semver from 'semver';
import { entryAt } from '../files/disk.ts';
import { type Fields, fieldsAt, fieldsOrNone, readJson } from '../files/json.ts';
import { entryFound, isInstalledPath, LOCKFILE, type Lockfile, pinOfEntry, readLockfile } from '../npm/lockfile.ts';
import { damaged, type Problem } from '../problem.ts';
import { checkInstalled } from './installed.ts';
import type { PartResult, Subject } from './part.ts';
import { RELEASE_RECORD, readReleaseRecord } from './release-record.ts';

export const DEPENDENCY_LISTS = ['dependencies', 'devDependencies', 'optionalDependencies'] as const;

const inLockfile = (message: string): Problem => ({ kind: 'record', path: LOCKFILE, message });

function checkEntry(path: string, entry: Fields): Problem[] {
  if (entry.link || entry.inBundle) return [];
  if (!pinOfEntry(path, entry)) return [inLockfile(`does not pin ${path} by an exact version and a SHA-512`)];
  return entry.resolved === undefined
    ? []
    : [inLockfile(`names an address for ${path}; a pin is only a version and a hash`)];
}

/** Whether the lockfile says of the project or workspace at `folder` what its package.json does. */
function checkManifest(root: string, folder: string, lockfile: Lockfile): Problem[] {
  const file = posix.join(folder, 'package.json');
  const manifest = readJson(join(root, file), (json) => fieldsAt(json, 'its top level'));
  if (!manifest.ok) return [damaged(file, manifest.reason)];
  return DEPENDENCY_LISTS.flatMap((list) => {
    const asked = new Map(Object.entries(fieldsOrNone(manifest.value[list])));
    const locked = new Map(Object.entries(fieldsOrNone(lockfile.get(folder)?.[list])));
    const agrees = (name: string): boolean => {
      const entry = entryFound(lockfile, folder, name);
      const range = semver.validRange(String(asked.get(name)));
      const isAsked = (entry?.name ?? name) === name && semver.satisfies(String(entry?.version), range ?? '');
      const fits = !!entry && (!!entry.link || !range || isAsked);
      return fits && asked.get(name) === locked.get(name);
    };
    const names = [...new Set([...asked.keys(), ...locked.keys()])];
    return names.filter((name) => !agrees(name)).map((name) => inLockfile(`disagrees with ${file} about ${name}`));
  });
}

export async function checkLockfile({ root, inRelease, shelf }: Subject): Promise<PartResult> {
  if (inRelease) {
    const release = readReleaseRecord(root);
    const packages = release.ok ? showCount(release.value.packages.length, 'package') : 'packages';
    const summary = `a release has no node_modules; ${RELEASE_RECORD} lists the ${packages} of its lockfile`;
    return { summary, problems: [], absent: true };
  }
  const reading = readLockfile(root);
  if (!reading.ok) return { summary: 'no record of the packages', problems: [damaged(LOCKFILE, reading.reason)] };
  const lockfile = reading.value;
  const problems = [...new Set(['', ...lockfile.keys()])].flatMap((path) =>
    isInstalledPath(path) ? checkEntry(path, lockfile.get(path) ?? {}) : checkManifest(root, path, lockfile),
  );
  if (!entryAt(join(root, 'node_modules'))) {
    return { summary: 'no package is installed; `npm ci` installs them', problems, absent: true };
  }
  const installed = await checkInstalled(root, lockfile, shelf);
  return {
    summary: `${showCount(installed.files, 'file')} of ${showCount(installed.packages, 'installed package')}, against their tarballs`,
    problems: [...problems, ...installed.problems],
    unfetched: installed.unfetched,
  };
}
