// What a scenario may name. Every number is a double, and the order of operations is fixed, so any language can agree.
import { jsonEquals } from '../equality.ts';

/** Its message is the whole of the ERROR that a scenario sees. */
export class NamedError extends Error {}

function fold(values: readonly unknown[], combine: (a: number, b: number) => number): number {
  if (!values.every((value) => typeof value === 'number')) throw new NamedError('not-a-number');
  const result = values.reduce(combine);
  if (!Number.isFinite(result)) throw new NamedError('not-finite');
  return result;
}

const total = (values: readonly unknown[]): number => fold(values, (a, b) => a + b);

export const FUNCTIONS = {
  sum: (values) => (values.length === 1 ? values[0] : total(values)),
  product: (values) => fold(values, (a, b) => a * b),
  max: (values) => fold(values, (a, b) => Math.max(a, b)),
  first: (values) => values[0],
  'is-positive': (values) => total(values) > 0,
  'non-negative': (values) => {
    const sum = total(values);
    if (sum < 0) throw new NamedError('negative');
    return sum;
  },
  // Lists of lists would double in size at each diamond.
  list: (values) => {
    if (values.some((value) => typeof value === 'object' && value !== null)) throw new NamedError('not-a-scalar');
    return values;
  },
} satisfies Record<string, (values: readonly unknown[]) => unknown>;

export const EQUALITIES = {
  json: jsonEquals,
  never: () => false,
  always: () => true,
} satisfies Record<string, (a: unknown, b: unknown) => boolean>;

export type FunctionName = keyof typeof FUNCTIONS;
export type EqualityName = keyof typeof EQUALITIES;

export function choose(among: readonly string[], position: unknown): string {
  const chosen = typeof position === 'number' ? among[position] : undefined;
  if (chosen === undefined) throw new NamedError('bad-choice');
  return chosen;
}
