// A rule that a few cases break may be a rule with slips, or no rule at all: those cases may only be a rare path. The
// moves that they make, from one activity straight to the next, tell which.
import { breaksOrder, Outline, type Rule } from '@poly-lang/mine/shared';
import { scramble } from '../scramble.ts';
import { totalWeight, type Variant } from '../variants.ts';
import { isTooCommonForSlips } from './evidence.ts';

/**
 * `slips` make moves that other cases do not. A `path` is too common or too ordinary to be a mistake. By `chance`,
 * ordinary moves lead to a breach as often as it is seen, and that is often.
 */
export type Exceptions = 'slips' | 'path' | 'chance';

const MOST = 0.6;
/** A move or activity is odd when the whole log has it less than this many times as often as the breaking cases do. */
const ODD_BELOW = 1.5;
/** A move is odd, too, when it is less than this share of all those from its activity. */
const RARE_BELOW = 0.03;
const PATH_CASES_MIN = 3;
/** An activity that the other cases lack makes a path of the breaking cases, once this share of them has it. */
const OWN_STEP_SHARE = 0.1;
/** Ordinary moves must lead to this many times the breaches that are seen, before something else is taken to stop them. */
const RESTRAINT_MIN = 4;
const WALKED_STEPS = 20_000;

/** Counts by move, which is `from * (size + 1) + to`. The activity `size` is a case's start and end. */
type Moves = Map<number, number>;

function movesOf(trace: Uint16Array, size: number): number[] {
  const moves: number[] = [];
  for (let at = 0; at <= trace.length; at++) moves.push((trace[at - 1] ?? size) * (size + 1) + (trace[at] ?? size));
  return moves;
}

interface Tally {
  readonly times: Moves;
  readonly cases: Moves;
  /** The cases that have each. */
  readonly activities: Uint32Array;
  /** The moves from each activity. */
  readonly exits: Uint32Array;
}

function tally(variants: readonly Variant[], size: number): Tally {
  const [times, cases, lastIn]: Moves[] = [new Map(), new Map(), new Map()];
  const [activities, outline] = [new Uint32Array(size), new Outline(size)];
  for (const [at, { trace, weight }] of variants.entries()) {
    for (const activity of outline.read(trace).present) activities[activity] += weight;
    for (const move of movesOf(trace, size)) {
      times.set(move, (times.get(move) ?? 0) + weight);
      if (lastIn.get(move) === at) continue;
      lastIn.set(move, at);
      cases.set(move, (cases.get(move) ?? 0) + weight);
    }
  }
  const exits = new Uint32Array(size + 1);
  for (const [move, count] of times) exits[Math.floor(move / (size + 1))] += count;
  return { times, cases, activities, exits };
}

/** The share of random walks that break the rule, when they make the moves of the cases that keep it. */
function breachesByChance(rule: Rule, all: Moves, breaking: Moves, size: number): number {
  const exits = Array.from({ length: size + 1 }, (): { to: number; upTo: number }[] => []);
  for (const [move, count] of all) {
    const from = exits[Math.floor(move / (size + 1))];
    from.push({ to: move % (size + 1), upTo: (from.at(-1)?.upTo ?? 0) + count - (breaking.get(move) ?? 0) });
  }
  const outline = new Outline(size);
  let [walks, broken, trace] = [0, 0, [] as number[]];
  for (let step = 0; step < WALKED_STEPS; step++) {
    const from = exits[trace.at(-1) ?? size];
    const roll = scramble(step) * from[from.length - 1].upTo;
    const to = from.find(({ upTo }) => roll < upTo)?.to ?? size;
    if (to < size) trace.push(to);
    if (to < size && step < WALKED_STEPS - 1) continue;
    walks++;
    if (breaksOrder(rule, outline.read(trace))) broken++;
    trace = [];
  }
  return broken / walks;
}

function natureOf(rule: Rule, breakers: readonly Variant[], all: Tally, cases: number, size: number): Exceptions {
  const theirs = tally(breakers, size);
  const isRare = (move: number): boolean =>
    (all.times.get(move) ?? 0) < RARE_BELOW * all.exits[Math.floor(move / (size + 1))];
  const isOdd = (move: number): boolean =>
    isRare(move) || (all.cases.get(move) ?? 0) < ODD_BELOW * (theirs.cases.get(move) ?? 0);
  const shareWhere = (test: (trace: Uint16Array) => boolean): number =>
    totalWeight(breakers.filter(({ trace }) => test(trace))) / rule.broken;
  if (shareWhere((trace) => !movesOf(trace, size).some(isOdd)) >= MOST) {
    const expected = breachesByChance(rule, all.times, theirs.times, size) * cases;
    if (expected >= RESTRAINT_MIN * rule.broken) return 'slips';
    return isTooCommonForSlips(rule.broken, rule.support) ? 'chance' : 'path';
  }
  const isEnd = (move: number): boolean => move % (size + 1) === size;
  // A case that stops early may only be unfinished.
  if ([...theirs.cases].some(([move, count]) => isOdd(move) && !isEnd(move) && isTooCommonForSlips(count, cases)))
    return 'path';
  // A slip leaves out, repeats or moves a step. It does not bring one that the other cases lack, as a rework loop does.
  const isTheirs = (activity: number): boolean => all.activities[activity] < ODD_BELOW * theirs.activities[activity];
  const ownMin = Math.max(PATH_CASES_MIN, OWN_STEP_SHARE * rule.broken);
  if (theirs.activities.some((count, activity) => count >= ownMin && isTheirs(activity))) return 'path';
  const isRepeated = rule.broken >= PATH_CASES_MIN || rule.kind === 'followed-by';
  return isRepeated && shareWhere((trace) => trace.some(isTheirs)) >= MOST ? 'path' : 'slips';
}

/** Gives a function that judges rules about order, each of which some case breaks. */
export function exceptionsIn(variants: readonly Variant[], size: number): (rules: readonly Rule[]) => Exceptions[] {
  let all: Tally | undefined;
  return (rules) => {
    const breakers = rules.map((): Variant[] => []);
    const outline = new Outline(size);
    for (const variant of variants) {
      outline.read(variant.trace);
      for (let at = 0; at < rules.length; at++) if (breaksOrder(rules[at], outline)) breakers[at].push(variant);
    }
    all ??= tally(variants, size);
    const [moves, cases] = [all, totalWeight(variants)];
    return rules.map((rule, at) => natureOf(rule, breakers[at], moves, cases, size));
  };
}
