import { EXIT_CODES, EXIT_FAILURE, printable, UsageError } from '@poly-lang/core';
import { type MineOptions, MiningFailure, mine, renderMine } from '@poly-lang/mine';
import { environmentFor } from '../environment.ts';
import type { Invocation, Runner } from './command.ts';
import { settingsFlag } from './flags.ts';

type Options = Invocation['options'];

function textOf(options: Options, flag: string): string | undefined {
  if (options[flag] === '') throw new UsageError(`\`--${flag}\` needs a value; see \`poly mine --help\`.`);
  return options[flag]?.toString();
}

function choiceOf<Choice extends string>(
  options: Options,
  flag: string,
  choices: readonly Choice[],
): Choice | undefined {
  const given = textOf(options, flag);
  const choice = choices.find((each) => each === given?.toLowerCase());
  if (given === undefined || choice) return choice;
  throw new UsageError(`\`--${flag}\` takes one of ${choices.join(', ')}, not \`${given}\`.`);
}

function confidenceOf(options: Options): number | undefined {
  const given = textOf(options, 'confidence');
  if (given === undefined) return undefined;
  const share = given.endsWith('%') ? Number(given.slice(0, -1)) / 100 : Number(given);
  if (share >= 0.5 && share < 1) return share;
  throw new UsageError(
    `\`--confidence\` takes a number from 0.5 to below 1, such as 0.95, not \`${given}\`. For rules that no case breaks, pass \`--exact\`.`,
  );
}

function optionsOf(invocation: Invocation): MineOptions {
  const { options, cwd, mayRead, onProgress } = invocation;
  if (options.machine !== undefined && options.against === undefined)
    throw new UsageError('`--machine` picks a machine of the program that `--against` names; pass that too.');
  if (options.set !== undefined && options.against === undefined)
    throw new UsageError('`--set` changes a constant of the program that `--against` names; pass that too.');
  if (options.time !== undefined && options['file-order'])
    throw new UsageError('Pass `--time` or `--file-order`, not both.');
  return {
    cwd,
    mayRead,
    onProgress,
    out: textOf(options, 'out'),
    against: textOf(options, 'against'),
    machine: textOf(options, 'machine'),
    set: settingsFlag(invocation),
    confidence: confidenceOf(options),
    exact: options.exact === true,
    case: textOf(options, 'case'),
    activity: textOf(options, 'activity'),
    time: textOf(options, 'time'),
    person: textOf(options, 'person'),
    fileOrder: options['file-order'] === true,
    dates: choiceOf(options, 'dates', ['dmy', 'mdy', 'ymd']),
    decimal: choiceOf(options, 'decimal', ['point', 'comma']),
    skipBroken: options['skip-broken'] === true,
    prepare: () => ({ signal: invocation.signal, environment: environmentFor({ signal: invocation.signal }) }),
  };
}

export const run: Runner = async (invocation) => {
  try {
    const result = await mine(invocation.operands[0], optionsOf(invocation));
    return { exitCode: EXIT_CODES[result.verdict], json: result, text: () => renderMine(result, invocation.color) };
  } catch (error) {
    // A program that reads the JSON needs the record of a launch that failed, too.
    if (!(error instanceof MiningFailure && invocation.options.json)) throw error;
    const { message, launches } = error;
    return { exitCode: EXIT_FAILURE, json: { error: message, launches }, text: () => printable(message) };
  }
};
