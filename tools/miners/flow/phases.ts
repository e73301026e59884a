// Learns the phases. At first a phase is the last activity. One is split in two where the way into it surely rules out
// something that it allows. Differences of mere frequency split nothing, which is why a longer log gives no more phases.
import { scramble } from '../scramble.ts';
import type { Variant } from '../variants.ts';
import { type Automaton, minimised } from './automaton.ts';

const SAMPLED_EVENTS = 20_000;
const SIGNIFICANCE = 0.002;
/** The first splits need only be sure. Later ones must also stop this share of all that the machine allows. */
const SPLITS = { free: 6, max: 30, gainMin: 0.004 } as const;
/** More than there can be states, so that three of them make one number. */
const RADIX = 2048;

/** What happened next, each time that a state was reached, or reached in a certain way. */
interface Futures {
  visits: number;
  readonly next: Map<number, number>;
}

/** State `activity + 1` is where that activity leads unless a split says otherwise. */
interface Skeleton {
  readonly lastActivity: number[];
  readonly redirected: Map<number, number>[];
}

const follow = ({ redirected }: Skeleton, state: number, activity: number): number =>
  redirected[state].get(activity) ?? activity + 1;

function sampleOf(variants: readonly Variant[]): readonly Variant[] {
  if (variants.reduce((sum, { trace }) => sum + trace.length, 0) <= SAMPLED_EVENTS) return variants;
  const rate = SAMPLED_EVENTS / variants.reduce((sum, { trace, weight }) => sum + trace.length * weight, 0);
  return variants.flatMap(({ trace, weight }, at) => {
    const part = Math.min(1, SAMPLED_EVENTS / 4 / trace.length);
    const kept = Math.floor((weight * rate) / part + scramble(at));
    return kept > 0 ? [{ trace: part < 1 ? trace.subarray(0, SAMPLED_EVENTS / 4) : trace, weight: kept }] : [];
  });
}

/** By the last one, two or three states of a run, as digits that count from 1. */
function futuresOf(skeleton: Skeleton, variants: readonly Variant[]): Map<number, Futures> {
  const futures = new Map<number, Futures>();
  const count = (way: number, activity: number | undefined, weight: number): void => {
    const known = futures.get(way) ?? { visits: 0, next: new Map() };
    if (known.visits === 0) futures.set(way, known);
    known.visits += weight;
    if (activity !== undefined) known.next.set(activity, (known.next.get(activity) ?? 0) + weight);
  };
  for (const { trace, weight } of variants) {
    for (let [at, state, way] = [0, 0, 0]; at <= trace.length; at++) {
      way = (way % RADIX ** 2) * RADIX + state + 1;
      count(state + 1, trace[at], weight);
      if (at > 0) count(way % RADIX ** 2, trace[at], weight);
      if (at > 1) count(way, trace[at], weight);
      if (at < trace.length) state = follow(skeleton, state, trace[at]);
    }
  }
  return futures;
}

/** Whether it is too unlikely that none of `times` falls among `visits` of `total`. */
const isSurelyAbsent = (times: number, visits: number, total: number): boolean =>
  Math.min((1 - times / total) ** visits, (1 - visits / total) ** times) < SIGNIFICANCE;

/** How many offers that are never taken would go, if `part` of a state's visits had a state of their own. */
function gainOf(part: Futures, whole: Futures): number {
  const gainOn = (visits: number, timesHere: (activity: number, times: number) => number): number => {
    const absent = [...whole.next]
      .filter(([activity, times]) => timesHere(activity, times) === 0)
      .map(([, times]) => times);
    const alwaysEnds = absent.length === whole.next.size;
    if (
      alwaysEnds &&
      isSurelyAbsent(
        absent.reduce((a, b) => a + b, 0),
        visits,
        whole.visits,
      )
    )
      return visits * absent.length;
    return visits * absent.filter((times) => isSurelyAbsent(times, visits, whole.visits)).length;
  };
  const inPart = (activity: number): number => part.next.get(activity) ?? 0;
  return (
    gainOn(part.visits, inPart) + gainOn(whole.visits - part.visits, (activity, times) => times - inPart(activity))
  );
}

function statesOn(way: number): number[] {
  return way === 0 ? [] : [...statesOn(Math.floor(way / RADIX)), (way % RADIX) - 1];
}

function bestSplit(futures: ReadonlyMap<number, Futures>, gainMin: number): number[] | null {
  let allowed = 0;
  for (const [way, { visits, next }] of futures) if (way < RADIX) allowed += visits * next.size;
  let [best, bestGain] = [0, gainMin * allowed];
  for (const [way, part] of futures) {
    const whole = futures.get(way % RADIX);
    if (!whole || part.visits === whole.visits) continue;
    const gain = gainOf(part, whole) / (way < RADIX ** 2 ? 1 : 2);
    if (gain > bestGain || (gain === bestGain && way < best)) [best, bestGain] = [way, gain];
  }
  return best > 0 ? statesOn(best) : null;
}

function split({ lastActivity, redirected }: Skeleton, [first, ...rest]: readonly number[]): void {
  const copies = rest.map((state) => new Map(redirected[state]));
  let from = first;
  for (const [at, state] of rest.entries()) {
    redirected[from].set(lastActivity[state], redirected.length);
    from = redirected.push(copies[at]) - 1;
    lastActivity.push(lastActivity[state]);
  }
}

/** It accepts every one of the variants, and each of its edges is taken by one. */
export function learnPhases(variants: readonly Variant[], size: number): Automaton {
  const lastActivity = Array.from({ length: size + 1 }, (_, state) => state - 1);
  const skeleton: Skeleton = { lastActivity, redirected: lastActivity.map(() => new Map()) };
  const sample = sampleOf(variants);
  for (let splits = 0; splits < SPLITS.max; splits++) {
    const way = bestSplit(futuresOf(skeleton, sample), splits < SPLITS.free ? 0 : SPLITS.gainMin);
    if (!way) break;
    split(skeleton, way);
  }
  const taken = lastActivity.map(() => new Map<number, number>());
  for (const { trace } of variants) {
    let state = 0;
    for (const activity of trace) {
      const known = taken[state].get(activity);
      const next = known ?? follow(skeleton, state, activity);
      if (known === undefined) taken[state].set(activity, next);
      state = next;
    }
  }
  return minimised(taken);
}

/** One phase that allows everything, for a log whose phases would not fit in a program. */
export function onePhase(variants: readonly Variant[]): Automaton {
  const edges = new Map<number, number>();
  for (const { trace } of variants) for (const activity of trace) edges.set(activity, 0);
  return minimised([edges]);
}
