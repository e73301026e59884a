// What waits for a person, and what an approval of it must name.
import { digestOf } from '@poly-lang/trust';
import { adviceAtGate } from '../advice/recorded.ts';
import type { Session } from '../store/database.ts';
import type { Escalation, IntentRow } from '../store/intent-row.ts';
import { pagesOf, readRow } from '../store/read.ts';
import type { Waiting } from './results.ts';

export const payloadDigest = ({ kind, data }: Pick<IntentRow, 'kind' | 'data'>): string => digestOf({ kind, data });

/** Undefined unless it waits. Store format 1 knew one reason, and did not write it in the row. */
export function escalationOf({ status, escalation, createdAt, dueAt }: IntentRow): Escalation | undefined {
  if (status !== 'escalated') return undefined;
  const message = 'its instance took a value that the check never tried';
  return escalation ?? { reason: 'outside-check-domain', message, since: createdAt, deadline: dueAt ?? 0 };
}

export async function waitingOf(session: Session, row: IntentRow): Promise<Waiting | undefined> {
  const escalation = escalationOf(row);
  const owner = escalation && (await readRow(session, 'instances', row.instance));
  if (!owner) return undefined;
  const { id: intent, instance, effect, kind, data, cause } = row;
  const { reason, message, since, deadline } = escalation;
  const { machine, key } = owner;
  const { advice, failure } = await adviceAtGate(session, row);
  return {
    intent,
    instance,
    machine,
    key,
    effect,
    kind,
    data,
    payload: payloadDigest(row),
    cause,
    reason,
    message,
    since,
    deadline,
    advice,
    ...(failure !== undefined && { adviceFailure: failure }),
  };
}

/** The pattern only saves reading the other open intents: a payload may match it too. */
export async function escalatedIntents(session: Session): Promise<IntentRow[]> {
  const rows: IntentRow[] = [];
  for await (const page of pagesOf(session, 'intents', 'due_at IS NOT NULL AND body LIKE $2', ['%"escalated"%']))
    rows.push(...page.filter(({ status }) => status === 'escalated'));
  return rows;
}

/** Oldest first. */
export async function readInbox(session: Session): Promise<Waiting[]> {
  const inbox: Waiting[] = [];
  for (const row of await escalatedIntents(session)) inbox.push(...[(await waitingOf(session, row)) ?? []].flat());
  return inbox.sort((a, b) => a.since - b.since);
}
