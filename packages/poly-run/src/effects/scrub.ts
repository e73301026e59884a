// A target may echo a secret, as in "invalid key sk_…". It is struck out of a response before anything else reads that.
import type { Incoming } from './transport.ts';

const STRUCK = '[secret]';
/** A shorter run of base64 would turn up by chance. */
const BASE64_LENGTH_MIN = 8;

/** How JSON, JSON within JSON, a URL and HTML spell one character. */
const ESCAPES = [
  /\\u00(?<hex>[\da-f]{2})|\\(?<plain>[/"\\])/gi,
  /\\{1,2}u00(?<hex>[\da-f]{2})|\\{1,3}(?<plain>[/"])/gi,
  /%(?:25)?(?<hex>[\da-f]{2})|\\(?<plain>\/)/gi,
  /&#x(?<hex>[\da-f]{2});|&#(?<decimal>\d{2,3});/gi,
];

function characterOf({ hex, decimal, plain }: Partial<Record<string, string>>): string {
  return plain ?? String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number(decimal));
}

/** Finds the needles in the text as it would be decoded, and strikes them from it as it is. */
function strikeEscaped(text: string, needles: readonly string[], escapes: RegExp): string {
  const decoded = text.replace(escapes, (...match) => characterOf(match.at(-1)));
  const needle = needles.find((each) => decoded.includes(each));
  if (needle === undefined) return text;

  const found = [...text.matchAll(escapes)];
  let [passed, shift] = [0, 0];
  /** It is asked for ascending positions. */
  function inText(position: number): number {
    while (passed < found.length && found[passed].index - shift < position) shift += found[passed++][0].length - 1;
    return position + shift;
  }
  let position = 0;
  const kept = decoded.split(needle).map(({ length }) => {
    const piece = text.slice(inText(position), inText(position + length));
    position += length + needle.length;
    return piece;
  });
  return strikeEscaped(kept.join(STRUCK), needles.slice(needles.indexOf(needle) + 1), escapes);
}

/** The characters that depend on the secret alone, at each place that it can have within a longer encoded text. */
function inBase64(secret: string): string[] {
  return [0, 1, 2]
    .map((skip) => Buffer.from(secret.slice(skip, secret.length - ((secret.length - skip) % 3))))
    .flatMap((bytes) => [bytes.toString('base64'), bytes.toString('base64url')])
    .filter(({ length }) => length >= BASE64_LENGTH_MIN);
}

export function scrubbed({ status, headers, body }: Incoming, secrets: readonly string[]): Incoming {
  if (secrets.length === 0) return { status, headers, body };
  const spellings = secrets.flatMap((secret) => [secret, secret.toLowerCase(), ...inBase64(secret)]);
  // The longest first, since one may hold another.
  const needles = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  function scrub(text: string): string {
    const plain = needles.reduce((left, needle) => left.replaceAll(needle, STRUCK), text);
    return ESCAPES.reduce((left, escapes) => strikeEscaped(left, needles, escapes), plain);
  }
  return {
    status,
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [scrub(name), scrub(value)])),
    // A secret is ASCII, and Latin-1 leaves every other byte as it is.
    body: body && Buffer.from(scrub(Buffer.from(body).toString('latin1')), 'latin1'),
  };
}
