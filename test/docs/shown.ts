// Whether a command printed what its page shows, but for what differs from run to run.

const ID = /\b(?=\d*[a-f])[0-9a-f]{8,}\b|\b\d{12}\b/;

/** Where the page has one of these, any other of its kind will do. */
const VARYING = [
  /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?/,
  /\b1\d{12}\b/,
  /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/,
  /(?<=127\.0\.0\.1:|localhost:)\d+/,
];

const TOKENS = new RegExp([/^ *…\n/, /…/, ...VARYING, ID, /.|\n/].map(({ source }) => `(${source})`).join('|'), 'gm');
const tidy = (text) => `${text.replaceAll(/ +$/gm, '').trim()}\n`;

/** `…` stands for any part of a line, and alone on a line for any lines. Gives each id of the page with the real one, or null. */
export function matchShown(shown, printed) {
  const ids = [];
  const pattern = tidy(shown).replaceAll(TOKENS, (token, lines, part, ...groups) => {
    if (lines) return '(?:.*\\n)*?';
    if (part) return '.*';
    const kind = VARYING.find((_, at) => groups[at]);
    if (kind) return `(?:${kind.source})`;
    if (!groups[VARYING.length]) return token.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
    ids.push(token);
    return `([0-9a-f]{${token.length}})`;
  });
  const match = new RegExp(`^${pattern}$`).exec(tidy(printed));
  return match && ids.map((id, at) => [id, match[at + 1]]);
}

/** A command may quote an id that the page has shown, or the start of one. */
export function withRealIds(command, ids) {
  return command.replaceAll(/\b[0-9a-f]{6,}\b/g, (word) => {
    const known = ids.findLast(([shown]) => shown.startsWith(word));
    return known ? known[1].slice(0, word.length) : word;
  });
}
