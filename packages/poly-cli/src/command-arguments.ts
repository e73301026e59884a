import { parseArgs } from 'node:util';
import type { Command, Invocation } from '@poly-lang/api/commands';
import { didYouMean, UsageError } from '@poly-lang/core';
import { commandHelp, optionsOf, startsWithDir, usage } from './command-help.ts';

export type Request =
  | { readonly kind: 'version' }
  | { readonly kind: 'help'; readonly text: string }
  | ({ readonly kind: 'run'; readonly command: Command } & Pick<Invocation, 'operands' | 'options'>);

export const isHelp = (word: string | undefined): boolean => word === '--help' || word === '-h';

export function parseCommand(command: Command, args: string[]): Request {
  const types = new Map<string, 'string' | 'boolean'>([
    ...optionsOf(command).map(({ name, value }) => [name, value ? 'string' : 'boolean'] as const),
    ['json', 'boolean'],
    ['version', 'boolean'],
  ]);
  const repeats = (flag: string): boolean =>
    command.options.some(({ name, repeatable }) => name === flag && repeatable);
  const options = Object.fromEntries([...types].map(([name, type]) => [name, { type, multiple: repeats(name) }]));
  // Lenient, so that each mistake gets our own words below.
  const { values, positionals, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === 'option');
  if (given.some(({ rawName }) => isHelp(rawName))) return { kind: 'help', text: commandHelp(command) };
  if (values.version) return { kind: 'version' };

  for (const [at, { name, rawName, value }] of given.entries()) {
    const type = types.get(name);
    if (!type) {
      const known = [...types.keys()].map((option) => `--${option}`);
      const passedOn = command.operands.usage.includes('[-- ') ? "the program's own options go after `--`; " : '';
      const advice = didYouMean(rawName, known) ?? `${passedOn}see \`poly ${command.name} --help\`.`;
      throw new UsageError(`\`poly ${command.name}\` has no option \`${rawName}\`; ${advice}`);
    }
    if (type === 'string' && (value === undefined || value.startsWith('--'))) {
      throw new UsageError(`\`${rawName}\` needs a value; see \`poly ${command.name} --help\`.`);
    }
    if (type === 'string' && !repeats(name) && given.findIndex((other) => other.name === name) < at) {
      throw new UsageError(`\`${rawName}\` is given twice, and takes one value; see \`poly ${command.name} --help\`.`);
    }
    if (type === 'boolean' && value !== undefined) throw new UsageError(`\`${rawName}\` takes no value.`);
  }
  const { min, max } = command.operands;
  const isDirFirst = startsWithDir(command) && values.dir !== undefined;
  const operands = isDirFirst ? [String(values.dir), ...positionals] : positionals;
  if (positionals.length < min || operands.length > max) {
    const [typed, meaning] = command.examples[0] ?? [];
    const example = typed ? `\nFor example: ${typed}   (${meaning})` : '';
    const takesDir = operands.length > max && types.has('dir') && !startsWithDir(command) && values.dir === undefined;
    const hint = takesDir ? "\nA project's folder is given with `--dir`." : example;
    throw new UsageError(`Wrong number of arguments. Usage: ${usage(command)}${hint}`);
  }
  return { kind: 'run', command, operands, options: values as Invocation['options'] };
}
