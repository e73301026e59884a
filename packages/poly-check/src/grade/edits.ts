import { LINE_BREAK, type Span } from '@poly-lang/core';
import type { Mutant } from './result.ts';

export interface Edit extends Span {
  readonly text: string;
}

/** The edits must not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((edited, edit) => edited.slice(0, edit.start) + edit.text + edited.slice(edit.end), text);
}

/** The whole lines that the edit touches, before and after it. */
export function diffOf(text: string, edit: Edit): Mutant['diff'] {
  const before = text.slice(0, edit.start);
  const head = before.slice(Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1);
  const [tail] = text.slice(edit.end).split(LINE_BREAK, 1);
  const added = head + edit.text + tail;
  return {
    removed: (head + text.slice(edit.start, edit.end) + tail).split(LINE_BREAK),
    added: added.trim() === '' ? [] : added.split(LINE_BREAK),
  };
}
