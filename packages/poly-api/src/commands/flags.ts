// Reads the values of options. Each gives undefined for one that was not given.
import { DURATION_UNITS_MS, UsageError } from '@poly-lang/core';
import type { Invocation } from './command.ts';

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

export const countFlag = (invocation: Invocation, flag: string): number | undefined =>
  amount(invocation, flag, COUNT, 'a whole number above 0');

export const bytesFlag = (invocation: Invocation, flag: string): number | undefined =>
  amount(invocation, flag, BYTES, 'a size above 0, such as 512M or 4G');

export const millisecondsFlag = (invocation: Invocation, flag: string): number | undefined =>
  amount(invocation, flag, MILLISECONDS, 'a time above 0, such as 500ms, 30s or 5m');

export function textFlag({ options }: Invocation, flag: string): string | undefined {
  if (options[flag] === '') throw new UsageError(`\`--${flag}\` needs a value.`);
  return options[flag] === undefined ? undefined : String(options[flag]);
}

/** `--set NAME=VALUE`, for each command that reads a program. */
export function settingsFlag({ options }: Invocation): Map<string, string> {
  const settings = new Map<string, string>();
  for (const given of [options.set ?? []].flat().map(String)) {
    const [, name, value] = /^\s*([^=\s]+)\s*=\s*(\S.*?)\s*$/s.exec(given) ?? [];
    if (name === undefined) throw new UsageError(`\`--set\` takes NAME=VALUE, as in N=9, not \`${given}\`.`);
    if (settings.has(name.normalize())) throw new UsageError(`\`--set\` gives ${name} twice. Keep one.`);
    settings.set(name.normalize(), value);
  }
  return settings;
}
