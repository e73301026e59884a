// The command of a packaged program: the operator's commands of `poly`, with the folder already given.
import { COMMANDS, type Command } from '@poly-lang/api/commands';
import { UsageError } from '@poly-lang/core';
import { parseArguments } from './arguments.ts';
import { isHelp, type Request } from './command-arguments.ts';
import { byTask } from './help.ts';
import { runInTerminal } from './terminal.ts';

export interface Packaged {
  /** Of the command. */
  readonly name: string;
  readonly folder: string;
}

const DIR_OPERAND = /^\[DIR\] ?/;

const hasOption = ({ options }: Command, name: string): boolean => options.some((option) => option.name === name);

/** Told by the table, so that a new command on the store needs no edit here. None of these writes in the folder. */
const isForOperators = (command: Command): boolean =>
  hasOption(command, 'store') || hasOption(command, 'dir') || /^(token|verify|keys .+)$/.test(command.name);

/** `--dev` goes too: it would admit into the folder, and trust a key that is no person's. */
function withoutFolder(command: Command): Command {
  const { usage, min, max } = command.operands;
  const operands = { usage: usage.replace(DIR_OPERAND, ''), min, max: DIR_OPERAND.test(usage) ? max - 1 : max };
  const options = command.options
    .filter(({ name }) => name !== 'dev' && name !== 'dir')
    .map((option) => ({ ...option, help: option.help.replace('.poly/', '$XDG_STATE_HOME/poly/PROJECT/') }));
  return { ...command, operands, options, examples: [] };
}

const overview = ({ name, folder }: Packaged, commands: readonly Command[]): string =>
  [
    `${name} runs the Poly program in ${folder}.`,
    `Usage: ${name} [COMMAND] [OPTIONS]\nWith no command, it is \`${name} run\`.`,
    ...byTask(commands),
    `Run \`${name} COMMAND --help\` for its options.`,
  ].join('\n\n');

function parsePackaged(program: Packaged, words: readonly string[]): Request {
  const { name, folder } = program;
  const commands = COMMANDS.filter(isForOperators).map(withoutFolder);
  const [first = '-', second] = words;
  if (isHelp(first) || (first === 'help' && !second)) return { kind: 'help', text: overview(program, commands) };
  const beforeOperands = words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
  if (beforeOperands.includes('--dev'))
    throw new UsageError(`${name} runs only what a person admitted, so it has no \`--dev\`.`);

  const request = parseArguments(first.startsWith('-') && first !== '-V' ? ['run', ...words] : words, commands);
  if (request.kind === 'version') return request;
  if (request.kind === 'help') return { ...request, text: request.text.replace('Usage: poly', () => `Usage: ${name}`) };
  const command = COMMANDS.find((each) => each.name === request.command.name) as Command;
  return {
    ...request,
    operands: DIR_OPERAND.test(command.operands.usage) ? [folder, ...request.operands] : request.operands,
    options: hasOption(command, 'dir') ? { ...request.options, dir: folder } : request.options,
  };
}

export const runPackaged = (program: Packaged): Promise<void> =>
  runInTerminal((words) => parsePackaged(program, words));
