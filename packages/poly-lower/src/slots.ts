// The flat layout of values. A scalar takes one slot; a record or map its parts in order; a union its constructor's
// position and then the payloads of all its constructors, side by side. So equal values have equal slots.
import type { Place, Shape } from '@poly-lang/core';

/** Fills the payload slots of the constructors that a value does not have. */
export const ABSENT = Number.POSITIVE_INFINITY;

/** Identities are interned after these two. */
export const NONE_SLOT = 0;
export const SELF_SLOT = 1;

const widths = new WeakMap<Shape, number>();

export function widthOf(shape: Shape): number {
  if (shape.kind === 'map') return shape.size * widthOf(shape.entry);
  if (shape.kind !== 'record' && shape.kind !== 'union') return 1;
  const width =
    widths.get(shape) ??
    (shape.kind === 'record' ? widthOfAll(shape.fields) : payloadOffset(shape, shape.constructors.length));
  widths.set(shape, width);
  return width;
}

export function widthOfAll(places: readonly Place[]): number {
  return places.reduce((width, { shape }) => width + widthOf(shape), 0);
}

/** Where each starts, and last where they end. */
export function offsetsOf(places: readonly Place[]): number[] {
  const offsets = [0];
  for (const [at, { shape }] of places.entries()) offsets.push(offsets[at] + widthOf(shape));
  return offsets;
}

const payloadOffsets = new WeakMap<object, readonly number[]>();

export function payloadOffset({ constructors }: Extract<Shape, { kind: 'union' }>, tag: number): number {
  const known = payloadOffsets.get(constructors);
  if (known) return known[tag];
  const offsets = [1];
  for (const [at, { fields }] of constructors.entries()) offsets.push(offsets[at] + widthOfAll(fields));
  payloadOffsets.set(constructors, offsets);
  return offsets[tag];
}

/** The layout of several values in a row. */
export function rowOf(fields: readonly Place[]): Shape {
  return { kind: 'record', name: '', fields, check: null };
}
