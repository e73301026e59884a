// Values read through their shapes: whether they fit, and how they are written.
import type { Bounds, ConstructorShape, Json, JsonObject, Place, Shape, Value } from './description.ts';

type UnionShape = Extract<Shape, { kind: 'union' }>;

const payloadFree = new WeakMap<UnionShape['constructors'], boolean>();

export function isEnum({ constructors }: UnionShape): boolean {
  const known = payloadFree.get(constructors) ?? constructors.every(({ fields }) => fields.length === 0);
  payloadFree.set(constructors, known);
  return known;
}

export function unionValue(shape: UnionShape, position: number, payload: readonly Value[]): Value {
  return isEnum(shape) ? position : [position, ...payload];
}

/** The constructor's position, and its payload. */
export function unionParts(value: Value): readonly [position: number, payload: readonly Value[]] {
  return Array.isArray(value) ? [value[0], value.slice(1)] : [value as number, []];
}

export function sameValue(a: Value, b: Value): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return a === b;
  return a.length === b.length && a.every((part, at) => sameValue(part, b[at]));
}

export interface Part extends Place {
  readonly value: Value;
}

export function zipPlaces(places: readonly Place[], values: readonly Value[]): Part[] {
  return places.map(({ name, shape }, at) => ({ name, shape, value: values[at] }));
}

/** The immediate parts of a value, each named by what reaches it: `.f` or `[k]`. */
export function partsOf(shape: Shape, value: Value): Part[] {
  const dotted = (places: readonly Place[], values: readonly Value[]): Part[] =>
    zipPlaces(places, values).map((part) => ({ ...part, name: `.${part.name}` }));
  if (shape.kind === 'record') return dotted(shape.fields, value as Value[]);
  if (shape.kind === 'union') {
    const [position, payload] = unionParts(value);
    return dotted(shape.constructors[position].fields, payload);
  }
  if (shape.kind !== 'map') return [];
  return (value as Value[]).map((entry, at) => ({
    name: `[${shape.keys?.[at] ?? at}]`,
    shape: shape.entry,
    value: entry,
  }));
}

const isBetween = ({ min, max }: Bounds, value: Value): boolean => (value as number) >= min && (value as number) <= max;

/**
 * The first part of a value that is outside its type, or that is inside its type and outside its domain.
 * Its name is the whole path to it.
 */
export function misfit(part: Part, within: 'type' | 'domain'): Part | undefined {
  const { shape, value } = part;
  const check = within === 'domain' && 'check' in shape ? shape.check : null;
  if (check) {
    const isInside =
      check.kind === 'range' ? isBetween(check, value) : check.values.some((listed) => sameValue(listed, value));
    return isInside || misfit(part, 'type') ? undefined : part;
  }
  if (shape.kind === 'int')
    return within === 'type' && shape.bounds && !isBetween(shape.bounds, value) ? part : undefined;
  for (const inner of partsOf(shape, value)) {
    const found = misfit(inner, within);
    if (found) return { ...found, name: part.name + found.name };
  }
  return undefined;
}

/** `Object.fromEntries` keeps `__proto__` an ordinary key. */
export function placesToJson(places: readonly Place[], values: readonly Value[]): JsonObject {
  return Object.fromEntries(places.map(({ name, shape }, at) => [name, valueToJson(shape, values[at])]));
}

export function valueToJson(shape: Shape, value: Value): Json {
  switch (shape.kind) {
    case 'conf':
      return (value as number) / 1000;
    case 'record':
      return placesToJson(shape.fields, value as Value[]);
    case 'map': {
      const entries = (value as Value[]).map((entry) => valueToJson(shape.entry, entry));
      return shape.keys ? Object.fromEntries(shape.keys.map((key, at) => [key, entries[at]])) : entries;
    }
    case 'union': {
      const [position, payload] = unionParts(value);
      const { name, fields }: ConstructorShape = shape.constructors[position];
      return fields.length === 0 ? name : Object.fromEntries([[name, placesToJson(fields, payload)]]);
    }
    default:
      return value;
  }
}

export function showPlaces(places: readonly Place[], values: readonly Value[]): string {
  return places.map(({ name, shape }, at) => `${name}: ${showValue(shape, values[at])}`).join(', ');
}

/** As a program would write it. */
export function showValue(shape: Shape, value: Value): string {
  switch (shape.kind) {
    case 'string':
    case 'conf':
      return JSON.stringify(valueToJson(shape, value));
    case 'record':
      return `{ ${showPlaces(shape.fields, value as Value[])} }`;
    case 'map': {
      const entries = (value as Value[]).map((entry) => showValue(shape.entry, entry));
      return shape.keys
        ? `{ ${shape.keys.map((key, at) => `${key}: ${entries[at]}`).join(', ')} }`
        : `[${entries.join(', ')}]`;
    }
    case 'union': {
      const [position, payload] = unionParts(value);
      const { name, fields } = shape.constructors[position];
      return fields.length === 0 ? name : `${name} { ${showPlaces(fields, payload)} }`;
    }
    default:
      return String(value ?? 'none');
  }
}

/** A scalar's range, or the values that its `check` lists. */
export function showDomain(shape: Shape, within: 'type' | 'domain'): string {
  const check = within === 'domain' && 'check' in shape ? shape.check : null;
  if (check?.kind === 'values') return `{ ${check.values.map((value) => showValue(shape, value)).join(', ')} }`;
  const bounds = check ?? (shape.kind === 'int' ? shape.bounds : null);
  return bounds ? `${bounds.min}..${bounds.max}` : shape.kind;
}
