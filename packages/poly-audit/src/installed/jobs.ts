// Orders the checks of packages so that no thread waits: large archives go to other threads as soon as they are found,
// and this one takes a small archive whenever it has nothing else to do.
import { availableParallelism } from 'node:os';
import { isSlowToUnpack } from '@poly-lang/pins/npm';
import type { Lookup } from '../archives/store.ts';
import type { Pinned } from '../locks/model.ts';
import { type Bench, checkPackage, type Outcome } from './package.ts';

export interface Job {
  /** They pin the same archive. */
  readonly entries: readonly Pinned[];
  readonly folders: readonly string[];
  readonly lookUp: () => Lookup;
}

/** Of the archives that other threads have. Each is several times larger once unpacked. */
const RUNNING_BYTES_MAX = 8 * 1024 * 1024;
/** More would take the processor from this thread, which has the most to do. */
const RUNNING_MAX = Math.min(availableParallelism() + 1, 8);
const WAITING_BYTES_MAX = 8 * 1024 * 1024;
const PROGRESS_MS = 100;

export async function runJobs(
  bench: Bench,
  jobs: readonly Job[],
  onProgress: (line: string) => void,
): Promise<Outcome[]> {
  const outcomes: Outcome[][] = jobs.map(() => []);
  const running = new Set<Promise<void>>();
  const waiting: (() => Promise<void>)[] = [];
  let [runningBytes, waitingBytes, done, shownAt] = [0, 0, 0, 0];

  async function check(at: number, lookup: Lookup): Promise<void> {
    const { entries, folders } = jobs[at];
    if (Date.now() - shownAt > PROGRESS_MS) {
      shownAt = Date.now();
      onProgress(`${bench.lockfile.path}: ${done} of ${jobs.length} packages, now ${entries[0].name}`);
    }
    outcomes[at] = await checkPackage(bench, entries, folders, lookup);
    done++;
  }

  async function advance(): Promise<void> {
    const small = waiting.shift();
    if (!small) return Promise.race(running);
    await small();
    // What other threads have finished is handed over only between turns of the event loop.
    if (running.size > 0) await new Promise(setImmediate);
  }

  for (const [at, { lookUp }] of jobs.entries()) {
    const lookup = lookUp();
    const bytes = (lookup.archive?.bytes.length ?? 0) + (lookup.rival?.bytes.length ?? 0);
    if (lookup.archive && isSlowToUnpack(lookup.archive.bytes)) {
      while (running.size >= RUNNING_MAX || (running.size > 0 && runningBytes + bytes > RUNNING_BYTES_MAX))
        await advance();
      runningBytes += bytes;
      const job: Promise<void> = check(at, lookup).then(() => {
        runningBytes -= bytes;
        running.delete(job);
      });
      running.add(job);
    } else {
      waitingBytes += bytes;
      waiting.push(() => {
        waitingBytes -= bytes;
        return check(at, lookup);
      });
      while (waitingBytes > WAITING_BYTES_MAX) await advance();
    }
  }
  while (running.size + waiting.length > 0) await advance();
  return outcomes.flat();
}
