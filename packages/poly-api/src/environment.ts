// What the check is given of this computer: a clock, threads, memory and the standard library.
import { availableParallelism, freemem, totalmem } from 'node:os';
import type { Environment } from '@poly-lang/check';
import { UsageError } from '@poly-lang/core';
import { readStandardLibrary } from '@poly-lang/project';
import { loadHints, loadPolicyCheck } from './commands/on-demand.ts';
import type { CheckOptions } from './options.ts';
import { startValidator } from './threads.ts';

/** One thread searches, and it cannot keep more than about three others busy. */
const DEFAULT_THREADS_MAX = 4;
const THREADS_MAX = 64;
const PROGRESS_INTERVAL_MS = 100;

/** The other half is for Node, and for tables that have been outgrown and not yet collected. */
function defaultMemoryBytes(): number {
  // Elsewhere "free" leaves out the file cache, and says little.
  const available = process.platform === 'linux' ? freemem() : totalmem();
  return Math.min(available, process.constrainedMemory() || available) / 2;
}

export function environmentFor(options: CheckOptions): Environment {
  for (const name of ['maxStates', 'maxMemoryBytes', 'timeoutMs', 'threads', 'sample'] as const) {
    const value = options[name];
    if (value !== undefined && !(typeof value === 'number' && value >= 1))
      throw new UsageError(`\`${name}\` must be a number, and at least 1.`);
  }
  const { sample, seed = 1 } = options;
  if (!Number.isSafeInteger(seed) || seed < 0) throw new UsageError('`seed` must be a whole number, 0 or more.');
  const {
    maxStates = Number.POSITIVE_INFINITY,
    maxMemoryBytes = defaultMemoryBytes(),
    timeoutMs = Number.POSITIVE_INFINITY,
  } = options;
  const threads = Math.min(
    THREADS_MAX,
    Math.floor(options.threads ?? Math.min(DEFAULT_THREADS_MAX, availableParallelism())),
  );
  const startedMs = process.uptime() * 1000;
  const elapsedMs = (): number => process.uptime() * 1000 - startedMs;
  let reportedMs = 0;
  return {
    limits: { maxStates: Math.floor(maxStates), maxMemoryBytes, timeoutMs },
    host: {
      elapsedMs,
      breathe: () => new Promise((resume) => setImmediate(resume)),
      interrupted: () => options.signal?.aborted ?? false,
    },
    threads: { count: threads - 1, start: startValidator },
    library: readStandardLibrary(),
    sample: sample === undefined ? undefined : { runs: Math.floor(sample), seed },
    pairPolicies: async (inputs) => (await loadPolicyCheck()).pair(inputs),
    withHints: async (text, problems) => (await loadHints()).withHints(text, problems),
    onProgress(progress) {
      if (elapsedMs() - reportedMs < PROGRESS_INTERVAL_MS) return;
      reportedMs = elapsedMs();
      options.onProgress?.(progress);
    },
  };
}
