// From rows in the order of the file to a `Log`.
import { byText } from '@poly-lang/core';
import { type Column, loosely, NOBODY } from '../shared/index.ts';
import type { Collector } from './collector.ts';
import { isSequence } from './columns.ts';
import { excerpt, type Notes } from './faults.ts';
import { NO_NAME, numbersIn, peopleIn } from './fields.ts';
import type { ColumnNames, Log } from './log.ts';
import { inOrder, ranked } from './order.ts';
import type { SparseList } from './storage.ts';

/** So that case 9 comes before case 10. */
const byLengthThenText = (a: string, b: string): number => a.length - b.length || byText(a, b);

function spread({ rows, values }: SparseList, byRow: Float64Array): Float64Array {
  byRow.fill(Number.NaN);
  for (let at = 0; at < rows.length; at++) byRow[rows.items[at]] = values.items[at];
  return byRow;
}

/** Reuses the list's memory. */
function columnOf(name: string, list: SparseList, rows: Uint32Array, scratch: Float64Array): Column {
  const byRow = spread(list, scratch);
  const [events, values] = [list.rows.view(), list.values.view()];
  let count = 0;
  for (let event = 0; event < rows.length; event++) {
    if (Number.isNaN(byRow[rows[event]])) continue;
    events[count] = event;
    values[count++] = byRow[rows[event]];
  }
  return { name, events: events.subarray(0, count), values: values.subarray(0, count) };
}

/** `Pay` and `PAY` may be one step or two, and only the user knows. */
function noteLookalikes(activities: readonly string[], steps: Uint16Array, lines: Uint32Array, notes: Notes): void {
  const spellings = new Map<string, string>();
  for (const [step, activity] of activities.entries()) {
    const key = loosely(activity) || activity;
    const other = spellings.get(key);
    if (other === undefined) spellings.set(key, activity);
    else
      notes.add(
        lines[steps.indexOf(step)],
        `${excerpt(activity)} and ${excerpt(other)} are taken as two activities; if they are one, spell them alike`,
      );
  }
}

export function assemble(collector: Collector, columns: Omit<ColumnNames, 'person'>): Log {
  const { options, notes, skipped } = collector;
  const [caseIds, caseRanks] = ranked(collector.caseIds.words, byLengthThenText);
  const [activities, activityRanks] = ranked(collector.activities.words, byText);
  const cases = collector.cases.view().map((number) => caseRanks[number]);
  const steps = collector.steps.view().map((number) => activityRanks[number]);
  const [lines, times] = [collector.lines.view(), collector.times.finish(notes)];
  noteLookalikes(activities, steps, lines, notes);
  const nameless = caseIds.findIndex((id) => NO_NAME.test(id));
  if (nameless >= 0)
    notes.add(
      lines[cases.indexOf(nameless)],
      `the events whose case is ${excerpt(caseIds[nameless])} are taken as one case`,
    );
  const fields = collector.fields.all();
  const numbers = [...numbersIn(fields, options, collector.pointIsLikely, notes)];
  const scratch = new Float64Array(cases.length);
  const counter = numbers.find(([name, list]) => isSequence(name) && list.rows.length === cases.length);
  const sequence = counter && !options.fileOrder ? spread(counter[1], scratch) : null;
  const activityCount = activities.length;
  const { starts, rows } = inOrder({ cases, steps, times, lines, sequence, activityCount }, caseIds.length, notes);

  if (rows.length > 1 && rows.length === caseIds.length)
    notes.add(
      null,
      `every case has one event. If ${excerpt(columns.case ?? '')} is not the case, name it with \`--case NAME\``,
    );

  const who = peopleIn(fields, rows.length, options);
  const people = new Int32Array(who ? rows.length : 0).fill(NOBODY);
  if (who) {
    const { events, values } = columnOf(who.field, who.list, rows, scratch);
    for (let at = 0; at < events.length; at++) people[events[at]] = values[at];
  }
  return {
    activities,
    starts,
    steps: steps.map((_, event) => steps[rows[event]]),
    people,
    numbers: numbers.filter(([name]) => !isSequence(name)).map(([name, list]) => columnOf(name, list, rows, scratch)),
    caseIds,
    lines: rows.map((row) => lines[row]),
    personNames: who?.names ?? [],
    texts: fields
      .filter(({ keepsText }) => keepsText)
      .map(({ name, texts, dictionary }) => ({
        ...columnOf(name, texts, rows, scratch),
        words: dictionary?.words ?? [],
      })),
    columns: { ...columns, person: who?.field ?? null },
    notes: notes.list(),
    skipped,
  };
}
