// Private keys on disk: the user's own in their configuration, and a project's development key in its `.poly/`.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, Failure } from '@poly-lang/core';
import { namesIn, parseJson } from '@poly-lang/pins/files';
import { DEV_NAME, type KeyFile, keyFileIn, lockKey, newPrivateKey, signerOf } from '@poly-lang/trust';
import { cannot, createFile, jsonText, readIfThere } from './disk.ts';
import { ownerFolder, STATE_FOLDER } from './places.ts';

const SUFFIX = '.key';

export const keyPath = (name: string): string => join(ownerFolder(), 'keys', name + SUFFIX);

export const devKeyPath = (root: string): string => join(root, STATE_FOLDER, DEV_NAME + SUFFIX);

export const localKeyNames = (): string[] =>
  namesIn(join(ownerFolder(), 'keys')).flatMap((file) => (file.endsWith(SUFFIX) ? file.slice(0, -SUFFIX.length) : []));

export function readKeyFile(path: string): KeyFile | undefined {
  const bytes = readIfThere(path);
  try {
    return bytes && keyFileIn(parseJson(bytes));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // The parser's own words would quote the file.
    const cause = error.message.includes('newer Poly') ? error.message : "it is not a key file of Poly's";
    throw new Failure(`The key in ${path} cannot be used: ${cause}. Put back a good copy, or move it away.`);
  }
}

/** False if there is a key there already. */
export const createKeyFile = (path: string, file: KeyFile): boolean =>
  createFile(path, jsonText(file), { isSecret: true });

/** Frees a name for a new key, and keeps the old file. */
export function retireKeyFile(name: string): void {
  const path = keyPath(name);
  try {
    renameSync(path, `${path}.revoked-${Date.now()}`);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw cannot('write', path, error);
  }
}

/** Makes `.poly/`, which tells git to ignore it. */
export function ensureStateFolder(root: string): string {
  createFile(join(root, STATE_FOLDER, '.gitignore'), '*\n', { isSecret: true });
  return join(root, STATE_FOLDER);
}

export function ensureDevKey(root: string): void {
  ensureStateFolder(root);
  createKeyFile(devKeyPath(root), lockKey(signerOf(DEV_NAME, 'person', newPrivateKey()), null));
}
