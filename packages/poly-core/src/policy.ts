// What passes between a policy and those who ask it. poly-ref and the lowered policy answer in these same terms.
import type { JsonObject, Shape } from './description.ts';
import type { ArithmeticOperator, EffectClass } from './syntax.ts';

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

export interface RulePlan extends ObligationPlan {
  /** The outcome when `require` is false or unknown, and when `when` is unknown. */
  readonly else: Exclude<RuleOutcome, 'nothing'>;
  readonly onUnknown: RuleOutcome;
}

export interface MonitorPlan extends ObligationPlan {
  readonly states: readonly string[];
  readonly initial: string;
  /** Each `from` and `deny in`, in text order. */
  readonly edges: readonly ({ readonly to: string } | { readonly reason: string })[];
}

/** A field of the payload, the claims or the state. It is unknown where it is absent, or not of its `shape`. */
export interface PolicyInput {
  /** As it is written, and its key in Cedar's context. */
  readonly name: string;
  readonly from: 'payload' | 'claims' | 'state';
  /** For `state`, the machine whose field it is. */
  readonly machine: string | null;
  readonly field: string;
  readonly shape: Shape;
  /** The parts of it that Cedar reads, each under a key of its own. In a union, `path` is a constructor and then a field. */
  readonly parts: readonly { readonly name: string; readonly path: readonly number[] }[];
}

/** A constant, a key of Cedar's context, or an operation. */
export type Calculation = number | string | readonly [ArithmeticOperator, Calculation, Calculation];

/** A lowered policy, as the manifest holds it. */
export interface PolicyPlan {
  /** `module.policy-name`, with the module of the policy's own file. */
  readonly name: string;
  /** The module that it governs. */
  readonly scope: string;
  /** The paths of its source and of its Cedar text. */
  readonly source: string;
  readonly cedar: string;
  readonly rules: readonly RulePlan[];
  readonly monitors: readonly MonitorPlan[];
  readonly inputs: readonly PolicyInput[];
  /** Cedar cannot divide, so each `/` and `%` is worked out for it, in this order. */
  readonly quotients: readonly { readonly name: string; readonly of: Calculation }[];
  /** The `@id` of each statement of the Cedar text. */
  readonly statements: readonly string[];
}

/** What the Cedar text can find of a rule. Its statements are called `RULE/FINDING`, and a monitor's `MONITOR/EDGE`. */
export type RuleFinding = 'applies' | 'may-apply' | 'broken' | 'unproven';

export const statementId = (obligation: string, part: RuleFinding | number): string =>
  `${obligation}/${typeof part === 'number' ? part + 1 : part}`;

/** The key of a monitor's state in Cedar's context. */
export const monitorKey = (monitor: string): string => `monitor(${monitor})`;

/** Cedar's strings cannot hold half a surrogate pair. Such a text is escaped, and stays unequal to every other. */
export const cedarString = (text: string): string => (/^\0|\p{Cs}/u.test(text) ? `\0${JSON.stringify(text)}` : text);

export const isPolicyFile = (path: string): boolean => /\.policy\.poly$/i.test(path);

/** What a program and its policy share: `x` for `x.poly` and `x.policy.poly`. */
export const stemOf = (path: string): string => path.replace(/(\.policy)?\.poly$/i, '');

/** A program's policy, or a policy's program. */
export const partnerOf = (path: string): string =>
  isPolicyFile(path) ? path.replace(/\.policy(?=\.poly$)/i, '') : path.replace(/\.poly$/i, '.policy.poly');
