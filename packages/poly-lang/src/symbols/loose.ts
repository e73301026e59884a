// Reads as much as it can of a text that is being typed. It is the real parser, which drops each statement, item or
// declaration that it cannot read, given tokens whose braces have been made to pair up.
import type { Decl, Expr, Path } from '@poly-lang/core';
import { Cursor } from '../parse/cursor.ts';
import { constantExpression } from '../parse/expressions.ts';
import { braceChange, is, type Token, tokenize } from '../parse/lexer.ts';
import { declaration } from '../parse/module.ts';

export interface Draft {
  readonly path: Path | null;
  readonly decls: readonly Decl[];
  readonly tokens: readonly Token[];
  /** The tree holds only a number where the grammar says `Int`. This gives what is written there, or in `a..b`. */
  readonly written: (offset: number, tokensLater?: number) => Expr[];
}

/** Tokens that the text lacks, which take no room in it. */
export const supplied = (text: string, at: number): Token[] =>
  tokenize(text)
    .slice(0, -1)
    .map((token) => ({ ...token, span: { start: at, end: at }, startsLine: false }));

/** Where the braces do not pair up, indentation says which one is missing. */
export function balanced(text: string, tokens: readonly Token[]): readonly Token[] {
  let missing = tokens.reduce((open, token) => open + braceChange(token), 0);
  if (missing === 0) return tokens;
  const kept: Token[] = [];
  const opened: number[] = [];
  let indent = 0;
  for (const token of tokens) {
    const { kind, span, startsLine } = token;
    const last = kept.at(-1)?.span.end ?? 0;
    if (startsLine)
      indent = /[^\r\n]*$/.exec(text.slice(Math.max(last, span.start - 200), span.start))?.[0].length ?? 0;
    const isOutside = (level: number): boolean => (is(token, '}') ? indent < level : indent <= level);
    while (
      opened.length > 0 &&
      (kind === 'end' || (missing > 0 && startsLine && isOutside(opened[opened.length - 1])))
    ) {
      opened.pop();
      missing--;
      kept.push(...supplied('}', last));
    }
    if (is(token, '{')) opened.push(indent);
    if (!is(token, '}') || opened.pop() !== undefined) kept.push(token);
  }
  return kept;
}

export class LooseCursor extends Cursor {
  /** No number of errors makes it give up. */
  override sequence<Element>(starts: () => boolean, parse: () => Element): Element[] {
    return super.sequence(starts, () => {
      this.problems.length = 0;
      return parse();
    });
  }
}

export function readDraft(tokens: readonly Token[], cursor: Cursor = new LooseCursor(tokens)): Draft {
  const path = (cursor.take('module') && cursor.attempt(() => cursor.path())) || null;
  const decls: Decl[] = [];
  const keep = (): number => decls.push(declaration(cursor));
  while (cursor.peek().kind !== 'end') {
    cursor.attempt(() => cursor.sequence(() => true, keep));
    cursor.next();
  }
  let positions: Map<number, number> | undefined;
  function written(offset: number, tokensLater = 0): Expr[] {
    positions ??= new Map(tokens.flatMap(({ span }, at) => (span.end > span.start ? [[span.start, at]] : [])));
    const position = positions.get(offset);
    const read = (): Expr[] => [constantExpression(cursor), ...(cursor.take('..') ? [constantExpression(cursor)] : [])];
    return position === undefined ? [] : (cursor.attempt(() => cursor.elsewhere(position + tokensLater, read)) ?? []);
  }
  return { path, decls, tokens, written };
}

export const draftOf = (text: string): Draft => readDraft(balanced(text, tokenize(text)));
