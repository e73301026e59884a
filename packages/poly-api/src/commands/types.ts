import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Program, readProgram } from '@poly-lang/check/survey';
import { EXIT_CODES, Failure, messageOf, printable, UsageError } from '@poly-lang/core';
import { callerTypes, TYPES_HEADING } from '@poly-lang/lower/types';
import { readPrograms } from '@poly-lang/project/programs';
import { renderCheck } from '@poly-lang/report';
import type { Runner } from './command.ts';
import { textFlag } from './flags.ts';

function refuseNamesakes(programs: readonly Program[]): void {
  const fileOf = new Map<string, string>();
  for (const { machines, configurations, input } of programs) {
    for (const { name } of [...machines, ...configurations].map(({ description }) => description)) {
      const other = fileOf.get(name) ?? input.file;
      if (other !== input.file)
        throw new Failure(`Both ${other} and ${input.file} declare ${name}. Name the folder of one program.`);
      fileOf.set(name, input.file);
    }
  }
}

/** A file that is already right is left alone, so that whatever watches it is not woken. */
function writeTypes(file: string, cwd: string, types: string): void {
  const path = resolve(cwd, file);
  try {
    const before = statSync(path, { throwIfNoEntry: false }) ? readFileSync(path, 'utf8') : '';
    if (before.trim() !== '' && !before.includes(TYPES_HEADING))
      throw new UsageError(`${file} was not written by \`poly types\`, so it is left as it is. Name another file.`);
    mkdirSync(dirname(path), { recursive: true });
    if (before !== types) writeFileSync(path, types);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new Failure(`Cannot write ${file}: ${messageOf(error)}. Name a file that can be written.`);
  }
}

export const run: Runner = async (invocation) => {
  const { operands, cwd, color } = invocation;
  const out = textFlag(invocation, 'out');
  if (out !== undefined && !/\.[cm]?ts$/.test(out))
    throw new UsageError(`\`--out\` takes a TypeScript file, as in program.d.ts, not \`${out}\`.`);
  const sources = readPrograms([operands[0] ?? '.'], cwd);
  const readings = sources.map(readProgram);
  const diagnostics = readings.flatMap((reading) => (Array.isArray(reading) ? reading : []));
  if (diagnostics.length > 0) {
    const result = { verdict: 'REFUSED', diagnostics, checked: [], assumptions: [] } as const;
    return { exitCode: EXIT_CODES.REFUSED, json: result, text: () => renderCheck(result, sources, color) };
  }
  const programs = readings.flatMap((reading) => (Array.isArray(reading) ? [] : [reading]));
  refuseNamesakes(programs);
  const types = callerTypes(
    programs.flatMap(({ machines }) => machines),
    programs.flatMap(({ configurations }) => configurations),
  );
  if (out === undefined) return { exitCode: 0, json: { types }, text: () => types.trimEnd() };
  writeTypes(out, cwd, types);
  return { exitCode: 0, json: { file: out, types }, text: () => `Wrote ${printable(out)}.` };
};
