// Follows an instance's intents to their end and past it, where an operator resolves, retries or abandons.
import { claimId } from '../../kernel/claims.ts';
import { troubleId } from '../../operate/troubles.ts';
import type { LedgerEvent } from '../events.ts';
import { lawful } from './audit.ts';
import { afterEvent, completionOf, type IntentEvent, type OpenIntent } from './intents.ts';
import type { Life, Surroundings } from './life.ts';
import { afterEnd, useRepair } from './repairs.ts';

function expectRows({ audit, rows }: Surroundings, { row }: OpenIntent): void {
  rows.expect('intents', row.instance, row);
  const claim = claimId(audit.rules, row.kind, row.data);
  if (claim && (row.outcome === 'ok' || row.outcome === 'exhausted')) rows.expectClaim(row.instance, claim);
}

function followEnded({ gate }: Surroundings, life: Life, ended: OpenIntent, event: IntentEvent): void {
  const next = afterEnd(ended, event);
  gate.follow(next.row, event, ended.row.outcome);
  if (event.type !== 'retried') return void life.ended.set(event.intent, next);
  lawful(!life.row.abandoned, 'an intent is retried after its instance was abandoned');
  life.ended.delete(event.intent);
  life.intents.set(event.intent, next);
}

export function followIntent(around: Surroundings, life: Life, event: IntentEvent): void {
  const { audit, reconciliations, repairs, gate } = around;
  const [open, ended] = [life.intents.get(event.intent), life.ended.get(event.intent)];
  // It may come at any time after its attempt, and only an `ok` for what was in doubt changes anything.
  if (event.type === 'answer' && event.late && !(ended && event.answer === 'ok')) return;
  if (event.type === 'resolved' || event.type === 'retried')
    useRepair(audit, repairs, event, (open ?? ended)?.row.attempts);
  if (event.type === 'resolved') {
    const told = life.rejected.get(event.intent);
    life.rejected.delete(event.intent);
    const outcome = told === 'exhausted' ? 'ok' : told;
    // Only a retry's `ok` takes an intent that the machine was told is `exhausted` out of doubt.
    if (!open && !ended && outcome && event.happened === (outcome === 'ok')) return;
  }
  if (ended && (event.type !== 'answer' || event.late)) {
    followEnded(around, life, ended, event);
    return;
  }
  lawful(open, `\`${event.type}\` names ${event.intent}, which is not an open intent`);
  lawful(event.type !== 'reconciled' || reconciliations.has(event.record), 'no person signed this reconciliation');
  const next = afterEvent(open, event, reconciliations.size > 0);
  gate.follow(next.row, event, null);
  life.intents.set(event.intent, next);
  if (event.type !== 'completed') return;

  const { intent, outcome } = event;
  life.intents.delete(intent);
  if (outcome === 'exhausted' || next.row.resolution) life.ended.set(intent, next);
  else expectRows(around, next);
  const action = next.row.retry || life.row.abandoned ? undefined : completionOf(next.effect, outcome);
  if (action !== undefined)
    life.owed.push({ intent, outcome, action: life.running.machine.module.description.actions[action].name });
}

export function followAbandonment(
  { audit, repairs }: Surroundings,
  life: Life,
  event: Extract<LedgerEvent, { readonly type: 'abandoned' }>,
): void {
  useRepair(audit, repairs, event);
  lawful(!life.row.abandoned, 'it is abandoned twice');
  life.row = { ...life.row, abandoned: event.record };
  life.timers.clear();
  life.rejected.clear();
  for (const [id, open] of life.intents) life.intents.set(id, { ...open, ending: 'abandoned' });
}

/** After its last event. */
export function expectEnded(around: Surroundings, { row: { id }, ended, rejected }: Life): void {
  const { audit, rows } = around;
  for (const each of ended.values()) expectRows(around, each);
  if (audit.format < 2) return;
  for (const [intent, { row }] of ended)
    if (row.outcome === 'exhausted' && !row.resolution)
      rows.expect('attention', id, { id: troubleId('in-doubt', intent) });
  for (const intent of rejected.keys()) rows.expect('attention', id, { id: troubleId('rejected-completion', intent) });
}
