// The commands that are tools. Their options, help and code are the table's; this only names the operands.
import type { Command, Invocation, OptionSpec } from '@poly-lang/api/commands';
import { type JsonObject, UsageError } from '@poly-lang/core';
import { confine, confineAllIn } from './confine.ts';

export interface Offer {
  readonly tool: string;
  readonly command: string;
  /** In order. Only the last may be `repeatable`. */
  readonly operands: readonly OptionSpec[];
  readonly writes: 'nothing' | 'new files' | 'over files';
}

const PATHS: OptionSpec = {
  name: 'paths',
  value: 'FILE',
  repeatable: true,
  help: 'Files and folders (default: every .poly file of the project)',
};

export const OFFERS: readonly Offer[] = [
  { tool: 'check', command: 'check', operands: [PATHS], writes: 'over files' },
  { tool: 'grade', command: 'grade', operands: [PATHS], writes: 'nothing' },
  {
    tool: 'explain',
    command: 'explain',
    operands: [{ name: 'code', value: 'NAME', help: 'A code such as PL4003 (default: list them all)' }],
    writes: 'nothing',
  },
  { tool: 'format', command: 'fmt', operands: [PATHS], writes: 'over files' },
  {
    tool: 'new',
    command: 'new',
    operands: [
      { name: 'dir', value: 'DIR', help: 'A new or empty folder' },
      { name: 'description', value: 'TEXT', help: 'What the program should do' },
    ],
    writes: 'new files',
  },
  {
    tool: 'mine',
    command: 'mine',
    operands: [{ name: 'log', value: 'FILE', help: 'The log: CSV, JSON Lines or XES, gzipped or not' }],
    writes: 'new files',
  },
  {
    tool: 'audit',
    command: 'pins audit',
    operands: [{ name: 'dir', value: 'DIR', help: 'The folder to audit (default: the project)' }],
    writes: 'nothing',
  },
];

/** To write a baseline is to tolerate findings, and it replaces whatever file is named. The others serve a pipe. */
const WITHHELD = ['write-baseline', 'sarif', 'print-missing'];

export const optionsOf = ({ options, server }: Command): OptionSpec[] =>
  options.filter(({ name }) => name !== server?.when && !WITHHELD.includes(name));

/** By what the help calls a value. Any other is taken for a path, so a new option is confined until it is listed here. */
const PLAIN_VALUES = new Map([
  ...['N', 'S'].map((value) => [value, 'integer'] as const),
  ...['P', 'PERCENT'].map((value) => [value, 'number'] as const),
  ...['NAME', 'NAME=VALUE', 'TEXT', 'SIZE', 'TIME', 'COLUMN', 'ORDER', 'MARK'].map(
    (value) => [value, 'string'] as const,
  ),
]);

export function schemaOf({ value, repeatable, help }: OptionSpec): JsonObject {
  if (value === undefined) return { type: 'boolean', description: help };
  const type = PLAIN_VALUES.get(value);
  const said = help.replace(', or from standard input with -', '');
  const form =
    type === undefined ? ". A path is from the project's folder" : value.includes('=') ? `, as ${value}` : '';
  const description = said + form;
  return repeatable
    ? { type: 'array', items: { type: 'string' }, description }
    : { type: type ?? 'string', description };
}

/** No command line is made, so no value can be read as a flag. */
export function invocationOf(
  root: string,
  offer: Offer,
  command: Command,
  args: JsonObject,
): Pick<Invocation, 'operands' | 'options'> {
  const wordsOf = ({ name, value = '' }: OptionSpec): string[] =>
    [args[name]]
      .flat()
      .map(String)
      .map((word) => (PLAIN_VALUES.has(value) ? word : confine(root, word)));
  const isGiven = ({ name }: OptionSpec): boolean => args[name] !== undefined && args[name] !== false;
  const given = offer.operands.filter(isGiven);
  const skipped = offer.operands.slice(0, given.length).find((operand) => !isGiven(operand));
  if (skipped) throw new UsageError(`\`${skipped.name}\` is needed with \`${given[0].name}\`.`);
  const entries = optionsOf(command)
    .filter(isGiven)
    .map((option) => [option.name, !option.value || (option.repeatable ? wordsOf(option) : wordsOf(option)[0])]);
  const options: Invocation['options'] = Object.fromEntries(entries);
  if (typeof options.tarballs === 'string') confineAllIn(root, options.tarballs);
  return { operands: given.flatMap(wordsOf), options };
}
