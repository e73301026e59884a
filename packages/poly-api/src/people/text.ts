// Grants, mandates and escalations, as a person reads them. The lines are not yet `visible`.
import type { JsonObject } from '@poly-lang/core';
import { type Grant, type Mandate, type Standing, shortId } from '@poly-lang/gate';
import { adviceText, type Explanation, failureText, type Waiting } from '@poly-lang/run/gate';
import { allowanceText, causeText, nounOf, timeText } from '@poly-lang/serve/words';
import type { Draft, Unsigned } from './drafts.ts';

const LABEL_WIDTH = 9;

export const field = (label: string, text: string): string => `  ${label.padEnd(LABEL_WIDTH)} ${text}`;

const fields = (label: string, texts: readonly string[]): string[] =>
  texts.map((text, at) => field(at === 0 ? label : '', text));

const noteLines = ({ note }: { readonly note?: string }): string[] =>
  note === undefined ? [] : [field('note', JSON.stringify(note))];

function termLines(body: Unsigned<Grant> | Unsigned<Mandate>): string[] {
  const terms =
    'credential' in body
      ? [field('grants', `${body.credential} { ${body.scopes.join(', ')} }`)]
      : [
          field('agent', body.agent),
          ...fields('may cause', body.allows.map(allowanceText)),
          ...(body.parent === null ? [] : [field('part of', `mandate ${shortId({ id: body.parent })}`)]),
        ];
  return [...terms, field('until', timeText(body.expiresAt)), ...noteLines(body)];
}

export const standingLines = (record: Standing<Grant | Mandate>): string[] => [
  `${nounOf(record)} ${shortId(record)}, by ${record.by}, ${record.flaw ?? 'is in force'}`,
  ...termLines(record.body),
];

/** Whole, and as JSON, so that no text in it can pass for another field. */
const payloadTexts = (data: JsonObject): string[] =>
  Object.entries(data).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);

export const intentLines = (of: Waiting | Explanation): string[] => [
  `${of.kind}, intent ${of.intent}`,
  ...(of.effect === of.kind ? [] : [field('effect', of.effect)]),
  ...fields('payload', payloadTexts(of.data)),
  field('from', `${of.machine} ${of.key === null ? of.instance : JSON.stringify(of.key)}`),
  field('caused by', causeText(of.cause)),
];

export const waitingLines = (waiting: Waiting): string[] => [
  ...intentLines(waiting),
  field('waits for', `${waiting.reason}: ${waiting.message}`),
  field('denied at', `${timeText(waiting.deadline)}, if nobody answers`),
  ...fields('advice', waiting.advice.map(adviceText)),
  ...(waiting.adviceFailure === undefined ? [] : [field('advice', failureText(waiting.adviceFailure))]),
];

export function draftLines(draft: Draft, signer: string): string[] {
  switch (draft.type) {
    case 'grant':
    case 'mandate':
      return [`${signer} is about to sign a ${draft.type}:`, ...termLines(draft.body)];
    case 'delegation':
      return [`${signer} is about to pass on a mandate:`, ...termLines(draft.body)];
    case 'revocation':
    case 'withdrawal':
      return [`${signer} is about to revoke this:`, ...standingLines(draft.target), ...noteLines(draft.body)];
    case 'approval':
      return [
        `${signer} is about to ${draft.body.answer} this:`,
        ...waitingLines(draft.waiting),
        field('digest', draft.body.payload),
        ...noteLines(draft.body),
      ];
    default:
      return [
        `${signer} is about to ${draft.asks}:`,
        ...draft.facts.map(([label, text]) => field(label, text)),
        ...('reason' in draft.body ? [field('reason', JSON.stringify(draft.body.reason))] : noteLines(draft.body)),
      ];
  }
}
