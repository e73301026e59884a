import { showCount, showNumber, UsageError } from '@poly-lang/core';
import type { CheckOptions, CheckProgress } from '../options.ts';
import type { Invocation } from './command.ts';
import { bytesFlag, countFlag, millisecondsFlag, textFlag } from './flags.ts';

export type CheckLimits = Omit<CheckOptions, 'set' | 'signal' | 'onProgress'>;

export function progressLine({ machine, states, transitions, waiting }: CheckProgress, isSampled: boolean): string {
  const stage = waiting > 0 ? `${showNumber(waiting)} ${isSampled ? 'to go' : 'to explore'}` : 'judging runs';
  return `${machine}: ${showCount(states, 'state')}, ${showCount(transitions, 'transition')}, ${stage}`;
}

function seedFlag(invocation: Invocation): number | undefined {
  const given = textFlag(invocation, 'seed');
  if (given === undefined) return undefined;
  if (invocation.options.sample === undefined)
    throw new UsageError('`--seed` chooses the runs of `--sample N`. Give that too.');
  if (/^\d{1,15}$/.test(given)) return Number(given);
  throw new UsageError(`\`--seed\` takes a whole number of up to 15 digits, not \`${given}\`.`);
}

export const limitsFlags = (invocation: Invocation): CheckLimits => ({
  maxStates: countFlag(invocation, 'max-states'),
  maxMemoryBytes: bytesFlag(invocation, 'max-memory'),
  timeoutMs: millisecondsFlag(invocation, 'timeout'),
  threads: countFlag(invocation, 'threads'),
  sample: countFlag(invocation, 'sample'),
  seed: seedFlag(invocation),
});
