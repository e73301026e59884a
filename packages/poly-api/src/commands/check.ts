import { checkSources, type Environment } from '@poly-lang/check';
import { EXIT_CODES } from '@poly-lang/core';
import { readSources } from '@poly-lang/project';
import { renderCheck } from '@poly-lang/report';
import { environmentFor } from '../environment.ts';
import type { CheckProgress } from '../options.ts';
import { limitsFlags, progressLine } from './check-flags.ts';
import type { Runner } from './command.ts';
import { settingsFlag } from './flags.ts';
import { postponeOptimizer } from './optimizer.ts';

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, mayRead, color } = invocation;
  const limits = limitsFlags(invocation);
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
