// The plainest terms are read in place, which spares the call through a closure. A shortcut never changes a meaning.
import type { Value } from '@poly-lang/core';
import type { Offer, State } from './reference.ts';
import type { Evaluate, Term } from './terms.ts';

/** A parameter if `param` is not -1, else a constant if `evaluate` is null. All have one layout, so that `read` is inlined. */
export interface Operand {
  readonly param: number;
  readonly constant: Value;
  readonly evaluate: Evaluate | null;
}

export function operandOf({ form, evaluate }: Term): Operand {
  return {
    param: form.kind === 'param' ? form.param : -1,
    constant: form.kind === 'constant' ? form.value : null,
    evaluate: form.kind === 'constant' ? null : evaluate,
  };
}

export function read({ param, constant, evaluate }: Operand, state: State, offer: Offer): Value {
  if (param >= 0) return offer.data[param];
  return evaluate === null ? constant : evaluate(state, offer);
}
