// A target may echo a secret, as in "invalid key sk_…". It is struck out of a response before anything else reads that.
import type { Incoming } from './transport.ts';

const STRUCK = '[secret]';
/** A shorter run of base64 would turn up by chance. */
const BASE64_LENGTH_MIN = 8;
/** A pattern for a whole long secret would be too large to compile. */
const PIECE_LENGTH = 128;

/** Itself, or as JSON, a URL or HTML would escape it. */
function spellings(character: string): string {
  const code = character.charCodeAt(0);
  const hex = code.toString(16);
  const escaped = /[/"\\]/.test(character) ? `\\\\{1,3}\\x${hex}|` : character === ' ' ? '\\+|' : '';
  return `(?:${escaped}\\\\{1,2}u00${hex}|%(?:25)?${hex}|&#x${hex};|&#${code};|\\x${hex})`;
}

/** The characters that depend on the secret alone, at each place that it can have within a longer encoded text. */
function inBase64(secret: string): string[] {
  return [0, 1, 2]
    .map((skip) => Buffer.from(secret.slice(skip, secret.length - ((secret.length - skip) % 3))))
    .flatMap((bytes) => [bytes.toString('base64'), bytes.toString('base64url')])
    .filter(({ length }) => length >= BASE64_LENGTH_MIN);
}

/** Of about equal length, so that none is short. */
function piecesOf(text: string): string[] {
  const count = Math.ceil(text.length / PIECE_LENGTH);
  return Array.from({ length: count }, (_, at) =>
    text.slice((at * text.length) / count, ((at + 1) * text.length) / count),
  );
}

const PATTERNS_MAX = 64;
const patterns = new Map<string, readonly RegExp[]>();

function patternsFor(secret: string): readonly RegExp[] {
  if (patterns.size >= PATTERNS_MAX) patterns.clear();
  const known =
    patterns.get(secret) ??
    [...new Set([secret, ...inBase64(secret)])]
      .flatMap(piecesOf)
      .map((piece) => new RegExp([...piece].map(spellings).join(''), 'gi'));
  patterns.set(secret, known);
  return known;
}

export function scrubbed({ status, headers, body }: Incoming, secrets: readonly string[]): Incoming {
  if (secrets.length === 0) return { status, headers, body };
  // The longest first, since one may hold another.
  const all = secrets.toSorted((a, b) => b.length - a.length).flatMap(patternsFor);
  const scrub = (text: string): string => all.reduce((left, pattern) => left.replace(pattern, STRUCK), text);
  return {
    status,
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [scrub(name), scrub(value)])),
    // A secret is ASCII, and Latin-1 leaves every other byte as it is.
    body: body && Buffer.from(scrub(Buffer.from(body).toString('latin1')), 'latin1'),
  };
}
