// A machine's domains, as they are for one instance among others.
import { isEnum, misfit, type Part, type Place, partsOf, type Shape, type Value } from '@poly-lang/core';
import { SELF } from '@poly-lang/lang';
import { rowOf } from '@poly-lang/lower';

export interface Directory {
  /** The names of the instances of each `Ref<M>`. */
  readonly names: ReadonlyMap<string, readonly string[]>;
  readonly standInsOf: (type: string) => number;
}

const CONFIDENCES = 1001;

function withRenamed(shape: Shape, value: Value, from: string, to: string): Value {
  if (shape.kind === 'identity') return value === from && shape.type.startsWith('Ref<') ? to : value;
  if (!Array.isArray(value) || (shape.kind === 'union' && isEnum(shape))) return value;
  const parts = partsOf(shape, value).map((part) => withRenamed(part.shape, part.value, from, to));
  return shape.kind === 'union' ? [value[0], ...parts] : parts;
}

/** `self` in a `check` list becomes the instance's name, and the domain of a `Ref` becomes a list of names. */
function shapeFor(shape: Shape, self: string, directory: Directory): Shape {
  if ('check' in shape && shape.check?.kind === 'values') {
    const values = shape.check.values.map((value) => withRenamed(shape, value, SELF, self));
    return { ...shape, check: { ...shape.check, values } };
  }
  switch (shape.kind) {
    case 'identity': {
      if (!shape.type.startsWith('Ref<')) return { ...shape, standIns: directory.standInsOf(shape.type) };
      const values = [...(directory.names.get(shape.type) ?? []), ...(shape.none ? [null] : [])];
      return { kind: 'string', check: { kind: 'values', values, disclosed: false } };
    }
    case 'map':
      return { ...shape, entry: shapeFor(shape.entry, self, directory) };
    case 'record':
      return { ...shape, fields: domainsFor(shape.fields, self, directory) };
    case 'union':
      return {
        ...shape,
        constructors: shape.constructors.map(({ name, fields }) => ({
          name,
          fields: domainsFor(fields, self, directory),
        })),
      };
    default:
      return shape;
  }
}

/** Good for listing values and asking what is inside a domain, and not for reading or writing slots. */
export const domainsFor = (places: readonly Place[], self: string, directory: Directory): Place[] =>
  places.map(({ name, shape }) => ({ name, shape: shapeFor(shape, self, directory) }));

/** With `isSent`, of all that a handler can send: any constant for a `Conf`. */
export function sizeOfDomains(places: readonly Place[], isSent = false): number {
  const sizeOf = (shape: Shape): number => {
    const check = 'check' in shape ? shape.check : null;
    if (check?.kind === 'values') return check.values.length;
    const range = check ?? (shape.kind === 'int' ? shape.bounds : null);
    if (range) return range.max - range.min + 1;
    if (shape.kind === 'conf') return isSent ? CONFIDENCES : shape.points.length;
    if (shape.kind === 'identity') return shape.standIns + Number(shape.none);
    if (shape.kind === 'map') return sizeOf(shape.entry) ** shape.size;
    if (shape.kind === 'record') return shape.fields.reduce((product, field) => product * sizeOf(field.shape), 1);
    return shape.kind === 'union'
      ? shape.constructors.reduce((sum, { fields }) => sum + sizeOfDomains(fields, isSent), 0)
      : 2;
  };
  return sizeOf(rowOf(places));
}

function strayNone(part: Part): Part | undefined {
  const { name, shape, value } = part;
  if (shape.kind === 'identity') return value === null && !shape.none ? part : undefined;
  if ('check' in shape && shape.check) return undefined;
  return partsOf(shape, value)
    .map((inner) => strayNone({ ...inner, name: name + inner.name }))
    .find(Boolean);
}

/** The part of an action's argument that is outside its domain, as `none` is for most identities. */
export const outsideDomain = (part: Part): Part | undefined => misfit(part, 'domain') ?? strayNone(part);
