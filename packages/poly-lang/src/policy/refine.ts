// A quantity that becomes a plain integer is explored there only with the least of each stretch, so a `never` about the
// plain copy would hold by default. Proposals are therefore sought with finer stretches than the machine's own check has.
import type { Value } from '@poly-lang/core';
import { innermost } from '../types/quantities.ts';
import type { Unit } from '../types/scope.ts';
import type { TypedExpr, TypedMachine, TypedPattern } from '../types/tree.ts';
import { quantityOf } from '../types/type.ts';
import type { TypedPolicy } from './tree.ts';

/** For each quantity, values that need a stretch of their own. */
export type Cuts = readonly (readonly [quantity: string, values: readonly number[]])[];

type Node = Partial<TypedExpr> & Readonly<Record<string, unknown>>;

const isNode = (tree: unknown): tree is Node => typeof tree === 'object' && tree !== null;

const childrenOf = (node: Node): unknown[] =>
  Object.entries(node).flatMap(([key, part]) => (['type', 'span', 'params'].includes(key) ? [] : [part]));

const numbersIn = (value: Value): number[] =>
  typeof value === 'number' ? [value] : Array.isArray(value) ? value.flatMap(numbersIn) : [];

/** Adds the top of each quantity that becomes plain. An intent's own argument is cut already, or has its own domain. */
function noteLoosened(tree: unknown, tops: Map<string, number>, isArgument = false): void {
  if (!isNode(tree)) return;
  const type = tree.passed && tree.type && !isArgument ? innermost(tree.type) : null;
  if (type?.kind === 'int' && type.bounds) tops.set(tree.passed as string, type.bounds.max);
  const holdsArguments = 'args' in tree || (isArgument && (Array.isArray(tree) || tree.kind === 'conditional'));
  for (const part of childrenOf(tree)) noteLoosened(part, tops, holdsArguments);
}

/** The constants that plain integers are compared with, or matched against. */
function comparedIn(tree: unknown, isCompared = false): number[] {
  if (!isNode(tree)) return [];
  const { type } = tree;
  if (type && (type.kind === 'int' ? quantityOf(type) : type.kind === 'conf')) return [];
  if (isCompared && type?.kind === 'int' && type.bounds && type.bounds.min === type.bounds.max)
    return [type.bounds.min];
  if (tree.kind === 'constant') return isCompared ? numbersIn((tree as TypedPattern & { kind: 'constant' }).value) : [];
  if ('pattern' in tree) return [...comparedIn(tree.pattern, true), ...comparedIn(tree.body)];
  const compares = isCompared || ['order', 'oneOf', 'extreme', 'let'].includes(tree.kind as string);
  return childrenOf(tree).flatMap((part) => comparedIn(part, compares));
}

export function finerCuts(machines: readonly TypedMachine[], policies: readonly TypedPolicy[]): Cuts {
  const conditions = policies.flatMap(({ rules, monitors, nevers }) => [
    nevers,
    rules.map(({ when, require }) => [when, require]),
    monitors.map((each) => each.conditions),
  ]);
  return machines.flatMap(({ description, handlers, guards, terminal }) => {
    const tops = new Map<string, number>();
    if (description.effects.length > 0) noteLoosened(handlers, tops);
    const compared = tops.size > 0 ? comparedIn([handlers, guards, terminal, conditions]) : [];
    return [...tops].map(([quantity, top]): [string, number[]] => [quantity, [...compared, top]]);
  });
}

export function cutAtEach({ cuts }: Unit, more: Cuts): void {
  for (const [quantity, values] of more)
    cuts.set(quantity, new Set([...(cuts.get(quantity) ?? []), ...values.flatMap((value) => [value, value + 1])]));
}
