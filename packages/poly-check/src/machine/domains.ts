// The values that a check offers, and the range of each slot.
import { type Bounds, type Place, type Shape, unionValue, type Value } from '@poly-lang/core';
import { SELF } from '@poly-lang/lang';
import { ABSENT, type Codec, SELF_SLOT, widthOf } from '@poly-lang/lower';

/** A, B, … Z, A2, B2, … */
export function standIn(position: number): string {
  return String.fromCharCode(65 + (position % 26)) + (position < 26 ? '' : Math.floor(position / 26) + 1);
}

const integers = ({ min, max }: Bounds): number[] => Array.from({ length: max - min + 1 }, (_, at) => min + at);

/** Every way to take one value from each domain. The last varies fastest. */
function product(domains: readonly (readonly Value[])[]): Value[][] {
  const count = domains.reduce((total, { length }) => total * length, 1);
  return Array.from({ length: count }, (_, position) => {
    const row = new Array<Value>(domains.length);
    for (let at = domains.length - 1, rest = position; at >= 0; rest = Math.floor(rest / domains[at--].length)) {
      row[at] = domains[at][rest % domains[at].length];
    }
    return row;
  });
}

export const rowsOf = (places: readonly Place[]): Value[][] => product(places.map(({ shape }) => valuesOf(shape)));

function valuesOf(shape: Shape): readonly Value[] {
  if ('check' in shape && shape.check) return shape.check.kind === 'range' ? integers(shape.check) : shape.check.values;
  switch (shape.kind) {
    case 'bool':
      return [false, true];
    case 'conf':
      return shape.points;
    case 'identity': {
      const standIns = Array.from({ length: shape.standIns }, (_, at) => standIn(at));
      return [...standIns, ...(shape.self ? [SELF] : []), ...(shape.none ? [null] : [])];
    }
    case 'record':
      return rowsOf(shape.fields);
    case 'map':
      return product(Array(shape.size).fill(valuesOf(shape.entry)));
    case 'union':
      return shape.constructors.flatMap(({ fields }, tag) =>
        rowsOf(fields).map((payload) => unionValue(shape, tag, payload)),
      );
    default:
      if (shape.kind === 'int' && shape.bounds) return integers(shape.bounds);
      throw new Error('a parameter has no finite domain');
  }
}

/** What a slot may hold. */
export type SlotDomain = (Bounds | { readonly listed: readonly number[] }) & {
  readonly canBeAbsent: boolean;
  /** False inside a listed compound, whose slots may each be in range and yet make no listed value together. */
  readonly decides: boolean;
};

/** One entry for each slot of the shape. `leaf` may answer for a compound as a whole. */
export function perSlot<Entry>(
  shape: Shape,
  leaf: (shape: Shape, canBeAbsent: boolean) => Entry[] | undefined,
  tag: (count: number, canBeAbsent: boolean) => Entry,
  canBeAbsent = false,
): Entry[] {
  const whole = leaf(shape, canBeAbsent);
  if (whole) return whole;
  const inner = (places: readonly Place[], absent: boolean): Entry[] =>
    places.flatMap((place) => perSlot(place.shape, leaf, tag, absent));
  if (shape.kind === 'record') return inner(shape.fields, canBeAbsent);
  if (shape.kind === 'map')
    return Array<Entry[]>(shape.size)
      .fill(perSlot(shape.entry, leaf, tag, canBeAbsent))
      .flat();
  if (shape.kind !== 'union') throw new Error('a field has no finite domain');
  return [
    tag(shape.constructors.length, canBeAbsent),
    ...shape.constructors.flatMap(({ fields }) => inner(fields, true)),
  ];
}

function listedDomains(codec: Codec, shape: Shape, values: readonly Value[], canBeAbsent: boolean): SlotDomain[] {
  const slots = new Float64Array(widthOf(shape));
  const seen = Array.from(slots, () => new Set<number>(canBeAbsent ? [ABSENT] : []));
  for (const value of values) {
    codec.write(shape, value, slots, 0);
    for (const [at, slot] of slots.entries()) seen[at].add(slot);
  }
  return seen.map((listed) => ({ listed: [...listed], canBeAbsent: false, decides: slots.length === 1 }));
}

export function slotDomains(codec: Codec, state: Shape): SlotDomain[] {
  const range = ({ min, max }: Bounds, canBeAbsent: boolean): SlotDomain => ({ min, max, canBeAbsent, decides: true });
  const leaf = (shape: Shape, canBeAbsent: boolean): SlotDomain[] | undefined => {
    const check = 'check' in shape ? shape.check : null;
    if (check?.kind === 'values') return listedDomains(codec, shape, check.values, canBeAbsent);
    if (shape.kind === 'bool') return [range({ min: 0, max: 1 }, canBeAbsent)];
    if (shape.kind === 'identity') return [range({ min: 0, max: SELF_SLOT + shape.standIns }, canBeAbsent)];
    const bounds = check ?? (shape.kind === 'int' ? shape.bounds : null);
    return bounds ? [range(bounds, canBeAbsent)] : undefined;
  };
  return perSlot(state, leaf, (count, canBeAbsent) => range({ min: 0, max: count - 1 }, canBeAbsent));
}

/** The range type of each slot that has one. */
export function slotTypes(row: Shape): (Bounds | null)[] {
  const leaf = (shape: Shape): (Bounds | null)[] | undefined =>
    ['record', 'map', 'union'].includes(shape.kind) ? undefined : [shape.kind === 'int' ? shape.bounds : null];
  return perSlot(row, leaf, () => null);
}
