// What the gate is told of one intent, and what it says.
import type { BudgetPlan, EffectLimits, JsonObject } from '@poly-lang/core';
import type { Cap } from './accounts.ts';
import type { Chain } from './mandates.ts';
import type { Grant, Standing } from './records.ts';

/** With all that it inherits, so there may be several classes and owners. */
export interface BodyFacts {
  readonly source: string;
  readonly isTrusted: boolean;
  readonly classes: readonly string[];
  readonly owners: readonly string[];
  readonly since: number;
}

export interface Charge {
  readonly budget: Pick<BudgetPlan, 'name' | 'unit' | 'onExhausted'>;
  /** Null if the payload or the build lacks what it takes to tell. */
  readonly cost: string | null;
  /** `used` is spent and reserved together. */
  readonly caps: readonly (Cap & { readonly used: string })[];
}

export const NO_LIMITS: EffectLimits = { envelopes: [], audience: null, freshnessMs: null, costs: [], uses: [] };

export interface Facts {
  readonly now: number;
  readonly kind: string;
  readonly data: JsonObject;
  readonly limits: EffectLimits;
  /** Each `Content` in the payload that is not `none`. `body` is null where it is erased or lost. */
  readonly bodies: readonly { readonly param: string; readonly body: BodyFacts | null }[];
  readonly charges: readonly Charge[];
  /** Newest first, as the chains are. */
  readonly grants: readonly Standing<Grant>[];
  /** Null unless an agent caused it. */
  readonly agent: { readonly name: string; readonly chains: readonly Chain[] } | null;
  /** It is irreversible, and its instance has left what was checked. */
  readonly isUnchecked: boolean;
  /** The reasons that a person has lifted, by approvals that count now. */
  readonly lifted: readonly string[];
}

/** One thing that was looked at. The ledger keeps it for ever, so it names no body's owner. */
export interface Check {
  readonly by: 'origin' | 'memory' | 'budget' | 'grant' | 'mandate' | 'domain' | 'policy';
  /** `lifted` is an escalation that a person approved. */
  readonly outcome: 'pass' | 'warn' | 'lifted' | 'escalate' | 'deny';
  /** A stable name for what is wrong. An approval lifts one. */
  readonly reason?: string;
  /** What it saw, in plain words. */
  readonly message: string;
}

/** What a mined rule that a person judged real says of an instance's steps so far. */
export interface Advice {
  /** The miner's id and sentence. */
  readonly rule: string;
  readonly text: string;
  /** `at-risk`: this intent's `ok` would break it. `pending`: it awaits a later step. `unknown`: the steps do not tell. */
  readonly finding: 'broken' | 'at-risk' | 'pending' | 'unknown' | 'kept';
  /** The finding, in plain words. */
  readonly message: string;
  /** In the log: the cases that it applied to, and those of them that broke it. */
  readonly support: number;
  readonly broken: number;
  /** The adjudication, and who signed it. */
  readonly record: string;
  readonly by: string;
}

/** What a rule remembers of an instance, which stores keep. The numbers are those of steps. */
export interface RuleMemory {
  /** The latest `a`, who did it, and the latest `b`. */
  readonly a?: number;
  readonly person?: string;
  readonly b?: number;
  /** The latest step that broke the rule, and the number that it had out of bounds. */
  readonly breach?: number;
  readonly value?: number;
  /** The latest step that lacked what the rule reads. */
  readonly blind?: number;
  /** Some `b` has come after an `a`. */
  readonly met?: true;
}
