// Commits moves in groups: all that are waiting share one transaction, and one wait for the disk.
import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises';
import { RuntimeError } from '../errors.ts';
import type { LedgerEvent } from '../ledger/events.ts';
import { Conflict, type Database } from './database.ts';
import type { Table } from './rows.ts';
import type { StoreTime } from './time.ts';
import { Work } from './work.ts';

const [GROUP_MAX, WAITING_MAX, RACES_MAX] = [256, 100_000, 100];

const MOVE_NAMES = [
  ...(['build', 'anchor', 'create', 'body', 'step', 'attempt', 'lease', 'answer', 'message', 'timer', 'root'] as const),
  ...(['upgrade', 'reconcile', 'erase', 'record'] as const),
] as const;

export type MoveName = (typeof MOVE_NAMES)[number];

/** The points at which a test may force a crash. */
export const BOUNDARIES = [
  ...MOVE_NAMES.flatMap((name) => [`${name}:before-commit`, `${name}:after-commit`] as const),
  ...(['attempt:before-send', 'attempt:after-send'] as const),
];

export type Boundary = (typeof BOUNDARIES)[number];

export type Read = readonly [table: Table, id: string];

export interface Move<Result> {
  readonly name: MoveName;
  /** The instances that it may write to. */
  readonly instances: readonly string[];
  /** Rows that it will read, to be fetched with those of its group. */
  readonly reads?: readonly Read[];
  /** More of them, which it can tell only from the first. It writes nothing, and a failure is left for `run` to meet. */
  thenReads?(work: Work): Promise<readonly Read[]>;
  /** It runs again if its transaction loses a race, so it acts on nothing but `work`. */
  run(work: Work): Promise<Result>;
}

export interface Committed {
  readonly events: readonly LedgerEvent[];
  /** How long until something that was written needs a worker. */
  readonly dueInMs: number;
}

export interface Committer {
  /** Settles once the move is durable. A move that throws writes nothing. */
  commit<Result>(move: Move<Result>): Promise<Result>;
  /** A transaction of its own, which may write through `work.session`. An exclusive one may change the rules. */
  alone<Result>(mode: 'shared' | 'exclusive', move: Move<Result>): Promise<Result>;
  /** Settles when nothing is waiting. */
  drain(): Promise<void>;
}

export interface CommitterParts {
  readonly database: Database;
  readonly time: StoreTime;
  readonly onBoundary: (boundary: Boundary) => void;
  readonly onCommit: (committed: Committed) => void;
}

interface Waiting {
  readonly move: Move<unknown>;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
}

type Ending = { readonly result: unknown; readonly wrote: boolean } | { readonly error: unknown };

/** After one of these the transaction cannot go on. */
export const spoilsAll = (error: unknown): boolean =>
  error instanceof Conflict || (error instanceof RuntimeError && error.code === 'unavailable');

async function fetchAll(work: Work, reads: readonly Read[]): Promise<void> {
  for (const table of new Set(reads.map(([name]) => name)))
    await work.prefetch(
      table,
      reads.flatMap(([name, id]) => (name === table ? [id] : [])),
    );
}

async function runAll(work: Work, moves: readonly Move<unknown>[], isAlone: boolean): Promise<Ending[]> {
  await fetchAll(
    work,
    moves.flatMap((move) => move.reads ?? []),
  );
  const later: Read[] = [];
  for (const { thenReads } of moves) {
    try {
      if (thenReads) later.push(...(await thenReads(work)));
    } catch (error) {
      if (spoilsAll(error)) throw error;
    }
  }
  await fetchAll(work, later);
  const endings: Ending[] = [];
  for (const move of moves) {
    try {
      endings.push(await work.atomically(() => move.run(work)));
    } catch (error) {
      if (isAlone || spoilsAll(error)) throw error;
      endings.push({ error });
    }
  }
  return endings;
}

export function createCommitter({ database, time, onBoundary, onCommit }: CommitterParts): Committer {
  async function transact(
    mode: 'shared' | 'exclusive',
    moves: readonly Move<unknown>[],
    isAlone: boolean,
  ): Promise<Ending[]> {
    const { endings, names, committed } = await database.transaction(mode, async (session) => {
      const work = await Work.begin(
        session,
        time,
        moves.flatMap(({ instances }) => instances),
      );
      const endings = await runAll(work, moves, isAlone);
      const writers = moves.filter((_, at) => isAlone || ('wrote' in endings[at] && endings[at].wrote));
      const names = new Set(writers.map(({ name }) => name));
      const committed = { events: work.links.map(({ event }) => event), dueInMs: work.earliestDue() - work.now };
      if ((await work.flush()) || isAlone) await time.note(session, work.moment);
      for (const name of names) onBoundary(`${name}:before-commit`);
      return { endings, names, committed };
    });
    for (const name of names) onBoundary(`${name}:after-commit`);
    onCommit(committed);
    return endings;
  }

  async function untilWon(attempt: () => Promise<Ending[]>): Promise<Ending[]> {
    for (let races = 0; races < RACES_MAX; races++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Conflict)) throw error;
        if (races > 0) await sleep(Math.random() * races);
      }
    }
    throw new RuntimeError('busy', 'Other workers kept changing the same rows, and nothing was done. Try again.');
  }

  const waiting: Waiting[] = [];
  let running: Promise<void> | undefined;

  async function commitGroup(group: readonly Waiting[]): Promise<void> {
    const moves = group.map(({ move }) => move);
    const endings = await untilWon(() => transact('shared', moves, false)).catch((error: unknown) => {
      // Those behind would each wait as long for a store that is down.
      if (spoilsAll(error)) for (const { reject } of waiting.splice(0)) reject(error);
      return group.map((): Ending => ({ error }));
    });
    for (const [at, ending] of endings.entries()) {
      if ('error' in ending) group[at].reject(ending.error);
      else group[at].resolve(ending.result);
    }
  }

  async function commitWaiting(): Promise<void> {
    // A turn of the event loop lets the callers of the last group join the next.
    for (await turn(); waiting.length > 0; await turn()) await commitGroup(waiting.splice(0, GROUP_MAX));
    running = undefined;
  }

  return {
    commit: <Result>(move: Move<Result>) =>
      new Promise<Result>((resolve, reject) => {
        if (waiting.length >= WAITING_MAX)
          throw new RuntimeError('busy', `${WAITING_MAX} calls are waiting for the store. Await some, and try again.`);
        waiting.push({ move, resolve: resolve as Waiting['resolve'], reject });
        running ??= commitWaiting();
      }),
    async alone<Result>(mode: 'shared' | 'exclusive', move: Move<Result>) {
      const [ending] = await untilWon(() => transact(mode, [move], true));
      return (ending as { result: Result }).result;
    },
    async drain() {
      while (running) await running;
    },
  };
}
