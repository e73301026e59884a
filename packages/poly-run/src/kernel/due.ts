import type { Database } from '../store/database.ts';
import type { Backlog } from './results.ts';

export interface Untaken extends Backlog {
  /** Intents that only a host program can attempt. They are not among `intents`. */
  readonly hosted: number;
}

/** What was due by this time of the store, and no worker has taken up. To take a row up moves or ends its `due_at`. */
export async function readUntaken({ reader }: Database, dueBy: number): Promise<Untaken> {
  const count = (table: string, condition = ''): string =>
    `(SELECT count(*) FROM poly_${table} WHERE due_at <= $1 ${condition})`;
  const [{ intents, hosted, timers, messages }] = await reader.all<Untaken>(
    `SELECT ${count('intents', 'AND host_kind IS NULL')} AS intents, ${count('intents', 'AND host_kind IS NOT NULL')} AS hosted,
      ${count('timers')} AS timers, ${count('messages')} AS messages`,
    [dueBy],
  );
  return { intents, hosted, timers, messages };
}

/** The first time after this one at which something is due, or Infinity. */
export async function readNextDue({ reader }: Database, after: number): Promise<number> {
  const firsts = ['intents', 'timers', 'messages'].map(
    (table) => `SELECT min(due_at) AS due FROM poly_${table} WHERE due_at > $1`,
  );
  const rows = await reader.all<{ due: number | null }>(firsts.join(' UNION ALL '), [after]);
  return Math.min(...rows.flatMap(({ due }) => due ?? []));
}
