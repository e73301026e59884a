import { Failure } from '@poly-lang/core';
import { fieldsAt } from '@poly-lang/pins/files';
import { jsonFields } from '../project/documents.ts';
import { yamlDocuments } from '../project/yaml.ts';
import type { Lock, LockContext } from './model.ts';
import { readNpmLock } from './npm.ts';
import { readPnpmLock } from './pnpm.ts';
import { readBerryLock } from './yarn-berry.ts';

/** The name that a lockfile with this text has, for one that was copied or piped. */
export function usualNameOf(text: string): string {
  if (/^\s*\{/.test(text))
    return /"nodes"\s*:/.test(text) && !/"lockfileVersion"/.test(text) ? 'flake.lock' : 'package-lock.json';
  return /^lockfileVersion:/m.test(text) ? 'pnpm-lock.yaml' : 'yarn.lock';
}

/** Throws a `Failure` whose message completes "it cannot be used:". */
export async function readLock(name: string, text: string, context: LockContext): Promise<Lock> {
  if (text.trim() === '') throw new Failure('it is empty');
  if (name.endsWith('.json')) return readNpmLock(jsonFields(text), context);
  // Nothing else in a lockfile would show that one of these has lost its end.
  if (name.endsWith('.yaml') && /\n {4}(name|version):.*$/.test(text.slice(-300))) throw new Failure('it is cut short');
  if (name.endsWith('.yaml')) return readPnpmLock(yamlDocuments(text), context);
  if (/^"?__metadata"?:/m.test(text)) return readBerryLock(fieldsAt(yamlDocuments(text)[0], 'its top level'), context);
  // Its parser is slow to load.
  return (await import('./yarn-classic.ts')).readClassicLock(text, context);
}
