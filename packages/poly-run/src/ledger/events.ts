// The ledger's events. Each instance has a chain of them: an event's hash is the SHA-256 of its RFC 8785 JSON, and the
// next event holds that as `prev`.
import { canonicalJson, type Json, type JsonObject, type PolicyRuling, type WitnessIntent } from '@poly-lang/core';
import type { Advice, Check } from '@poly-lang/gate/facts';
import { sha256 } from '@poly-lang/trust';
import type { Outcome, Reservation } from '../store/intent-row.ts';
import type { Cause, InstanceRow, StepResult } from '../store/rows.ts';
import type { Work } from '../store/work.ts';

/** As in a witness, with the id of the row that each made. */
export type RecordedIntent =
  | (Extract<WitnessIntent, { intent: 'emit' }> & { readonly id: string })
  /** `id` is null where `to` is `none`, so that nothing was sent. */
  | (Extract<WitnessIntent, { intent: 'send' }> & { readonly id: string | null })
  | Extract<WitnessIntent, { intent: 'after' | 'cancel' }>;

export type Origin =
  | { readonly kind: 'dispatch'; readonly actionId?: string }
  | { readonly kind: 'completion'; readonly intent: string; readonly outcome: Outcome }
  | { readonly kind: 'timer'; readonly key: string; readonly index?: Json; readonly deadline: number }
  | { readonly kind: 'message'; readonly message: string; readonly sender: string };

export interface StepEvent extends Pick<StepResult, 'seq' | 'stepKind' | 'rejectReason'> {
  readonly type: 'step';
  readonly action: string;
  readonly data: JsonObject;
  /** Only the fields that the handler's claims declare. */
  readonly claims?: JsonObject;
  readonly cause: Cause;
  readonly origin: Origin;
  /** These two only where it was accepted. */
  readonly state?: JsonObject;
  readonly intents?: readonly RecordedIntent[];
  /** The machine accepted it, and the runtime refused it as `poisoned`, because this part left its type. */
  readonly misfit?: string;
}

export type AnswerKind = 'ok' | 'refused' | 'unsent' | 'in-doubt' | 'unauthorized';

/** What the policies said, where they were asked. */
export interface Consulted {
  /** The build that has them. */
  readonly build: string;
  /** How many allows their monitors had seen, if there are any. */
  readonly turn?: number;
  /** Without the rules whose `when` was false. */
  readonly rulings: readonly ({ readonly policy: string } & PolicyRuling)[];
}

/** The last two are left out where no refusal and no policy concerned the intent. */
interface Judged {
  readonly intent: string;
  readonly checks?: readonly Check[];
  readonly policies?: Consulted;
}

/** A person's answer to an escalation. */
interface Answered {
  readonly record: string;
  readonly by: string;
  readonly note?: string;
}

/** An operator's record, with the reason that it gives. */
export interface Repaired {
  readonly record: string;
  readonly by: string;
  readonly reason: string;
}

/** What the rules that people judged real say of an intent. No decision reads it. */
export interface Advised {
  readonly advice: readonly Advice[];
  /** Why they could not be consulted. */
  readonly failure?: string;
}

export type EventBody =
  | {
      readonly type: 'created';
      readonly machine: string;
      readonly key: string | null;
      readonly build: string;
      readonly state: JsonObject;
      readonly cause: Cause;
      /** Where it is one instance of a deployed configuration. */
      readonly role?: { readonly configuration: string; readonly name: string };
    }
  | StepEvent
  /** A message that took no step: it is ill-typed for the receiver's build, or the receiver is abandoned. */
  | {
      readonly type: 'undelivered';
      readonly message: string;
      readonly sender: string;
      readonly action: string;
      readonly abandoned?: true;
    }
  | { readonly type: 'marked'; readonly part: string }
  | ({ readonly type: 'allowed'; readonly reserved?: readonly Reservation[] } & Judged)
  /** `reason` is a stable name, and `message` says it in plain words. */
  | ({ readonly type: 'escalated'; readonly reason: string; readonly message?: string } & Judged)
  | ({ readonly type: 'denied'; readonly reason: string; readonly message?: string } & Judged & Partial<Answered>)
  | ({ readonly type: 'approved'; readonly intent: string; readonly reason: string } & Answered)
  | ({ readonly type: 'advice'; readonly intent: string; readonly stage: 'issue' | 'gate' } & Advised)
  /** A person's word on a decision's answer. */
  | ({ readonly type: 'verdict'; readonly intent: string; readonly right: boolean } & Answered)
  /** The policy could not be applied, so the intent waits. */
  | { readonly type: 'held'; readonly intent: string; readonly message: string }
  | { readonly type: 'attempt'; readonly intent: string; readonly attempt: number; readonly key: string }
  | {
      readonly type: 'answer';
      readonly intent: string;
      readonly attempt: number;
      readonly answer: AnswerKind;
      readonly reason?: string;
      /** It came after the attempt was given up. */
      readonly late?: true;
    }
  | {
      readonly type: 'completed';
      readonly intent: string;
      readonly outcome: Outcome;
      readonly reason?: string;
      /** What is counted only now, since the gate never allowed it and a restore lost what became of it. */
      readonly reserved?: readonly Reservation[];
    }
  | { readonly type: 'upgraded'; readonly from: string; readonly build: string; readonly state: JsonObject }
  /** After a restore, the intent may have been sent in the history that was lost. */
  | { readonly type: 'reconciled'; readonly intent: string; readonly record: string }
  | ({ readonly type: 'resolved'; readonly intent: string; readonly happened: boolean } & Repaired)
  | ({ readonly type: 'retried'; readonly intent: string } & Repaired)
  | ({ readonly type: 'abandoned' } & Repaired);

export type LedgerEvent = EventBody & {
  readonly instance: string;
  /** From 1, which is `created`. */
  readonly position: number;
  /** The store's time, in milliseconds since 1970. */
  readonly at: number;
  readonly prev: string | null;
};

export interface Link {
  readonly event: LedgerEvent;
  readonly body: string;
  readonly hash: string;
}

export type Head = readonly [instance: string, position: number, hash: string];

/** Writes the event and the instance together, and gives the instance as it now is. */
export function record(work: Work, instance: InstanceRow, body: EventBody): InstanceRow {
  const position = instance.position + 1;
  const prev = position === 1 ? null : instance.head;
  const event: LedgerEvent = { instance: instance.id, position, at: work.now, prev, ...body };
  const text = canonicalJson(event);
  const next = { ...instance, position, head: sha256(text), updatedAt: work.now };
  work.links.push({ event, body: text, hash: next.head });
  work.put('instances', next);
  return next;
}
