// Random JSON for a shape, written from the public format: inside the type, often outside the domain.
import { valueToJson } from '@poly-lang/core';
import { times } from './dice.ts';

const MOST = Number.MAX_SAFE_INTEGER;
const INTEGERS = [0, -0, 1, -1, 2, 3, -3, 7, 64, 2 ** 31, -(2 ** 31) - 1, 2 ** 32, 2 ** 52, MOST - 1, MOST, -MOST];
const STRINGS = ['', 'eu', 'other', '__proto__', 'self', 'né 😀', 'ne\u0301 😀', '\ud800'];

export const SELF = 'instance-7';
export const UNSTORED = 'sha256:lost';

/** `wildness` is the percentage of parts that take no notice of their domain. */
export function jsonOfPlaces(dice, places, wildness) {
  return Object.fromEntries(dice.shuffled(places).map(({ name, shape }) => [name, jsonOf(dice, shape, wildness)]));
}

function jsonOf(dice, shape, wildness) {
  const isWild = dice.chance(wildness);
  if (shape.check?.kind === 'values' && !isWild) return valueToJson(shape, dice.pick(shape.check.values));
  switch (shape.kind) {
    case 'bool':
      return dice.chance(50);
    case 'string':
      return dice.pick(STRINGS);
    case 'conf':
      return (dice.chance(50) ? dice.pick(shape.points) : dice.between(0, 1000)) / 1000;
    case 'identity':
      return dice.pick(isWild ? [null, UNSTORED, 'self', '__proto__'] : ['A', 'B', SELF]);
    case 'int': {
      const type = shape.bounds ?? { min: -MOST, max: MOST };
      const { min, max } = (!isWild && shape.check) || type;
      const near = [shape.check?.min - 1, shape.check?.max + 1, min, min + 1, max - 1, max];
      return dice.pick([...INTEGERS, ...near].filter((each) => min <= each && each <= max));
    }
    case 'record':
      return jsonOfPlaces(dice, shape.fields, wildness);
    case 'map': {
      if (!shape.keys) return times(shape.size, () => jsonOf(dice, shape.entry, wildness));
      const entries = shape.keys.map((name) => ({ name, shape: shape.entry }));
      return jsonOfPlaces(dice, entries, wildness);
    }
    default: {
      const { name, fields } = dice.pick(shape.constructors);
      return fields.length === 0 ? name : Object.fromEntries([[name, jsonOfPlaces(dice, fields, wildness)]]);
    }
  }
}

const JUNK = [
  null,
  true,
  0,
  -1,
  0.5,
  0.0005,
  1.001,
  2 ** 53,
  1e300,
  '',
  '0',
  'true',
  'toString',
  [],
  [0],
  {},
  { length: 0 },
];

/** The same JSON with one fault, which nearly always makes it ill-typed. */
export function spoiled(dice, json) {
  const isCompound = typeof json === 'object' && json !== null;
  const entries = isCompound ? Object.entries(json) : [];
  const rebuilt = (changed) => (Array.isArray(json) ? changed.map(([, part]) => part) : Object.fromEntries(changed));
  const at = dice.between(0, Math.max(0, entries.length - 1));
  const oddKey = dice.pick(['extra', '__proto__', 'constructor', '0']);
  return dice.weighted(
    [2, () => dice.pick(JUNK)],
    [1, () => [json]],
    [typeof json === 'number' && 3, () => json + dice.pick([1, -1, 5, 0.5])],
    [typeof json === 'string' && 3, () => dice.pick([json.normalize('NFD'), json.toLowerCase(), { [json]: {} }])],
    [Array.isArray(json) && 1, () => ({ ...json })],
    [isCompound && 1, () => rebuilt([...entries, [oddKey, entries[at]?.[1] ?? 0]])],
    [entries.length > 0 && 1, () => rebuilt(entries.toSpliced(at, 1))],
    [entries.length > 0 && 1, () => rebuilt(entries.with(at, [oddKey, entries[at][1]]))],
    [entries.length > 0 && 12, () => rebuilt(entries.with(at, [entries[at][0], spoiled(dice, entries[at][1])]))],
  );
}
