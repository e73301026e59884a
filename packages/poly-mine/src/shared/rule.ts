/** The names are public, and so is the order in which rules are listed. */
export const RULE_KINDS = [
  'before',
  'followed-by',
  'at-most-once',
  'never-both',
  'never-after',
  'bounds',
  'different-people',
] as const;

export type RuleKind = (typeof RULE_KINDS)[number];

/** It reads "a KIND b". The miners number the activities; a person gets their names. */
export type Statement<Activity = number> =
  | { readonly kind: Exclude<RuleKind, 'at-most-once' | 'bounds'>; readonly a: Activity; readonly b: Activity }
  | { readonly kind: 'at-most-once'; readonly a: Activity }
  | {
      readonly kind: 'bounds';
      readonly a: Activity;
      readonly field: string;
      readonly min: number;
      readonly max: number;
    };

export interface Evidence {
  /** The cases that the rule applies to. */
  readonly support: number;
  /** Those of them that break it. */
  readonly broken: number;
  /** A lower bound on the share of such cases that keep it. */
  readonly confidence: number;
}

export type Rule = Statement &
  Evidence & {
    /** The cases that break it take a regular path, so the machine learns from them too. */
    readonly tolerated?: true;
    /** Too few cases show it for a rule. The machine keeps it all the same, as it refuses any step that it never saw. */
    readonly provisional?: true;
  };

export function renamed<From, To>(statement: Statement<From>, rename: (activity: From) => To): Statement<To> {
  const a = rename(statement.a);
  if (statement.kind === 'at-most-once') return { kind: statement.kind, a };
  if (statement.kind !== 'bounds') return { kind: statement.kind, a, b: rename(statement.b) };
  const { kind, field, min, max } = statement;
  return { kind, a, field, min, max };
}

export const quoted = (name: string): string => (/^[\p{L}\p{M}\p{N}_.:-]+$/u.test(name) ? name : JSON.stringify(name));

export function sentenceOf(statement: Statement<string>): string {
  const rule = renamed(statement, quoted);
  switch (rule.kind) {
    case 'before':
      return `${rule.a} before ${rule.b}`;
    case 'followed-by':
      return `${rule.a} followed by ${rule.b}`;
    case 'at-most-once':
      return `${rule.a} at most once`;
    case 'never-both':
      return `never both ${rule.a} and ${rule.b}`;
    case 'never-after':
      return `${rule.a} never after ${rule.b}`;
    case 'bounds':
      return `${quoted(rule.field)} of ${rule.a} is ${rule.min === rule.max ? rule.min : `from ${rule.min} to ${rule.max}`}`;
    case 'different-people':
      return `${rule.a} and ${rule.b} by different people`;
  }
}
