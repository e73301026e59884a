// Cedar is given scalars only, so a value of any type is lowered to a tree of terms.
import { unionParts, type Value } from '@poly-lang/core';
import type { Type } from '@poly-lang/lang';
import { all, any, choice, constant, not, relation, type Scalar, type Term } from './terms.ts';

/** `head` is a scalar, or a constructor's name. A union has a part for each constructor: null for one that it cannot be. */
export interface Data {
  readonly head: Term | null;
  readonly parts: readonly (Data | null)[];
}

export const scalarData = (head: Term): Data => ({ head, parts: [] });
export const rowData = (parts: readonly Data[]): Data => ({ head: null, parts });

export const headOf = ({ head }: Data): Term => head as Term;

export const constructorNames = (type: Type): string[] =>
  type.kind === 'union' ? type.constructors.map(({ name }) => name) : [];

export function unionData(type: Type, tag: number, payload: readonly Data[]): Data {
  const names = constructorNames(type);
  const parts = payload.length > 0 ? names.map((_, at) => (at === tag ? rowData(payload) : null)) : [];
  return { head: constant(names[tag]), parts };
}

export function constantData(type: Type, value: Value): Data {
  switch (type.kind) {
    case 'record':
      return rowData(type.fields.map(({ shape }, at) => constantData(shape, (value as Value[])[at])));
    case 'map':
      return rowData((value as Value[]).map((entry) => constantData(type.entry, entry)));
    case 'union': {
      const [tag, payload] = unionParts(value);
      const parts = type.constructors[tag].fields.map(({ shape }, at) => constantData(shape, payload[at]));
      return unionData(type, tag, parts);
    }
    default:
      return scalarData(constant((value as Scalar | null) ?? ''));
  }
}

/** `leaf` gives the term for each scalar and constructor, by its name and its path in the whole. */
export function inputData(
  type: Type,
  name: string,
  leaf: (name: string, path: readonly number[]) => Term,
  path: readonly number[] = [],
): Data {
  const row = (fields: readonly { name: string; shape: Type }[], prefix: string, above: readonly number[]): Data =>
    rowData(fields.map((field, at) => inputData(field.shape, `${prefix}.${field.name}`, leaf, [...above, at])));
  switch (type.kind) {
    case 'record':
      return row(type.fields, name, path);
    case 'map':
      return rowData(
        Array.from({ length: type.size }, (_, at) =>
          inputData(type.entry, `${name}[${type.keys?.[at] ?? at}]`, leaf, [...path, at]),
        ),
      );
    case 'union': {
      const parts = type.constructors.map((each, tag) =>
        each.fields.length > 0 ? row(each.fields, `${name}.${each.name}`, [...path, tag]) : null,
      );
      return { head: leaf(name, path), parts };
    }
    default:
      return scalarData(leaf(name, path));
  }
}

export function chosenData(test: Term, first: Data, second: Data): Data {
  const parts = Array.from({ length: Math.max(first.parts.length, second.parts.length) }, (_, at) => {
    const [a, b] = [first.parts[at], second.parts[at]];
    return a && b ? chosenData(test, a, b) : (a ?? b ?? null);
  });
  return { head: first.head && choice(test, first.head, headOf(second)), parts };
}

/** A payload is read only once both are known to be its constructor. */
export function equal(type: Type, left: Data, right: Data): Term {
  const rows = (types: readonly Type[], a: Data, b: Data): Term =>
    all(types.map((each, at) => equal(each, a.parts[at] as Data, b.parts[at] as Data)));
  const typesOf = (fields: readonly { shape: Type }[]): Type[] => fields.map(({ shape }) => shape);
  if (type.kind === 'record') return rows(typesOf(type.fields), left, right);
  if (type.kind === 'map') return rows(Array(type.size).fill(type.entry), left, right);
  const heads = relation('==', headOf(left), headOf(right));
  if (type.kind !== 'union') return heads;
  const surer = headOf(right).kind === 'constant' ? headOf(right) : headOf(left);
  const payloads = type.constructors.flatMap(({ name, fields }, tag) => {
    const [a, b] = [left.parts[tag], right.parts[tag]];
    return a && b ? any([not(relation('==', surer, constant(name))), rows(typesOf(fields), a, b)]) : [];
  });
  return all([heads, ...payloads]);
}

/** One of the options from `from` up to `to`, by halves. `isBefore` tests whether it is in the earlier half. */
export function selected(
  option: (at: number) => Data,
  isBefore: (from: number, middle: number) => Term,
  from: number,
  to: number,
): Data {
  if (to - from === 1) return option(from);
  const middle = from + Math.floor((to - from) / 2);
  const test = isBefore(from, middle);
  if (test.kind === 'constant')
    return test.value ? selected(option, isBefore, from, middle) : selected(option, isBefore, middle, to);
  return chosenData(test, selected(option, isBefore, from, middle), selected(option, isBefore, middle, to));
}
