import { Worker } from 'node:worker_threads';
import { Failure } from '@poly-lang/core';
import type { Answer } from '../tool.ts';
import { failureAnswer, type Job, type Report } from './job.ts';

/** More calls wait their turn. */
const THREADS_MAX = 8;
/** For a thread that is cancelled or done to end its child processes. It is then stopped where it is. */
const GRACE_MS = 10_000;

type Progress = (line: string) => void;

export interface Threads {
  readonly run: (job: Job, signal: AbortSignal, onProgress: Progress) => Promise<Answer>;
  /** Settles when no thread is left. */
  readonly idle: () => Promise<unknown>;
}

/** Settles once the thread has ended. */
function runInThread(job: Job, signal: AbortSignal, onProgress: Progress): Promise<Answer> {
  const entry = new URL('./agent-mcp-thread.js', import.meta.url);
  const worker = new Worker(entry, { workerData: job, execArgv: [], stdout: true });
  // Standard output is the protocol's.
  worker.stdout.on('data', (chunk) => process.stderr.write(chunk));
  let answer = failureAnswer(new Failure('The command was stopped before it had an answer.'));
  const stopLater = (): void => void setTimeout(() => worker.terminate(), GRACE_MS).unref();
  signal.addEventListener('abort', () => {
    worker.postMessage('cancel');
    stopLater();
  });
  worker.on('message', (report: Report) => {
    if (report.kind === 'progress') return onProgress(report.line);
    answer = report.answer;
    stopLater();
  });
  worker.on('error', (error) => {
    answer = failureAnswer(error);
  });
  return new Promise((resolve) => worker.on('exit', () => resolve(answer)));
}

export function createThreads(): Threads {
  const running = new Set<Promise<Answer>>();
  return {
    async run(job, signal, onProgress) {
      while (running.size >= THREADS_MAX) await Promise.race(running);
      signal.throwIfAborted();
      const call: Promise<Answer> = runInThread(job, signal, onProgress).finally(() => running.delete(call));
      running.add(call);
      return call;
    },
    idle: () => Promise.all(running),
  };
}
