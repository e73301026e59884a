// A term is an expression ready to evaluate. The commonest forms get closures of their own, because a check makes
// tens of millions of steps and each call through a closure counts. A shortcut never changes a meaning.
import type { Shape, Value } from '@poly-lang/core';
import type { Offer, State } from './reference.ts';
import { BOOL, type Compound, equal, isScalar } from './values.ts';

export type Evaluate<Result = Value> = (state: State, offer: Offer) => Result;

type Form =
  | { readonly kind: 'constant'; readonly value: Value }
  | { readonly kind: 'field'; readonly field: number }
  | { readonly kind: 'param'; readonly param: number }
  | { readonly kind: 'cell'; readonly cell: Cell }
  | { readonly kind: 'fieldAtCell'; readonly field: number; readonly cell: Cell }
  | { readonly kind: 'fieldAtParam'; readonly field: number; readonly param: number }
  /** A scalar compared with a constant: `==` when `wanted` is true, `!=` when it is false. */
  | { readonly kind: 'comparison'; readonly subject: Term; readonly value: Value; readonly wanted: boolean }
  | { readonly kind: 'computed' };

export interface Term {
  /** The static type. An integer's shape carries its static range. */
  readonly shape: Shape;
  readonly form: Form;
  readonly evaluate: Evaluate;
  /** For a plain integer, the quantities that it is, or that a branch of it is. */
  readonly passed?: readonly string[];
}

/** Holds the value of a `let` or binder. Nothing in Poly is recursive, so one cell for each is enough. */
export interface Cell {
  value: Value;
}

/** Stands in where no action is being offered. */
export const NO_OFFER: Offer = { action: -1, data: [], claims: null };

/** An operation has no result. Expressions are total within the domains, so some value is outside its own. */
export class OutsideDomain extends Error {}

export function outsideDomain(): never {
  throw new OutsideDomain('an expression has no value outside the check domains');
}

export function computed(shape: Shape, evaluate: Evaluate): Term {
  return { shape, form: { kind: 'computed' }, evaluate };
}

export function constantTerm(shape: Shape, value: Value): Term {
  return { shape, form: { kind: 'constant', value }, evaluate: () => value };
}

export function fieldTerm(shape: Shape, field: number): Term {
  return { shape, form: { kind: 'field', field }, evaluate: (state) => state[field] };
}

export function paramTerm(shape: Shape, param: number): Term {
  return { shape, form: { kind: 'param', param }, evaluate: (_, offer) => offer.data[param] };
}

export function cellTerm(shape: Shape, cell: Cell): Term {
  return { shape, form: { kind: 'cell', cell }, evaluate: () => cell.value };
}

/** The parts side by side, in a new array unless all are constants. */
export function compoundTerm(shape: Shape, parts: readonly Term[]): Term {
  const evaluate = evaluateAll(parts);
  const isConstant = parts.every(({ form }) => form.kind === 'constant');
  return isConstant ? constantTerm(shape, evaluate([], NO_OFFER)) : computed(shape, evaluate);
}

export function evaluateAll(terms: readonly Term[]): Evaluate<Compound> {
  const parts = terms.map(({ evaluate }) => evaluate);
  const [a, b, c] = parts;
  if (parts.length === 1) return (state, offer) => [a(state, offer)];
  if (parts.length === 2) return (state, offer) => [a(state, offer), b(state, offer)];
  if (parts.length === 3) return (state, offer) => [a(state, offer), b(state, offer), c(state, offer)];
  return (state, offer) => {
    const values = new Array<Value>(parts.length);
    for (let i = 0; i < parts.length; i++) values[i] = parts[i](state, offer);
    return values;
  };
}

/** The field of a record that is at `position`. */
export function memberTerm(shape: Shape, { form, evaluate }: Term, position: number): Term {
  if (form.kind === 'field') {
    const { field } = form;
    return computed(shape, (state) => (state[field] as Compound)[position]);
  }
  if (form.kind === 'cell') {
    const { cell } = form;
    return computed(shape, () => (cell.value as Compound)[position]);
  }
  if (form.kind === 'fieldAtParam') {
    const { field, param } = form;
    return computed(shape, (state, offer) => (entryAt(state[field], offer.data[param]) as Compound)[position]);
  }
  return computed(shape, (state, offer) => (evaluate(state, offer) as Compound)[position]);
}

export function entryAt(map: Value, key: Value): Value {
  const entry = (map as Compound)[key as number];
  return entry === undefined ? outsideDomain() : entry;
}

export function entryTerm(shape: Shape, map: Term, key: Term): Term {
  const mapOf = map.evaluate;
  const keyOf = key.evaluate;
  if (map.form.kind !== 'field') {
    return computed(shape, (state, offer) => entryAt(mapOf(state, offer), keyOf(state, offer)));
  }
  const { field } = map.form;
  if (key.form.kind === 'cell') {
    const { cell } = key.form;
    return {
      shape,
      form: { kind: 'fieldAtCell', field, cell },
      evaluate: (state) => entryAt(state[field], cell.value),
    };
  }
  if (key.form.kind !== 'param') return computed(shape, (state, offer) => entryAt(state[field], keyOf(state, offer)));
  const { param } = key.form;
  return {
    shape,
    form: { kind: 'fieldAtParam', field, param },
    evaluate: (state, offer) => entryAt(state[field], offer.data[param]),
  };
}

/** `left == right` when `wanted` is true, and `left != right` when it is false. */
export function equalityTerm(left: Term, right: Term, wanted: boolean): Term {
  const a = left.evaluate;
  const b = right.evaluate;
  if (!isScalar(left.shape))
    return computed(BOOL, (state, offer) => equal(a(state, offer), b(state, offer)) === wanted);
  if (right.form.kind !== 'constant') {
    return computed(BOOL, (state, offer) => (a(state, offer) === b(state, offer)) === wanted);
  }
  const { value } = right.form;
  const form: Form = { kind: 'comparison', subject: left, value, wanted };
  return { shape: BOOL, form, evaluate: chooseByValue(left, value, wanted, !wanted) };
}

/** Gives one of two answers by a condition, in a single call where the condition is simple. */
export function choose<Answer>(condition: Term, ifTrue: Answer, ifFalse: Answer): Evaluate<Answer> {
  const { subject, value, wanted } = asComparison(condition);
  return wanted ? chooseByValue(subject, value, ifTrue, ifFalse) : chooseByValue(subject, value, ifFalse, ifTrue);
}

export function asComparison(condition: Term): Extract<Form, { kind: 'comparison' }> {
  const { form } = condition;
  return form.kind === 'comparison' ? form : { kind: 'comparison', subject: condition, value: true, wanted: true };
}

function chooseByValue<Answer>({ form, evaluate }: Term, value: Value, same: Answer, other: Answer): Evaluate<Answer> {
  if (form.kind === 'field') {
    const { field } = form;
    return (state) => (state[field] === value ? same : other);
  }
  if (form.kind === 'fieldAtParam') {
    const { field, param } = form;
    return (state, offer) => (entryAt(state[field], offer.data[param]) === value ? same : other);
  }
  if (form.kind === 'fieldAtCell') {
    const { field, cell } = form;
    return (state) => (entryAt(state[field], cell.value) === value ? same : other);
  }
  return (state, offer) => (evaluate(state, offer) === value ? same : other);
}
