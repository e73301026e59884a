import { Worker } from 'node:worker_threads';
import type { Program } from './program.ts';
import type { Order, Report, Settings } from './protocol.ts';

export interface Searcher {
  /** Gives the function that cancels it, after which nothing more is reported. */
  readonly start: (program: Program, name: string, onReport: (report: Report) => void) => () => void;
  readonly close: () => void;
}

/** The thread starts with the first search, and again after it has died. */
export function createSearcher(settings: Settings): Searcher {
  const listeners = new Map<number, (report: Report) => void>();
  let worker: Worker | undefined;
  let lastId = 0;

  function deliver(report: Report): void {
    const listener = listeners.get(report.id);
    if (report.kind !== 'progress') listeners.delete(report.id);
    listener?.(report);
  }

  function send(order: Order): void {
    worker ??= new Worker(new URL('./agent-search-thread.js', import.meta.url), { workerData: settings, execArgv: [] })
      .on('message', deliver)
      .on('error', ({ message }: Error) => {
        worker = undefined;
        for (const id of [...listeners.keys()]) deliver({ id, kind: 'failure', cause: message });
      });
    worker.postMessage(order);
  }

  return {
    start(program, name, onReport) {
      const id = ++lastId;
      listeners.set(id, onReport);
      send({ id, program, name });
      return () => {
        if (listeners.delete(id)) send({ id });
      };
    },
    close() {
      listeners.clear();
      void worker?.terminate();
    },
  };
}
