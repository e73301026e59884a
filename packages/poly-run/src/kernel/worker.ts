// Does what is due. Any number of workers may share a store: each move looks again under its instance's lock, so of
// two that pick one row, the second finds nothing to do.

import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@poly-lang/core';
import type { Answer } from '../effects/attempt.ts';
import { RuntimeError } from '../errors.ts';
import { hasUnsealed, seal } from '../ledger/roots.ts';
import { createSentry } from '../operate/sentry.ts';
import type { RuntimeKey } from '../restore/runtime-key.ts';
import { type StoreTime, TIMER_MAX_MS } from '../store/time.ts';
import { type CourierParts, carry, stopwatch } from './courier.ts';
import { type Due, deliverMessage, fireTimer, postpone } from './deliveries.ts';
import { advance, LEASE_MS, type Permit, renew, settle } from './outbox.ts';
import type { Notice } from './results.ts';

const [POLL_MS, RENEW_MS, SEAL_MS, RETRY_MS, POSTPONE_MS] = [100, LEASE_MS / 4, 3000, 500, 30_000];
/** A failure that goes on, or comes back, is told of again after this long. */
const COMPLAINT_MS = 60_000;
const [ROWS_PER_ROUND, ATTEMPTS_AT_ONCE_MAX] = [128, 256];

export interface WorkerParts extends CourierParts {
  readonly time: StoreTime;
  readonly key: RuntimeKey;
  /** The kinds that this process's host program handles. */
  readonly hostKinds: () => readonly string[];
  readonly notify: (notice: Notice) => void;
}

export interface Worker {
  /** Takes up what is due, and says whether it found any. Attempts go on after it. */
  round(): Promise<boolean>;
  /** Settles when the attempts that are under way have been answered and recorded. */
  landed(): Promise<void>;
  /** Signs and anchors a root. */
  seal(): Promise<void>;
  /** Goes round until it is stopped. */
  start(): void;
  /** Something will be due this soon. */
  wake(inMs: number): void;
  /** Attempts still unanswered after the grace are recorded as in doubt. */
  stop(graceMs: number): Promise<void>;
}

const isStoreDown = (error: unknown): boolean =>
  error instanceof RuntimeError && (error.code === 'unavailable' || error.code === 'busy');

