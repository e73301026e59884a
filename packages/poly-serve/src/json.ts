// Reads JSON from outside, more strictly than `JSON.parse`.
import { quoted, Refused } from './refused.ts';

export const JSON_DEPTH_MAX = 64;

const STRING_OR_BRACKET = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[[\]{}]/g;

/** A key given twice would let a proxy see one amount and the machine another. The text must be valid JSON. */
function refuseDeepOrAmbiguous(text: string, what: string): void {
  const open: Set<string>[] = [];
  for (const [token, string, colon] of text.matchAll(STRING_OR_BRACKET)) {
    // The ledger is RFC 8785 JSON, which has no spelling for one.
    if (string?.includes('\\u') && /\p{Cs}/u.test(JSON.parse(string)))
      throw new Refused(
        'bad-request',
        `${what} has half of a character, a lone surrogate. Cut text between characters.`,
      );
    if (colon) {
      const [key, keys] = [JSON.parse(string) as string, open[open.length - 1]];
      if (keys.has(key)) throw new Refused('bad-request', `${what} has the key ${quoted(key)} twice. Keep one.`);
      keys.add(key);
    } else if (token === ']' || token === '}') open.pop();
    else if (!string && open.push(new Set()) > JSON_DEPTH_MAX)
      throw new Refused('bad-request', `${what} is nested more than ${JSON_DEPTH_MAX} deep. Send flatter JSON.`);
  }
}

/** `what` starts each message, as "The body" does. Throws `Refused`. */
export function parseJson(text: string, what: string): unknown {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    const place = /at position \d+/.exec(String(error))?.[0];
    throw new Refused(
      'bad-request',
      `${what} is not valid JSON${place ? ` ${place}` : ''}. Put names and text in double quotes, and close each bracket.`,
    );
  }
  refuseDeepOrAmbiguous(text, what);
  return json;
}
