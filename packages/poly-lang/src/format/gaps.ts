// What lies between two tokens. Every comment belongs to one gap, and each gap is printed once, so none is lost.
import { aside, type Doc, indent, LINE, NEWLINE, SOFT_LINE } from './doc.ts';

export interface Comment {
  readonly text: string;
  readonly breaksBefore: number;
}

export interface Gap {
  readonly comments: readonly Comment[];
  /** Line breaks after the last comment, or in all if there is none. */
  readonly breaks: number;
}

export const NO_GAP: Gap = { comments: [], breaks: 0 };

/** `blank` holds nothing but spaces and whole comments. */
export function readGap(blank: string): Gap {
  const comments: Comment[] = [];
  let breaks = 0;
  for (const [piece] of blank.replace(/\r\n?/g, '\n').matchAll(/\/\/[^\n]*|\/\*.*?\*\/|\n/gs)) {
    if (piece !== '\n') comments.push({ text: piece.trimEnd(), breaksBefore: breaks });
    breaks = piece === '\n' ? breaks + 1 : 0;
  }
  return { comments, breaks };
}

/** The gap that is left when the token between two is taken away. */
export function joinGaps(first: Gap, second: Gap): Gap {
  const [next, ...rest] = second.comments;
  if (first.comments.length === 0) return second;
  if (!next) return { ...first, breaks: Math.max(first.breaks, second.breaks) };
  const joined = { ...next, breaksBefore: Math.max(first.breaks, next.breaksBefore) };
  return { ...second, comments: [...first.comments, joined, ...rest] };
}

const endsLine = ({ text }: Comment): boolean => text.startsWith('//');

export const isOnOneLine = ({ comments, breaks }: Gap): boolean =>
  breaks === 0 && comments.every((comment) => comment.breaksBefore === 0 && !endsLine(comment));

/** Whether the token after the comments must start a line, or follow a comment that does. */
const isSplit = ({ comments }: Gap): boolean =>
  comments.some((comment) => comment.breaksBefore > 0 || endsLine(comment));

const newlines = (count: number, max: number): Doc => Array<Doc>(Math.min(count, max)).fill(NEWLINE);

function commentsOf({ comments }: Gap, breaksMax: number, lead = ' '): Doc {
  return comments.map(({ text, breaksBefore }, at) =>
    breaksBefore > 0 ? [newlines(breaksBefore, breaksMax), aside(text)] : aside((at === 0 ? lead : ' ') + text),
  );
}

/** The comments, each on the line that it had, and the way to the next token. */
function splitGap(gap: Gap, breaksMax: number): Doc {
  return [commentsOf(gap, breaksMax), gap.breaks > 0 ? newlines(gap.breaks, breaksMax) : aside(' ')];
}

/** Where a line breaks only if a comment makes it. */
export function unbreakable(gap: Gap, space: '' | ' ', isIndented = true): Doc {
  if (isSplit(gap)) return isIndented ? indent(splitGap(gap, 1)) : splitGap(gap, 1);
  return gap.comments.length === 0 ? space : [commentsOf(gap, 1), space || aside(' ')];
}

/** Where a line breaks if its group does. A comment with code on both sides goes with what follows it. */
export function breakable(gap: Gap, space: '' | ' '): Doc {
  const line = space ? LINE : SOFT_LINE;
  if (isSplit(gap)) return splitGap(gap, 1);
  if (gap.comments.length === 0) return line;
  return space && gap.breaks > 0 ? [commentsOf(gap, 1), line] : [line, commentsOf(gap, 1, ''), aside(' ')];
}

/** The comments before a closing bracket or a comma, and whether that must then start a line. */
export const closing = (gap: Gap, breaksMax = 1): [Doc, boolean] => [commentsOf(gap, breaksMax), isSplit(gap)];

/** Before something that starts a line. One empty line is kept, or as `empty` says, made or removed. */
export function startingLine(gap: Gap, empty: 'keep' | 'make' | 'remove'): Doc {
  const counts = [...gap.comments.map(({ breaksBefore }) => breaksBefore), gap.breaks];
  const first = Math.max(0, counts.findIndex(Boolean));
  if (empty === 'make' && counts.every((count) => count < 2)) counts[first] = 2;
  if (empty === 'remove' || counts[first] === 0) counts[first] = 1;
  const comments = gap.comments.map((comment, at) => ({ ...comment, breaksBefore: counts[at] }));
  return splitGap({ comments, breaks: counts[comments.length] }, 2);
}

/** Before the first token of a file. */
export function opening(gap: Gap): Doc {
  const [first, ...rest] = gap.comments;
  return first ? [aside(first.text), splitGap({ ...gap, comments: rest }, 2)] : '';
}
