// The range of a number on an activity. A few values past a sudden thinning are exceptions; a long tail is not.
import { type Column, type CompactLog, caseCount, type Rule, type RuleRequest } from '@poly-lang/mine/shared';
import type { Dropped } from './dropped.ts';
import { evidenceOf, isTooCommonForSlips } from './evidence.ts';

const THINNING_MIN = 5;
const USUAL_THINNING_MAX = 5;
const LOG_LIKELIHOOD_MIN = 10;
const OUTLIERS_SHARE_MAX = 0.1;
const GAP = { compared: 20, timesUsual: 20, outliersMin: 8 } as const;
const PILE = { timesOutliers: 6, compared: 2, growthMax: 2, distanceMin: 4 } as const;
const WINDOW = { min: 20, max: 400 } as const;

/** Distinct values from one end inwards, each as its distance from that end and the count of values before it. */
interface Tail {
  readonly values: number[];
  readonly before: number[];
}

function tailOf(sorted: Float64Array, fromTop: boolean, length: number): Tail {
  const tail: Tail = { values: [], before: [] };
  let at = 0;
  for (; at < sorted.length; at++) {
    const value = sorted[fromTop ? sorted.length - 1 - at : at];
    if (value === tail.values[tail.values.length - 1]) continue;
    tail.values.push(value);
    tail.before.push(at);
    if (at > length) return tail;
  }
  // The last value needs a width too, and gets that of the narrowest step.
  const { values } = tail;
  const step = values.reduce(
    (least, value, i) => Math.min(least, Math.abs(value - values[i - 1]) || least),
    Number.MAX_VALUE,
  );
  values.push(values[values.length - 1] + (fromTop ? -step : step));
  tail.before.push(at);
  return tail;
}

type Window = readonly [outer: number, inner: number];

/** The nearer half of the values past `cut`, and twice as many before it. Those before `from` are gone. */
function windowAround({ values, before }: Tail, from: number, cut: number): Window {
  const outliers = before[cut] - before[from];
  let [outer, inner] = [cut - 1, cut + 1];
  while (before[cut] - before[outer] < Math.min(outliers, WINDOW.max) / 2) outer--;
  const inliers = Math.min(Math.max(2 * outliers, WINDOW.min), WINDOW.max);
  while (inner < values.length - 1 && before[inner] - before[cut] < inliers) inner++;
  return [outer, inner];
}

/** How much better two densities that meet at `cut` explain the window than one does. */
function thinning({ values, before }: Tail, cut: number, [outer, inner]: Window): number {
  const [few, wide] = [before[cut] - before[outer], Math.abs(values[outer] - values[cut])];
  const [many, narrow] = [before[inner] - before[cut], Math.abs(values[inner] - values[cut])];
  if (wide / few < (THINNING_MIN * narrow) / many) return 0;
  const fit = (count: number, width: number): number => count * Math.log(count / width);
  return fit(few, wide) + fit(many, narrow) - fit(few + many, wide + narrow);
}

/** A long tail thins all the way along, so a cut must stand out against the thinning just inside it. */
function isSudden({ values, before }: Tail, cut: number, [outer, inner]: Window): boolean {
  let deeper = inner;
  while (deeper < values.length - 1 && before[deeper] - before[inner] < 3 * (before[inner] - before[cut])) deeper++;
  const spacing = (from: number, to: number): number =>
    Math.abs(values[from] - values[to]) / (before[to] - before[from]);
  const usual = deeper > inner ? spacing(cut, inner) / spacing(inner, deeper) : 1;
  return spacing(outer, cut) / spacing(cut, inner) >= THINNING_MIN * Math.min(usual, USUAL_THINNING_MAX) ** 2;
}

/** Exceptions that are all alike are not thin, but a wide gap parts them from the rest. */
function isPastGap({ values, before }: Tail, from: number, cut: number): boolean {
  const usual = Math.abs(values[cut] - values[cut + GAP.compared]) / GAP.compared;
  return (
    before[cut] - before[from] >= GAP.outliersMin && Math.abs(values[cut - 1] - values[cut]) >= GAP.timesUsual * usual
  );
}

/** Values from a short list, such as prices, stand in even piles, and exceptions to them do not. */
function isPastPiles({ values, before }: Tail, cut: number): boolean {
  // The few highest and lowest of a small count are only its tail.
  if (Math.abs(values[0] - values[cut]) < PILE.distanceMin) return false;
  const countAt = (at: number): number => before[at + 1] - before[at];
  const piles = Array.from({ length: PILE.compared + 1 }, (_, at) => countAt(cut + at));
  const lowest = Math.min(...piles);
  if (!(Math.max(...piles) <= PILE.growthMax * piles[0])) return false;
  for (let at = cut - 1; at >= 0; at--) if (PILE.timesOutliers * countAt(at) > lowest) return false;
  return true;
}

