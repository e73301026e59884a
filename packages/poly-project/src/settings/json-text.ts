// JSON that a person reviews and signs, so it must mean what it looks like.
import { LINE_BREAK } from '@poly-lang/core';
import { decodeText } from '@poly-lang/pins/files';
import { Fault } from './shapes.ts';

/** Strings, the braces that give them their places, and the usual ways of not being JSON. */
const TOKENS =
  /"(?:[^"\\\n]|\\.)*"(\s*:)?|[{}]|\/[/*]|,(?=\s*[}\]])|^<{7} |['“”]|`+|\b(?!(?:true|false|null)\b)[A-Za-z]\w*/gm;

const lineAt = (text: string, offset: number): string => `line ${text.slice(0, offset).split(LINE_BREAK).length}`;

function whyNotJson(text: string, { message }: Error): string {
  if (text.trim() === '') return 'it is empty. Delete it, and run `poly init`';
  for (const { 0: token, index } of text.matchAll(TOKENS)) {
    const where = (): string => lineAt(text, index);
    if (token.startsWith('<')) return `${where()} has the markers of an unfinished merge. Finish the merge`;
    if (token.startsWith('/')) return `${where()} has a comment, which JSON does not allow. Remove it`;
    if (token === ',') return `${where()} has a comma before a closing bracket, which JSON does not allow. Remove it`;
    if (token.startsWith('`')) return `${where()} has the backticks of a Markdown fence. Remove them`;
    if (/^\w/.test(token))
      return `${where()} has a word that is not in double quotes. Quote it, or write true, false or null`;
    if (/^['“”]/.test(token)) return `${where()} has the quote ${token}. Use plain double quotes`;
  }
  const [, position] = / at position (\d+)/.exec(message) ?? [];
  const cause = message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, '');
  return `it is not JSON${position ? `, at ${lineAt(text, Number(position))}` : ''} (${cause}). Mend it`;
}

/** `JSON.parse` keeps the last of two, and a reader may well see only the first. */
function refuseRepeatedKeys(text: string): void {
  const open: Set<string>[] = [];
  for (const { 0: token, 1: colon, index } of text.matchAll(TOKENS)) {
    if (token === '{') open.push(new Set());
    if (token === '}') open.pop();
    if (!colon) continue;
    const key: string = JSON.parse(token.slice(0, -colon.length));
    const keys = open[open.length - 1];
    if (keys.has(key)) throw new Fault(`${lineAt(text, index)} gives ${JSON.stringify(key)} a second time. Keep one`);
    keys.add(key);
  }
}

export function parseJsonText(bytes: Uint8Array): unknown {
  const text = decodeText(Buffer.from(bytes));
  if (/[\0\ufffd]/.test(text)) throw new Fault('it is not UTF-8 text. Save it as UTF-8');
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new Fault(whyNotJson(text, error as Error));
  }
  refuseRepeatedKeys(text);
  return json;
}
