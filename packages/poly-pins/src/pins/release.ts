import { join } from 'node:path';
import { showCount } from '@poly-lang/core';
import { entryAt, sha256OfFile } from '../files/disk.ts';
import { compareTree, scanTree } from '../files/tree.ts';
import { afterPackAndInstall } from '../npm/changes.ts';
import { damaged } from '../problem.ts';
import { recordPath } from '../vendor/record.ts';
import type { PartResult, Subject } from './part.ts';
import { engineOfCopy, RELEASE_RECORD, readReleaseRecord } from './release-record.ts';

/** Every file of a release but the engines' copies. Of a checkout, whose other files are git's to judge, only dist/. */
export function checkRelease({ root, inRelease }: Subject): PartResult {
  if (!inRelease && !entryAt(join(root, RELEASE_RECORD))) {
    return { summary: `there is no ${RELEASE_RECORD}; \`npm run build\` writes it`, problems: [], absent: true };
  }
  const record = readReleaseRecord(root);
  if (!record.ok) return { summary: 'no record of its files', problems: [damaged(RELEASE_RECORD, record.reason)] };

  const pins = record.value.files.filter(({ path }) => inRelease || path.startsWith('dist/'));
  const isCoveredElsewhere = (path: string): boolean => {
    const engine = engineOfCopy(path);
    return path === RELEASE_RECORD || (engine !== undefined && pins.some((pin) => pin.path === recordPath(engine)));
  };
  const tree = scanTree(root, inRelease ? '' : 'dist', isCoveredElsewhere);
  const files = showCount(pins.length, 'file');
  return {
    summary: inRelease
      ? `${files} against ${RELEASE_RECORD}, whose SHA-256 is ${sha256OfFile(join(root, RELEASE_RECORD))}`
      : `${files} in dist/, against what the last build recorded`,
    problems: compareTree(root, afterPackAndInstall(pins, tree), tree),
  };
}
