import type { Command } from '@poly-lang/api/commands';

export function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}   ${right}`).join('\n');
}

export const examplesPart = (examples: Command['examples']): string[] =>
  examples.length > 0 ? [`Examples:\n${columns(examples)}`] : [];

export const EXIT_CODES =
  'Exit codes: 0 CLEAN, 1 FINDINGS, 2 REFUSED, INCONCLUSIVE or UNDERPOWERED, 4 could not run, 64 wrong usage.';

export function usage(command: Command): string {
  return ['poly', command.name, command.operands.usage, '[OPTIONS]'].filter(Boolean).join(' ');
}

const DIR_OPTION = { name: 'dir', value: 'DIR', help: 'The same as the operand DIR' };

export const startsWithDir = ({ operands }: Command): boolean => operands.usage.startsWith('[DIR]');

/** Commands that have another operand name their folder with `--dir`, so it serves for all. */
export const optionsOf = (command: Command): Command['options'] =>
  startsWithDir(command) && !command.options.some(({ name }) => name === 'dir')
    ? [...command.options, DIR_OPTION]
    : command.options;

export function commandHelp(command: Command): string {
  const options = columns([
    ...optionsOf(command).map(({ name, value, help }) => [value ? `--${name} ${value}` : `--${name}`, help] as const),
    ...(command.load ? [['--json', 'Print one JSON object instead of text'] as const] : []),
    ['-h, --help', 'Show this help'],
  ]);
  return [
    `${command.summary}.`,
    `Usage: ${usage(command)}`,
    `Options:\n${options}`,
    ...examplesPart(command.examples),
    `${EXIT_CODES}\nSet NO_COLOR to turn colours off.`,
  ].join('\n\n');
}
