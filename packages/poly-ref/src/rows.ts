// A run of rows, each of which ends the step or lets it go on. Most offers end at a row that only looks at a field, so
// such a row is tested in place, with no call through a closure. A shortcut never changes a meaning.
import type { Value } from '@poly-lang/core';
import type { Offer, State, Step } from './reference.ts';
import { asComparison, choose, type Evaluate, entryAt, type Term } from './terms.ts';

/** Returns the rejection that ends the step, or null to go on. */
export type Run = Evaluate<Step | null>;

/** All have one layout, so that the loop over them stays simple. */
export interface Row {
  readonly run: Run;
  /** Unless this is -1, `run` gives `same` if the field is `value`, and else `other`. */
  readonly field: number;
  /** Unless this is -1, it is the field's entry at this parameter that is looked at. */
  readonly param: number;
  readonly value: Value;
  readonly same: Step | null;
  readonly other: Step | null;
}

export const rowOf = (run: Run): Row => ({ run, field: -1, param: -1, value: null, same: null, other: null });

export function conditionRow(condition: Term, ifTrue: Step | null, ifFalse: Step | null): Row {
  const run = choose(condition, ifTrue, ifFalse);
  const { subject, value, wanted } = asComparison(condition);
  const { form } = subject;
  if (form.kind !== 'field' && form.kind !== 'fieldAtParam') return rowOf(run);
  const param = form.kind === 'field' ? -1 : form.param;
  return { run, field: form.field, param, value, same: wanted ? ifTrue : ifFalse, other: wanted ? ifFalse : ifTrue };
}

function glance(row: Row, state: State, offer: Offer): Step | null {
  const { value } = row;
  const found = row.param < 0 ? state[row.field] : entryAt(state[row.field], offer.data[row.param]);
  // Apart, each comparison meets one type, and is a single instruction.
  const isSame = value === true ? found === true : value === false ? found === false : found === value;
  return isSame ? row.same : row.other;
}

export function runRows(rows: readonly Row[], state: State, offer: Offer): Step | null {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const step = row.field < 0 ? row.run(state, offer) : glance(row, state, offer);
    if (step !== null) return step;
  }
  return null;
}
