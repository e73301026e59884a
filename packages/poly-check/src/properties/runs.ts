// The properties of whole runs, judged on the graph of a finished search.
import type { Intent, PathRule, PropertyDescription, Value } from '@poly-lang/core';
import type { MachineModel } from '../machine/model.ts';
import { tooLarge } from '../search/budget.ts';
import { buildGraph, type Graph } from '../search/graph.ts';
import type { Hop } from '../search/run.ts';
import type { Search } from '../search/search.ts';
import { BROKEN, SAFE, shortestBreak, type Watch } from '../search/watch.ts';
import { truthTable } from './truth-table.ts';

export type PathProperty = Extract<PropertyDescription, { kind: 'path' }>;
type Emission = Extract<Intent, { kind: 'emit' }>;

/** The graph, with what properties need to know of its states and edges. */
export interface Runs {
  readonly model: MachineModel;
  readonly search: Search;
  readonly graph: Graph;
  /** The distinct lists of emissions. Two are alike if they differ in no parameter that a `per` names. */
  readonly emissionLists: readonly (readonly Emission[])[];
  /** The position in `emissionLists` of what the edge emits. */
  listOn(edge: number): number;
  holds(probe: number, state: number): boolean;
  isTerminal(state: number): boolean;
}

/** The lists are objects, so they have to fit the heap as well as the budget. */
const [EMISSIONS_MAX, BYTES_PER_EMISSION] = [1_000_000, 400];

export async function traceRuns(model: MachineModel, search: Search): Promise<Runs> {
  const { budget, store } = search;
  const { properties, effects } = model.description;
  const watchedNames = properties.flatMap((property) => (property.kind === 'path' ? (property.per ?? []) : []));
  const watched = effects.map(({ params }) => params.map(({ name }) => watchedNames.includes(name)));
  const terminalBit = model.stateTruths.length;
  const { note, holds } = truthTable(budget, store.count, terminalBit + 1);
  const labels = budget.allocate(Int32Array, effects.length > 0 ? search.transitions : 0);
  const emissionLists: Emission[][] = [[]];
  let emissionCount = 0;
  const labelOf = new Map([['', 0]]);

  const graph = await buildGraph(search, {
    state(state) {
      const truths = model.probeState();
      for (let probe = 0; probe < terminalBit; probe++) if (truths[probe] === 1) note(probe, state);
      if (model.isTerminal()) note(terminalBit, state);
    },
    edge(edge) {
      if (model.log.intentsLength === 0 || effects.length === 0) return;
      const emissions = model.intents().filter((intent) => intent.kind === 'emit');
      const key = emissions
        .map(({ effect, args }) => effect + JSON.stringify(args.filter((_, at) => watched[effect][at])))
        .join();
      if (!labelOf.has(key)) {
        emissionCount += emissions.length;
        if (emissionCount > EMISSIONS_MAX) throw tooLarge();
        budget.reserve(emissions.length * BYTES_PER_EMISSION);
        labelOf.set(key, emissionLists.push(emissions) - 1);
      }
      labels[edge] = labelOf.get(key) ?? 0;
    },
  });
  const listOn = (edge: number): number => (effects.length > 0 ? labels[edge] : 0);
  return { model, search, graph, emissionLists, listOn, holds, isTerminal: (state) => holds(terminalBit, state) };
}

/** One rule of a path property, for one value of its `per`. */
export interface PathCase {
  readonly rule: PathRule;
  readonly value: Value | undefined;
  readonly watch: Watch;
}

function pathCases({ model, emissionLists, listOn }: Runs, { rules, per }: PathProperty): PathCase[] {
  const { effects } = model.description;
  const perParam = effects.map(({ params }) => params.findIndex(({ name }) => name === per));
  const perValue = ({ effect, args }: Emission): Value | undefined => args[perParam[effect]];
  const keyOf = (emission: Emission): string => JSON.stringify(perValue(emission)) ?? '';

  return rules.flatMap((rule) => {
    const counted = rule.kind === 'count' ? rule.effectKind : rule.later;
    const isOncePer = effects.every(
      ({ kind, oncePer }) => kind !== counted || (oncePer.length === 1 && oncePer[0] === per),
    );
    if (rule.kind === 'count' && rule.limit > 0 && isOncePer) return [];
    const isHopeless = rule.kind === 'count' && rule.limit < 0;
    /** For each value, the lists that emit something of the rule's with it: true for the counted kind. */
    const byValue = new Map<string, { value: Value | undefined; lists: Map<number, boolean[]> }>();
    for (const [list, emissions] of emissionLists.entries()) {
      for (const emission of emissions) {
        const { kind } = effects[emission.effect];
        if (kind !== counted && (rule.kind === 'count' || kind !== rule.earlier)) continue;
        const entry = byValue.get(keyOf(emission)) ?? {
          value: perValue(emission),
          lists: new Map<number, boolean[]>(),
        };
        byValue.set(keyOf(emission), entry);
        if (!entry.lists.has(list)) entry.lists.set(list, []);
        entry.lists.get(list)?.push(kind === counted);
      }
    }
    const values = isHopeless ? [{ value: undefined, lists: new Map<number, boolean[]>() }] : [...byValue.values()];
    return values.map(({ value, lists }): PathCase => {
      const advance = (count: number, edge: number): number => {
        const emitted = lists.get(listOn(edge));
        if (!emitted) return count;
        if (rule.kind === 'before') return emitted[0] ? BROKEN : SAFE;
        return count + emitted.length > rule.limit ? BROKEN : count + emitted.length;
      };
      return { rule, value, watch: { levels: 2 ** 31, advance, brokenIn: () => isHopeless } };
    });
  });
}

/** The cases that break soonest, each with its run. */
export async function breakPathProperty(runs: Runs, property: PathProperty): Promise<(PathCase & { run: Hop[] })[]> {
  const TIES_MAX = 16;
  let soonest: (PathCase & { run: Hop[] })[] = [];
  for (const each of pathCases(runs, property)) {
    const run = await shortestBreak(runs.graph, each.watch, runs.search.budget);
    if (!run) continue;
    if (soonest.length === 0 || run.length < soonest[0].run.length) soonest = [];
    else if (run.length > soonest[0].run.length || soonest.length === TIES_MAX) continue;
    soonest.push({ ...each, run });
  }
  return soonest;
}
