// Whether a situation is reached with the counters that its history gives. The check proves each rule for each value
// apart, so each is looked for apart.
import type { MachineDescription, Part } from '@poly-lang/core';
import { valueFromJson } from '@poly-lang/lower';
import { buildGraph, eachState, type Graph } from '../search/graph.ts';
import type { Search } from '../search/search.ts';
import { BROKEN, type Counted, counterAfter, eachLevel, namesKind } from './counters.ts';
import { copyNaming, countMet, keyOf, type Naming } from './naming.ts';
import type { Emitted } from './question.ts';
import type { Likeness, Situation } from './situations.ts';
import type { Emitting, Space } from './space.ts';

/** The value of a `per`, or nothing for a property without one. */
type Per = readonly Omit<Part, 'name'>[];

export interface Traced {
  readonly space: Space;
  readonly search: Search;
  readonly graph: Graph;
  /** For each edge, its position in `lists`. */
  readonly labels: Int32Array;
  readonly lists: readonly Emitting[];
}

const BYTES_PER_EMISSION = 400;

export async function trace(space: Space, search: Search): Promise<Traced> {
  const labels = search.budget.allocate(Int32Array, search.transitions);
  const lists: Emitting[] = [{ instance: -1, emissions: [] }];
  const labelOf = new Map<string, number>();
  const graph = await buildGraph(search);
  const { first, targets, offers } = graph;
  await eachState(search, (state) => {
    for (let edge = first[state]; edge < first[state + 1]; edge++) {
      if (targets[edge] < 0) continue;
      space.model.take(offers[edge]);
      const emitting = space.emitting();
      if (emitting.emissions.length === 0) continue;
      const key = JSON.stringify(emitting);
      if (!labelOf.has(key)) {
        search.budget.reserve(emitting.emissions.length * BYTES_PER_EMISSION);
        labelOf.set(key, lists.push(emitting) - 1);
      }
      labels[edge] = labelOf.get(key) as number;
    }
  });
  return { space, search, graph, labels, lists };
}

/** How a value stands to a state. It is a stranger if it has an identity that the state does not hold. */
function relate(naming: Naming, per: Per): { readonly key: string; readonly isStranger: boolean } {
  const wider = copyNaming(naming);
  return { key: keyOf(wider, per), isStranger: countMet(wider) > countMet(naming) };
}

/** Undefined where an earlier build emitted something that this rule cannot count. */
function perOf({ effects }: MachineDescription, per: string | null, { kind, data }: Emitted): Per | undefined {
  if (per === null) return [];
  const shape = effects.find((effect) => effect.kind === kind)?.params.find(({ name }) => name === per)?.shape;
  const value = shape && Object.hasOwn(data, per) ? valueFromJson(shape, data[per]) : undefined;
  return shape && value !== undefined ? [{ shape, value }] : undefined;
}

/** The counters that must be found, by how their values stand to the state. Undefined if the history breaks the rule. */
function demandsOf(
  description: MachineDescription,
  { rule, per }: Counted,
  naming: Naming,
  history: readonly Emitted[],
): Map<string, Set<number>> | undefined {
  const counters = new Map<string, { readonly key: string; readonly counter: number }>();
  for (const emitted of history.filter(({ kind }) => namesKind(rule, kind))) {
    const value = perOf(description, per, emitted);
    if (!value) return undefined;
    const wider = copyNaming(naming);
    const key = keyOf(wider, value);
    // Strangers are counted apart, and the amounts of one stretch together, as the check counts them.
    const strangers = [...wider.met].flatMap(([type, names]) => names.slice(naming.met.get(type)?.length ?? 0));
    const whose = key + JSON.stringify(strangers);
    const counter = counterAfter(rule, counters.get(whose)?.counter ?? 0, emitted.kind);
    if (counter === BROKEN) return undefined;
    counters.set(whose, { key, counter });
  }
  const demands = new Map<string, Set<number>>();
  for (const { key, counter } of counters.values())
    demands.set(key, (demands.get(key) ?? new Set<number>()).add(counter));
  return demands;
}

/** Each value that the instance emits under the rule, with the kinds that each list emits for it. */
function casesOf({ space, lists }: Traced, role: number, { rule, per }: Counted): { per: Per; kinds: string[][] }[] {
  const { effects } = space.instances[role].description;
  const cases = new Map<string, { per: Per; kinds: string[][] }>();
  for (const [list, { instance, emissions }] of lists.entries()) {
    for (const { effect, args } of instance === role ? emissions : []) {
      const { kind, params } = effects[effect];
      if (!namesKind(rule, kind)) continue;
      const value = params.flatMap(({ name, shape }, at) => (name === per ? [{ shape, value: args[at] }] : []));
      const key = JSON.stringify(value.map((part) => part.value));
      const each = cases.get(key) ?? { per: value, kinds: [] };
      cases.set(key, each);
      each.kinds[list] = [...(each.kinds[list] ?? []), kind];
    }
  }
  return [...cases.values()];
}

type Found = Map<string, { readonly isStranger: boolean; readonly counters: Set<number> }>;

/** Of the situations with a member in this role, those whose history the rule's counters never have there. */
export async function unreachedHistories(
  traced: Traced,
  role: number,
  counted: Counted,
  situations: readonly Situation[],
): Promise<Situation[]> {
  const { space, search, graph, labels } = traced;
  const { description } = space.instances[role];
  const demands = situations.map(({ question, roles, naming }) =>
    demandsOf(description, counted, naming, question.members[roles.indexOf(role)].history),
  );
  const highest = demands
    .flatMap((each) => [...(each?.values() ?? [])].flatMap((counters) => [...counters]))
    .reduce((a, b) => Math.max(a, b), 0);

  const foundFor = new Map<readonly Likeness[], Found>(situations.map(({ likes }) => [likes, new Map()]));
  for (const { per, kinds } of casesOf(traced, role, counted)) {
    const places = [...foundFor].flatMap(([likes, found]) =>
      likes.map(({ state, naming }) => {
        const { key, isStranger } = relate(naming, per);
        const entry = found.get(key) ?? { isStranger, counters: new Set<number>() };
        found.set(key, entry);
        return { state, counters: entry.counters };
      }),
    );
    const advance = (counter: number, edge: number): number =>
      kinds[labels[edge]]?.reduce((sofar, kind) => counterAfter(counted.rule, sofar, kind), counter) ?? counter;
    await eachLevel(graph, search.budget, highest, advance, (counter, isReached) => {
      for (const { state, counters } of places) if (isReached[state] === 1) counters.add(counter);
    });
  }

  return situations.filter(({ likes }, at) => {
    const [demanded, found] = [demands[at], foundFor.get(likes) as Found];
    if (!demanded) return true;
    const lacksPast = [...demanded].some(([key, counters]) =>
      [...counters].some((counter) => !found.get(key)?.counters.has(counter)),
    );
    // What was never emitted matters too, and there is always one more stranger.
    const lacksBlank = [...found].some(
      ([key, { isStranger, counters }]) => (isStranger || !demanded.has(key)) && !counters.has(0),
    );
    return lacksPast || lacksBlank;
  });
}
