import type { Worker } from 'node:worker_threads';
import type { RemoteValidator, ValidationJob } from '@poly-lang/check';

/** A thread says `ready` once, and then answers each batch in turn. */
export type Reply = 'ready' | number;

/** A thread that cannot start, or dies, costs only speed: the search's own thread does its work. */
export function startValidator(job: ValidationJob): RemoteValidator {
  const waiting: { resolve: (invalid: number) => void; reject: (cause: unknown) => void }[] = [];
  let ready: Worker | null = null;
  const fail = (cause: unknown): void => {
    ready = null;
    for (const { reject } of waiting.splice(0)) reject(cause);
  };
  // Loaded on demand, because a small check never needs it.
  const started = import('node:worker_threads').then(({ Worker }) => {
    const worker = new Worker(new URL('./validator.js', import.meta.url), { workerData: job, execArgv: [] });
    worker.on('error', fail).on('exit', fail);
    return worker.on('message', (reply: Reply) => {
      if (reply === 'ready') ready = worker;
      else waiting.shift()?.resolve(reply);
    });
  });
  started.catch(fail);
  return {
    isReady: () => ready !== null,
    firstInvalid: (words) =>
      new Promise((resolve, reject) => {
        waiting.push({ resolve, reject });
        ready?.postMessage(words);
      }),
    stop: () => void started.then((worker) => worker.terminate()).catch(fail),
  };
}
