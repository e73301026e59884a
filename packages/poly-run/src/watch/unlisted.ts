// Finds the events that the feed lacks. Every commit leaves its heads in `poly_unsealed`, until a root takes them over,
// so those two name all that has moved, and no event is searched for.
import type { Head } from '../ledger/events.ts';
import type { Session } from '../store/database.ts';

/** Of roots, or of commits, that are taken up at once; and of heads, past which no more of those are. */
const [ROOTS_MAX, COMMITS_MAX, HEADS_MAX] = [8, 200, 2000];
const ROWS_PER_QUERY = 200;

type Range = readonly [first: number, last: number];
type Position = readonly [instance: string, position: number];

export interface Progress {
  /** How many events the feed has. */
  readonly listed: number;
  /** It has all that this root covers. */
  readonly root: number;
  /** The numbers of `poly_unsealed` that it has not met since. On PostgreSQL a lower one may be committed after a higher. */
  readonly unmet: readonly Range[];
}

export interface Unlisted {
  /** Of the stored progress, which `progress` is to replace. */
  readonly version: number;
  readonly progress: Progress;
  readonly events: readonly Position[];
}

const ALL: readonly Range[] = [[1, Number.MAX_SAFE_INTEGER]];

/** Gives a column of `select` for each position, which it knows as `asked`. A subquery is sure to use an index. */
async function lookUp<Found>(session: Session, positions: readonly Position[], select: string): Promise<Found[]> {
  const found: Found[] = [];
  for (let start = 0; start < positions.length; start += ROWS_PER_QUERY) {
    const some = positions.slice(start, start + ROWS_PER_QUERY);
    const values = some.map((_, at) => `(${at}, $${2 * at + 1}, CAST($${2 * at + 2} AS bigint))`);
    const sql = `WITH asked (place, instance, position) AS (VALUES ${values}) SELECT (${select}) AS found FROM asked ORDER BY place`;
    found.push(...(await session.all<{ found: Found }>(sql, some.flat())).map((row) => row.found));
  }
  return found;
}

/** Those up to each head that the feed lacks, in the order of the heads. */
async function eventsUpTo(session: Session, heads: readonly Head[]): Promise<Position[]> {
  const instances = [...new Set(heads.map(([instance]) => instance))];
  const lasts = await lookUp<number | null>(
    session,
    instances.map((instance) => [instance, 0]),
    'SELECT position FROM poly_feed WHERE instance = asked.instance ORDER BY position DESC LIMIT 1',
  );
  const listed = new Map(instances.map((instance, at) => [instance, lasts[at] ?? 0]));
  return heads.flatMap(([instance, head]) => {
    const last = listed.get(instance) ?? 0;
    listed.set(instance, Math.max(last, head));
    return Array.from({ length: head - last }, (_, at): Position => [instance, last + at + 1]);
  });
}

/** A root has its heads in order of id, and has lost the order of their commits. */
async function byTime(session: Session, events: readonly Position[]): Promise<Position[]> {
  const select = 'SELECT body FROM poly_events WHERE instance = asked.instance AND position = asked.position';
  const bodies = await lookUp<string | null>(session, events, select);
  const latest = new Map<string, number>();
  const timed = events.map((event, index) => {
    // Whatever its time says, none goes before an earlier one of its instance.
    const at = Math.max((JSON.parse(bodies[index] ?? '{}') as { at?: number }).at ?? 0, latest.get(event[0]) ?? 0);
    latest.set(event[0], at);
    return { event, at };
  });
  return timed.sort((a, b) => a.at - b.at).map(({ event }) => event);
}

/** `numbers` ascend, and are all in the range. */
function without([first, last]: Range, numbers: readonly number[]): Range[] {
  const gaps = [first - 1, ...numbers].map((met, at): Range => [met + 1, (numbers[at] ?? last + 1) - 1]);
  return gaps.filter(([from, to]) => from <= to);
}

async function readHeads(session: Session, table: string, [first, last]: Range, limit: number) {
  const rows = await session.all<{ number: number; heads: string }>(
    `SELECT number, heads FROM ${table} WHERE number >= $1 AND number <= $2 ORDER BY number LIMIT ${limit}`,
    [first, last],
  );
  const [numbers, heads]: [number[], Head[]] = [[], []];
  for (const row of rows) {
    if (heads.length >= HEADS_MAX) break;
    numbers.push(row.number);
    for (const head of JSON.parse(row.heads) as Head[]) heads.push(head);
  }
  return { numbers, heads };
}

/** Null if nothing has been committed that the feed has not met. `session` is a snapshot. */
export async function findUnlisted(session: Session): Promise<Unlisted | null> {
  const [stored] = await session.all<{ version: number; body: string }>('SELECT version, body FROM poly_feed_progress');
  const before: Progress = stored ? JSON.parse(stored.body) : { listed: 0, root: 0, unmet: ALL };
  const found = (events: readonly Position[], changes: Partial<Progress>): Unlisted => ({
    version: stored?.version ?? 0,
    progress: { ...before, ...changes, listed: before.listed + events.length },
    events,
  });

  const roots = await readHeads(session, 'poly_roots', [before.root + 1, Number.MAX_SAFE_INTEGER], ROOTS_MAX);
  // Once a root has emptied the table, SQLite gives out the same numbers again.
  if (roots.numbers.length > 0)
    return found(await byTime(session, await eventsUpTo(session, roots.heads)), {
      root: roots.numbers.at(-1),
      unmet: ALL,
    });

  for (const [at, range] of before.unmet.entries()) {
    const { numbers, heads } = await readHeads(session, 'poly_unsealed', range, COMMITS_MAX);
    if (numbers.length > 0)
      return found(await eventsUpTo(session, heads), {
        unmet: before.unmet.toSpliced(at, 1, ...without(range, numbers)),
      });
  }
  return null;
}
