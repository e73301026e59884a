import { checkSources } from '@poly-lang/check';
import { EXIT_CODES, showCount, showNumber } from '@poly-lang/core';
import { readSources } from '@poly-lang/project';
import { renderCheck } from '@poly-lang/report';
import { environmentFor } from '../environment.ts';
import type { CheckProgress } from '../options.ts';
import type { Runner } from './command.ts';
import { bytesFlag, countFlag, millisecondsFlag, settingsFlag } from './flags.ts';

function progressLine({ machine, states, transitions, waiting }: CheckProgress): string {
  const stage = waiting > 0 ? `${showNumber(waiting)} to explore` : 'judging runs';
  return `${machine}: ${showCount(states, 'state')}, ${showCount(transitions, 'transition')}, ${stage}`;
}

export const run: Runner = async (invocation) => {
  const { operands, cwd, color } = invocation;
  const limits = {
    maxStates: countFlag(invocation, 'max-states'),
    maxMemoryBytes: bytesFlag(invocation, 'max-memory'),
    timeoutMs: millisecondsFlag(invocation, 'timeout'),
    threads: countFlag(invocation, 'threads'),
  };
  const set = settingsFlag(invocation);
  const sources = readSources(operands.length > 0 ? operands : ['.'], cwd).map((source) => ({ ...source, set }));
  const onProgress = (progress: CheckProgress): void => invocation.onProgress(progressLine(progress));
  const environment = environmentFor({ ...limits, signal: invocation.signal, onProgress });
  const result = await checkSources(sources, environment);
  return { exitCode: EXIT_CODES[result.verdict], json: result, text: () => renderCheck(result, sources, color) };
};
