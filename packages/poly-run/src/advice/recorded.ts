// What the ledger holds for the approver, and for whoever gives a verdict.
import type { AnswerVerdict } from '@poly-lang/gate';
import { digestOf } from '@poly-lang/trust';
import { RuntimeError } from '../errors.ts';
import { isDecision } from '../gate/marks.ts';
import type { Advised, LedgerEvent, StepEvent } from '../ledger/events.ts';
import { eventsOfIntent } from '../ledger/intent-events.ts';
import type { Session } from '../store/database.ts';
import type { IntentRow } from '../store/intent-row.ts';

/** The latest. */
export async function adviceAtGate(session: Session, { instance, advisedAt }: IntentRow): Promise<Advised> {
  if (advisedAt === undefined) return { advice: [] };
  const sql = 'SELECT body FROM poly_events WHERE instance = $1 AND position = $2';
  const [row] = await session.all<{ body: string }>(sql, [instance, advisedAt]);
  const event = row && (JSON.parse(row.body) as LedgerEvent);
  if (event?.type !== 'advice') return { advice: [], failure: 'the ledger lacks it. Run `poly ledger verify`.' };
  return { advice: event.advice, ...(event.failure !== undefined && { failure: event.failure }) };
}

export const answerIn = (step: LedgerEvent & StepEvent): AnswerVerdict['answer'] => ({
  action: step.action,
  data: step.data,
  event: digestOf(step),
});

/** Throws `RuntimeError` unless it is a decision whose answer the ledger has. */
export async function answerOf(session: Session, intent: IntentRow): Promise<AnswerVerdict['answer']> {
  const { id, kind, outcome, status } = intent;
  const refuse = (code: 'bad-request' | 'conflict', why: string): RuntimeError =>
    new RuntimeError(code, `Intent ${id} ${why}. See \`poly why ${id}\`.`);
  if (!isDecision(intent))
    throw refuse('bad-request', `is the effect ${kind}, and only a decision has an answer to judge`);
  if (outcome !== 'ok') throw refuse('conflict', `has no answer to judge: it is ${outcome ?? status}`);
  for (const event of await eventsOfIntent(session, intent))
    if (event.type === 'step' && event.origin.kind === 'completion' && event.origin.intent === id)
      return answerIn(event);
  throw refuse('conflict', 'has no `ok` clause, so its answer reached neither the machine nor the ledger');
}
