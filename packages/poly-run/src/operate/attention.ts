// What an operator should look at. It reads the open troubles and the instances that are not finished, and no others.
import type { JsonObject } from '@poly-lang/core';
import type { Context } from '../kernel/context.ts';
import type { Status } from '../kernel/results.ts';
import { unlessUntrusted } from '../kernel/untrusted.ts';
import { eventsOfIntent } from '../ledger/intent-events.ts';
import type { Session } from '../store/database.ts';
import type { IntentRow, Outcome } from '../store/intent-row.ts';
import { selectRows } from '../store/read.ts';
import type { AttentionRow, InstanceRow } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import { isAnsweredOk, retriable } from './repairs.ts';

export const IDLE_DEFAULT_MS = 24 * 3_600_000;

interface Item {
  readonly instance: string;
  readonly machine: string;
  readonly key: string | null;
  readonly since: number;
}

export interface IntentItem extends Item, Pick<AttentionRow, 'what' | 'intent' | 'reason'> {
  readonly kind: string;
  readonly data: JsonObject;
  /** What the target knows the request by. */
  readonly idempotencyKey: string;
  readonly outcome: Outcome | null;
  /** The target has said that it happened, though too late or with a result that does not fit. */
  readonly isAnsweredOk: boolean;
  readonly mayRetry: boolean;
}

export interface IdleItem extends Item {
  readonly what: 'idle';
  readonly state: JsonObject;
}

export type AttentionItem = IntentItem | IdleItem;

export interface Attention extends Pick<Status, 'inDoubt' | 'rejectedCompletions'> {
  readonly idle: number;
  /** Those in doubt, then rejected completions, then the idle, and of each the oldest first. */
  readonly items: readonly AttentionItem[];
}

export interface AttentionQuery {
  readonly idleMs: number;
  readonly limit: number;
  readonly machine?: string;
}

export async function countTroubles(session: Session): Promise<Pick<Status, 'inDoubt' | 'rejectedCompletions'>> {
  const sql = 'SELECT what, count(*) AS count FROM poly_attention GROUP BY what';
  const rows = await session.all<{ what: AttentionRow['what']; count: number }>(sql);
  const countOf = (wanted: AttentionRow['what']): number => rows.find(({ what }) => what === wanted)?.count ?? 0;
  return { inDoubt: countOf('in-doubt'), rejectedCompletions: countOf('rejected-completion') };
}

const PAGE_ROWS = 1000;

/** Not finished, unchanged for that long, and with nothing due later. A `service` machine rests by design. */
export async function readIdle({ program }: Context, { session, now }: Work, idleMs: number): Promise<IdleItem[]> {
  const services = [...program.machines].flatMap(([name, { module }]) => (module.description.service ? [name] : []));
  const found = await session.all<{ id: string }>(
    `SELECT id FROM poly_instances WHERE terminal = 0 ${services.map((_, at) => `AND machine <> $${at + 2}`).join(' ')}
      AND NOT EXISTS (SELECT 1 FROM poly_timers WHERE instance = poly_instances.id AND due_at > $1)
      AND NOT EXISTS (SELECT 1 FROM poly_intents WHERE instance = poly_instances.id AND due_at IS NOT NULL AND due_at + 0 > $1)`,
    [now, ...services],
  );
  const idle: IdleItem[] = [];
  for (let from = 0; from < found.length; from += PAGE_ROWS) {
    const ids = found.slice(from, from + PAGE_ROWS).map(({ id }) => id);
    for (const { body } of await session.byId('poly_instances', ids, false)) {
      const { id: instance, machine, key, state, updatedAt: since } = JSON.parse(body) as InstanceRow;
      if (since <= now - idleMs) idle.push({ what: 'idle', instance, machine, key, since, state });
    }
  }
  return idle.sort((a, b) => a.since - b.since);
}

async function itemOf(context: Context, work: Work, row: AttentionRow): Promise<IntentItem> {
  const { what, intent: id, instance, reason, since } = row;
  const { machine, key } = (await work.get('instances', instance)) as InstanceRow;
  const intent = (await work.get('intents', id)) as IntentRow;
  const inHand = await unlessUntrusted(retriable({ context, work }, intent));
  const { kind, data, outcome, key: idempotencyKey } = intent;
  const mayRetry = what === 'in-doubt' && typeof inHand === 'object';
  return {
    what,
    intent: id,
    instance,
    machine,
    key,
    kind,
    data,
    idempotencyKey,
    outcome,
    reason,
    since,
    isAnsweredOk: isAnsweredOk(await eventsOfIntent(work.session, intent)),
    mayRetry,
  };
}

export function readAttention(context: Context, { idleMs, limit, machine }: AttentionQuery): Promise<Attention> {
  return context.look(async (work) => {
    const ofMachine = 'WHERE (SELECT machine FROM poly_instances WHERE id = poly_attention.instance) = $1';
    const rows = await (machine === undefined
      ? selectRows(work.session, 'attention', '')
      : selectRows(work.session, 'attention', ofMachine, [machine]));
    rows.sort((a, b) => a.what.localeCompare(b.what) || a.since - b.since || a.id.localeCompare(b.id));
    const idle = (await readIdle(context, work, idleMs)).filter((item) => item.machine === (machine ?? item.machine));
    const items: AttentionItem[] = [];
    for (const row of rows.slice(0, limit)) items.push(await itemOf(context, work, row));
    const inDoubt = rows.filter(({ what }) => what === 'in-doubt').length;
    const counts = { inDoubt, rejectedCompletions: rows.length - inDoubt, idle: idle.length };
    return { ...counts, items: [...items, ...idle.slice(0, limit - items.length)] };
  });
}
