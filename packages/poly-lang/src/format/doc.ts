// Text with places where it may break. A group stays on one line if it fits, and otherwise breaks at all of its own.

export const WIDTH_MAX = 100;
const INDENT = 2;

export type Doc =
  | string
  | readonly Doc[]
  /** A new line where its group is broken, and otherwise `flat`. */
  | { readonly kind: 'line'; readonly flat: string }
  | { readonly kind: 'newline' }
  /** Takes no width, so that a comment never changes where the code around it is too long. */
  | { readonly kind: 'aside'; readonly text: string }
  | { readonly kind: 'ifBroken'; readonly text: string }
  | { readonly kind: 'indent'; readonly inner: Doc; readonly mustBreak: boolean }
  | { readonly kind: 'group'; readonly inner: Doc; readonly mustBreak: boolean };

export const LINE: Doc = { kind: 'line', flat: ' ' };
export const SOFT_LINE: Doc = { kind: 'line', flat: '' };
export const NEWLINE: Doc = { kind: 'newline' };

const isList = (doc: Doc): doc is readonly Doc[] => Array.isArray(doc);

function mustBreak(doc: Doc): boolean {
  if (typeof doc === 'string') return false;
  if (isList(doc)) return doc.some(mustBreak);
  return doc.kind === 'newline' || ('mustBreak' in doc && doc.mustBreak);
}

export const aside = (text: string): Doc => ({ kind: 'aside', text });
export const ifBroken = (text: string): Doc => ({ kind: 'ifBroken', text });
export const indent = (inner: Doc): Doc => ({ kind: 'indent', inner, mustBreak: mustBreak(inner) });
export const group = (inner: Doc, isBroken = false): Doc => ({
  kind: 'group',
  inner,
  mustBreak: isBroken || mustBreak(inner),
});

const widthOf = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : [...text.normalize()].length);

interface Task {
  readonly doc: Doc;
  readonly margin: number;
  readonly isBroken: boolean;
}

/** The room that is left after `doc`, and whether the line can end inside it. */
function measure(doc: Doc, room: number, isBroken: boolean): readonly [room: number, ends: boolean] {
  if (typeof doc === 'string') return [room - widthOf(doc), false];
  if (isList(doc)) {
    let [left, ends] = [room, false];
    for (let at = 0; at < doc.length && left >= 0 && !ends; at++) [left, ends] = measure(doc[at], left, isBroken);
    return [left, ends];
  }
  switch (doc.kind) {
    case 'line':
      return isBroken ? [room, true] : [room - doc.flat.length, false];
    case 'newline':
      return [room, true];
    case 'aside':
      return [room, false];
    case 'ifBroken':
      return [isBroken ? room - doc.text.length : room, false];
    case 'indent':
    case 'group':
      return measure(doc.inner, room, isBroken);
  }
}

/** Whether there is room for `doc` on one line, and for what follows it up to the next place to break. */
function fits(doc: Doc, rest: readonly Task[], room: number): boolean {
  let [left, ends] = measure(doc, room, false);
  for (let at = rest.length - 1; at >= 0 && left >= 0 && !ends; at--)
    [left, ends] = measure(rest[at].doc, left, rest[at].isBroken);
  return left >= 0;
}

export function print(whole: Doc): string {
  const lines: string[] = [];
  let [line, column] = ['', 0];
  const tasks: Task[] = [{ doc: whole, margin: 0, isBroken: true }];
  for (let task = tasks.pop(); task; task = tasks.pop()) {
    const { doc, margin, isBroken } = task;
    if (typeof doc === 'string') {
      line += doc;
      column += widthOf(doc);
    } else if (isList(doc)) {
      for (const part of doc.toReversed()) tasks.push({ doc: part, margin, isBroken });
    } else if (doc.kind === 'aside') {
      line += doc.text;
    } else if (doc.kind === 'ifBroken') {
      if (isBroken) tasks.push({ doc: doc.text, margin, isBroken });
    } else if (doc.kind === 'indent') {
      tasks.push({ doc: doc.inner, margin: margin + INDENT, isBroken });
    } else if (doc.kind === 'group') {
      const breaks = doc.mustBreak || (isBroken && !fits(doc.inner, tasks, WIDTH_MAX - column));
      tasks.push({ doc: doc.inner, margin, isBroken: breaks });
    } else if (doc.kind === 'line' && !isBroken) {
      tasks.push({ doc: doc.flat, margin, isBroken });
    } else {
      lines.push(line.trimEnd());
      [line, column] = [' '.repeat(margin), margin];
    }
  }
  return [...lines, line.trimEnd()].join('\n');
}
