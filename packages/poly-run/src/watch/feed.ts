// The store's events in one order. Steps do not make that order, which would have them all wait for one counter:
// readers do, by numbering committed events in `poly_feed`, one reader at a time.
import { randomBytes } from 'node:crypto';
import { setImmediate as turn } from 'node:timers/promises';
import { RuntimeError } from '../errors.ts';
import type { LedgerEvent } from '../ledger/events.ts';
import { Conflict, type Database, type Session } from '../store/database.ts';
import type { FeedEvent } from './feed-event.ts';
import { findUnlisted, type Unlisted } from './unlisted.ts';

const PAGE_EVENTS = 500;
const FEED_COLUMNS = [
  ['number', 'bigint'],
  ['batch', 'text'],
  ['instance', 'text'],
  ['position', 'bigint'],
] as const;

/** A batch's name is random, so another store, or this one after a restore, has the same number under another. */
interface Place {
  readonly number: number;
  readonly batch: string;
}

export function placeOf(cursor: unknown): Place {
  const [, number, batch] = (typeof cursor === 'string' && /^([1-9]\d{0,14})-([\da-f]{12})$/.exec(cursor)) || [];
  if (batch) return { number: Number(number), batch };
  throw new RuntimeError('bad-request', '`after` must be the `cursor` of an event, or be left out.');
}

async function readPage({ reader }: Database, after: string | null): Promise<FeedEvent[]> {
  const place = after === null ? null : placeOf(after);
  // It starts at the cursor's own row, to see that the store has it.
  const rows = await reader.all<Place & { body: string; hash: string }>(
    `SELECT number, batch, hash, body FROM (SELECT * FROM poly_feed WHERE number >= $1 AND number <= $2) AS page
      CROSS JOIN poly_events WHERE poly_events.instance = page.instance AND poly_events.position = page.position ORDER BY number`,
    [place?.number ?? 0, (place?.number ?? 0) + PAGE_EVENTS],
  );
  if (place && rows.shift()?.batch !== place.batch) {
    throw new RuntimeError(
      'conflict',
      `This store has no event with the cursor ${after}: it is another store's, or this one was restored from an earlier backup. ` +
        'Start again without `after`, and pass over the events whose `hash` you have seen.',
    );
  }
  return rows.map(({ number, batch, hash, body }) => ({
    ...(JSON.parse(body) as LedgerEvent),
    hash,
    cursor: `${number}-${batch}`,
  }));
}

async function list(session: Session, { version, progress, events }: Unlisted): Promise<void> {
  const claimed = await session.run(
    `INSERT INTO poly_feed_progress VALUES (1, $1, $2) ON CONFLICT (id) DO UPDATE SET version = excluded.version,
      body = excluded.body WHERE poly_feed_progress.version = excluded.version - 1`,
    [version + 1, JSON.stringify(progress)],
  );
  if (claimed !== 1) throw new Conflict();
  const [first, batch] = [progress.listed - events.length + 1, randomBytes(6).toString('hex')];
  const rows = events.map(([instance, position], at) => [first + at, batch, instance, position]);
  if (rows.length > 0) await session.insert({ table: 'poly_feed', columns: FEED_COLUMNS, rows });
}

/** The next events. None means that the cursor is past all that was committed before the call. */
export async function readFeed(database: Database, after: string | null): Promise<FeedEvent[]> {
  for (;;) {
    // SQLite answers at once, so a long history would otherwise hold up the whole process.
    await turn();
    // The page is read last, since another reader may list what this one was about to find.
    const unlisted = await database.transaction('snapshot', findUnlisted);
    if (unlisted) {
      await database
        .transaction('shared', (session) => list(session, unlisted))
        .catch((error: unknown) => {
          if (!(error instanceof Conflict)) throw error;
        });
    }
    const page = await readPage(database, after);
    if (page.length > 0 || !unlisted) return page;
  }
}
