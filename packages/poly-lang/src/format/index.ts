// The formatter prints tokens, with the tree as a guide. It then reads its own output, and gives it only if the tokens,
// the comments and the tree are those that it was given.
import type { Module, Problem } from '@poly-lang/core';
import { withHints } from '../hints/index.ts';
import { type Token, tokenize } from '../parse/lexer.ts';
import { type Parsed, parse } from '../parse/module.ts';
import { print } from './doc.ts';
import { readGap } from './gaps.ts';
import { guideOf } from './guide.ts';
import { layOut } from './layout.ts';
import { nest } from './nest.ts';

export type Formatted =
  /** Lines end with a line feed. */
  | { readonly kind: 'formatted'; readonly text: string }
  | { readonly kind: 'unparsed'; readonly problems: readonly Problem[] }
  /** A bug of the formatter's. */
  | { readonly kind: 'altered'; readonly what: Difference };

export type Difference = 'tokens' | 'comments' | 'meaning';

const UNDECLARED_ROUNDS_MAX = 32;

/** The parser needs the value of a constant in a range, and a layout does not. So any that is missing is supplied. */
function parseSyntax(text: string): Parsed {
  const first = parse(text);
  let [parsed, supplied] = [first, ''];
  for (let round = 0; !parsed.ok && round < UNDECLARED_ROUNDS_MAX; round++) {
    const missing = parsed.problems.flatMap(({ code, subject }) => (code === 'PL1001' && subject) || []);
    if (missing.length < parsed.problems.length) break;
    supplied += missing.map((name) => `\nconst ${name} = 1`).join('');
    parsed = parse(text + supplied);
  }
  if (!parsed.ok) return first;
  const decls = parsed.module.decls.filter(({ span }) => span.start < text.length);
  return { ok: true, module: { ...parsed.module, decls } };
}

/** Commas and a union's first `|` come and go with the layout, and `>=` may be two tokens. */
function spelling(text: string, tokens: readonly Token[]): string {
  const words = tokens.map(({ span }) => text.slice(span.start, span.end));
  const kept = words.filter((word, at) => word !== ',' && !(word === '|' && words[at - 1] === '='));
  return kept.map((word) => (word === '>=' ? '> =' : word)).join(' ');
}

function comments(text: string, tokens: readonly Token[]): string {
  const gaps = tokens.map(({ kind, span }, at) =>
    readGap(text.slice(tokens[at - 1]?.span.end ?? 0, kind === 'end' ? text.length : span.start)),
  );
  return JSON.stringify(gaps.flatMap((gap) => gap.comments.map((comment) => comment.text)));
}

const meaning = (module: Module): string => JSON.stringify(module, (key, part) => (key === 'span' ? undefined : part));

/** How two texts differ beyond their layout. The first must parse. */
export function difference(before: string, after: string, parsed = parseSyntax(before)): Difference | null {
  const [old, now] = [tokenize(before), tokenize(after)];
  if (spelling(before, old) !== spelling(after, now)) return 'tokens';
  if (comments(before, old) !== comments(after, now)) return 'comments';
  const again = parseSyntax(after);
  return parsed.ok && again.ok && meaning(parsed.module) === meaning(again.module) ? null : 'meaning';
}

export function format(source: string): Formatted {
  const parsed = parseSyntax(source);
  if (!parsed.ok) return { kind: 'unparsed', problems: withHints(source, parsed.problems) };
  const tokens = tokenize(source);
  const text = print(layOut(nest(source, tokens, guideOf(parsed.module, tokens))));
  const what = text === source ? null : difference(source, text, parsed);
  return what ? { kind: 'altered', what } : { kind: 'formatted', text };
}
