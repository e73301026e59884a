// Static ranges, by interval arithmetic. They decide one thing here: how far a `for` unrolls.
import type { ArithmeticOperator, Bounds, Shape, Value } from '@poly-lang/core';
import { type Compound, constructorOf, mapPlaces, payloadOf, shapeAs } from './values.ts';

export function integers(min: number, max: number): Shape {
  return { kind: 'int', bounds: { min, max }, check: null };
}

function spanning(values: readonly number[]): Shape {
  return integers(
    values.reduce((a, b) => Math.min(a, b)),
    values.reduce((a, b) => Math.max(a, b)),
  );
}

/** The type's own range, or else the `check` domain of an `int`. */
export function rangeOf(shape: Shape): Bounds {
  const { bounds, check } = shapeAs('int', shape);
  if (bounds !== null) return bounds;
  if (check === null) return { min: -Infinity, max: Infinity };
  return check.kind === 'range' ? check : rangeOf(spanning(check.values as readonly number[]));
}

export function resultShape(operator: ArithmeticOperator, left: Shape, right: Shape): Shape {
  const a = rangeOf(left);
  const b = rangeOf(right);
  const corners = (apply: (x: number, y: number) => number): Shape =>
    spanning([apply(a.min, b.min), apply(a.min, b.max), apply(a.max, b.min), apply(a.max, b.max)]);
  switch (operator) {
    case '+':
      return integers(a.min + b.min, a.max + b.max);
    case '-':
      return integers(a.min - b.max, a.max - b.min);
    case '*':
      return corners((x, y) => x * y);
    case '/':
      return corners((x, y) => Math.trunc(x / y));
    case '%': {
      const most = Math.max(Math.abs(b.min), Math.abs(b.max)) - 1;
      return integers(Math.max(Math.min(a.min, 0), -most), Math.min(Math.max(a.max, 0), most));
    }
  }
}

function isUnbounded(shape: Shape): boolean {
  return shape.kind === 'int' && shape.bounds === null && shape.check === null;
}

/** The narrowest static type that covers two of the same type. An `int` with no `check` adds nothing. */
export function hull(a: Shape, b: Shape): Shape {
  if (a === b) return a;
  switch (a.kind) {
    case 'int':
      if (isUnbounded(a) || isUnbounded(b)) return isUnbounded(a) ? b : a;
      if (a.quantity !== undefined && a.quantity === shapeAs('int', b).quantity) return a;
      return spanning([rangeOf(a), rangeOf(b)].flatMap(({ min, max }) => [min, max]));
    case 'map':
      return { ...a, entry: hull(a.entry, shapeAs('map', b).entry) };
    case 'record':
      return { ...a, fields: mapPlaces(a.fields, (shape, i) => hull(shape, shapeAs('record', b).fields[i].shape)) };
    case 'union': {
      const others = shapeAs('union', b).constructors;
      const constructors = a.constructors.map(({ name, fields }, position) => ({
        name,
        fields: mapPlaces(fields, (shape, i) => hull(shape, others[position].fields[i].shape)),
      }));
      return { ...a, constructors };
    }
    default:
      return a;
  }
}

/**
 * The static type of something declared with this shape. A `check` that lists whole records or constructors is the
 * domain of each `int` inside them, so `listed` carries its values down to the parts.
 */
export function staticShape(shape: Shape, listed: readonly Value[] = []): Shape {
  const own = 'check' in shape && shape.check?.kind === 'values' ? shape.check.values : [];
  const values = listed.length > 0 ? listed : own;
  const column = (rows: readonly Value[], i: number): Value[] => rows.map((row) => (row as Compound)[i]);
  switch (shape.kind) {
    case 'int':
      return shape.bounds === null && values.length > 0 ? spanning(values as readonly number[]) : shape;
    case 'map':
      return { ...shape, entry: staticShape(shape.entry, (values as readonly Compound[]).flat()) };
    case 'record':
      return {
        ...shape,
        check: null,
        fields: mapPlaces(shape.fields, (part, i) => staticShape(part, column(values, i))),
      };
    case 'union': {
      const constructors = shape.constructors.map(({ name, fields }, position) => {
        const payloads = values.filter((value) => constructorOf(value) === position).map(payloadOf);
        return { name, fields: mapPlaces(fields, (part, i) => staticShape(part, column(payloads, i))) };
      });
      return { ...shape, check: null, constructors };
    }
    default:
      return shape;
  }
}
