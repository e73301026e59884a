// Hints for what is written out of habit from other languages. They are added to a refused file's problems afterwards,
// so the parser stays a grammar, and a check that finds no error never loads them.

import type { Problem } from '@poly-lang/core';
import { type Token, tokenize } from '../parse/lexer.ts';
import { BUILT_IN_TYPES } from '../types/declarations.ts';
import { CLAUSE_HABITS } from './clauses.ts';
import { EXPRESSION_HABITS } from './expressions.ts';
import type { Habits } from './habit.ts';
import { ITEM_HABITS } from './items.ts';
import { STATEMENT_HABITS } from './statements.ts';
import { TYPE_HABITS } from './types.ts';

/** The first that fits counts. An expression that stops early is blamed on whatever follows it, so those come first. */
export const HABITS: readonly Habits[] = [
  ...EXPRESSION_HABITS,
  ...TYPE_HABITS,
  ...STATEMENT_HABITS,
  ...ITEM_HABITS,
  ...CLAUSE_HABITS,
];

const [TOKENS_AROUND, TOKEN_LENGTH_MAX] = [16, 60];

function spellingOf(text: string, { kind, span }: Token): string {
  return kind === 'string' ? '""' : text.slice(span.start, Math.min(span.end, span.start + TOKEN_LENGTH_MAX));
}

function habitHint({ message, hint }: Problem, context: string): string | undefined {
  const isMisspelt = hint?.startsWith('did you mean');
  const concerned = HABITS.filter((group) => group.message.test(message) && !(group.unlessMisspelt && isMisspelt));
  for (const [pattern, advice] of concerned.flatMap(({ habits }) => habits)) {
    const found = pattern.exec(context);
    if (found) return advice.replace(/\$(\d)/g, (_, group) => found[group]);
  }
  return hint ?? concerned.find(({ otherwise }) => otherwise)?.otherwise;
}

/** `type Count = int` parses, as a union whose one constructor is `int`, and is refused only where it is used. */
function aliasHint({ message }: Problem, words: readonly string[]): string | undefined {
  if (!message.startsWith('expected ')) return undefined;
  const at = words.findIndex((word, each) => words[each - 1] === 'type' && message.includes(`\`${word}\``));
  const [name, , meant, next] = words.slice(at, at + 4);
  if (at < 0 || !BUILT_IN_TYPES.includes(meant) || ['|', '{'].includes(next)) return undefined;
  return `\`type ${name} = ${meant}\` declares a union with one constructor. A type has no second name: write \`${meant}\` itself.`;
}

/** The problems that refused `text`, each with the best hint that is known for it. */
export function withHints(text: string, problems: readonly Problem[]): Problem[] {
  const tokens = tokenize(text);
  const words = tokens.map((token) => spellingOf(text, token));
  const countOf = (mark: string): number => words.filter((word) => word === mark).length;
  const bracesPair = countOf('{') === countOf('}');
  return problems.map((problem) => {
    const at = tokens.findIndex(({ span }) => span.start === problem.span.start);
    // With a brace missing, what looks like a habit is more likely in the wrong block.
    if (at < 0 || (!bracesPair && problem.hint)) return problem;
    const [before, after] = [words.slice(Math.max(0, at - TOKENS_AROUND), at), words.slice(at, at + TOKENS_AROUND)];
    const hint = aliasHint(problem, words) ?? habitHint(problem, ` ${before.join(' ')} ▸${after.join(' ')} `);
    return hint === undefined ? problem : { ...problem, hint };
  });
}
