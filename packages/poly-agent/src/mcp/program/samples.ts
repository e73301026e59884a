// Data with which to try an action: what the check offered, and the values that are at hand now.
import { type Part, type Place, partsOf, type Shape, unionValue, type Value } from '@poly-lang/core';

const SAMPLES_MAX = 1000;
const RANGE_VALUES_MAX = 128;

/** The scalars in these parts. */
export const leavesOf = (parts: readonly Part[]): Part[] =>
  parts.flatMap((part) => (Array.isArray(part.value) ? leavesOf(partsOf(part.shape, part.value)) : [part]));

/** Every choice of one from each list or, where those are too many, choices that are scattered among them. */
function combinations(lists: readonly (readonly Value[])[]): Value[][] {
  if (lists.reduce((count, { length }) => count * length, 1) <= SAMPLES_MAX)
    return lists.reduce<Value[][]>((rows, list) => rows.flatMap((row) => list.map((value) => [...row, value])), [[]]);
  let seed = 1;
  const scattered = (list: readonly Value[]): Value => {
    seed = (seed * 48_271) % 2_147_483_647;
    return list[seed % list.length];
  };
  return Array.from({ length: SAMPLES_MAX }, (_, at) => lists.map((list) => (at === 0 ? list[0] : scattered(list))));
}

function integers(min: number, max: number, known: readonly Value[]): number[] {
  const first = Array.from({ length: Math.min(max - min + 1, RANGE_VALUES_MAX) }, (_, at) => min + at);
  const near = known.flatMap((value) => (typeof value === 'number' ? [value - 1, value, value + 1] : []));
  return [...first, ...near.filter((value) => value >= min && value <= max), max];
}

function valuesOf(shape: Shape, atHand: readonly Part[]): readonly Value[] {
  const isAlike = (other: Shape): boolean =>
    other.kind === shape.kind &&
    (other.kind !== 'identity' || (shape.kind === 'identity' && other.type === shape.type));
  const known = atHand.filter((part) => isAlike(part.shape) && part.value !== null).map(({ value }) => value);
  const check = 'check' in shape ? shape.check : null;
  if (check?.kind === 'values') return check.values;
  switch (shape.kind) {
    case 'bool':
      return [false, true];
    case 'string':
      return ['<text>', ...known];
    case 'conf':
      return shape.points;
    case 'int': {
      const { min, max } = check ?? shape.bounds ?? { min: 0, max: Number.MAX_SAFE_INTEGER };
      return integers(min, max, known);
    }
    case 'identity':
      return [`<${shape.type}>`, `<another ${shape.type}>`, ...known, ...(shape.none ? [null] : [])];
    case 'record':
      return samplesOf(shape.fields, atHand);
    case 'map':
      return combinations(Array(shape.keys?.length ?? shape.size).fill(valuesOf(shape.entry, atHand)));
    case 'union':
      return shape.constructors.flatMap(({ fields }, position) =>
        samplesOf(fields, atHand).map((payload) => unionValue(shape, position, payload)),
      );
  }
}

/** A name in angle brackets stands for a value that the state does not hold. */
export const samplesOf = (places: readonly Place[], atHand: readonly Part[]): Value[][] =>
  combinations(places.map(({ shape }) => [...new Set(valuesOf(shape, atHand))]));
