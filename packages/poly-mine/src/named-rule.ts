import { createHash } from 'node:crypto';
import type { NamedRule } from './result.ts';
import { type Rule, renamed, type Statement, sentenceOf } from './shared/index.ts';

const ID_DIGITS = 12;

/** People's judgements refer to these ids, so what is hashed may never change. */
export function ruleId(statement: Statement<string>): string {
  const rest =
    statement.kind === 'bounds'
      ? [statement.field, statement.min, statement.max]
      : 'b' in statement
        ? [statement.b]
        : [];
  const digest = createHash('sha256').update(JSON.stringify([statement.kind, statement.a, ...rest]));
  return `${statement.kind}-${digest.digest('hex').slice(0, ID_DIGITS)}`;
}

export function namedRule(rule: Rule, activities: readonly string[]): NamedRule {
  const statement = renamed(rule, (activity) => activities[activity]);
  const { support, broken, confidence } = rule;
  return { id: ruleId(statement), ...statement, text: sentenceOf(statement), support, broken, confidence };
}