function edgeOf(sorted: Float64Array, fromTop: boolean, cases: number): number {
  const outliersMax = OUTLIERS_SHARE_MAX * sorted.length;
  const tail = tailOf(sorted, fromTop, outliersMax + 4 * WINDOW.max);
  const mayCut = (cut: number): boolean =>
    tail.before[cut] <= outliersMax &&
    !isTooCommonForSlips(tail.before[cut] * Math.min(1, cases / sorted.length), cases);
  const bestCut = (after: number, windowOf: (cut: number) => Window): number => {
    let [best, bestScore] = [after, LOG_LIKELIHOOD_MIN];
    for (let cut = after + 1; mayCut(cut) && cut < windowOf(cut)[1]; cut++) {
      const score = thinning(tail, cut, windowOf(cut));
      if (score > bestScore && isSudden(tail, cut, windowOf(cut))) [best, bestScore] = [cut, score];
    }
    return best;
  };
  const deepest = (from: number, isEdge: (from: number, cut: number) => boolean): number => {
    let edge = from;
    for (let cut = from + 1; mayCut(cut); cut++) if (isEdge(edge, cut)) edge = cut;
    return edge;
  };
  const thinnedFrom = (from: number): number => {
    const rough = bestCut(from, (cut) => windowAround(tail, from, cut));
    if (rough === from) return deepest(from, (edge, cut) => isPastGap(tail, edge, cut) || isPastPiles(tail, cut));
    // A deeper cut has a larger window, which flatters it. Within one window the comparison is fair.
    const window = windowAround(tail, from, rough);
    const exact = bestCut(window[0], () => window);
    return thinnedFrom(exact > window[0] ? exact : rough);
  };
  const { values } = tail;
  const edge = thinnedFrom(0);
  // Very far values make the thin end of the rest look like more of them, so that end is judged again without them.
  const median = sorted[sorted.length >> 1];
  const far = deepest(
    0,
    (_, cut) => cut < edge && Math.abs(values[cut - 1] - values[cut]) > 2 * Math.abs(values[cut] - median),
  );
  return values[far > 0 ? thinnedFrom(far) : edge];
}

/** One activity's values of a field, in the order of the cases. */
interface Sample {
  readonly a: number;
  readonly values: Float64Array;
  readonly cases: Uint32Array;
}

/** A field that never changes within a case is the case's own, and is judged on the commonest activity alone. */
function samplesOf({ events, values }: Column, { activities, steps, starts }: CompactLog): Sample[] {
  const counts = new Uint32Array(activities.length);
  for (const event of events) counts[steps[event]]++;
  const samples = [...counts].map((count, a) => ({
    a,
    values: new Float64Array(count),
    cases: new Uint32Array(count),
  }));
  const casesWith = new Uint32Array(activities.length);
  counts.fill(0);
  let [owner, changes] = [0, false];
  for (let at = 0; at < events.length; at++) {
    while (starts[owner + 1] <= events[at]) owner++;
    changes ||= at > 0 && events[at - 1] >= starts[owner] && values[at - 1] !== values[at];
    const sample = samples[steps[events[at]]];
    if (sample.cases[counts[sample.a] - 1] !== owner) casesWith[sample.a]++;
    sample.cases[counts[sample.a]] = owner;
    sample.values[counts[sample.a]++] = values[at];
  }
  if (!changes && events.length === steps.length) return [samples[casesWith.indexOf(Math.max(...casesWith))]];
  return samples.filter(({ a }) => counts[a] > 0);
}

/** An end that only one value reaches was chosen by that value, which then proves nothing. */
function casesWithin(
  { values, cases }: Sample,
  min: number,
  max: number,
): [support: number, broken: number, fitted: number] {
  let [support, broken, lastBroken, atMin, atMax] = [0, 0, -1, 0, 0];
  for (let at = 0; at < values.length; at++) {
    if (cases[at] !== cases[at - 1]) support++;
    if (values[at] === min) atMin++;
    if (values[at] === max) atMax++;
    if ((values[at] >= min && values[at] <= max) || lastBroken === cases[at]) continue;
    broken++;
    lastBroken = cases[at];
  }
  return [support, broken, Math.min(atMin, atMax) > 1 ? 0 : 1];
}

export function boundsRules(log: CompactLog, request: RuleRequest, dropped: Dropped): Rule[] {
  return log.numbers.flatMap((column) =>
    samplesOf(column, log).flatMap((sample) => {
      const sorted = sample.values.toSorted();
      const within = (min: number, max: number): Rule | null => {
        const statement = { kind: 'bounds', a: sample.a, field: column.name, min, max } as const;
        const [support, broken, fitted] = casesWithin(sample, min, max);
        const evidence = evidenceOf(support, broken, request, fitted);
        if (!evidence) dropped.doubt(statement, support, broken, fitted);
        return evidence && { ...statement, ...evidence };
      };
      const [min, max] = [false, true].map((fromTop) => edgeOf(sorted, fromTop, caseCount(log)));
      const [least, greatest] = [sorted[0], sorted[sorted.length - 1]];
      return within(min, max) ?? (min > least || max < greatest ? within(least, greatest) : null) ?? [];
    }),
  );
}