export function createWorker(parts: WorkerParts): Worker {
  const { context, guard, clock, time, key, hostKinds, notify } = parts;
  const { database, committer } = context;
  const sentry = createSentry(parts, notify);
  const flights = new Map<Permit, { readonly control: AbortController; readonly done: Promise<void> }>();
  const [stopping, stopped] = [new AbortController(), new AbortController()];
  // Each answer that waits for the store listens to it.
  setMaxListeners(0, stopped.signal);
  let [lastComplaint, complainedAt, wakeAt] = ['', 0, 0];
  let rouse: (() => void) | undefined;
  let loops: Promise<unknown> = Promise.resolve();

  function complain(error: unknown, instance?: string): void {
    const message = messageOf(error);
    if (message === lastComplaint && clock.elapsed() - complainedAt < COMPLAINT_MS) return;
    [lastComplaint, complainedAt] = [message, clock.elapsed()];
    notify({ level: 'error', code: 'worker-failed', message, instance });
  }

  const pause = (ms: number, { signal }: AbortController): Promise<void> =>
    sleep(Math.min(ms, TIMER_MAX_MS), undefined, { signal }).catch(() => {});

  /** The answer is kept while the store is down, since it may be the only word that the target acted. */
  async function report(permit: Permit, answer: Answer): Promise<void> {
    for (let isOver = false; !isOver; ) {
      try {
        if ('unauthorized' in answer && answer.unauthorized) await sentry.hold(permit, answer.unauthorized);
        return await committer.commit(settle(context, permit, answer));
      } catch (error) {
        complain(error, permit.intent.instance);
        isOver = !isStoreDown(error) || stopped.signal.aborted;
        if (!isOver) await pause(RETRY_MS, stopped);
      }
    }
  }

  function fly(permit: Permit, ageMs: () => number): void {
    const control = new AbortController();
    const done = carry(parts, permit, ageMs, control)
      .then((answer) => report(permit, answer))
      .finally(() => {
        if (flights.size >= ATTEMPTS_AT_ONCE_MAX) wake(0);
        flights.delete(permit);
      });
    flights.set(permit, { control, done });
  }

  async function findDue(): Promise<Due[]> {
    const { now, rules } = await time.read(database.reader);
    await sentry.look(rules).catch(complain);
    const kinds = hostKinds().map((kind) => JSON.stringify(kind));
    const room = rules.hold || guard.isHeld() ? 0 : Math.min(ROWS_PER_ROUND, ATTEMPTS_AT_ONCE_MAX - flights.size);
    const oldest = (table: Due['table'], condition: string, limit: string | number): string =>
      `SELECT * FROM (SELECT '${table}' AS "table", id, instance FROM poly_${table}
        WHERE due_at <= $1 ${condition} ORDER BY due_at, id LIMIT ${limit}) AS ${table}`;
    const handled = `AND (host_kind IS NULL ${kinds.map((_, at) => `OR host_kind = $${at + 3}`).join(' ')})`;
    const lists = [
      oldest('messages', '', ROWS_PER_ROUND),
      oldest('timers', '', ROWS_PER_ROUND),
      oldest('intents', handled, '$2'),
    ];
    return database.reader.all<Due>(lists.join(' UNION ALL '), [now, room, ...kinds]);
  }

  async function takeUp(due: Due, unsurveyed: unknown): Promise<void> {
    const ageMs = stopwatch(clock);
    try {
      if (due.table !== 'intents')
        return await committer.commit((due.table === 'timers' ? fireTimer : deliverMessage)(context, due));
      if (unsurveyed) throw unsurveyed;
      const own = [...flights.keys()].findLast(({ intent }) => intent.id === due.id);
      const permit = await committer.commit(advance(context, guard, due, own));
      if (permit) fly(permit, ageMs);
    } catch (error) {
      if (isStoreDown(error)) throw error;
      complain(error, due.instance);
      await committer.commit(postpone(due, POSTPONE_MS));
    }
  }

  async function round(): Promise<boolean> {
    const due = await findDue();
    // Anchors that cannot be read stop the intents, and not the timers and messages.
    const unsurveyed =
      due.some(({ table }) => table === 'intents') && (await guard.survey().catch((error: unknown) => error));
    const endings = await Promise.allSettled(due.map((each) => takeUp(each, unsurveyed)));
    const failed = endings.find((each) => each.status === 'rejected');
    if (failed) throw failed.reason;
    if (guard.isInDoubt()) await guard.refresh();
    return due.length > 0;
  }

  async function sealAll(): Promise<void> {
    // First, so that nothing is signed over a store that has gone back unseen.
    await guard.refresh();
    if (!(await hasUnsealed(database.reader))) return;
    for (let hasMore = true; hasMore; )
      hasMore = await committer.alone('shared', { name: 'root', instances: [], run: (work) => seal(work, key) });
    await guard.refresh();
  }

  async function renewLeases(): Promise<void> {
    await Promise.all([...flights.keys()].map((permit) => committer.commit(renew(permit))));
  }

  function wake(inMs: number): void {
    if (performance.now() + inMs >= wakeAt) return;
    wakeAt = performance.now() + inMs;
    rouse?.();
  }

  async function rest(): Promise<void> {
    while (!stopping.signal.aborted && performance.now() < wakeAt) {
      await new Promise<void>((resume) => {
        const timer = setTimeout(resume, Math.max(0, wakeAt - performance.now()));
        rouse = () => resume(clearTimeout(timer));
      });
    }
  }

  async function goRound(): Promise<void> {
    while (!stopping.signal.aborted) {
      wakeAt = performance.now() + POLL_MS;
      try {
        if (!(await round())) await rest();
      } catch (error) {
        complain(error);
        await pause(RETRY_MS, stopping);
      }
    }
  }

  async function every(ms: number, until: AbortController, job: () => Promise<void>): Promise<void> {
    for (await pause(ms, until); !until.signal.aborted; await pause(ms, until)) await job().catch(complain);
  }

  async function landed(): Promise<void> {
    await Promise.all([...flights.values()].map(({ done }) => done));
  }

  let renewing: Promise<void> | undefined;
  return {
    round,
    landed,
    seal: sealAll,
    wake,
    start() {
      loops = Promise.all([goRound(), every(SEAL_MS, stopping, sealAll)]);
      renewing = every(RENEW_MS, stopped, renewLeases);
    },
    async stop(graceMs) {
      stopping.abort();
      rouse?.();
      await loops;
      await Promise.race([landed(), pause(graceMs, stopped)]);
      stopped.abort();
      for (const { control } of flights.values()) control.abort('the runtime was closed before it was answered');
      await Promise.all([landed(), renewing]);
      await sealAll().catch(complain);
    },
  };
}
