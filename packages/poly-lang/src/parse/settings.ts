// `--set N=9`: each value is read as an expression, and must be of the kind that the program gives the constant.
import { bareName, type Expr, type Module, type Problem } from '@poly-lang/core';
import { respan } from '../respan.ts';
import { type Constant, declared, evaluate } from './constants.ts';
import { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { type Token, tokenize } from './lexer.ts';
import { Refusal } from './refusal.ts';

const KINDS = {
  number: 'a whole number',
  boolean: '`true` or `false`',
  string: 'a string in double quotes, which the shell must not take away',
  decimal: 'a decimal from 0 to 1',
  constructor: 'a constructor',
  compound: 'a record or a map',
} as const;

function kindOf(value: Constant): keyof typeof KINDS {
  if (typeof value === 'object') return value.kind;
  return typeof value === 'number' ? 'number' : 'boolean';
}

function wholeExpression(text: string): Expr | undefined {
  const cursor = new Cursor(tokenize(text));
  const value = cursor.attempt(() => expression(cursor));
  return cursor.peek().kind === 'end' ? value : undefined;
}

/** Each new value has the span of the one that it replaces. What is wrong with the program itself is left to its parse. */
export function readSettings(tokens: readonly Token[], set: ReadonlyMap<string, string>): Map<string, Expr> {
  const values = new Map<string, Expr>();
  if (set.size === 0) return values;
  const cursor = new Cursor(tokens);
  for (const [name, text] of set) {
    const decl = cursor.attempt(() => declared(cursor, 'const', { text: name, span: tokens[0].span }));
    if (decl?.kind !== 'const') continue;
    const value = wholeExpression(text);
    const [before, after] = [decl.value, value].map((expr) => expr && cursor.attempt(() => evaluate(cursor, expr)));
    const wanted = before === undefined ? undefined : kindOf(before);
    const fits =
      after !== undefined &&
      (!wanted || kindOf(after) === wanted || (wanted === 'decimal' && (after === 0 || after === 1)));
    const problem: Problem = {
      code: 'PL1201',
      span: decl.value.span,
      subject: name,
      message: `\`--set ${name}=${text}\` does not give \`${name}\` a value of its kind`,
      hint: `write ${wanted ? KINDS[wanted] : 'a value as the program would'}.`,
    };
    if (!value || !fits) throw new Refusal(problem);
    values.set(
      name,
      respan(value, () => decl.value.span),
    );
  }
  return values;
}

/** The names of `set` that one of the texts declares as a constant, whether or not it parses. */
export function namesSet(texts: readonly string[], set: ReadonlyMap<string, string> = new Map()): string[] {
  const cursors = set.size > 0 ? texts.map((text) => new Cursor(tokenize(text))) : [];
  return [...set.keys()].filter((name) => cursors.some((cursor) => cursor.declarationOf('const', name) !== undefined));
}

/** An error in a new value points at the old one, so it says where it came from. */
export function blameSettings(
  { decls }: Module,
  problems: readonly Problem[],
  set: ReadonlyMap<string, string> = new Map(),
): Problem[] {
  return problems.map((problem) => {
    const constant = decls.find((decl) => decl.kind === 'const' && decl.value.span.start === problem.span.start);
    const name = constant?.kind === 'const' ? bareName(constant.name.text) : '';
    return set.has(name)
      ? { ...problem, message: `with \`--set ${name}=${set.get(name)}\`, ${problem.message}` }
      : problem;
  });
}
