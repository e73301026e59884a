// Why an instance's effects have not succeeded, as far as its latest events tell.
import type { LedgerEvent } from '../ledger/events.ts';
import type { Session } from '../store/database.ts';
import type { IntentRow } from '../store/intent-row.ts';
import { readRow } from '../store/read.ts';

const EVENTS_READ_MAX = 200;

export interface Setback {
  readonly intent: IntentRow;
  readonly reason: string;
}

function reasonIn(event: LedgerEvent): [intent: string, reason: string][] {
  if (event.type !== 'answer' && event.type !== 'denied' && event.type !== 'completed') return [];
  return event.reason ? [[event.intent, event.reason]] : [];
}

/** Of the effects that are still tried, and of those that have ended badly with no accepted step since. Oldest first. */
export async function readSetbacks(session: Session, instance: string): Promise<Setback[]> {
  const rows = await session.all<{ body: string }>(
    'SELECT body FROM poly_events WHERE instance = $1 ORDER BY position DESC LIMIT $2',
    [instance, EVENTS_READ_MAX],
  );
  const events = rows.map(({ body }) => JSON.parse(body) as LedgerEvent).reverse();
  const lastStep = events.findLastIndex((event) => event.type === 'step' && event.stepKind === 'accepted');
  const endedSince = events.slice(lastStep + 1).flatMap((event) => (event.type === 'completed' ? [event.intent] : []));
  // An end says only that no attempt is left, so the last answer's reason comes before it.
  const ends = events.filter(({ type }) => type === 'completed');
  const reasons = new Map([...ends, ...events.filter(({ type }) => type !== 'completed')].flatMap(reasonIn));
  const setbacks: Setback[] = [];
  for (const [id, reason] of reasons) {
    const intent = await readRow(session, 'intents', id);
    if (!intent || intent.outcome === 'ok') continue;
    if (intent.outcome === null || endedSince.includes(id)) setbacks.push({ intent, reason });
  }
  return setbacks.sort((a, b) => a.intent.createdAt - b.intent.createdAt);
}
