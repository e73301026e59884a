// Every proposal in every state of the monitors that some order of proposals reaches. All the policies of a scope are
// explored together, since what one denies moves no monitor of another.
import type { PolicyItem, PolicyRuling } from '@poly-lang/core';
import { type Budget, WORK_PER_BREATH } from '../search/budget.ts';
import type { Hearing } from './hearing.ts';
import type { Emitted } from './proposals.ts';

/** An answer of Cedar's takes about a tenth of a millisecond. */
const WORK_PER_ASK = WORK_PER_BREATH / 100;
const BYTES_PER_SITUATION = 1_000;
const BYTES_PER_LINK = 16;

/** A state of all the monitors. */
export interface Situation {
  /** For each policy, those of its monitors. */
  readonly states: readonly (readonly string[])[];
  /** The last of the fewest proposals that lead here. */
  readonly arrival: { readonly from: Situation; readonly by: Emitted } | null;
  readonly predecessors: Set<Situation>;
}

export interface Breach {
  readonly emitted: Emitted;
  readonly situation: Situation;
  readonly rulings: readonly PolicyRuling[];
}

export interface Exploration {
  /** Breadth first. */
  readonly situations: Map<string, Situation>;
  /** For each `never` that is broken, the nearest proposal that does it. */
  readonly breaches: Map<PolicyItem, Breach>;
  /** The items that have a condition which was not always false. */
  readonly tested: Set<PolicyItem>;
  transitions: number;
  validated: number;
}

export const newExploration = (): Exploration => ({
  situations: new Map(),
  breaches: new Map(),
  tested: new Set(),
  transitions: 0,
  validated: 0,
});

const denies = ({ rules, monitors }: PolicyRuling): boolean =>
  rules.some(({ outcome }) => outcome === 'deny') || monitors.some(({ denial }) => denial !== null);

/** The `never`s that are true of the proposal. */
function forbidding(hearings: readonly Hearing[], emitted: Emitted, tested: Set<PolicyItem>): PolicyItem[] {
  return hearings.flatMap(({ policy, truths }) => {
    const { nevers, conditions } = truths(emitted);
    for (const [at, { item }] of policy.monitors.entries())
      if (conditions[at].some((truth) => truth !== false)) tested.add(item);
    const items = policy.decl.items.filter(({ kind }) => kind === 'neverAllow');
    for (const [at, item] of items.entries()) if (nevers[at] !== false) tested.add(item);
    return items.filter((_, at) => nevers[at] === true);
  });
}

/** Fills `into` as it goes, so that what was found before a limit stands. */
export async function explore(
  hearings: readonly Hearing[],
  proposals: readonly Emitted[],
  budget: Budget,
  into: Exploration,
): Promise<void> {
  const { situations, breaches, tested } = into;
  const forbidden: PolicyItem[][] = [];
  function reach(states: Situation['states'], arrival: Situation['arrival']): void {
    const key = JSON.stringify(states);
    const situation = situations.get(key) ?? { states, arrival, predecessors: new Set() };
    if (!situations.has(key)) {
      if (situations.size >= budget.limits.maxStates) throw budget.stateLimit();
      budget.reserve(BYTES_PER_SITUATION + 4 * key.length);
      situations.set(key, situation);
    }
    if (!arrival || situation.predecessors.has(arrival.from)) return;
    budget.reserve(BYTES_PER_LINK);
    situation.predecessors.add(arrival.from);
  }

  function put(emitted: Emitted, nevers: readonly PolicyItem[], situation: Situation): void {
    const rulings = hearings.map(({ ask }, at) => ask(emitted, situation.states[at]));
    into.validated++;
    for (const [at, { rules }] of rulings.entries())
      for (const [rule, { when }] of rules.entries())
        if (when !== false) tested.add(hearings[at].policy.rules[rule].item);
    if (rulings.some(denies)) return;
    into.transitions++;
    for (const item of nevers)
      if (emitted.steps < (breaches.get(item)?.emitted.steps ?? Number.POSITIVE_INFINITY))
        breaches.set(item, { emitted, situation, rulings });
    const next = rulings.map(({ monitors }) => monitors.map((monitor) => monitor.next));
    reach(next, { from: situation, by: emitted });
  }

  const initial = hearings.map(({ policy }) => policy.monitors.map(({ item }) => item.initial.text));
  reach(initial, null);
  // A map's iterator also visits what is added on the way.
  for (const situation of situations.values()) {
    for (const [at, emitted] of proposals.entries()) {
      if (budget.due(hearings.length * WORK_PER_ASK)) await budget.breathe();
      forbidden[at] ??= forbidding(hearings, emitted, tested);
      put(emitted, forbidden[at], situation);
    }
  }
}

/** The nearest situation from which no order of proposals leads to an end. */
export function deadEnd({ situations }: Exploration, isEnd: (situation: Situation) => boolean): Situation | undefined {
  const canEnd = new Set([...situations.values()].filter(isEnd));
  for (const { predecessors } of canEnd) for (const earlier of predecessors) canEnd.add(earlier);
  return [...situations.values()].find((situation) => !canEnd.has(situation));
}
