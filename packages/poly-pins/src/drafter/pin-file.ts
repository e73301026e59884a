// The drafter's pin lives in the user's own configuration, where no project can change it.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { Failure, messageOf } from '@poly-lang/core';
import { entryAt } from '../files/disk.ts';
import { fieldsAt, formatOne, listAt, type Reading, readJson, sha256At, textAt } from '../files/json.ts';
import type { Interpreter, PinnedFile, Tool } from '../launch/tool.ts';
import { shellWord } from '../shell-word.ts';
import { argumentAt, type Profile, profileAt } from './profile.ts';

/** It holds a copy of its profile, so that nothing changes how the drafter is run until it is pinned again. */
export interface DrafterPin extends Profile {
  readonly format: 1;
  readonly program: PinnedFile;
  readonly interpreter: Interpreter | null;
  /** The name of the profile that was copied. */
  readonly profile: string;
}

export const PIN_COMMAND = 'poly pins tool drafter PATH --profile NAME';

/** A relative folder would be one of the current project's, so it is not used. */
export function drafterPinFile(): string {
  const { XDG_CONFIG_HOME = '' } = process.env;
  const folder = isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(homedir(), '.config');
  if (!isAbsolute(folder)) throw new Failure('Your configuration cannot be found. Set XDG_CONFIG_HOME to a full path.');
  return join(folder, 'poly', 'drafter.json');
}

function pinnedFileAt(value: unknown, where: string): PinnedFile {
  const fields = fieldsAt(value, where);
  const path = argumentAt(fields.path, `${where}.path`);
  if (!isAbsolute(path)) throw new Failure(`${where}.path must be a full path`);
  return { path, sha256: sha256At(fields.sha256, `${where}.sha256`) };
}

export function drafterPinAt(json: unknown): DrafterPin {
  const fields = formatOne(json);
  const interpreter = fields.interpreter === null ? null : fieldsAt(fields.interpreter, 'interpreter');
  return {
    format: 1,
    program: pinnedFileAt(fields.program, 'program'),
    interpreter: interpreter && {
      ...pinnedFileAt(interpreter, 'interpreter'),
      argv: listAt(interpreter.argv, 'interpreter.argv', argumentAt),
    },
    profile: textAt(fields.profile, 'profile'),
    ...profileAt(fields, ['format', 'program', 'interpreter', 'profile']),
  };
}

export const readDrafterPinAt = (file: string): Reading<DrafterPin> | null =>
  entryAt(file) ? readJson(file, drafterPinAt) : null;

/** Null when none is pinned. A damaged pin is a failure, and never taken for none. */
export function readDrafterPin(): DrafterPin | null {
  const file = drafterPinFile();
  const pin = readDrafterPinAt(file);
  if (pin === null || pin.ok) return pin?.value ?? null;
  throw new Failure(`The drafter's pin, ${file}, cannot be used: ${pin.reason}. Pin it again: ${PIN_COMMAND}`);
}

/** Null removes the pin. */
export function writeDrafterPin(pin: DrafterPin | null): void {
  const file = drafterPinFile();
  const staged = `${file}.${process.pid}`;
  try {
    if (pin === null) rmSync(file, { force: true });
    else {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(staged, `${JSON.stringify(pin, null, 2)}\n`, { mode: 0o600 });
      renameSync(staged, file);
    }
  } catch (error) {
    if (entryAt(staged)) rmSync(staged);
    throw new Failure(
      `Cannot change ${file}: ${messageOf(error)}. Set XDG_CONFIG_HOME to a folder that you can write.`,
    );
  }
}

export function drafterTool(pin: DrafterPin): Tool {
  return {
    ...pin,
    name: 'drafter',
    advice: {
      pin: `If you changed, moved or updated it yourself, pin it again with the options that \`poly pins tool drafter\` shows: poly pins tool drafter ${shellWord(pin.program.path)} --profile ${shellWord(pin.profile)}`,
      timeout: 'If it needs longer, give `poly new` a higher --timeout.',
      output: `Check that it writes only its answer, or raise outputBytesMax in ${drafterPinFile()}.`,
      failed:
        'It runs in an empty folder, a script from a private copy, and sees only the variables that `poly pins tool drafter` lists. Allow more with --env.',
    },
  };
}
