import { showCount } from '@poly-lang/core';
import { LOCKFILE, pinsOf, readLockfile } from '../npm/lockfile.ts';
import { type PackagePin, specOf } from '../npm/names.ts';
import { damaged, type Problem } from '../problem.ts';
import { ENGINE_NAMES } from '../vendor/load.ts';
import { readRecord, recordPath } from '../vendor/record.ts';
import { enginesToVerify, verifyEngines } from '../vendor/verify.ts';
import type { PartResult, Subject } from './part.ts';
import { checkAgainstRelease, RELEASE_RECORD, readReleaseRecord } from './release-record.ts';

function strangersTo(locked: readonly PackagePin[], source: string, root: string, engine: string): Problem[] {
  const record = readRecord(root, engine);
  const known = new Set(locked.map((pin) => `${specOf(pin)} ${pin.integrity}`));
  return (record.ok ? record.value.packages : [])
    .filter((pin) => !known.has(`${specOf(pin)} ${pin.integrity}`))
    .map((pin) => ({
      kind: 'record',
      path: recordPath(engine),
      message: `pins a tarball of ${specOf(pin)} that ${source} does not`,
    }));
}

/** A record that is true to some other tarball would pass by itself, so each must also be one that was locked. */
function checkRecords({ root, inRelease }: Subject, names: readonly string[]): Problem[] {
  if (inRelease) {
    const release = readReleaseRecord(root);
    const locked = release.ok
      ? names.flatMap((name) => strangersTo(release.value.packages, RELEASE_RECORD, root, name))
      : [];
    return [...checkAgainstRelease(root, names.map(recordPath)), ...locked];
  }
  const lockfile = readLockfile(root);
  if (!lockfile.ok) return [damaged(LOCKFILE, lockfile.reason)];
  return names.flatMap((name) => strangersTo(pinsOf(lockfile.value), LOCKFILE, root, name));
}

export async function checkEngines(subject: Subject): Promise<PartResult> {
  const { root, shelf, inRelease } = subject;
  const names = [...new Set([...ENGINE_NAMES, ...enginesToVerify(root)])].sort();
  const checks = await verifyEngines(root, names, shelf, inRelease);
  const files = checks.reduce((sum, { report }) => sum + report.files, 0);
  return {
    summary: `${showCount(files, 'file')} of ${names.join(', ')}, against ${inRelease ? "the release's record" : 'their tarballs'}`,
    problems: [...checks.flatMap(({ report }) => report.problems), ...checkRecords(subject, names)],
    unfetched: checks.flatMap(({ unfetched }) => unfetched),
  };
}
