// What a path property remembers of a run is one counter for each rule and each value of its `per`.
import type { MachineDescription, PathRule } from '@poly-lang/core';
import type { Budget } from '../search/budget.ts';
import type { Graph } from '../search/graph.ts';

export interface Counted {
  readonly property: string;
  readonly rule: PathRule;
  readonly per: string | null;
}

export const BROKEN = Number.POSITIVE_INFINITY;

export const namesKind = (rule: PathRule, kind: string): boolean =>
  rule.kind === 'count' ? kind === rule.effectKind : kind === rule.earlier || kind === rule.later;

/** For `count` it is the count, and for `before` 1 once the earlier kind has been emitted. It never goes down. */
export function counterAfter(rule: PathRule, counter: number, kind: string): number {
  if (rule.kind === 'count') return counter < rule.limit ? counter + 1 : BROKEN;
  return counter === 0 && kind === rule.later ? BROKEN : Math.max(counter, 1);
}

/** A rule that `once per` upholds is left out: the store's claims remember for it. */
export function countedRules({ properties, effects }: MachineDescription): Counted[] {
  const isClaimed = ({ rule, per }: Counted): boolean =>
    rule.kind === 'count' &&
    rule.limit > 0 &&
    effects.every(({ kind, oncePer }) => kind !== rule.effectKind || (oncePer.length === 1 && oncePer[0] === per));
  return properties
    .filter((property) => property.kind === 'path')
    .flatMap(({ name, rules, per }) => rules.map((rule) => ({ property: name, rule, per })))
    .filter((counted) => !isClaimed(counted));
}

/** Tells `visit`, for each value of the counter up to `highest`, which states are reached with exactly that value. */
export async function eachLevel(
  { states, first, targets }: Graph,
  budget: Budget,
  highest: number,
  advance: (counter: number, edge: number) => number,
  visit: (counter: number, isReached: Uint8Array) => void,
): Promise<void> {
  const levels = new Map([[0, budget.allocate(Uint8Array, states).fill(1, 0, 1)]]);
  const stack = budget.allocate(Int32Array, states);
  while (levels.size > 0) {
    const counter = Math.min(...levels.keys());
    const isReached = levels.get(counter) as Uint8Array;
    let height = 0;
    for (let state = 0; state < states; state++) if (isReached[state] === 1) stack[height++] = state;
    while (height > 0) {
      const state = stack[--height];
      for (let edge = first[state]; edge < first[state + 1]; edge++) {
        const target = targets[edge];
        const after = target < 0 ? BROKEN : advance(counter, edge);
        if (after > highest) continue;
        if (!levels.has(after)) levels.set(after, budget.allocate(Uint8Array, states));
        const level = levels.get(after) as Uint8Array;
        if (after === counter && level[target] === 0) stack[height++] = target;
        level[target] = 1;
      }
      if (budget.due(1 + first[state + 1] - first[state])) await budget.breathe();
    }
    visit(counter, isReached);
    levels.delete(counter);
    budget.release(isReached);
  }
  budget.release(stack);
}
