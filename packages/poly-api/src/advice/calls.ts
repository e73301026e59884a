// Judging rules and answers, as a host program or a test sees it.
import type { JsonObject } from '@poly-lang/core';

export interface TieOptions {
  /** Needed only where the rule fits several. */
  readonly machine?: string;
  /** By the log's activity, where the action has another name. */
  readonly actions?: Readonly<Record<string, string>>;
  /** Of `bounds`: the parameter or claim, as `amount` or `claims.level`. */
  readonly value?: string;
  /** Of `different-people`, by action: a claim or parameter, or `caller`. One text stands for both actions. */
  readonly people?: string | Readonly<Record<string, string>>;
}

export interface AdjudicateOptions extends TieOptions {
  /** The `rules.json`, or its folder. Default: that in the project's folder, or in its `mined`. */
  readonly rules?: string;
  readonly note?: string;
}

/** Each call signs one record, files it, and gives its id. It replaces any earlier judgement of the same thing. */
export interface JudgingCalls {
  /** `rule` is its id, or the start of that. */
  adjudicate(rule: string, judgement: 'real' | 'not-real', options?: AdjudicateOptions): Promise<string>;
  verdict(intent: string, judgement: 'right' | 'wrong', options?: { readonly note?: string }): Promise<string>;
}

interface SignedBy {
  readonly record: string;
  readonly by: string;
  readonly signedAt: number;
  readonly note: string | null;
  /** Why it does not count, if it does not. */
  readonly flaw: string | null;
}

export interface RuleJudgement extends SignedBy {
  readonly rule: string;
  readonly text: string;
  readonly machine: string;
  readonly real: boolean;
  /** The rule in the machine's names; null unless it is real. */
  readonly tiedAs: string | null;
}

export interface AnswerJudgement extends SignedBy {
  readonly intent: string;
  readonly kind: string;
  readonly action: string;
  readonly data: JsonObject;
  readonly right: boolean;
}

export interface VerdictTally {
  /** By kind. `share` is of the verdicts that count, and says nothing of the answers that nobody judged. */
  readonly decisions: readonly {
    readonly kind: string;
    readonly right: number;
    readonly wrong: number;
    readonly share: number;
  }[];
  /** The latest on each answer, oldest first. */
  readonly verdicts: readonly AnswerJudgement[];
}
