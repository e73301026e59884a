// Quantities. The constants and ranges that one meets cut it into stretches, and the check takes the least of each.
import type { Place, Shape } from '@poly-lang/core';
import { integers, rangeOf } from './ranges.ts';
import type { Scope } from './scope.ts';
import type { Term } from './terms.ts';
import type { ShapeOf } from './values.ts';

/** By the name of the quantity. Some may be outside its range. */
export type Starts = Map<string, Set<number>>;

/** What cuts a machine's domains from outside its own text. */
export interface Cuts {
  readonly starts: Starts;
  /** The constants that a policy compares each `Conf` in a payload with, by the parameter's name. */
  readonly payloadThresholds: Map<string, readonly number[]>;
}

export function noCuts(): Cuts {
  return { starts: new Map(), payloadThresholds: new Map() };
}

/** Sets the values `min..max` apart from those around them. */
function cut(starts: Starts, quantity: string, min: number, max: number): void {
  starts.set(quantity, (starts.get(quantity) ?? new Set<number>()).add(min).add(max + 1));
}

export function addStarts(more: Starts, starts: Starts): void {
  for (const [quantity, values] of more) starts.set(quantity, new Set([...(starts.get(quantity) ?? []), ...values]));
}

/** A record or constructor holds its declared types, so only a map can carry a quantity into a range. */
export function notePassing(from: Shape, into: Shape, starts: Starts): void {
  if (from.kind === 'map' && into.kind === 'map') notePassing(from.entry, into.entry, starts);
  if (from.kind !== 'int' || from.quantity === undefined) return;
  if (into.kind === 'int' && into.quantity === undefined && into.bounds !== null) {
    cut(starts, from.quantity, into.bounds.min, into.bounds.max);
  }
}

/** A term where a type is expected of it: a constant becomes the quantity there, and a quantity the plain integer. */
export function placed(term: Term, expected: Shape, starts: Starts): Term {
  const { shape, form } = term;
  notePassing(shape, expected, starts);
  if (shape.kind !== 'int' || expected.kind !== 'int' || shape.quantity === expected.quantity) return term;
  if (expected.quantity === undefined) {
    const { min, max } = rangeOf(shape);
    return { ...term, shape: integers(min, max), passed: [shape.quantity as string] };
  }
  if (form.kind === 'constant') cut(starts, expected.quantity, form.value as number, form.value as number);
  return { ...term, shape: expected };
}

export function noteEmitted(param: Place, { passed = [] }: Term, { emitted }: Scope): void {
  emitted.set(param, [...(emitted.get(param) ?? []), ...passed]);
}

/** A constant that `emits` or `never` gives for a plain parameter is compared with the quantities emitted there. */
export function noteWanted(param: Place, { form }: Term, { emitted, starts }: Scope): void {
  noteCompared(emitted.get(param) ?? [], form, starts);
}

/** A plain integer that may be any of these quantities is compared with something of this form. */
export function noteCompared(quantities: readonly string[], form: Term['form'], starts: Starts): void {
  if (form.kind !== 'constant') return;
  for (const quantity of quantities) cut(starts, quantity, form.value as number, form.value as number);
}

export function withStretches(shape: ShapeOf<'int'>, starts: Starts): Shape {
  if (shape.quantity === undefined) return shape;
  const { min, max } = rangeOf(shape);
  const later = [...(starts.get(shape.quantity) ?? [])].filter((start) => min < start && start <= max);
  return { ...shape, check: { kind: 'values', values: [min, ...later.sort((a, b) => a - b)], disclosed: true } };
}
