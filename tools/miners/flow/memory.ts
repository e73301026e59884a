// Flags beside the phase, for the rules that the phases alone do not keep, and the states that they make together.
import type { Rule } from '@poly-lang/mine/shared';
import type { Automaton } from './automaton.ts';

/** That one activity has happened, or with `clearedBy`, that any of them has and awaits that one. */
export interface Flag {
  readonly setBy: readonly number[];
  readonly clearedBy?: number;
}

/** The activity is accepted only if the one called `did` has happened, or only if it has not. */
export interface Guard {
  readonly activity: number;
  readonly did: number;
  readonly wanted: boolean;
}

export function guardsOf(rule: Rule): Guard[] {
  const never = (activity: number, did: number): Guard => ({ activity, did, wanted: false });
  switch (rule.kind) {
    case 'before':
      return [{ activity: rule.b, did: rule.a, wanted: true }];
    case 'at-most-once':
      return [never(rule.a, rule.a)];
    case 'never-after':
      return [never(rule.a, rule.b)];
    case 'never-both':
      return [never(rule.a, rule.b), never(rule.b, rule.a)];
    default:
      return [];
  }
}

export interface Product {
  readonly edges: Automaton;
  readonly phaseOf: readonly number[];
  /** A bit for each flag, in their order. */
  readonly flagsOf: readonly bigint[];
}

/** Null when there are more than `statesMax` states. */
export function productOf(
  phases: Automaton,
  flags: readonly Flag[],
  guards: readonly Guard[],
  statesMax: number,
): Product | null {
  const [sets, clears, needs, forbids] = Array.from({ length: 4 }, (): bigint[] => []);
  const add = (masks: bigint[], activity: number, flag: number): void => {
    masks[activity] = (masks[activity] ?? 0n) | (1n << BigInt(flag));
  };
  const didFlags: number[] = [];
  for (const [at, { setBy, clearedBy }] of flags.entries()) {
    for (const activity of setBy) add(sets, activity, at);
    if (clearedBy === undefined) didFlags[setBy[0]] = at;
    else add(clears, clearedBy, at);
  }
  for (const { activity, did, wanted } of guards) add(wanted ? needs : forbids, activity, didFlags[did]);

  const [edges, phaseOf, flagsOf] = [[] as Map<number, number>[], [0], [0n]];
  // Text, because a map hashes only the low bits of a bigint.
  const numbers = phases.map((_, phase) => new Map<string, number>(phase === 0 ? [['0', 0]] : []));
  for (let state = 0; state < phaseOf.length; state++) {
    if (phaseOf.length > statesMax) return null;
    const [now, exits] = [flagsOf[state], new Map<number, number>()];
    for (const [activity, phase] of phases[phaseOf[state]]) {
      if ((~now & (needs[activity] ?? 0n)) !== 0n || (now & (forbids[activity] ?? 0n)) !== 0n) continue;
      const then = (now | (sets[activity] ?? 0n)) & ~(clears[activity] ?? 0n);
      const key = then.toString(32);
      let next = numbers[phase].get(key);
      if (next === undefined) {
        next = phaseOf.push(phase) - 1;
        flagsOf.push(then);
        numbers[phase].set(key, next);
      }
      exits.set(activity, next);
    }
    edges.push(exits);
  }
  return { edges, phaseOf, flagsOf };
}

export const statesWith = ({ flagsOf }: Product, flag: number): number[] =>
  flagsOf.flatMap((flags, state) => ((flags >> BigInt(flag)) & 1n ? [state] : []));

/** The activities whose fairness makes every run leave these states, or null if a run can stay or stop there. */
export function waysOut({ edges }: Product, states: readonly number[]): number[] | null {
  const sources = new Map(states.map((state) => [state, [] as number[]]));
  const [exitsInside, activities] = [new Map<number, number>(), new Set<number>()];
  for (const state of states) {
    const exits = [...edges[state]].filter(([, next]) => next !== state);
    if (exits.length === 0) return null;
    exitsInside.set(state, exits.filter(([, next]) => sources.has(next)).length);
    for (const [activity, next] of exits) {
      activities.add(activity);
      sources.get(next)?.push(state);
    }
  }
  const leaving = states.filter((state) => exitsInside.get(state) === 0);
  for (const state of leaving) {
    for (const source of sources.get(state) ?? []) {
      exitsInside.set(source, (exitsInside.get(source) ?? 0) - 1);
      if (exitsInside.get(source) === 0) leaving.push(source);
    }
  }
  return leaving.length === states.length ? [...activities].sort((a, b) => a - b) : null;
}
