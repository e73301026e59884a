// Handlers run on threads, one attempt to a thread, so that any of them can be stopped whatever it is doing, and takes
// no other with it. None is started until a handler is run.
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf, showDuration } from '@poly-lang/core';
import { installRoot } from '@poly-lang/pins/root';
import { BUSY_MAX_MS, type Order, stopped, type Turn } from './protocol.ts';

const THREADS_MAX = 32;
const IDLE_MS = 30_000;

/** A thread, lent for one attempt. */
export interface Loan {
  /** One at a time. */
  turn(order: Order): Promise<Turn>;
  /** A thread that is still computing, or was stopped, is destroyed. */
  giveBack(): void;
}

export interface Pool {
  /** Or why there is none. */
  borrow(signal: AbortSignal): Promise<Loan | string>;
  close(): Promise<void>;
}

function lend(worker: Worker): Loan {
  let leftMs = BUSY_MAX_MS;
  let last: Turn | undefined;
  let resolveTurn: ((turn: Turn) => void) | undefined;
  let watchdog: NodeJS.Timeout | undefined;

  function onTurn(turn: Turn | 'ready'): void {
    if (turn === 'ready' || last?.end) return;
    clearTimeout(watchdog);
    leftMs -= turn.busyMs;
    last = turn;
    resolveTurn?.(turn);
    resolveTurn = undefined;
  }
  const onExit = (): void => onTurn(stopped('lost its thread'));
  const overrun = (): void => onTurn(stopped(`computed for over ${showDuration(BUSY_MAX_MS)}`));
  worker.on('message', onTurn).on('exit', onExit);

  return {
    turn: (order) =>
      new Promise((resolve) => {
        const before = last;
        if (last?.end) return resolve(last);
        resolveTurn = resolve;
        if (leftMs <= 0) return overrun();
        // If it is the service that was slow, the thread's message is waiting, and is read first.
        watchdog = setTimeout(() => setImmediate(() => last === before && overrun()), leftMs);
        worker.postMessage(order);
      }),
    giveBack(): void {
      clearTimeout(watchdog);
      worker.off('message', onTurn).off('exit', onExit);
      if (resolveTurn || last?.end?.kind === 'stopped') void worker.terminate();
      else worker.postMessage('reset');
    },
  };
}

export function createPool(): Pool {
  const workers = new Set<Worker>();
  /** With the timer that ends each. */
  const idle = new Map<Worker, NodeJS.Timeout>();
  const waiting = new Set<(loan: Loan | string) => void>();
  let starting: Worker | undefined;
  let isClosed = false;

  function turnAway(reason: string): void {
    for (const waiter of waiting) waiter(reason);
  }

  function forget(worker: Worker): void {
    clearTimeout(idle.get(worker));
    idle.delete(worker);
  }

  function start(): void {
    const entry = join(installRoot(), 'dist', 'handler-thread.js');
    const worker = new Worker(entry, { execArgv: [], env: {} });
    let cause = 'it ended';
    workers.add(worker);
    starting = worker;
    worker.on('message', (message: Turn | 'ready') => {
      if (message !== 'ready' || isClosed) return;
      if (starting === worker) starting = undefined;
      const retire = (): void => {
        forget(worker);
        void worker.terminate();
      };
      idle.set(worker, setTimeout(retire, IDLE_MS).unref());
      worker.unref();
      serve();
    });
    worker.on('error', (error) => {
      cause = messageOf(error).split('\n')[0];
    });
    worker.on('exit', () => {
      workers.delete(worker);
      forget(worker);
      if (starting === worker) {
        starting = undefined;
        turnAway(`no thread could be started for its handler: ${cause}`);
      }
      serve();
    });
  }

  /** Threads start one by one, since most handlers end sooner than a thread starts. */
  function serve(): void {
    for (const waiter of waiting) {
      // The latest, so that spare ones grow old.
      const worker = [...idle.keys()].at(-1);
      if (!worker) break;
      forget(worker);
      worker.ref();
      waiter(lend(worker));
    }
    if (waiting.size === 0 || starting || workers.size >= THREADS_MAX) return;
    try {
      start();
    } catch (error) {
      turnAway(`no thread could be started for its handler: ${messageOf(error)}`);
    }
  }

  return {
    borrow: (signal) =>
      new Promise((resolve) => {
        if (isClosed || signal.aborted) return resolve('it was stopped before its handler could start');
        const onAbort = (): void => waiter('no thread was free for its handler in time');
        function waiter(loan: Loan | string): void {
          waiting.delete(waiter);
          signal.removeEventListener('abort', onAbort);
          resolve(loan);
        }
        signal.addEventListener('abort', onAbort);
        waiting.add(waiter);
        serve();
      }),
    async close(): Promise<void> {
      isClosed = true;
      turnAway('it was stopped before its handler could start');
      await Promise.all([...workers].map((worker) => worker.terminate()));
    },
  };
}
