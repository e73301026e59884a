import { join } from 'node:path';
import { showCount } from '@poly-lang/core';
import { readDrafterPinAt } from '../drafter/pin-file.ts';
import { PROFILES, readProfileFile, shippedProfiles } from '../drafter/profile.ts';
import { checkDrafter } from '../drafter/verify.ts';
import { entryAt, namesIn } from '../files/disk.ts';
import { minerPath } from '../launch/miners.ts';
import { MINERS } from '../launch/tool.ts';
import { damaged, type Problem } from '../problem.ts';
import type { PartResult, Subject } from './part.ts';
import { checkAgainstRelease, RELEASE_RECORD, readReleaseRecord } from './release-record.ts';
import { STDLIB, STDLIB_PIN } from './stdlib.ts';
import { TOOLCHAIN_PINS } from './toolchain.ts';

/** The last holds the settings of `poly pins audit`, and pins nothing. */
const KNOWN: readonly string[] = [STDLIB, STDLIB_PIN, TOOLCHAIN_PINS, PROFILES, 'pins/audit.json'];

/** Whatever else comes to be in pins/ must not pass unread. */
function unknownPins(root: string, known: readonly string[]): Problem[] {
  return ['pins', PROFILES]
    .flatMap((folder) => namesIn(join(root, folder)).map((name) => `${folder}/${name}`))
    .filter((path) => !path.includes('/.') && !known.includes(path))
    .map((path) => ({ kind: 'unchecked', path, message: 'is not a pin that this Poly can check' }));
}

function checkMiners(root: string): Problem[] {
  const paths = MINERS.map(minerPath);
  const record = readReleaseRecord(root);
  const unpinned = record.ok ? paths.filter((path) => !record.value.files.some((pin) => pin.path === path)) : [];
  return [...checkAgainstRelease(root, paths), ...unpinned.map((path) => damaged(RELEASE_RECORD, `it lacks ${path}`))];
}

function checkProfiles({ root, inRelease }: Subject, paths: readonly string[]): Problem[] {
  const malformed = paths.flatMap((path) => {
    const profile = readProfileFile(join(root, path));
    return profile.ok ? [] : [damaged(path, profile.reason)];
  });
  const record = readReleaseRecord(root);
  const recorded = record.ok ? record.value.files.map(({ path }) => path) : [];
  const shipped = new Set([...paths, ...recorded.filter((path) => path.startsWith(`${PROFILES}/`))]);
  return [...malformed, ...(inRelease ? checkAgainstRelease(root, [...shipped]) : [])];
}

function checkUsersDrafter(file: string | undefined): Pick<PartResult, 'summary' | 'problems'> {
  const pin = file === undefined ? null : readDrafterPinAt(file);
  if (file === undefined || pin === null) return { summary: 'no drafter is pinned', problems: [] };
  return { summary: 'your drafter', problems: pin.ok ? checkDrafter(pin.value) : [damaged(file, pin.reason)] };
}

export function checkChildTools(subject: Subject): PartResult {
  const { root, inRelease } = subject;
  const absent = !inRelease && !entryAt(join(root, RELEASE_RECORD));
  const profiles = shippedProfiles(root).map((name) => `${PROFILES}/${name}.json`);
  const drafter = checkUsersDrafter(subject.drafterPin);
  const miners = absent ? 'no miners until `npm run build`' : MINERS.join(' and ');
  return {
    summary: `${miners}; ${showCount(profiles.length, 'profile')}; ${drafter.summary}`,
    problems: [
      ...(absent ? [] : checkMiners(root)),
      ...checkProfiles(subject, profiles),
      ...drafter.problems,
      ...unknownPins(root, [...KNOWN, ...profiles]),
    ],
    absent,
  };
}
