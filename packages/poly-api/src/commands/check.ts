import { checkSources, type Environment } from '@poly-lang/check';
import { EXIT_CODES, showCount, showNumber, UsageError } from '@poly-lang/core';
import { readSources } from '@poly-lang/project';
import { renderCheck } from '@poly-lang/report';
import { environmentFor } from '../environment.ts';
import type { CheckProgress } from '../options.ts';
import type { Invocation, Runner } from './command.ts';
import { bytesFlag, countFlag, millisecondsFlag, settingsFlag, textFlag } from './flags.ts';
import { postponeOptimizer } from './optimizer.ts';

function progressLine({ machine, states, transitions, waiting }: CheckProgress, isSampled: boolean): string {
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

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, mayRead, color } = invocation;
  const limits = {
    maxStates: countFlag(invocation, 'max-states'),
    maxMemoryBytes: bytesFlag(invocation, 'max-memory'),
    timeoutMs: millisecondsFlag(invocation, 'timeout'),
    threads: countFlag(invocation, 'threads'),
    sample: countFlag(invocation, 'sample'),
    seed: seedFlag(invocation),
  };
  const set = settingsFlag(invocation);
  const views = options.html !== undefined || options.sarif ? await import('./check-views.ts') : undefined;
  await views?.refuseBadViews(invocation);
  const paths = operands.length > 0 ? operands : ['.'];
  const sources = readSources(paths, cwd, mayRead).map((source) => ({ ...source, set }));
  const onProgress = (progress: CheckProgress): void =>
    invocation.onProgress(progressLine(progress, limits.sample !== undefined));
  const environment = (): Environment => environmentFor({ ...limits, signal: invocation.signal, onProgress });
  const first = environment();
  // After the last builtin is loaded: a changed flag makes V8 refuse Node's own cache of them.
  postponeOptimizer();
  const result = await checkSources(sources, first);
  const plain = { exitCode: EXIT_CODES[result.verdict], json: result, text: () => renderCheck(result, sources, color) };
  return views ? views.withViews(plain, { result, sources, invocation, environment }) : plain;
};
