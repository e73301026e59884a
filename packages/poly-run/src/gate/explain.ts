// Why an intent went as it did, from the ledger. Nothing is judged again, and nothing is written.
import { Failure, type JsonObject } from '@poly-lang/core';
import { adviceTitle, verdictText } from '../advice/words.ts';
import { causeText } from '../kernel/cause.ts';
import type { Consulted, LedgerEvent, StepEvent } from '../ledger/events.ts';
import { eventsOfIntent } from '../ledger/intent-events.ts';
import type { Session } from '../store/database.ts';
import type { IntentRow } from '../store/intent-row.ts';
import { readRow } from '../store/read.ts';
import { escalationOf, payloadDigest } from './escalations.ts';
import { findIntent } from './intents.ts';
import { policyOpinions, policySilence, refusalOpinions } from './opinions.ts';
import type { DecisionEvent } from './past-decisions.ts';
import { type Builds, pastProposal } from './proposals.ts';
import type { Explanation, Moment, Opinion } from './results.ts';

const ANSWERS: Readonly<Record<string, string>> = {
  ok: 'succeeded',
  refused: 'was refused by the target',
  unsent: 'was not sent',
  'in-doubt': 'is in doubt',
  unauthorized: 'was turned away for its credential',
};

const because = (reason: string | undefined): string => (reason === undefined ? '' : `: ${reason}`);
const noted = (note: string | undefined): string => (note === undefined ? '' : `, noting ${JSON.stringify(note)}`);

const callOf = (name: string, data: JsonObject): string =>
  `${name}(${Object.entries(data)
    .map(([param, value]) => `${param}: ${JSON.stringify(value)}`)
    .join(', ')})`;

function stepText({ seq, action, data, claims, cause, origin, stepKind }: StepEvent, { id }: IntentRow): string {
  const step = `step ${seq}, ${callOf(action, data)}`;
  if (origin.kind === 'completion' && origin.intent === id) return `The machine was told in ${step}: ${stepKind}`;
  const how = origin.kind === 'dispatch' ? 'sent by' : `a ${origin.kind} on behalf of`;
  return `Proposed by ${step}, ${how} ${causeText(cause)}${claims ? `, with the claims ${JSON.stringify(claims)}` : ''}`;
}

function textOf(event: LedgerEvent, intent: IntentRow): string {
  switch (event.type) {
    case 'step':
      return stepText(event, intent);
    case 'allowed':
      return 'Allowed';
    case 'escalated':
      return `Escalated to a person, as ${event.reason}${because(event.message)}`;
    case 'denied':
      return `Denied, as ${event.reason}${because(event.message)}${noted(event.note)}`;
    case 'approved':
      return `${event.by} approved, and lifted ${event.reason}${noted(event.note)}`;
    case 'advice':
      return `Advice ${adviceTitle(event)}`;
    case 'verdict':
      return verdictText(event);
    case 'held':
      return `Held: ${event.message}`;
    case 'attempt':
      return `Attempt ${event.attempt} began, with the key ${event.key}`;
    case 'answer':
      return `Attempt ${event.attempt} ${ANSWERS[event.answer]}${event.late ? ', late' : ''}${because(event.reason)}`;
    case 'completed':
      return event.outcome === 'duplicate' && intent.duplicateOf !== null
        ? `Completed as duplicate of intent ${intent.duplicateOf}, under its \`once per\``
        : `Completed as ${event.outcome}${because(event.reason)}`;
    case 'resolved':
      return `${event.by} resolved that it ${event.happened ? 'happened' : 'did not happen'}${noted(event.reason)}`;
    case 'retried':
      return `${event.by} had it retried${noted(event.reason)}`;
    case 'reconciled':
      return 'After a restore, it was counted as perhaps sent';
    default: {
      const { type, instance, position, at, prev, intent: _, ...rest } = { intent: '', ...event };
      return `${type} ${JSON.stringify(rest)}`;
    }
  }
}

/** The build that an instance ran when it came to this event. */
async function buildAt(session: Session, { instance, position }: LedgerEvent): Promise<string> {
  const rows = await session.all<{ body: string }>(
    'SELECT body FROM poly_events WHERE instance = $1 AND position < $2 AND (position = 1 OR body LIKE $3) ORDER BY position DESC',
    [instance, position, '%"type":"upgraded"%'],
  );
  for (const { body } of rows) {
    const event = JSON.parse(body) as LedgerEvent;
    if (event.type === 'created' || event.type === 'upgraded') return event.build;
  }
  throw new Failure("The ledger lacks the instance's first event. Run `poly ledger verify`.");
}

/** `named` is an intent's id, or the start of one. A kernel's `context` and the `work` of its `look` serve. */
export async function explainIntent(
  { programs }: { readonly programs: Builds },
  { session }: { readonly session: Session },
  named: string,
): Promise<Explanation> {
  const intent = await findIntent(session, named);
  const owner = await readRow(session, 'instances', intent.instance);
  const events = await eventsOfIntent(session, intent);
  const [step] = events;
  if (!owner || step?.type !== 'step')
    throw new Failure(`The store lacks the step that emitted ${intent.id}. Run \`poly ledger verify\`.`);
  const { machine, key } = owner;
  const lacks = new Map<LedgerEvent, string>();

  async function policiesOf(event: DecisionEvent, { build, rulings }: Consulted): Promise<Opinion[]> {
    const { checks = [] } = event;
    try {
      const { policies = [] } = (await programs.get(session, build)).build.manifest;
      const program = await programs.get(session, await buildAt(session, event));
      const proposal = pastProposal(program, machine, intent, step as StepEvent);
      return rulings.flatMap((ruling) =>
        policies.flatMap((plan) => (plan.name === ruling.policy ? policyOpinions(plan, ruling, checks, proposal) : [])),
      );
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      lacks.set(event, `. Only the rules that spoke are shown, and not what they read. ${error.message}`);
      return checks.filter(({ by }) => by === 'policy');
    }
  }

  async function opinionsOf(event: LedgerEvent, isAllowedAlready: boolean): Promise<readonly Opinion[]> {
    if (event.type !== 'allowed' && event.type !== 'denied' && event.type !== 'escalated') return [];
    const { type, checks, policies } = event;
    // Before a later attempt, only grants and mandates are looked at. A person or a deadline asks nothing.
    if (isAllowedAlready || (!checks && type !== 'allowed')) return checks ?? [];
    const ruled = policies ? await policiesOf(event, policies) : [policySilence(type === 'allowed')];
    return [...refusalOpinions(checks ?? []), ...ruled];
  }

  const allowedAt = events.find(({ type }) => type === 'allowed')?.position ?? Number.POSITIVE_INFINITY;
  const history: Moment[] = [];
  for (const event of events) {
    const { at, position, type } = event;
    const opinions = await opinionsOf(event, position > allowedAt);
    const isNamed = event.type === 'escalated' || event.type === 'approved' || event.type === 'denied';
    history.push({
      at,
      position,
      type,
      ...(isNamed && { reason: event.reason }),
      text: textOf(event, intent) + (lacks.get(event) ?? ''),
      opinions,
      ...(event.type === 'advice' && { advice: event.advice }),
    });
  }
  const { id, instance, effect, kind, data, cause, status, outcome } = intent;
  return {
    ...{ intent: id, instance, machine, key, effect, kind, data, payload: payloadDigest(intent), cause },
    ...{ status, outcome, escalation: escalationOf(intent) ?? null, history },
  };
}
