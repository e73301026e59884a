// Escaping-edges precision: after each prefix of the log, how much of what the machine allows does the log go on to do?
import type { Variant } from '../variants.ts';
import type { Automaton } from './automaton.ts';

/** After a prefix that fewer cases go on from, even the true machine allows more than they can show. */
const WITNESSES_MIN = 10;

export interface Precision {
  readonly precision: number;
  readonly precisionAllPrefixes: number;
}

/** Each prefix is weighted by the cases that go on from it, and a case is followed for as long as it is accepted. */
export function precisionOf(machine: Automaton, variants: readonly Variant[]): Precision {
  const [all, witnessed] = [
    { allowed: 0, taken: 0 },
    { allowed: 0, taken: 0 },
  ];
  const add = (weight: number, allowed: number, taken: number): void => {
    for (const sums of weight >= WITNESSES_MIN ? [all, witnessed] : [all]) {
      sums.allowed += weight * allowed;
      sums.taken += weight * taken;
    }
  };
  const prefixes = [{ state: 0, length: 0, group: variants }];
  for (let prefix = prefixes.pop(); prefix; prefix = prefixes.pop()) {
    const { state, length, group } = prefix;
    if (group.length === 1) {
      const [{ trace, weight }] = group;
      for (
        let [at, edges] = [length, machine[state]];
        edges.has(trace[at]);
        edges = machine[edges.get(trace[at++]) ?? 0]
      )
        add(weight, edges.size, 1);
      continue;
    }
    const branches = new Map<number, Variant[]>();
    let weight = 0;
    for (const variant of group) {
      const activity = variant.trace[length];
      if (!machine[state].has(activity)) continue;
      weight += variant.weight;
      if (!branches.get(activity)?.push(variant)) branches.set(activity, [variant]);
    }
    add(weight, machine[state].size, branches.size);
    for (const [activity, branch] of branches)
      prefixes.push({ state: machine[state].get(activity) ?? 0, length: length + 1, group: branch });
  }
  const share = ({ allowed, taken }: typeof all): number => (allowed > 0 ? taken / allowed : 0);
  return { precision: share(witnessed.allowed > 0 ? witnessed : all), precisionAllPrefixes: share(all) };
}
