// What waits for a person has a row of its own, written as it arises, so that listing it reads no finished history.
import type { LedgerEvent, StepEvent } from '../ledger/events.ts';
import { PAGE_ROWS, paged, parsed } from '../ledger/snapshot.ts';
import type { Session } from '../store/database.ts';
import type { IntentRow } from '../store/intent-row.ts';
import type { AttentionRow } from '../store/rows.ts';
import type { Work } from '../store/work.ts';

type What = AttentionRow['what'];
type Subject = Pick<IntentRow, 'id' | 'instance'>;

export const troubleId = (what: What, intent: string): string => `${what} ${intent}`;

const rowOf = (what: What, { id, instance }: Subject, reason: string, since: number): AttentionRow => ({
  id: troubleId(what, id),
  what,
  intent: id,
  instance,
  reason,
  since,
});

export const whyRejected = (step: Pick<StepEvent, 'action' | 'stepKind' | 'rejectReason'>): string =>
  `the machine did not accept ${step.action} (${step.rejectReason ?? step.stepKind})`;

export async function noteTrouble(work: Work, what: What, intent: Subject, reason: string): Promise<void> {
  const earlier = await work.get('attention', troubleId(what, intent.id));
  work.put('attention', rowOf(what, intent, reason, earlier?.since ?? work.now));
}

/** False if there was none. */
export async function clearTrouble(work: Work, what: What, intent: string): Promise<boolean> {
  const row = await work.get('attention', troubleId(what, intent));
  if (row) work.remove('attention', row.id);
  return row !== undefined;
}

function troubleIn(event: LedgerEvent): AttentionRow[] {
  const { instance, at } = event;
  if (event.type === 'completed' && event.outcome === 'exhausted')
    return [rowOf('in-doubt', { id: event.intent, instance }, event.reason ?? 'no attempt is left', at)];
  if (event.type === 'step' && event.origin?.kind === 'completion' && event.stepKind !== 'accepted')
    return [rowOf('rejected-completion', { id: event.origin.intent, instance }, whyRejected(event), at)];
  return [];
}

/** Format 1 kept no list, and had no way to deal with anything on it. */
export async function listOldTroubles(session: Session): Promise<void> {
  const sql = `SELECT instance, position, body FROM poly_events WHERE (instance, position) > ($1, $2)
    AND (body LIKE '%"outcome":"exhausted"%' OR (body LIKE '%"kind":"completion"%' AND body LIKE '%"stepKind":"rejected"%')
      OR body LIKE '%"stepKind":"unhandled"%')
    ORDER BY instance, position LIMIT ${PAGE_ROWS}`;
  type Found = { instance: string; position: number; body: string };
  for await (const page of paged<Found>((last) => session.all(sql, [last?.instance ?? '', last?.position ?? 0]))) {
    for (const row of page.flatMap(({ body }) => parsed<LedgerEvent>(body) ?? []).flatMap(troubleIn)) {
      await session.run(
        'INSERT INTO poly_attention (id, version, instance, what, body) VALUES ($1, 1, $2, $3, $4) ON CONFLICT (id) DO NOTHING',
        [row.id, row.instance, row.what, JSON.stringify(row)],
      );
    }
  }
}
