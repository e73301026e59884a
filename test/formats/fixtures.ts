// Each folder here is what one release stored, made by `node tools/run.js formats`. None ever changes.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { copy } from '../../tools/files.ts';
import { folderWith } from '../cli.ts';

export const FIXTURES = 'test/formats';
export const RELEASES = readdirSync(FIXTURES).filter((name) => /^\d/.test(name));
export const PASSPHRASE = 'for tests only';

/** A copy of a release's files, whose keys become the user's own. Call `withOwnConfiguration` first. */
export function thawed(release) {
  const root = folderWith({});
  copy(join(FIXTURES, release), root);
  vi.stubEnv('XDG_CONFIG_HOME', join(root, 'test-only-keys'));
  const at = (...path) => join(root, ...path);
  const text = (...path) => readFileSync(at(...path), 'utf8');
  return { at, text, json: (...path) => JSON.parse(text(...path)) };
}
