// A type is a shape whose stand-ins and Conf points are not yet known. An integer's type is also its static range:
// `bounds` when every value is certain to be inside, and `int` with a `check` when a disclosed value could stray.
import { type Bounds, type Check, isEnum, type Shape, unionParts, type Value } from '@poly-lang/core';

export interface Member {
  readonly name: string;
  readonly shape: Type;
}

export interface UnionType {
  readonly kind: 'union';
  readonly name: string;
  readonly constructors: readonly { readonly name: string; readonly fields: readonly Member[] }[];
  readonly check: Check | null;
}

export interface RecordType {
  readonly kind: 'record';
  readonly name: string;
  readonly fields: readonly Member[];
  readonly check: Check | null;
}

export interface MapType {
  readonly kind: 'map';
  readonly key: Type;
  readonly size: number;
  readonly keys: readonly string[] | null;
  readonly entry: Type;
}

export type IntType = Extract<Shape, { kind: 'int' }>;
export type Type = Exclude<Shape, { kind: 'union' | 'record' | 'map' }> | UnionType | RecordType | MapType;

export const BOOL: Type = { kind: 'bool', check: null };
export const STRING: Type = { kind: 'string', check: null };
export const INT: Type = { kind: 'int', bounds: null, check: null };
export const CONF: Type = { kind: 'conf', points: [0, 1000] };
/** The type of whatever has been reported already. It agrees with every type, so that one mistake is one error. */
export const UNKNOWN: Type = { kind: 'record', name: '?', fields: [], check: null };

export function isUnknown(type: Type): boolean {
  return type === UNKNOWN;
}

export function identity(type: string): Type {
  return { kind: 'identity', type, standIns: 0, self: false, none: true };
}

export const refTo = (machine: string): Type => identity(`Ref<${machine}>`);

export function integer(range: Bounds, canStray = false): IntType {
  const bounds = { min: range.min, max: range.max };
  return canStray
    ? { kind: 'int', bounds: null, check: { kind: 'range', ...bounds, disclosed: false } }
    : { kind: 'int', bounds, check: null };
}

export function mapOf(key: Type, entry: Type): MapType {
  const keys = key.kind === 'union' ? key.constructors.map(({ name }) => name) : null;
  return { kind: 'map', key, size: keys?.length ?? staticRange(key).max + 1, keys, entry };
}

export const quantityOf = (type: Type): string | undefined => (type.kind === 'int' ? type.quantity : undefined);

export const holdsQuantity = (type: Type): boolean => measure(type).holdsQuantity;

export function canStray(type: Type): boolean {
  return type.kind === 'int' && type.bounds === null;
}

/** For an enum, its positions. */
export function staticRange(type: Type): Bounds {
  if (type.kind === 'union') return { min: 0, max: type.constructors.length - 1 };
  if (type.kind !== 'int') return { min: 0, max: 0 };
  if (type.bounds) return type.bounds;
  if (!type.check) return { min: -Number.MAX_SAFE_INTEGER, max: Number.MAX_SAFE_INTEGER };
  if (type.check.kind === 'range') return type.check;
  const sorted = (type.check.values as readonly number[]).toSorted((a, b) => a - b);
  return { min: sorted[0], max: sorted[sorted.length - 1] };
}

const staticTypes = new WeakMap<Type, Type>();

/** What is read from a place of this type. A `check` that lists whole values is the domain of each `int` in them. */
export function staticType(declared: Type): Type {
  const known = staticTypes.get(declared) ?? narrowed(declared, []);
  staticTypes.set(declared, known);
  return known;
}

function narrowed(type: Type, outer: readonly Value[]): Type {
  const listed = outer.length === 0 && 'check' in type && type.check?.kind === 'values' ? type.check.values : outer;
  const part = (shape: Type, values: readonly Value[]): Type =>
    values.length > 0 ? narrowed(shape, values) : staticType(shape);
  const columns = (members: readonly Member[], rows: readonly Value[]): Member[] =>
    members.map(({ name, shape }, at) => {
      const column = rows.map((row) => (row as readonly Value[])[at]);
      return { name, shape: part(shape, column) };
    });
  if (type.kind === 'int' && !type.bounds && outer.length > 0)
    return { ...type, check: { kind: 'values', values: outer, disclosed: false } };
  if (type.kind === 'map') return { ...type, entry: part(type.entry, (listed as readonly Value[][]).flat()) };
  if (type.kind === 'record' && !isUnknown(type)) return { ...type, fields: columns(type.fields, listed) };
  if (type.kind !== 'union' || isEnum(type)) return type;
  const parts = listed.map(unionParts);
  const constructors = type.constructors.map(({ name, fields }, tag) => {
    const payloads = parts.flatMap(([position, payload]) => (position === tag ? [payload] : []));
    return { name, fields: columns(fields, payloads) };
  });
  return { ...type, constructors };
}

