// An intent as the store holds it, from the step that emits it to its end.
import type { JsonObject } from '@poly-lang/core';
import type { Cause } from './rows.ts';

export type Outcome = 'ok' | 'failed' | 'exhausted' | 'duplicate';

/** What an intent has added to an account. */
export type Reservation = readonly [account: string, cost: string];

export interface Escalation {
  readonly reason: string;
  readonly message: string;
  readonly since: number;
  /** It is denied if nobody has answered by then. */
  readonly deadline: number;
}

/** How far the webhook has been told of one escalation. */
export interface Announcement {
  readonly id: string;
  readonly tries: number;
  /** Null once it has answered. */
  readonly dueAt: number | null;
}

export interface IntentRow {
  readonly id: string;
  readonly instance: string;
  readonly effect: string;
  readonly kind: string;
  readonly data: JsonObject;
  readonly cause: Cause;
  /** The same on every attempt. */
  readonly key: string;
  /** The `once per` claim that it holds. */
  readonly claim: string | null;
  /** The intent that held that claim already. */
  readonly duplicateOf: string | null;
  readonly status: 'proposed' | 'escalated' | 'allowed' | 'attempting' | 'completed';
  readonly outcome: Outcome | null;
  readonly attempts: number;
  /** Whether some attempt may have reached the target, unanswered. */
  readonly inDoubt: boolean;
  readonly createdAt: number;
  readonly firstAttemptAt: number | null;
  /** When a worker should next look at it; null once it is completed. */
  readonly dueAt: number | null;
  /** Its kind, if only a host program that handles that kind can attempt it. */
  readonly hostKind: string | null;
  /** A timer or message caused it after a restore, and may have caused the same in the lost history. */
  readonly isReplay?: true;
  /** Another attempt could repeat what was done in a lost history, so none may be made. */
  readonly isBarred?: true;
  /** What a policy reads of the emitting step. It saves a look into the ledger, and is dropped at the allow. */
  readonly step?: { readonly claims?: JsonObject; readonly state: JsonObject };
  readonly escalation?: Escalation;
  readonly announcement?: Announcement;
  /** The position of its latest `advice` event at the gate. */
  readonly advisedAt?: number;
  /** The records that each lift one reason. */
  readonly approvals?: readonly string[];
  /** The policy could not be applied. */
  readonly held?: { readonly since: number; readonly message: string };
  readonly reserved?: readonly Reservation[];
  /** Attempts that it has beyond its effect's: one for each that was answered 401, and for a retry. */
  readonly extraAttempts?: number;
  /** It waits for a hold on its kind to be lifted. */
  readonly isParked?: true;
  /** The record that opened it again. Its completion was offered before that. */
  readonly retry?: string;
  /** A person's word on it, which `outcome` follows. */
  readonly resolution?: { readonly record: string; readonly happened: boolean };
}
