// The values to try for a parameter or claim that the log does not give.
import { type Shape, unionValue, type Value } from '@poly-lang/core';
import { SELF } from '@poly-lang/lang';

export function* rowsOf(domains: readonly (() => Iterable<Value>)[], row: readonly Value[] = []): Generator<Value[]> {
  if (row.length === domains.length) yield [...row];
  else for (const value of domains[row.length]()) yield* rowsOf(domains, [...row, value]);
}

/** `identities` stand for every person and opaque value. */
export function* valuesOf(shape: Shape, identities: readonly string[]): Generator<Value> {
  const rows = (shapes: readonly Shape[]): Iterable<Value[]> =>
    rowsOf(shapes.map((each) => () => valuesOf(each, identities)));
  const check = 'check' in shape ? shape.check : null;
  if (check?.kind === 'values') return yield* check.values;
  switch (shape.kind) {
    case 'bool':
      return yield* [false, true];
    case 'string':
      return;
    case 'int': {
      const { min, max } = check ?? shape.bounds ?? { min: 0, max: 0 };
      for (let value = min; value <= max; value++) yield value;
      return;
    }
    case 'conf':
      return yield* shape.points;
    case 'identity':
      return yield* [...identities, ...(shape.self ? [SELF] : []), ...(shape.none ? [null] : [])];
    case 'record':
      return yield* rows(shape.fields.map((field) => field.shape));
    case 'map':
      return yield* rows(Array.from({ length: shape.size }, () => shape.entry));
    case 'union':
      for (const [position, { fields }] of shape.constructors.entries())
        for (const payload of rows(fields.map((field) => field.shape))) yield unionValue(shape, position, payload);
  }
}

export function anyValueOf(shape: Shape): Value {
  const [first] = valuesOf(shape, ['anyone']);
  return first;
}
