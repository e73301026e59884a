// The keyrings on disk. They hold public keys only.
import { closeSync, mkdirSync, openSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { codeOf, Failure } from '@poly-lang/core';
import { formatOne, listAt, parseJson } from '@poly-lang/pins/files';
import { EMPTY_LOG, type KeyringLog, replayKeyrings } from '@poly-lang/trust';
import { cannot, jsonText, readIfThere, replaceFile } from './disk.ts';
import { ownerFolder } from './places.ts';

export function keyringsPath(): string {
  const { POLY_KEYRINGS } = process.env;
  return POLY_KEYRINGS ? resolve(POLY_KEYRINGS) : join(ownerFolder(), 'keyrings.json');
}

export const keyringsText = ({ changes }: KeyringLog): string => jsonText({ format: 1, changes });

/** Empty where there is no file. */
export function readKeyringLog(path: string = keyringsPath()): KeyringLog {
  const bytes = readIfThere(path);
  if (!bytes) return EMPTY_LOG;
  try {
    return replayKeyrings(listAt(formatOne(parseJson(bytes)).changes, 'changes', (change) => change));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(
      `The keyrings in ${path} cannot be used: ${error.message.replace(/\.$/, '')}. Put back a good copy.`,
    );
  }
}

/** Whoever can edit the project could swap a file that is in it, or a link on the way to one. */
function isInside(root: string, path: string): boolean {
  const real = realpathSync(root);
  const isBelow = (each: string): boolean => `${each}${sep}`.startsWith(real.endsWith(sep) ? real : real + sep);
  for (let part = path; part !== dirname(part); part = dirname(part)) if (isBelow(realpathSync(part))) return true;
  return false;
}

/** The keyrings by which a project is judged. */
export function readAnchoredLog(root: string, path: string): KeyringLog {
  const { POLY_KEYRINGS, POLY_KEYRINGS_PIN = '' } = process.env;
  const pin = POLY_KEYRINGS_PIN.trim();
  const log = readKeyringLog(path);
  if (POLY_KEYRINGS && log.head === null)
    throw new Failure(
      `POLY_KEYRINGS names ${path}, and there are no keyrings there. \`poly keys export\` writes them.`,
    );
  if (pin && pin !== log.head) {
    throw new Failure(
      `The keyrings in ${path} are not those that POLY_KEYRINGS_PIN names. If a person changed them, take the new pin from their \`poly keys list\`.`,
    );
  }
  if (!pin && POLY_KEYRINGS && isInside(root, path)) {
    throw new Failure(
      `${path} is inside the project, where whoever edits the project could swap it. Move it out, or set POLY_KEYRINGS_PIN to the pin that the owner's \`poly keys list\` shows.`,
    );
  }
  return log;
}

/** Under a lock, so that of two changes made at once neither is silently lost. */
export function writeKeyringLog(before: KeyringLog, after: KeyringLog): void {
  const path = keyringsPath();
  const lock = `${path}.lock`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    closeSync(openSync(lock, 'wx'));
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw cannot('write', path, error);
    throw new Failure(`Another command is changing the keyrings. Try again; if none is running, delete ${lock}.`);
  }
  try {
    if (readKeyringLog(path).head !== before.head)
      throw new Failure('The keyrings were changed meanwhile, and this change was not made. Run the command again.');
    replaceFile(before.head === null ? path : realpathSync(path), keyringsText(after));
  } finally {
    rmSync(lock);
  }
}
