// What callers can read. Nothing here writes.

import { byText } from '@poly-lang/core';
import { RuntimeError } from '../errors.ts';
import type { LedgerEvent } from '../ledger/events.ts';
import type { Database, Session } from '../store/database.ts';
import { readRow, selectRows } from '../store/read.ts';
import type { InstanceRow } from '../store/rows.ts';
import type { Context } from './context.ts';
import { isInstanceId, noInstance } from './ids.ts';
import { machineNamed } from './programs.ts';
import type { Backlog, InstancePage, InstanceSummary, InstanceView, ListOptions } from './results.ts';

const [PAGE_DEFAULT, PAGE_MAX] = [100, 1000];

const summaryOf = ({ position: _, head: __, trail: ___, ...summary }: InstanceRow): InstanceSummary => summary;

function pageSize(limit: unknown = PAGE_DEFAULT): number {
  if (typeof limit === 'number' && Number.isInteger(limit) && limit >= 1 && limit <= PAGE_MAX) return limit;
  throw new RuntimeError('bad-request', `\`limit\` must be a whole number from 1 to ${PAGE_MAX}.`);
}

async function instanceRow(session: Session, id: string): Promise<InstanceRow> {
  const row = isInstanceId(id) ? await readRow(session, 'instances', id) : undefined;
  if (!row) throw noInstance(id);
  return row;
}

export function viewInstance(database: Database, id: string): Promise<InstanceView> {
  return database.transaction('snapshot', async (session) => {
    const instance = summaryOf(await instanceRow(session, id));
    const intents = await selectRows(session, 'intents', 'WHERE instance = $1 AND due_at IS NOT NULL', [id]);
    const timers = await selectRows(session, 'timers', 'WHERE instance = $1', [id]);
    return {
      ...instance,
      intents: intents
        .sort((a, b) => a.createdAt - b.createdAt || byText(a.id, b.id))
        .map(({ id, kind, data, status, attempts, inDoubt, dueAt }) => ({
          id,
          kind,
          data,
          status,
          attempts,
          inDoubt,
          dueAt,
        })),
      timers: timers
        .sort((a, b) => a.deadline - b.deadline)
        .map(({ key, index, action, data, deadline }) => ({
          key,
          ...(index !== undefined && { index }),
          action,
          data,
          deadline,
        })),
    };
  });
}

export async function listInstances(
  { database: { reader }, program }: Context,
  { machine, after = '', limit }: ListOptions,
): Promise<InstancePage> {
  const size = pageSize(limit);
  if (after !== '' && !isInstanceId(after))
    throw new RuntimeError('bad-request', '`after` must be the `next` of a page.');
  if (machine !== undefined && !(typeof machine === 'string' && /^[\p{ID_Continue}$.\u200c\u200d]+$/u.test(machine)))
    throw new RuntimeError('bad-request', '`machine` must be the name of a machine, such as refunds.Desk.');
  const rest = `WHERE id > $1 ${machine === undefined ? '' : 'AND machine = $3'} ORDER BY id LIMIT $2`;
  const rows = await selectRows(reader, 'instances', rest, [
    after,
    size + 1,
    ...(machine === undefined ? [] : [machine]),
  ]);
  // A machine that only an older build has can still be listed.
  if (rows.length === 0 && after === '' && machine !== undefined) machineNamed(program, machine);
  return { instances: rows.slice(0, size).map(summaryOf), next: rows.length > size ? rows[size - 1].id : null };
}

/** An instance's events after a position, each with its hash. */
export async function readEvents(
  { reader }: Database,
  id: string,
  { after = 0, limit }: { readonly after?: number; readonly limit?: number },
): Promise<(LedgerEvent & { readonly hash: string })[]> {
  if (!Number.isSafeInteger(after)) throw new RuntimeError('bad-request', '`after` must be the position of an event.');
  await instanceRow(reader, id);
  const rows = await reader.all<{ body: string; hash: string }>(
    'SELECT body, hash FROM poly_events WHERE instance = $1 AND position > $2 ORDER BY position LIMIT $3',
    [id, after, pageSize(limit)],
  );
  return rows.map(({ body, hash }) => ({ ...(JSON.parse(body) as LedgerEvent), hash }));
}

export async function readBacklog({ reader }: Database): Promise<Backlog> {
  const [{ intents, timers, messages }] = await reader.all<Backlog>(
    `SELECT (SELECT count(*) FROM poly_intents WHERE due_at IS NOT NULL) AS intents,
      (SELECT count(*) FROM poly_timers) AS timers, (SELECT count(*) FROM poly_messages) AS messages`,
  );
  return { intents, timers, messages };
}
