import { type GradeProgress, gradeSources } from '@poly-lang/check/grade';
import { EXIT_CODES, showCount, showNumber } from '@poly-lang/core';
import { readSources } from '@poly-lang/project';
import { environmentFor } from '../environment.ts';
import type { CheckProgress } from '../options.ts';
import type { Runner } from './command.ts';
import { bytesFlag, countFlag, millisecondsFlag, settingsFlag } from './flags.ts';
import { minFlag } from './grade-flags.ts';
import { gradeText } from './grade-text.ts';

export const run: Runner = async (invocation) => {
  const { operands, cwd, mayRead, color } = invocation;
  const min = minFlag(invocation);
  const limits = {
    maxStates: countFlag(invocation, 'max-states'),
    maxMemoryBytes: bytesFlag(invocation, 'max-memory'),
    timeoutMs: millisecondsFlag(invocation, 'timeout'),
    threads: countFlag(invocation, 'threads'),
  };
  const set = settingsFlag(invocation);
  const paths = operands.length > 0 ? operands : ['.'];
  const sources = readSources(paths, cwd, mayRead).map((source) => ({ ...source, set }));
  let stage = 'checking the original';
  const onMutant = ({ file, mutant, mutants }: GradeProgress): void => {
    stage = `${file}: mutant ${showNumber(mutant)} of ${showNumber(mutants)}`;
    invocation.onProgress(stage);
  };
  const onProgress = ({ states }: CheckProgress): void =>
    invocation.onProgress(`${stage}, ${showCount(states, 'state')}`);
  const environment = environmentFor({ ...limits, signal: invocation.signal, onProgress });
  const result = await gradeSources(sources, environment, { min, onMutant });
  return { exitCode: EXIT_CODES[result.verdict], json: result, text: () => gradeText(result, sources, color) };
};
