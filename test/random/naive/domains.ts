// Section 3 of the language, by listing everything.
import { times } from '../dice.ts';

export const keyOf = (value) => JSON.stringify(value);

const product = (lists) => lists.reduce((rows, list) => rows.flatMap((row) => list.map((v) => [...row, v])), [[]]);

export const rowsOf = (places) => product(places.map(({ shape }) => domainOf(shape)));

function domainOf(shape) {
  if (shape.check?.kind === 'values') return shape.check.values;
  switch (shape.kind) {
    case 'bool':
      return [false, true];
    case 'int': {
      const { min, max } = shape.check ?? shape.bounds;
      return times(max - min + 1, (at) => min + at);
    }
    case 'conf':
      return shape.points;
    case 'identity': {
      if (shape.instances) return [...(shape.none ? [null] : []), ...shape.instances];
      const standIns = times(shape.standIns, (at) => String.fromCharCode(65 + at));
      return [...(shape.none ? [null] : []), ...(shape.self ? ['self'] : []), ...standIns];
    }
    case 'record':
      return rowsOf(shape.fields);
    case 'map':
      return product(times(shape.size, () => domainOf(shape.entry)));
    default: {
      const tagged = shape.constructors.flatMap(({ fields }, tag) => rowsOf(fields).map((row) => [tag, ...row]));
      return tagged.every((row) => row.length === 1) ? tagged.flat() : tagged;
    }
  }
}

function everyPart(shape, value, test) {
  if (!Array.isArray(value)) return true;
  if (shape.kind === 'map') return value.every((entry) => test(shape.entry, entry));
  const [places, parts] =
    shape.kind === 'record' ? [shape.fields, value] : [shape.constructors[value[0]].fields, value.slice(1)];
  return places.every((place, at) => test(place.shape, parts[at]));
}

const isBetween = ({ min, max }, value) => min <= value && value <= max;

export function inType(shape, value) {
  return shape.bounds ? isBetween(shape.bounds, value) : everyPart(shape, value, inType);
}

export function inDomain(shape, value) {
  if (shape.kind === 'identity') return shape.none || value !== null;
  if (shape.check?.kind === 'values') return shape.check.values.some((listed) => keyOf(listed) === keyOf(value));
  const bounds = shape.check ?? shape.bounds;
  return bounds ? isBetween(bounds, value) : everyPart(shape, value, inDomain);
}
