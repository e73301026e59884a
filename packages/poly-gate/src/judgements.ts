// What a person says of a mined rule, and of a decision's answer. Users store these: add keys, and change none.
import { isObject, type JsonObject } from '@poly-lang/core';
import {
  among,
  isBoolean,
  isCount,
  isId,
  isText,
  objectOf,
  optional,
  orNull,
  readerOf,
  type Signed,
  type Test,
} from './forms.ts';

const PAIR_KINDS = ['before', 'followed-by', 'never-both', 'never-after', 'different-people'] as const;

/** As in `rules.json`, in the log's own names. */
export type JudgedRule = {
  readonly id: string;
  readonly text: string;
  readonly a: string;
  readonly support: number;
  readonly broken: number;
  readonly confidence: number;
} & (
  | { readonly kind: (typeof PAIR_KINDS)[number]; readonly b: string }
  | { readonly kind: 'at-most-once' }
  | { readonly kind: 'bounds'; readonly field: string; readonly min: number; readonly max: number }
);

/** A rule in a machine's names. A place in a step is `caller`, or a path such as `data.amount` or `claims.id`. */
export interface Tie {
  /** Actions. `b` is left out where the rule has none. */
  readonly a: string;
  readonly b?: string;
  /** Of `bounds`: the place of the number. */
  readonly value?: string;
  /** Of `different-people`: the place of the person in `a`, and in `b`. */
  readonly people?: readonly [string, string];
}

export interface Adjudication extends Signed {
  readonly machine: string;
  readonly rule: JudgedRule;
  /** Null for a rule that is judged not real. */
  readonly tie: Tie | null;
  readonly real: boolean;
  /** The judgement that stood before, so that an old one cannot be filed over a new. */
  readonly replaces: string | null;
}

/** A person's `verdict` record. */
export interface AnswerVerdict extends Signed {
  readonly intent: string;
  /** The decision's kind. */
  readonly kind: string;
  /** The step that took the answer to the machine, and the hash of its event. */
  readonly answer: { readonly action: string; readonly data: JsonObject; readonly event: string };
  readonly right: boolean;
  readonly replaces: string | null;
}

const RULE = { id: isText, text: isText, a: isText, support: isCount, broken: isCount, confidence: Number.isFinite };
const RULE_FORMS = [
  objectOf({ ...RULE, kind: among(...PAIR_KINDS), b: isText }),
  objectOf({ ...RULE, kind: among('at-most-once') }),
  objectOf({ ...RULE, kind: among('bounds'), field: isText, min: Number.isFinite, max: Number.isFinite }),
];

export const isJudgedRule: Test = (json) => RULE_FORMS.some((fits) => fits(json));

export const readAdjudication = readerOf<Adjudication>('adjudication', {
  machine: isText,
  rule: isJudgedRule,
  tie: orNull(
    objectOf({
      a: isText,
      b: optional(isText),
      value: optional(isText),
      people: optional((json) => Array.isArray(json) && json.length === 2 && json.every(isText)),
    }),
  ),
  real: isBoolean,
  replaces: orNull(isId),
});

export const readVerdict = readerOf<AnswerVerdict>('verdict', {
  intent: isText,
  kind: isText,
  answer: objectOf({ action: isText, data: isObject, event: isId }),
  right: isBoolean,
  replaces: orNull(isId),
});

/** Those that no other replaces. */
export function latestOf<Each extends { readonly id: string; readonly body: { readonly replaces: string | null } }>(
  records: readonly Each[],
): Each[] {
  const replaced = new Set(records.map(({ body }) => body.replaces));
  return records.filter(({ id }) => !replaced.has(id));
}
