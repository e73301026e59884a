// What passes between a policy and those who ask it. poly-ref and the lowered policy answer in these same terms.
import type { JsonObject } from './description.ts';
import type { EffectClass } from './syntax.ts';

/** All that a policy can read of one emitted effect. Values are in the JSON of the ledger and of witnesses. */
export interface PolicyProposal {
  /** `module.Machine` */
  readonly machine: string;
  readonly kind: string;
  readonly class: EffectClass;
  readonly labels: readonly string[];
  readonly payload: JsonObject;
  /** Null unless the emitting step's handler says `by`. */
  readonly claims: JsonObject | null;
  /** The emitting instance, just after the emitting step. */
  readonly state: JsonObject;
}

export type Kleene = boolean | 'unknown';

export type RuleOutcome = 'nothing' | 'warn' | 'escalate' | 'deny';

export interface RuleRuling {
  readonly name: string;
  /** True for a rule without a `when`. */
  readonly when: Kleene;
  /** Null unless `when` is true. */
  readonly require: Kleene | null;
  readonly outcome: RuleOutcome;
}

export interface MonitorRuling {
  readonly name: string;
  readonly state: string;
  /** The reason of its first `deny in` whose condition is true or unknown in this state. */
  readonly denial: string | null;
  /** Its state if the proposal is allowed in the end. */
  readonly next: string;
}

/** Each list is in text order. */
export interface PolicyRuling {
  readonly rules: readonly RuleRuling[];
  readonly monitors: readonly MonitorRuling[];
}

/** `states` names the state of each monitor, in text order. It throws if the engine fails, or skips any part. */
export type AskPolicy = (proposal: PolicyProposal, states: readonly string[]) => PolicyRuling;

export interface ObligationPlan {
  readonly name: string;
  /** The sentence that follows its name. */
  readonly text: string;
  /** What it reads, as it is written: `effect.payload.amount`, `step.claims.director`. */
  readonly reads: readonly string[];
}

/** A lowered policy, as the manifest holds it. */
export interface PolicyPlan {
  /** `module.policy-name`, with the module of the policy's own file. */
  readonly name: string;
  /** The module that it governs. */
  readonly scope: string;
  /** The paths of its source and of its Cedar text. */
  readonly source: string;
  readonly cedar: string;
  readonly rules: readonly ObligationPlan[];
  readonly monitors: readonly (ObligationPlan & { readonly states: readonly string[]; readonly initial: string })[];
}
