// Holds an operator's events to their records, and follows intents that have ended and may yet be resolved or retried.
import type { JsonObject } from '@poly-lang/core';
import type { LedgerEvent } from '../events.ts';
import { type Audit, lawful } from './audit.ts';
import type { IntentEvent, OpenIntent } from './intents.ts';

/** By the type of the event that each causes. */
export const REPAIR_TYPES = { resolved: 'settlement', retried: 'retry', abandoned: 'abandonment' };

/** By id, those that no event has used yet. */
export type Repairs = Map<string, { readonly type: string; readonly filedAt: number; readonly body: JsonObject }>;

type RepairEvent = Extract<LedgerEvent, { readonly type: keyof typeof REPAIR_TYPES }>;

export function useRepair({ rules }: Audit, repairs: Repairs, event: RepairEvent, attempts?: number): void {
  const { type, filedAt, body = {} } = repairs.get(event.record) ?? {};
  const isAbout =
    event.type === 'abandoned'
      ? body.instance === event.instance
      : body.intent === event.intent && body.attempts === (attempts ?? body.attempts);
  const saysSo = body.reason === event.reason && (event.type !== 'resolved' || body.happened === event.happened);
  lawful(
    type === REPAIR_TYPES[event.type] && body.store === rules.id && filedAt === event.at && isAbout && saysSo,
    `no person signed this \`${event.type}\`, or its record was used before`,
  );
  repairs.delete(event.record);
}

/** For an intent that ended in doubt, or by a person's word. */
export function afterEnd(ended: OpenIntent, event: IntentEvent): OpenIntent {
  const { row, effect } = ended;
  const changed = (changes: Partial<OpenIntent['row']>): OpenIntent => ({
    ...ended,
    ending: undefined,
    row: { ...row, ...changes },
  });
  if (event.type === 'answer') {
    const overruled =
      row.resolution?.happened === false ? changed({ outcome: 'exhausted', resolution: undefined }) : ended;
    return { ...overruled, isAnsweredOk: true };
  }
  lawful(
    row.outcome === 'exhausted' && !row.resolution,
    `intent ${row.id} is not in doubt, so it cannot be ${event.type}`,
  );
  if (event.type === 'resolved') {
    const { record, happened } = event;
    lawful(happened || !ended.isAnsweredOk, `intent ${row.id} was answered \`ok\`, so it happened`);
    return changed({ outcome: happened ? 'ok' : 'failed', resolution: { record, happened } });
  }
  lawful(event.type === 'retried', `\`${event.type}\` names ${row.id}, which is not an open intent`);
  const { idempotence } = effect;
  const isInWindow =
    idempotence?.kind !== 'header' || event.at < (row.firstAttemptAt ?? event.at) + idempotence.windowMs;
  lawful(
    (idempotence || effect.class === 'none') && isInWindow,
    `intent ${row.id} is retried where it could run twice`,
  );
  const { dueAt: _, ...open } = changed({ status: 'allowed', outcome: null, retry: event.record }).row;
  return { effect, row: { ...open, extraAttempts: row.attempts + 1 - effect.attempts } };
}
