// Values, laid out as `Value` documents, and the few things that every part of the semantics asks of them.
import type { Place, Shape, Value } from '@poly-lang/core';

export type ShapeOf<Kind extends Shape['kind']> = Extract<Shape, { kind: Kind }>;

/** A record, a map, or a constructor of a union that has payloads. */
export type Compound = readonly Value[];

export const BOOL: Shape = { kind: 'bool', check: null };
export const ANY_INT: Shape = { kind: 'int', bounds: null, check: null };
export const STRING: Shape = { kind: 'string', check: null };

/** A `Conf` of 1, in thousandths. */
export const CERTAIN = 1000;

export function equal(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!equal(a[i], b[i])) return false;
  return true;
}

/** JavaScript has two zeros and Poly has one. */
export function withoutMinusZero(n: number): number {
  return n === 0 ? 0 : n;
}

export function isEnum(shape: ShapeOf<'union'>): boolean {
  return shape.constructors.every(({ fields }) => fields.length === 0);
}

/** Whether `===` decides equality. */
export function isScalar(shape: Shape): boolean {
  return shape.kind === 'union' ? isEnum(shape) : shape.kind !== 'record' && shape.kind !== 'map';
}

export function constructed(shape: ShapeOf<'union'>, position: number, payload: Compound): Value {
  return isEnum(shape) ? position : [position, ...payload];
}

export function constructorOf(value: Value): number {
  return typeof value === 'number' ? value : ((value as Compound)[0] as number);
}

export function payloadOf(value: Value): Compound {
  return typeof value === 'number' ? [] : (value as Compound).slice(1);
}

export function namesOf(named: readonly { readonly name: string }[]): string[] {
  return named.map(({ name }) => name);
}

/** -1 if nothing has the name. */
export function find(named: readonly { readonly name: string }[], name: string): number {
  return named.findIndex((item) => item.name === name);
}

export function positionOf(named: readonly { readonly name: string }[], name: string): number {
  const position = find(named, name);
  return position >= 0 ? position : unexpected(`the name ${name}`);
}

export function shapeAs<Kind extends Shape['kind']>(kind: Kind, shape: Shape): ShapeOf<Kind> {
  return shape.kind === kind ? (shape as ShapeOf<Kind>) : unexpected(`a ${shape.kind} in place of a ${kind}`);
}

export function mapPlaces(places: readonly Place[], change: (shape: Shape, position: number) => Shape): Place[] {
  return places.map(({ name, shape }, position) => ({ name, shape: change(shape, position) }));
}

/** The compiler has accepted the program, so reaching this is a bug in one of the two. */
export function unexpected(what: string): never {
  throw new Error(`poly-ref cannot make sense of ${what}`);
}
