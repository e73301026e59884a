// Each parser words a syntax error in its own way, so both languages find its place by this one rule.

const SPACE = /[ \t\n\r]*/;
const STRING = /"[ !#-[\]-\uffff]*(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})[ !#-[\]-\uffff]*)*"/;
const SCALAR = /-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null/;
const TOKEN = new RegExp(`${SPACE.source}(?:(${STRING.source})|(${SCALAR.source})|([^]?))`, 'g');

const VALUE = ['string', 'scalar', '[', '{'];

/** Where the first token that does not belong begins, in text that is not JSON. */
function faultOffset(text: string): number {
  const closers: string[] = [];
  let expected = VALUE;
  for (const { 0: spaced, 1: string, 2: scalar, 3: mark, index } of text.matchAll(TOKEN)) {
    const kind = string ? 'string' : scalar ? 'scalar' : mark;
    if (!expected.includes(kind)) return index + spaced.length - (string ?? scalar ?? mark).length;
    if (kind === '[' || kind === '{') {
      closers.push(kind === '[' ? ']' : '}');
      expected = kind === '[' ? [...VALUE, ']'] : ['string', '}'];
    } else if (kind === ':' || kind === ',') expected = kind === ',' && closers.at(-1) === '}' ? ['string'] : VALUE;
    else if (kind === 'string' && !expected.includes('scalar')) expected = [':'];
    else {
      if (kind === ']' || kind === '}') closers.pop();
      expected = closers.length > 0 ? [',', ...closers.slice(-1)] : [];
    }
  }
  return text.length;
}

export function jsonFault(text: string): string {
  const lines = text.slice(0, faultOffset(text)).split('\n');
  const column = [...lines[lines.length - 1]].length + 1;
  return `it is not JSON from line ${lines.length}, column ${column}. Check the quotes, commas and brackets there`;
}
