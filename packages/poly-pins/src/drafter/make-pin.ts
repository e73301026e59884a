import { accessSync, constants } from 'node:fs';
import { resolve } from 'node:path';
import { Failure, UsageError } from '@poly-lang/core';
import { entryAt } from '../files/disk.ts';
import { installRoot } from '../install-root.ts';
import { BadFile, headOf, isNative, sha256OfOpen, withOpenFile } from '../launch/open-file.ts';
import type { Interpreter, PinnedFile } from '../launch/tool.ts';
import { shellWord } from '../shell-word.ts';
import { interpreterOf } from './interpreter.ts';
import { type DrafterPin, drafterPinAt } from './pin-file.ts';
import { readProfile } from './profile.ts';

export interface PinRequest {
  readonly path: string;
  readonly cwd: string;
  readonly profile: string;
  readonly interpreter?: string;
  /** These two follow the profile's own. */
  readonly argv: readonly string[];
  readonly variables: readonly string[];
  readonly timeoutMs?: number;
}

const inspect = (path: string): PinnedFile & { readonly head: Buffer } =>
  withOpenFile(path, (descriptor) => ({ path, sha256: sha256OfOpen(descriptor), head: headOf(descriptor) }));

function requireExecutable(path: string): void {
  try {
    accessSync(path, constants.X_OK);
  } catch {
    throw new BadFile(`${path} may not be run; allow it with: chmod +x ${shellWord(path)}`);
  }
}

function pinInterpreter(script: string, head: Buffer, chosen: string | undefined): Interpreter | null {
  if (isNative(head)) {
    if (chosen !== undefined) throw new UsageError(`${script} is not a script, so it takes no --interpreter.`);
    requireExecutable(script);
    return null;
  }
  const { path, argv } = interpreterOf(script, head, chosen);
  const interpreter = inspect(path);
  if (!isNative(interpreter.head))
    throw new BadFile(`its interpreter, ${path}, is not a native program; name the real one with --interpreter PATH`);
  requireExecutable(path);
  return { path, sha256: interpreter.sha256, argv };
}

function pinFiles({ path, cwd, interpreter }: PinRequest): Pick<DrafterPin, 'program' | 'interpreter'> {
  const absolute = resolve(cwd, path);
  try {
    if (!entryAt(absolute) && !/[/\\]/.test(path))
      throw new BadFile(`${absolute} is missing, and PATH is never searched; try "$(command -v ${shellWord(path)})"`);
    const { head, ...program } = inspect(absolute);
    return { program, interpreter: pinInterpreter(absolute, head, interpreter && resolve(cwd, interpreter)) };
  } catch (error) {
    throw error instanceof BadFile ? new Failure(`The drafter was not pinned: ${error.message}.`) : error;
  }
}

/** Hashes the drafter and runs nothing. */
export function makeDrafterPin(request: PinRequest): DrafterPin {
  const profile = readProfile(request.profile, installRoot(), request.cwd);
  const pin = {
    format: 1,
    ...pinFiles(request),
    profile: request.profile,
    ...profile,
    argv: [...profile.argv, ...request.argv],
    variables: [...profile.variables, ...request.variables],
    timeoutMs: request.timeoutMs ?? profile.timeoutMs,
  };
  try {
    return drafterPinAt(pin);
  } catch (error) {
    throw error instanceof Failure ? new UsageError(`The drafter was not pinned: ${error.message}.`) : error;
  }
}
