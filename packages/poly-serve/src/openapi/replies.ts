// The schemas of replies. They are open, since keys may be added.
import { ERROR_STATUSES } from '@poly-lang/core';
import type { Schema } from './schema.ts';

export const ref = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });

export const INSTANCE_ID: Schema = { type: 'string', pattern: '^[0-9a-f]{32}$' };

const [TEXT, FLAG, WHOLE, OBJECT] = ['string', 'boolean', 'integer', 'object'].map((type): Schema => ({ type }));
const TEXT_OR_NULL: Schema = { type: ['string', 'null'] };
const DIGEST: Schema = { type: 'string', pattern: '^[0-9a-f]{64}$' };
const TIME: Schema = { type: 'integer', description: 'Milliseconds since 1970' };
const STATE = ref('State');

const listOf = (items: Schema): Schema => ({ type: 'array', items });
const oneOfWords = (...words: string[]): Schema => ({ type: 'string', enum: words });

const object = (always: Record<string, Schema>, sometimes: Record<string, Schema> = {}): Schema => ({
  type: 'object',
  properties: { ...always, ...sometimes },
  required: Object.keys(always),
});

const SUMMARY = {
  id: INSTANCE_ID,
  machine: TEXT,
  key: TEXT_OR_NULL,
  build: DIGEST,
  state: STATE,
  terminal: FLAG,
  marked: { ...FLAG, description: 'It has left what was checked, so its irreversible effects escalate' },
  seq: WHOLE,
  createdAt: TIME,
  updatedAt: TIME,
};

const ABANDONED = { abandoned: { ...DIGEST, description: 'The record by which a person gave it up' } };

const STEP = { seq: WHOLE, stepKind: oneOfWords('accepted', 'rejected', 'unhandled'), state: STATE };

const INTENT = object({
  id: TEXT,
  kind: TEXT,
  data: OBJECT,
  status: TEXT,
  attempts: WHOLE,
  inDoubt: FLAG,
  dueAt: TIME,
});
const TIMER = object({ key: TEXT, action: TEXT, data: OBJECT, deadline: TIME }, { index: {} });
const ERROR_CODE: Schema = { ...TEXT, description: 'More may be added', examples: Object.keys(ERROR_STATUSES) };

const CAUSE = object({ kind: TEXT, name: TEXT });
const PROPOSED = {
  intent: TEXT,
  instance: INSTANCE_ID,
  machine: TEXT,
  key: TEXT_OR_NULL,
  effect: TEXT,
  kind: TEXT,
  data: OBJECT,
  payload: DIGEST,
  cause: CAUSE,
};
const ESCALATION = { reason: TEXT, message: TEXT, since: TIME, deadline: TIME };
const OPINION = object(
  { by: TEXT, outcome: TEXT, message: TEXT },
  { rule: TEXT, reason: TEXT, saw: listOf(object({ name: TEXT }, { value: {} })) },
);
const MOMENT = object(
  { at: TIME, position: WHOLE, type: TEXT, text: TEXT, opinions: listOf(OPINION) },
  { reason: TEXT, advice: listOf(OBJECT) },
);
const STANDING = object({
  id: DIGEST,
  by: TEXT,
  body: OBJECT,
  flaw: { ...TEXT_OR_NULL, description: 'Why it does not count now' },
});

export const REPLY_SCHEMAS: Readonly<Record<string, Schema>> = {
  Created: object({ id: INSTANCE_ID, created: FLAG, seq: WHOLE, state: STATE }),
  Deployed: object({ created: FLAG, instances: { type: 'object', additionalProperties: INSTANCE_ID } }),
  Step: object(STEP, { rejectReason: TEXT }),
  KeyedStep: object({ id: INSTANCE_ID, created: FLAG, ...STEP }, { rejectReason: TEXT }),
  Instance: object({ ...SUMMARY, intents: listOf(INTENT), timers: listOf(TIMER) }, ABANDONED),
  InstancePage: object({ instances: listOf(object(SUMMARY, ABANDONED)), next: TEXT_OR_NULL }),
  Event: object({ type: TEXT, instance: INSTANCE_ID, position: WHOLE, at: TIME, prev: TEXT_OR_NULL, hash: DIGEST }),
  EventPage: object({ events: listOf(ref('Event')), next: { type: ['integer', 'null'] } }),
  Stored: object({ id: DIGEST }),
  Caller: object({ kind: oneOfWords('person', 'agent'), name: TEXT, issuer: TEXT_OR_NULL, claims: OBJECT }),
  Filed: object({ id: DIGEST, type: TEXT, by: TEXT }),
  Inbox: object({
    store: TEXT,
    inbox: listOf(
      object({ ...PROPOSED, ...ESCALATION, advice: listOf(OBJECT) }, { command: TEXT, adviceFailure: TEXT }),
    ),
  }),
  Explanation: object({
    ...PROPOSED,
    status: TEXT,
    outcome: TEXT_OR_NULL,
    escalation: { ...object(ESCALATION), type: ['object', 'null'] },
    history: listOf(MOMENT),
  }),
  Authority: object({ store: TEXT, grants: listOf(STANDING), mandates: listOf(STANDING) }),
  Health: object({ status: oneOfWords('ok', 'held', 'down'), build: DIGEST }, { message: TEXT }),
  Error: object({ error: object({ code: ERROR_CODE, message: TEXT }) }),
};
