// What the gate tells people. The library exports these types, and `--json` and HTTP give them as they are.
import type { Json, JsonObject } from '@poly-lang/core';
import type { Advice, Check } from '@poly-lang/gate/facts';
import type { Escalation, IntentRow } from '../store/intent-row.ts';
import type { Cause } from '../store/rows.ts';

interface Proposed {
  readonly intent: string;
  readonly instance: string;
  readonly machine: string;
  readonly key: string | null;
  /** Its name in the program. Several effects may be of one kind. */
  readonly effect: string;
  readonly kind: string;
  readonly data: JsonObject;
  /** The digest of the kind and data, which an approval binds. */
  readonly payload: string;
  readonly cause: Cause;
}

export interface Waiting extends Proposed, Escalation {
  /** What the real rules said when it was escalated, the broken ones first. */
  readonly advice: readonly Advice[];
  /** Why they could not be consulted. */
  readonly adviceFailure?: string;
}

/** What one refusal, rule or monitor made of an intent. */
export interface Opinion {
  readonly by: Check['by'];
  /** `POLICY/RULE`, for a rule or a monitor. */
  readonly rule?: string;
  readonly outcome: Check['outcome'] | 'not-applicable' | 'not-asked';
  readonly reason?: string;
  readonly message: string;
  /** What a rule or a monitor read, as the policy writes it. `value` is left out where it was unknown. */
  readonly saw?: readonly { readonly name: string; readonly value?: Json }[];
}

/** One event of the ledger, in plain words. */
export interface Moment {
  readonly at: number;
  readonly position: number;
  /** The event's type. */
  readonly type: string;
  /** The stable name of what was escalated, lifted or denied. */
  readonly reason?: string;
  readonly text: string;
  /** For a decision of the gate, in the order of asking. */
  readonly opinions: readonly Opinion[];
  /** Only of an `advice` event. */
  readonly advice?: readonly Advice[];
}

export interface Explanation extends Proposed, Pick<IntentRow, 'status' | 'outcome'> {
  /** Null unless it waits for a person now. */
  readonly escalation: Escalation | null;
  /** Oldest first, from the step that emitted it. */
  readonly history: readonly Moment[];
}

export interface Filed {
  readonly id: string;
  readonly type: string;
  /** Who signed it. */
  readonly by: string;
}
