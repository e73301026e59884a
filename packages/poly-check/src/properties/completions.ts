// PL5409. Each emit awaits one answer, and an accepted completion gives one. Where effects share a completion action,
// it is taken for another effect's answer whenever it can be, since that leaves the watched one waiting longest.
import type { Watch } from '../search/watch.ts';
import type { Runs } from './runs.ts';

/** More unanswered intents than these are counted as this many. That can hide a finding, and never makes one. */
const [AWAITED_MAX, OTHERS_AWAITED_MAX] = [64, 3];
const LEVELS = AWAITED_MAX + 1;

/** Breaks in a state that rejects the completion `action` whatever its data, while `effect` awaits an answer. */
export function lostCompletion(
  { model, graph, emissionLists, listOn, isTerminal }: Runs,
  effect: number,
  action: number,
): Watch {
  const { actions } = model.offers;
  const answers = model.description.effects.map(({ completions }) => new Set(completions.map((each) => each.action)));
  const others = [...answers.keys()].filter(
    (other) => other !== effect && [...answers[other]].some((shared) => answers[effect].has(shared)),
  );
  /** What the others await, for each band of the counter. Within a band it counts what `effect` awaits. */
  const bands = [others.map(() => 0)];
  const bandOf = new Map([[bands[0].join(), 0]]);

  function advance(counter: number, edge: number): number {
    const taken = actions[graph.offers[edge]];
    const before = bands[Math.floor(counter / LEVELS)];
    const answered = others.findIndex((other, at) => before[at] > 0 && answers[other].has(taken));
    const emitted = (which: number): number =>
      emissionLists[listOn(edge)].reduce((sum, each) => sum + Number(each.effect === which), 0);
    const left = Math.max(0, (counter % LEVELS) - Number(answered < 0 && answers[effect].has(taken)));
    const awaited = Math.min(AWAITED_MAX, left + emitted(effect));
    if (others.length === 0) return awaited;
    const after = others.map((other, at) =>
      Math.min(OTHERS_AWAITED_MAX, before[at] - Number(at === answered) + emitted(other)),
    );
    const band = bandOf.get(after.join()) ?? bands.push(after) - 1;
    bandOf.set(after.join(), band);
    return band * LEVELS + awaited;
  }

  const accepts = (state: number): boolean =>
    graph.offers.subarray(graph.first[state], graph.first[state + 1]).some((offer) => actions[offer] === action);
  return {
    levels: LEVELS,
    advance,
    brokenIn: (counter, state) => counter % LEVELS > 0 && !isTerminal(state) && !accepts(state),
  };
}
