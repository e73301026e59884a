import { checkSources } from '@poly-lang/check';
import { readSources } from '@poly-lang/project';
import { environmentFor } from '../packages/poly-api/src/environment.ts';
import { folderWith } from './cli.ts';

/** Checks the first of these files in this process, as `poly check` would from their folder. */
export function checkFiles(files, set = {}) {
  const sources = readSources(Object.keys(files).slice(0, 1), folderWith(files));
  return checkSources(
    sources.map((source) => ({ ...source, set: new Map(Object.entries(set)) })),
    environmentFor({ threads: 1 }),
  );
}
