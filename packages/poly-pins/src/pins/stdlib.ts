import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, showCount } from '@poly-lang/core';
import { sha256OfFile, targetOf } from '../files/disk.ts';
import { decodeText, formatOne, listAt, type Reading, readJson, textAt } from '../files/json.ts';
import { compareTree, scanTree } from '../files/tree.ts';
import { damaged, type Problem } from '../problem.ts';
import type { PartResult, Subject } from './part.ts';
import { checkAgainstRelease } from './release-record.ts';

export const STDLIB = 'pins/stdlib.json';
/** As `sha256sum` writes it, so that `sha256sum -c` can check it too. */
export const STDLIB_PIN = 'pins/stdlib.sha256';

const readNatures = (root: string): Reading<string[]> =>
  readJson(join(root, STDLIB), (json) => listAt(formatOne(json).natures, 'natures', textAt));

function pinnedHash(root: string): string | undefined {
  const file = join(root, STDLIB_PIN);
  return targetOf(file)?.isFile() ? /^[0-9a-f]{64}(?=\s)/.exec(decodeText(readFileSync(file)))?.[0] : undefined;
}

export function checkStdlib({ root, inRelease }: Subject): PartResult {
  const sha256 = pinnedHash(root);
  const natures = readNatures(root);
  const problems: Problem[] =
    sha256 === undefined
      ? [damaged(STDLIB_PIN, 'it is missing, or does not begin with a SHA-256')]
      : compareTree(root, [{ path: STDLIB, sha256, executable: false }], scanTree(root, STDLIB));
  if (problems.length === 0 && !natures.ok) problems.push(damaged(STDLIB, natures.reason));
  if (inRelease) problems.push(...checkAgainstRelease(root, [STDLIB, STDLIB_PIN]));
  return { summary: natures.ok ? `${showCount(natures.value.length, 'nature')} in ${STDLIB}` : STDLIB, problems };
}

/** Pins the standard library as it now is. */
export function pinStdlib(root: string): { readonly before: string | undefined; readonly after: string } {
  const natures = readNatures(root);
  if (!natures.ok) throw new Failure(`${STDLIB} cannot be pinned: ${natures.reason}.`);
  const hashes = { before: pinnedHash(root), after: sha256OfFile(join(root, STDLIB)) };
  writeFileSync(join(root, STDLIB_PIN), `${hashes.after}  ${STDLIB}\n`);
  return hashes;
}
