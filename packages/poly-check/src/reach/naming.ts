// Real values and the check's stand-ins meet in one form. An identity can only be compared, so it is replaced by the
// order in which it is first met among those of its type. A quantity is replaced by the least of its stretch.
import { type Part, partsOf, type Shape, type Value } from '@poly-lang/core';

export interface Naming {
  /** The `Ref` of each member, which is never renamed to another's. */
  readonly selves: readonly string[];
  readonly met: Map<string, string[]>;
}

export const newNaming = (selves: readonly string[]): Naming => ({ selves, met: new Map() });

export const copyNaming = ({ selves, met }: Naming): Naming => ({
  selves,
  met: new Map([...met].map(([type, names]) => [type, [...names]])),
});

export const countMet = ({ met }: Naming): number => [...met.values()].reduce((sum, { length }) => sum + length, 0);

function rename({ selves, met }: Naming, type: string, name: string): Value {
  if (type.startsWith('Ref<') && selves.includes(name)) return `self ${selves.indexOf(name)}`;
  const names = met.get(type) ?? [];
  met.set(type, names);
  return names.includes(name) ? names.indexOf(name) : names.push(name) - 1;
}

function abstracted(naming: Naming, shape: Shape, value: Value): Value {
  if (shape.kind === 'identity') return value === null ? null : rename(naming, shape.type, value as string);
  if (shape.kind === 'int' && shape.quantity && shape.check?.kind === 'values')
    return shape.check.values.findLast((least) => (least as number) <= (value as number)) ?? value;
  if (!Array.isArray(value)) return value;
  const parts = partsOf(shape, value).map((part) => abstracted(naming, part.shape, part.value));
  return shape.kind === 'union' ? [value[0], ...parts] : parts;
}

/** The same text for values that no program can tell apart. It adds what it meets to the naming. */
export const keyOf = (naming: Naming, parts: readonly Omit<Part, 'name'>[]): string =>
  JSON.stringify(parts.map(({ shape, value }) => abstracted(naming, shape, value)));