export function sameType(a: Type, b: Type): boolean {
  if (isUnknown(a) || isUnknown(b)) return true;
  if (a.kind === 'map' && b.kind === 'map')
    return a.size === b.size && sameType(a.key, b.key) && sameType(a.entry, b.entry);
  return a.kind === b.kind && (a.kind === 'int' || showType(a) === showType(b));
}

/** Two of the same type as one, whose integers are what `both` makes of theirs. */
function merged(a: Type, b: Type, both: (a: IntType, b: IntType) => IntType): Type {
  const ofMembers = (left: readonly Member[], right: readonly Member[]): Member[] =>
    left.map(({ name, shape }, at) => ({ name, shape: merged(shape, right[at].shape, both) }));
  if (a === b || isUnknown(a) || isUnknown(b)) return a;
  if (a.kind === 'int' && b.kind === 'int') return both(a, b);
  if (a.kind === 'map' && b.kind === 'map') return { ...a, entry: merged(a.entry, b.entry, both) };
  if (a.kind === 'record' && b.kind === 'record') return { ...a, fields: ofMembers(a.fields, b.fields) };
  if (a.kind !== 'union' || b.kind !== 'union' || a.constructors === b.constructors) return a;
  const constructors = a.constructors.map(({ name, fields }, at) => ({
    name,
    fields: ofMembers(fields, b.constructors[at].fields),
  }));
  return { ...a, constructors };
}

function hullOfIntegers(a: IntType, b: IntType): IntType {
  const left = staticRange(a);
  const right = staticRange(b);
  const both = integer(
    { min: Math.min(left.min, right.min), max: Math.max(left.max, right.max) },
    canStray(a) || canStray(b),
  );
  return a.quantity ? { ...both, quantity: a.quantity } : both;
}

/** The least type that holds the values of two of the same type. */
export const hull = (a: Type, b: Type): Type => merged(a, b, hullOfIntegers);

/** Of a literal's part: its declared range and what was put there. An `int` with no `check` declares no range. */
export const covering = (declared: Type, put: Type): Type =>
  merged(declared, put, (a, b) => (a.bounds || a.check ? hullOfIntegers(a, b) : b));

export function membersOf(type: Type): readonly Type[] {
  if (type.kind === 'map') return [type.entry];
  const members =
    type.kind === 'union'
      ? type.constructors.flatMap(({ fields }) => fields)
      : type.kind === 'record'
        ? type.fields
        : [];
  return members.map(({ shape }) => shape);
}

export interface Measure {
  /** In one value. */
  readonly parts: number;
  /** In the type written out in full: a map's entry counts once, and every constructor and listed value counts. */
  readonly terms: number;
  readonly depth: number;
  readonly holdsQuantity: boolean;
}

const measures = new WeakMap<Type, Measure>();

/** Remembered, because types share their parts: a few lines can declare an exponentially large one. */
export function measure(type: Type): Measure {
  const known = measures.get(type);
  if (known) return known;
  const inner = membersOf(type).map(measure);
  const listed = 'check' in type && type.check?.kind === 'values' ? type.check.values.length : 0;
  const named = type.kind === 'union' ? type.constructors.length : type.kind === 'map' ? (type.keys?.length ?? 0) : 0;
  const result = {
    terms: inner.reduce((sum, { terms }) => sum + terms, 1 + listed + named),
    parts: 1 + (type.kind === 'map' ? type.size : 1) * inner.reduce((sum, { parts }) => sum + parts, 0),
    depth: 1 + inner.reduce((deepest, { depth }) => Math.max(deepest, depth), 0),
    holdsQuantity: quantityOf(type) !== undefined || inner.some((part) => part.holdsQuantity),
  };
  measures.set(type, result);
  return result;
}

export function showType(type: Type): string {
  switch (type.kind) {
    case 'int':
      return type.quantity ?? (type.bounds ? `${type.bounds.min}..${type.bounds.max}` : 'int');
    case 'conf':
      return 'Conf';
    case 'identity':
      return type.type;
    case 'map':
      return `map<${showType(type.key)}, ${showType(type.entry)}>`;
    case 'union':
    case 'record':
      return type.name;
    default:
      return type.kind;
  }
}
