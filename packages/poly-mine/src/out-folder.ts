// The output folder. No file that is already there is ever replaced.
import { lstatSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Failure, messageOf } from '@poly-lang/core';
import type { LaunchRecord } from '@poly-lang/pins/launch';
import type { MineResult } from './result.ts';

export const PROGRAM_FILE = 'mined.poly';
const RULES_FILE = 'rules.json';
const EXCEPTIONS_FILE = 'exceptions.jsonl';

export interface OutFolder {
  /** As the user named it. */
  readonly path: string;
  readonly cwd: string;
}

const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

function writing<Result>({ path, cwd }: OutFolder, act: (absolute: string) => Result): Result {
  try {
    return act(resolve(cwd, path));
  } catch (error) {
    throw new Failure(`Cannot write to ${path}: ${messageOf(error)}. Name another folder with \`--out\`.`);
  }
}

const holds = (folder: OutFolder, name: string): boolean =>
  writing(folder, (absolute) => lstatSync(join(absolute, name), { throwIfNoEntry: false }) !== undefined);

function create(folder: OutFolder, name: string, text: string): string {
  writing(folder, (absolute) => {
    mkdirSync(absolute, { recursive: true });
    writeFileSync(join(absolute, name), text, { flag: 'wx' });
  });
  return join(folder.path, name);
}

/** Before the work, so that none is wasted. */
export function requireRoom(folder: OutFolder, withProgram: boolean): void {
  writing(folder, (absolute) => {
    if (statSync(absolute, { throwIfNoEntry: false })?.isDirectory() === false) throw new Error('it is a file');
  });
  const taken = [...(withProgram ? [PROGRAM_FILE] : []), RULES_FILE, EXCEPTIONS_FILE].filter((name) =>
    holds(folder, name),
  );
  if (taken.length > 0)
    throw new Failure(
      `${folder.path} already has ${taken.join(', ')}, and nothing is overwritten. Name another folder with \`--out\`.`,
    );
}

/** A run that failed leaves its record, which must not stand in the way of the next try. */
export function writeLaunches(folder: OutFolder, launches: readonly LaunchRecord[]): string {
  let name = 'launches.json';
  for (let count = 2; holds(folder, name); count++) name = `launches-${count}.json`;
  return create(folder, name, jsonText({ format: 'poly-launches', version: 1, launches }));
}

export function writeResult(folder: OutFolder, result: MineResult): string[] {
  const { cases, events, activities, columns, rules, dropped, droppedCount, machine, exceptions, launches } = result;
  const stored = {
    format: 'poly-rules',
    version: 1,
    cases,
    events,
    activities,
    columns,
    actions: machine?.actions ?? null,
  };
  return [
    ...(machine ? [create(folder, PROGRAM_FILE, machine.program)] : []),
    create(folder, RULES_FILE, jsonText({ ...stored, rules, dropped, droppedCount })),
    create(folder, EXCEPTIONS_FILE, exceptions.map((each) => `${JSON.stringify(each)}\n`).join('')),
    ...(launches.length > 0 ? [writeLaunches(folder, launches)] : []),
  ];
}
