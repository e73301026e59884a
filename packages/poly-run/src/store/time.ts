// The store's time is the clock plus a lead, which grows by as much as the clock is ever seen to go back. So it never
// goes back and never stands still: a window that is counted in it cannot outlast the real one.
import { randomInt } from 'node:crypto';
import type { Database, Session } from './database.ts';
import type { Rules } from './rules.ts';

export interface Clock {
  /** Milliseconds since 1970. It may jump. */
  now(): number;
  /** Milliseconds since some start. It never jumps. */
  elapsed(): number;
  /** For a clock that keeps its own timeouts, as a test's does. Gives a function that cancels it. */
  alarm?(ms: number, ring: () => void): () => void;
}

/** `setTimeout` fires at once for more. */
export const TIMER_MAX_MS = 2 ** 31 - 1;

/** Gives a function that cancels it. */
export function setAlarm(clock: Clock | undefined, ms: number, ring: () => void): () => void {
  if (clock?.alarm) return clock.alarm(ms, ring);
  const timer = setTimeout(ring, Math.min(ms, TIMER_MAX_MS));
  return () => clearTimeout(timer);
}

export const SYSTEM_CLOCK: Clock = { now: () => Date.now(), elapsed: () => performance.now() };

/** Workers note the time in different rows, so that their commits do not wait for each other. */
const SLOTS = 64;
/** A smaller difference between the two clocks is drift, and not a jump. */
const DRIFT_MS = 1000;

export interface Moment {
  readonly now: number;
  /** How far the store's time is ahead of the clock. */
  readonly aheadMs: number;
  readonly rules: Rules;
}

export interface StoreTime {
  read(session: Session): Promise<Moment>;
  note(session: Session, moment: Moment): Promise<unknown>;
}

/** `clock` stands in for the database's own, where that has one. */
export function storeTime(database: Database, clock?: Clock): StoreTime {
  const slot = randomInt(SLOTS);
  const local = clock ?? SYSTEM_CLOCK;
  const clockSql = (!clock && database.clockSql) || 'NULL';
  const sql = `SELECT rules, ${clockSql} AS clock, (SELECT max(latest) FROM poly_clocks) AS latest,
    (SELECT max(ahead) FROM poly_clocks) AS ahead FROM poly_store`;
  type Read = { rules: string } & Record<'clock' | 'latest' | 'ahead', number | null>;
  let last: { readonly now: number; readonly elapsed: number; readonly aheadMs: number } | undefined;

  return {
    async read(session) {
      const [before, asked] = [last, local.elapsed()];
      const [row] = await session.all<Read>(sql);
      const time = Math.floor(row.clock ?? local.now());
      const shown = time + Math.max(row.ahead ?? 0, before?.aheadMs ?? 0);
      const expected = before ? Math.floor(before.now + asked - before.elapsed) : 0;
      const now = Math.max(shown < expected - DRIFT_MS ? expected : shown, row.latest ?? 0);
      last = { now, elapsed: local.elapsed(), aheadMs: now - time };
      return { now, aheadMs: now - time, rules: JSON.parse(row.rules) as Rules };
    },
    note: (session, { now, aheadMs }) =>
      session.run(
        `INSERT INTO poly_clocks VALUES ($1, $2, $3) ON CONFLICT (slot) DO UPDATE SET latest = excluded.latest,
          ahead = excluded.ahead WHERE poly_clocks.latest <= excluded.latest`,
        [slot, now, aheadMs],
      ),
  };
}
