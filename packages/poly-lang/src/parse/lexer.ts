// The lexer knows no keywords, because all are contextual. It reports nothing either: bad text becomes an `invalid`
// token, which is an error only if the parser reaches it.
import type { Span } from '@poly-lang/core';

export interface Token {
  /** A `measure` is digits joined to letters: a duration, or part of a property's name. */
  readonly kind: 'word' | 'int' | 'decimal' | 'measure' | 'string' | 'mark' | 'invalid' | 'end';
  /** A word in NFC, a string decoded, and for `invalid` what is wrong. */
  readonly text: string;
  readonly span: Span;
  readonly startsLine: boolean;
  readonly hint?: string;
}

type Scanned = Pick<Token, 'kind' | 'text' | 'hint'> & { readonly length: number };

const SPACE = /\s+|\/\/[^\r\n]*/y;
/** Most tokens are one of these, which need no normalizing. */
const PLAIN_WORD = /[A-Za-z_$][\w$]*(?![\w$\u0080-\uffff])/y;
const ASCII_WORD = /[\w$]+(?![\w$\u0080-\uffff])/y;
/** Unicode classes are slow to compile, and as a literal would be on every start. Plain words never need them. */
const ANY_WORD = String.raw`[\p{ID_Start}$_\d][\p{ID_Continue}$\u200c\u200d]*`;
const DECIMAL = /\d+\.\d+/y;
const MARK = /\.\.\.?|->|=>|[<>=!]=|&&|\|\||[{}()[\],:.'=<>+\-*/%!|?]/y;
/** Escaped, since one character outside ASCII makes the whole bundle slower to read. */
const CURLY_STRING = /[\u201c-\u201f\xab][^\u201c-\u201f\xbb"\r\n]*[\u201c-\u201f\xbb"]?/y;

const STRAY_HINTS: ReadonlyMap<string, string> = new Map([
  [';', 'statements need no `;`. Remove it.'],
  ['#', 'a comment starts with `//`.'],
  ['&', 'write `&&` for "and".'],
  ...[...'–—−‐‑'].map((dash) => [dash, 'write a plain `-`.'] as const),
  ...[...'′´`'].map((prime) => [prime, "a write is marked with a straight `'`."] as const),
]);

function match(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? text.slice(at, pattern.lastIndex) : undefined;
}

function scanString(text: string, start: number): Scanned {
  let end = start + 1;
  while (end < text.length && !'"\r\n'.includes(text[end])) end += /^\\[^\r\n]/.test(text.slice(end, end + 2)) ? 2 : 1;
  if (text[end] !== '"') {
    const curly = /[\u201c\u201d]/.test(text.slice(start, end));
    const problem = curly ? 'this string ends with a curly quote' : 'this string is not closed on its line';
    return { kind: 'invalid', text: problem, hint: 'end it with a straight `"`.', length: end - start };
  }
  const length = end + 1 - start;
  try {
    return { kind: 'string', text: JSON.parse(text.slice(start, end + 1)), length };
  } catch {
    const hint = 'strings follow JSON: write `\\\\` for a backslash, `\\t` for a tab and `\\u001b` for a control.';
    return { kind: 'invalid', text: 'this string has a bad escape or a raw control character', hint, length };
  }
}

function scanStray(text: string, at: number): Scanned {
  const quoted = match(CURLY_STRING, text, at);
  if (quoted) {
    const hint = 'write straight quotes, `"like this"`, and turn off smart quotes in your editor.';
    return { kind: 'invalid', text: `curly quotes (${quoted[0]}) cannot start a string`, hint, length: quoted.length };
  }
  const point = text.codePointAt(at) ?? 0;
  const character = String.fromCodePoint(point);
  const { length } = character;
  if ('‘’‚‛'.includes(character)) {
    const hint = 'a write takes a straight `\'` and a string straight `"`. Turn off smart quotes in your editor.';
    return { kind: 'invalid', text: `a curly quote (${character}) is not part of the language`, hint, length };
  }
  const name = `U+${point.toString(16).toUpperCase().padStart(4, '0')}`;
  const hint = STRAY_HINTS.get(character) ?? 'remove it, or move it into a string or a comment.';
  return {
    kind: 'invalid',
    text: `the character \`${character}\` (${name}) is not part of the language`,
    hint,
    length,
  };
}

function scan(text: string, at: number): Scanned {
  if (text[at] === '"') return scanString(text, at);
  if (text.startsWith('/*', at)) {
    return {
      kind: 'invalid',
      text: 'this comment is never closed',
      hint: 'end it with `*/`.',
      length: text.length - at,
    };
  }
  const plain = match(PLAIN_WORD, text, at);
  if (plain) return { kind: 'word', text: plain, length: plain.length };
  const mark = match(MARK, text, at);
  if (mark) return { kind: 'mark', text: mark, length: mark.length };
  const decimal = match(DECIMAL, text, at);
  if (decimal) return { kind: 'decimal', text: decimal, length: decimal.length };
  const word = match(ASCII_WORD, text, at) ?? match(new RegExp(ANY_WORD, 'uy'), text, at);
  if (!word) return scanStray(text, at);
  const kind = /^\d+$/.test(word) ? 'int' : /^\d/.test(word) ? 'measure' : 'word';
  return { kind, text: word.normalize('NFC'), length: word.length };
}

function skipBlank(text: string, from: number): number {
  for (let at = from; ; ) {
    const close = text.startsWith('/*', at) ? text.indexOf('*/', at + 2) : -1;
    const length = close >= 0 ? close + 2 - at : match(SPACE, text, at)?.length;
    if (!length) return at;
    at += length;
  }
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; ; ) {
    const start = skipBlank(text, at);
    const startsLine = at === 0 || (start > at && /[\r\n]/.test(text.slice(at, start)));
    if (start >= text.length) return [...tokens, { kind: 'end', text: '', span: { start: at, end: at }, startsLine }];
    const scanned = scan(text, start);
    at = start + scanned.length;
    tokens.push({ kind: scanned.kind, text: scanned.text, hint: scanned.hint, span: { start, end: at }, startsLine });
  }
}

/** Whether it is this word or mark, and not a string that holds it. */
export const is = (token: Token, text: string): boolean =>
  token.text === text && (token.kind === 'word' || token.kind === 'mark');

export const braceChange = (token: Token): number =>
  token.kind !== 'mark' ? 0 : token.text === '{' ? 1 : token.text === '}' ? -1 : 0;
