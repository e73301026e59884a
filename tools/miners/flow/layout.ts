// Lines, blocks and paragraphs of a program's text.

const LINE_WIDTH = 120;
const CONTINUED = '    ';

/** Where a long line may break, the best place first. */
const BREAKS = [
  /(?<=property \S+:|liveness \S+:|invariant \S+:) | (?=else reject|under fair)/,
  / (?=implies|leads to)/,
  / (?=\|\||&&)/,
  /(?<=,) /,
];

export const block = (head: string, lines: readonly string[]): string[] => [
  `${head} {`,
  ...lines.map((line) => line && `  ${line}`),
  '}',
];

export const paragraphs = (parts: readonly (readonly string[])[]): string[] =>
  parts.filter((lines) => lines.length > 0).flatMap((lines, at) => (at > 0 ? ['', ...lines] : lines));

function broken(line: string, indent: string, [place, ...worse]: readonly RegExp[]): string[] {
  if (line.length <= LINE_WIDTH || !place) return [line];
  const [first, ...pieces] = line.split(place);
  const rows = [first];
  for (const piece of pieces) {
    if (rows[rows.length - 1].length + piece.length < LINE_WIDTH) rows[rows.length - 1] += ` ${piece}`;
    else rows.push(indent + piece);
  }
  return rows.flatMap((row) => broken(row, indent, worse));
}

/** A comment is never broken. One that makes its line too long goes above it. */
export function wrapped(line: string): string[] {
  const indent = line.slice(0, line.length - line.trimStart().length);
  const comment = line.indexOf('// ');
  if (line.length <= LINE_WIDTH || comment === indent.length) return [line];
  if (comment < 0) return broken(line, indent + CONTINUED, BREAKS);
  return [indent + line.slice(comment), ...wrapped(line.slice(0, comment - 1))];
}
