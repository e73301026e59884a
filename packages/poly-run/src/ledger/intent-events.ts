// Finds what the ledger holds of one intent.
import type { JsonObject } from '@poly-lang/core';
import type { Session } from '../store/database.ts';
import type { IntentRow } from '../store/intent-row.ts';
import type { Work } from '../store/work.ts';
import type { LedgerEvent } from './events.ts';

type Named = Pick<IntentRow, 'id' | 'instance'>;

const concerns = (event: LedgerEvent, id: string): boolean =>
  event.type === 'step'
    ? event.intents?.some((each) => each.intent === 'emit' && each.id === id) === true ||
      (event.origin.kind === 'completion' && event.origin.intent === id)
    : 'intent' in event && event.intent === id;

/** In order: the step that emitted it, its own events, and the step of its completion. */
export async function eventsOfIntent(session: Session, { id, instance }: Named): Promise<LedgerEvent[]> {
  const rows = await session.all<{ body: string }>(
    'SELECT body FROM poly_events WHERE instance = $1 AND body LIKE $2 ORDER BY position',
    [instance, `%"${id}"%`],
  );
  return rows.map(({ body }) => JSON.parse(body) as LedgerEvent).filter((event) => concerns(event, id));
}

export async function emittingStep(work: Work, intent: Named): Promise<{ claims?: JsonObject; state: JsonObject }> {
  const [step] = await eventsOfIntent(work.session, intent);
  if (step?.type !== 'step' || !step.state) throw new Error(`the ledger lacks the step that emitted ${intent.id}`);
  return { claims: step.claims, state: step.state };
}
