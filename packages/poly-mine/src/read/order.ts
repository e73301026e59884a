// Puts rows in an order that does not depend on the file's: cases by id, and each one's events by time.
import type { Notes } from './faults.ts';

export interface Rows {
  readonly cases: Uint32Array;
  readonly steps: Uint16Array;
  readonly times: Float64Array;
  readonly lines: Uint32Array;
  readonly activityCount: number;
  /** A column that numbers the events, if there is one. */
  readonly sequence: Float64Array | null;
}

export interface Ordered {
  readonly starts: Uint32Array;
  /** The row of each event. */
  readonly rows: Uint32Array;
}

/** A file is in order of time, one way or the other, when no more than this share of its steps go against it. */
const STRAYS_SHARE_MAX = 0.05;

/** The sorted words, and the new position of each. */
export function ranked(words: readonly string[], compare: (a: string, b: string) => number): [string[], Uint32Array] {
  const order = words.map((_, at) => at).sort((a, b) => compare(words[a], words[b]));
  const ranks = new Uint32Array(words.length);
  order.forEach((was, rank) => {
    ranks[was] = rank;
  });
  return [order.map((was) => words[was]), ranks];
}

function grouped(cases: Uint32Array, caseCount: number): Ordered {
  const starts = new Uint32Array(caseCount + 1);
  for (let row = 0; row < cases.length; row++) starts[cases[row] + 1]++;
  for (let at = 0; at < caseCount; at++) starts[at + 1] += starts[at];
  const [next, rows] = [starts.slice(), new Uint32Array(cases.length)];
  for (let row = 0; row < cases.length; row++) rows[next[cases[row]]++] = row;
  return { starts, rows };
}

/** 1 for oldest first, -1 for newest first, and 0 for neither. */
function directionOf({ cases, times }: Rows, rows: Uint32Array): number {
  let [forward, backward] = [0, 0];
  for (let at = 1; at < rows.length; at++) {
    if (cases[rows[at]] !== cases[rows[at - 1]]) continue;
    if (times[rows[at]] > times[rows[at - 1]]) forward++;
    if (times[rows[at]] < times[rows[at - 1]]) backward++;
  }
  const allowed = STRAYS_SHARE_MAX * (forward + backward);
  return backward <= allowed ? 1 : forward <= allowed ? -1 : 0;
}

function sortEachCase({ starts, rows }: Ordered, compare: (a: number, b: number) => number): void {
  for (let at = 0; at + 1 < starts.length; at++) {
    let event = starts[at] + 1;
    while (event < starts[at + 1] && compare(rows[event - 1], rows[event]) <= 0) event++;
    if (event < starts[at + 1]) rows.subarray(starts[at], starts[at + 1]).sort(compare);
  }
}

/** Runs of a case's events that nothing tells apart. */
function* tiesIn(rows: Uint32Array, isTied: (a: number, b: number) => boolean): Generator<Uint32Array> {
  for (let start = 0, end = 1; start < rows.length; start = end++) {
    while (end < rows.length && isTied(rows[start], rows[end])) end++;
    if (end - start > 1) yield rows.subarray(start, end);
  }
}

const LOOK_BACK = 8;

/** For each pair of activities, how much more often the first is shortly before the second than after it. */
function leads({ cases, steps, times, activityCount }: Rows, rows: Uint32Array): Int32Array {
  const lead = new Int32Array(activityCount ** 2);
  for (let at = 1; at < rows.length; at++) {
    const later = rows[at];
    for (let back = at - 1; back >= Math.max(0, at - LOOK_BACK) && cases[rows[back]] === cases[later]; back--) {
      if (times[rows[back]] === times[later]) continue;
      lead[steps[rows[back]] * activityCount + steps[later]]++;
      lead[steps[later] * activityCount + steps[rows[back]]]--;
    }
  }
  return lead;
}

export function inOrder(source: Rows, caseCount: number, notes: Notes): Ordered {
  const { cases, steps, times, lines, sequence, activityCount } = source;
  const ordered = grouped(cases, caseCount);
  const direction = directionOf(source, ordered.rows);
  const byClock = (a: number, b: number): number => times[a] - times[b] || (sequence ? sequence[a] - sequence[b] : 0);
  sortEachCase(ordered, (a, b) => byClock(a, b) || (direction === 0 ? steps[a] - steps[b] : direction * (a - b)));
  if (direction !== 0) return ordered;
  let lead: Int32Array | undefined;
  for (const tie of tiesIn(ordered.rows, (a, b) => cases[a] === cases[b] && byClock(a, b) === 0)) {
    if (steps[tie[0]] === steps[tie[tie.length - 1]]) continue;
    lead ??= leads(source, ordered.rows);
    const usual = lead;
    tie.sort((a, b) => usual[steps[b] * activityCount + steps[a]]);
    notes.add(
      lines[tie[0]],
      'the rows are unsorted, so events with the same time were put in the order that is usual in this log',
    );
  }
  return ordered;
}
