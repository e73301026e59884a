// Liveness, for a machine or a configuration.
import { type ActionDescription, type PropertyDescription, placesToJson } from '@poly-lang/core';
import type { Offer } from '@poly-lang/ref';
import { findFairEscape, type Lasso } from '../search/fair-runs.ts';
import type { Fairness } from '../search/fairness.ts';
import type { Graph } from '../search/graph.ts';
import type { Search } from '../search/search.ts';
import type { TruthTable } from './truth-table.ts';

export type Liveness = Extract<PropertyDescription, { kind: 'liveness' }>;

/** `fair` names positions in `actions`, as does each offer. */
export function fairnessOf(
  offers: readonly Pick<Offer, 'action' | 'data'>[],
  actions: readonly Pick<ActionDescription, 'params'>[],
  { fair }: Liveness,
): Fairness {
  const groups: number[][] = offers.map(() => []);
  const groupsOfAction: number[][] = actions.map(() => []);
  let groupCount = 0;
  for (const members of fair) {
    const byData = new Map<string, number>();
    const named = (perData: boolean): Set<number> =>
      new Set(members.filter((member) => member.perData === perData).map(({ action }) => action));
    const split = named(true);
    const whole = named(false);
    for (const [offer, { action, data }] of offers.entries()) {
      if (!split.has(action)) continue;
      const { params } = actions[action];
      const json = placesToJson(params, data);
      const key = JSON.stringify(params.map(({ name }) => json[name]));
      byData.set(key, byData.get(key) ?? groupCount + byData.size);
      groups[offer].push(byData.get(key) ?? 0);
    }
    // An action named without `(*)` belongs to every one of the groups.
    const all = Array.from({ length: Math.max(1, byData.size) }, () => groupCount++);
    for (const action of whole) groupsOfAction[action] = groupsOfAction[action].concat(all);
  }
  const shared = offers.map(({ action }) => groupsOfAction[action]);
  // An offer with both sorts has them joined each time, since all such lists together could be offers × groups long.
  const alone = groups.map((own, offer) =>
    own.length === 0 ? shared[offer] : shared[offer].length === 0 ? own : null,
  );
  return {
    offerCount: offers.length,
    groupCount,
    groupsOf: (offer) => alone[offer] ?? shared[offer].concat(groups[offer]),
  };
}

/** The first case of the property that some fair run breaks. Its probes start at `first`. */
export async function breakLiveness(
  { graph, search, holds }: { readonly graph: Graph; readonly search: Search; readonly holds: TruthTable['holds'] },
  property: Liveness,
  first: number,
  fairness: Fairness,
): Promise<(Lasso & { which: number }) | null> {
  for (let which = 0; which < property.cases; which++) {
    const goal = {
      owedIn: (state: number) => (property.eventually ? state === 0 : holds(first + 2 * which, state)),
      reachedIn: (state: number) => holds(first + 2 * which + 1, state),
    };
    const lasso = await findFairEscape({ graph, goal, fairness, budget: search.budget });
    if (lasso) return { ...lasso, which };
  }
  return null;
}
