import { checkSources } from '@poly-lang/check';
import { DURATION_UNITS_MS, EXIT_CODES, showCount, showNumber, UsageError } from '@poly-lang/core';
import { readSources } from '@poly-lang/project';
import { renderCheck } from '@poly-lang/report';
import { environmentFor } from '../environment.ts';
import type { CheckProgress } from '../options.ts';
import type { Invocation, Runner } from './command.ts';

type Units = ReadonlyMap<string, number>;

const COUNT: Units = new Map([['', 1]]);
const MILLISECONDS: Units = new Map([['', 1000], ...DURATION_UNITS_MS]);
const BYTES: Units = new Map([
  ['', 2 ** 20],
  ['b', 1],
  ...[...'kmgt'].flatMap((prefix, at) => ['', 'b', 'ib'].map((suffix) => [prefix + suffix, 1024 ** (at + 1)] as const)),
]);

function amount({ options }: Invocation, flag: string, units: Units, expected: string): number | undefined {
  const given = options[flag];
  if (given === undefined) return undefined;
  // A comma could be a decimal one, so it is taken only where it groups thousands of a plain count.
  const text = units === COUNT ? String(given).replace(/(?<=\d)[,_](?=\d{3}(?!\d))/g, '') : String(given);
  const [, digits, unit = ''] = /^(\d*\.?\d+(?:e\d+)?)\s*([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  const value = Number(digits) * (units.get(unit) ?? Number.NaN);
  if (value >= 1 && (units !== COUNT || Number.isInteger(value))) return Math.round(value);
  throw new UsageError(`\`--${flag}\` takes ${expected}, not \`${given}\`.`);
}

function progressLine({ machine, states, transitions, waiting }: CheckProgress): string {
  const stage = waiting > 0 ? `${showNumber(waiting)} to explore` : 'judging runs';
  return `${machine}: ${showCount(states, 'state')}, ${showCount(transitions, 'transition')}, ${stage}`;
}

export const run: Runner = async (invocation) => {
  const { operands, cwd, color } = invocation;
  const limits = {
    maxStates: amount(invocation, 'max-states', COUNT, 'a whole number above 0'),
    maxMemoryBytes: amount(invocation, 'max-memory', BYTES, 'a size above 0, such as 512M or 4G'),
    timeoutMs: amount(invocation, 'timeout', MILLISECONDS, 'a time above 0, such as 500ms, 30s or 5m'),
    threads: amount(invocation, 'threads', COUNT, 'a whole number above 0'),
  };
  const sources = readSources(operands.length > 0 ? operands : ['.'], cwd);
  const onProgress = (progress: CheckProgress): void => invocation.onProgress(progressLine(progress));
  const environment = environmentFor({ ...limits, signal: invocation.signal, onProgress });
  const result = await checkSources(sources, environment);
  return { exitCode: EXIT_CODES[result.verdict], json: result, text: () => renderCheck(result, sources, color) };
};
