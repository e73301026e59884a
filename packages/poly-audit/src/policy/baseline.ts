// The findings that a project already had. An entry names no file and no line, so moving things about changes nothing.

import { writeFileSync } from 'node:fs';
import { Failure, messageOf } from '@poly-lang/core';
import { fieldsAt, formatOne, formatRecord, listAt, readJson, textAt } from '@poly-lang/pins/files';
import { CAUSES } from '../codes.ts';
import { distinct } from '../collections.ts';
import type { Finding } from '../finding.ts';
import { codeAt } from './config.ts';

export type Known = Pick<Finding, 'code' | 'package' | 'version' | 'hash' | 'detail'>;

/** Checked on reading too, so that an entry written by hand cannot cover changed bytes. */
export const mayBeKnown = ({ code }: Known): boolean => CAUSES[code].waiver === 'baseline';

export const identityOf = ({ code, package: name, version, hash, detail }: Known): string =>
  JSON.stringify([code, name ?? '', version ?? '', hash ?? '', detail ?? '']);

function knownAt(value: unknown, where: string): Known {
  const fields = fieldsAt(value, where);
  const text = (key: string): string | undefined =>
    key in fields ? textAt(fields[key], `${where}.${key}`) : undefined;
  const code = codeAt(fields.code, `${where}.code`);
  return { code, package: text('package'), version: text('version'), hash: text('hash'), detail: text('detail') };
}

export function readBaseline(file: string): Known[] {
  const reading = readJson(file, (json) => listAt(formatOne(json).findings, 'findings', knownAt));
  if (reading.ok) return reading.value.filter(mayBeKnown);
  throw new Failure(`The baseline ${file} cannot be used: ${reading.reason}. \`--write-baseline\` makes one.`);
}

export function writeBaseline(file: string, findings: readonly Finding[]): Known[] {
  const known = distinct(findings.filter(mayBeKnown), identityOf).map(
    ({ code, package: name, version, hash, detail }): Known => ({ code, package: name, version, hash, detail }),
  );
  try {
    writeFileSync(file, formatRecord({ format: 1, findings: known }));
  } catch (error) {
    throw new Failure(`Cannot write the baseline: ${messageOf(error)}. Name a file in a folder that exists.`);
  }
  return known;
}
