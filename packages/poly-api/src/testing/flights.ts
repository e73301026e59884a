// Attempts under way. They run one at a time, so that a test goes the same way on every run, and it is known when all is still.
import { Failure, showDuration } from '@poly-lang/core';

/** The test's clock stands still while one runs, so its own timeout would never end it. */
const RUN_MS_MAX = 30_000;

export interface Flight {
  /** Lets others run until `until` calls back. Undefined if `signal` is aborted first. */
  park<Given>(signal: AbortSignal, until: (resume: (given: Given) => void) => () => void): Promise<Given | undefined>;
}

export interface Flights {
  /** Starts `work` at its turn, or as soon as `signal` is aborted. */
  add<Result>(kind: string, signal: AbortSignal, work: (flight: Flight) => Promise<Result>): Promise<Result>;
  /** Waits until the one that is running, or else the next, has ended or is parked. False if there is neither. */
  step(): Promise<boolean>;
}

export function createFlights(): Flights {
  const queued = new Set<() => void>();
  const running = new Map<Flight, string>();
  let onRest = (): void => {};

  async function add<Result>(
    kind: string,
    signal: AbortSignal,
    work: (flight: Flight) => Promise<Result>,
  ): Promise<Result> {
    // A handler may wait on several requests at once, and cannot end while any is parked.
    let [isOver, parkedCount] = [false, 0];
    function rest(): void {
      running.delete(flight);
      if (running.size === 0) onRest();
    }
    const flight: Flight = {
      park: (stop, until) =>
        new Promise((resolve) => {
          if (stop.aborted) return resolve(undefined);
          const abort = (): void => resume(undefined);
          function resume(given: Parameters<typeof resolve>[0]): void {
            forget();
            stop.removeEventListener('abort', abort);
            if (--parkedCount === 0 && !isOver) running.set(flight, kind);
            resolve(given);
          }
          const forget = until(resume);
          parkedCount++;
          stop.addEventListener('abort', abort);
          rest();
        }),
    };
    await flight.park<void>(signal, (resume) => {
      queued.add(resume);
      return () => queued.delete(resume);
    });
    // The runtime has stopped waiting for it.
    signal.addEventListener('abort', () => {
      isOver = true;
      rest();
    });
    if (signal.aborted) rest();
    try {
      return await work(flight);
    } finally {
      isOver = true;
      rest();
    }
  }

  async function step(): Promise<boolean> {
    const [next] = queued;
    if (running.size === 0) next?.();
    if (running.size === 0) return false;
    await new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => {
        const [kind] = running.values();
        const advice = "To leave a request unanswered, script 'hold'.";
        reject(
          new Failure(`The handler or script of ${kind} has not returned in ${showDuration(RUN_MS_MAX)}. ${advice}`),
        );
      }, RUN_MS_MAX);
      onRest = () => resolve(clearTimeout(timer));
    });
    return true;
  }
  return { add, step };
}
