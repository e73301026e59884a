// Tokens as they were written, nested by their brackets, each with the part that it plays.
import type { Token } from '../parse/lexer.ts';
import { type Gap, isOnOneLine, joinGaps, NO_GAP, readGap } from './gaps.ts';
import type { Guide, Start } from './guide.ts';

/** A `name` and a `value` can end an operand. An `infix` has a space on each side, and a `prefix` none after it. */
export type Role = 'name' | 'value' | 'keyword' | 'quantifier' | 'infix' | 'prefix' | 'head' | 'mark';

export interface Piece {
  /** As written. For brackets, the opening one. */
  readonly text: string;
  readonly role: Role;
  readonly gap: Gap;
  readonly start?: Start;
  readonly isGlued?: boolean;
  readonly inner?: { readonly pieces: readonly Piece[]; readonly close: string; readonly gap: Gap };
}

export const COMMA: Piece = { text: ',', role: 'mark', gap: NO_GAP };

/** The keywords after which `(`, `[` or `-` starts a value, and those before which a long line breaks. */
const KEYWORDS = new Set([
  ...['after', 'attempts', 'check', 'cost', 'eventually', 'exact', 'has', 'if', 'in', 'match', 'require', 'send'],
  ...['terminal', 'to', 'transit', 'version', 'when', 'with'],
  ...['audience', 'else', 'implies', 'leads', 'per', 'reason', 'reject', 'under', 'while', 'window'],
]);
const INFIXES = new Set(['||', '&&', '==', '!=', '<', '<=', '>', '>=', '+', '-', '*', '/', '%', '?', '|']);
const CLOSERS: ReadonlyMap<string, string> = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
]);

export const endsOperand = (piece: Piece | undefined): boolean => piece?.role === 'name' || piece?.role === 'value';

function roleOf({ kind, text }: Token, at: number, guide: Guide, before: Piece | undefined): Role {
  if (guide.quantifiers.has(at)) return 'quantifier';
  if (guide.labels.has(at)) return 'mark';
  if (guide.names.has(at)) return 'name';
  if (kind !== 'mark') return kind === 'word' && KEYWORDS.has(text) ? 'keyword' : 'value';
  if (guide.heads.has(at)) return 'head';
  if (guide.glued.has(at) || guide.glued.has(at + 1)) return 'mark';
  if (CLOSERS.has(text) || guide.angles.has(at) || text === "'") return 'value';
  if (INFIXES.has(text) && endsOperand(before)) return 'infix';
  return ['!', '-', '...'].includes(text) ? 'prefix' : 'mark';
}

/** The whole file, as if in brackets. */
export function nest(source: string, tokens: readonly Token[], guide: Guide): NonNullable<Piece['inner']> {
  let position = 0;
  /** Comments that wait for the next token, because a comma has been moved before them. */
  let carried = NO_GAP;
  /** In `map<K, V>= …` one token both closes the type and starts the value. */
  let isSplit = false;

  function gapHere(): Gap {
    const { kind, span } = tokens[position];
    const blank = source.slice(tokens[position - 1]?.span.end ?? 0, kind === 'end' ? source.length : span.start);
    const gap = joinGaps(carried, readGap(blank));
    carried = NO_GAP;
    return gap;
  }

  function until(close: string): NonNullable<Piece['inner']> {
    const pieces: Piece[] = [];
    /** For each `:` that is owed, whether it is that of a `?`. */
    const owed: boolean[] = [];
    for (;;) {
      if (isSplit) pieces.push({ text: '=', role: 'mark', gap: NO_GAP });
      isSplit = false;
      const gap = gapHere();
      const [token, at] = [tokens[position], position++];
      const text = source.slice(token.span.start, token.span.end);
      isSplit = close === '>' && text === '>=';
      if (text === close || isSplit) return { pieces, close, gap };
      if (text === ',' && !isOnOneLine(gap)) {
        carried = gap;
        pieces.push(COMMA);
        continue;
      }
      if (guide.claims.has(at) && pieces.at(-1)?.text !== ',') pieces.push(COMMA);
      const role = text === ':' && owed.pop() ? 'infix' : roleOf(token, at, guide, pieces.at(-1));
      if (role === 'quantifier' || text === '?') owed.push(text === '?');
      const closer = guide.angles.has(at) ? '>' : CLOSERS.get(text);
      const isGlued = guide.glued.has(at) || closer === '>';
      pieces.push({ text, role, gap, start: guide.starts.get(at), isGlued, inner: closer ? until(closer) : undefined });
    }
  }
  return until('');
}
