// The properties of whole runs, judged on the graph of a finished search.
import type { PathRule, PropertyDescription, Value } from '@poly-lang/core';
import type { MachineModel } from '../machine/model.ts';
import { buildGraph, eachState, type Graph } from '../search/graph.ts';
import type { Hop } from '../search/run.ts';
import type { Search } from '../search/search.ts';
import { BROKEN, SAFE, shortestBreak, type Watch } from '../search/watch.ts';
import { type Emission, emissionLists } from './emission-lists.ts';
import { truthTable } from './truth-table.ts';

export type PathProperty = Extract<PropertyDescription, { kind: 'path' }>;

/** The graph, with what properties need to know of its states and edges. */
export interface Runs {
  readonly model: MachineModel;
  readonly search: Search;
  readonly graph: Graph;
  readonly emissionLists: readonly (readonly Emission[])[];
  /** The position in `emissionLists` of what the edge emits. */
  listOn(edge: number): number;
  holds(probe: number, state: number): boolean;
  isTerminal(state: number): boolean;
}

export const isOfRuns = ({ kind }: PropertyDescription): boolean => kind === 'path' || kind === 'liveness';

export async function traceRuns(model: MachineModel, search: Search): Promise<Runs> {
  const { budget, store } = search;
  const { properties, effects } = model.description;
  const readsEmissions =
    effects.some(({ completions }) => completions.length > 0) ||
    (effects.length > 0 && properties.some(({ kind }) => kind === 'path'));
  const terminalBit = model.stateTruths.length;
  const { note, holds } = truthTable(budget, store.count, terminalBit + 1);
  const labels = budget.allocate(Int32Array, readsEmissions ? search.transitions : 0);
  const { lists, numberOfLast } = emissionLists(model, budget);

  const graph = await buildGraph(search);
  const { first, targets, offers } = graph;
  await eachState(search, (state) => {
    const truths = model.probeState();
    for (let probe = 0; probe < terminalBit; probe++) if (truths[probe] === 1) note(probe, state);
    if (first[state] === first[state + 1] && model.isTerminal()) note(terminalBit, state);
    for (let edge = first[state]; readsEmissions && edge < first[state + 1]; edge++) {
      if (targets[edge] < 0) continue;
      model.offer(offers[edge]);
      labels[edge] = numberOfLast();
    }
  });
  const listOn = (edge: number): number => (readsEmissions ? labels[edge] : 0);
  return {
    model,
    search,
    graph,
    emissionLists: lists,
    listOn,
    holds,
    isTerminal: (state) => holds(terminalBit, state),
  };
}

/** One rule of a path property, for one value of its `per`. */
export interface PathCase {
  readonly rule: PathRule;
  readonly value: Value | undefined;
  readonly watch: Watch;
}

function pathCases({ model, emissionLists: lists, listOn }: Runs, { rules, per }: PathProperty): PathCase[] {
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
    /** For each value, and each list that has it: how many are counted, or for `before`, 1 if the later kind is first and -1 if not. */
    const byValue = new Map<string, { value: Value | undefined; weights: number[] }>();
    for (const [list, emissions] of lists.entries()) {
      for (const emission of emissions) {
        const { kind } = effects[emission.effect];
        if (kind !== counted && (rule.kind === 'count' || kind !== rule.earlier)) continue;
        const entry = byValue.get(keyOf(emission)) ?? { value: perValue(emission), weights: [] };
        byValue.set(keyOf(emission), entry);
        if (rule.kind === 'count') entry.weights[list] = (entry.weights[list] ?? 0) + 1;
        else entry.weights[list] ??= kind === counted ? 1 : -1;
      }
    }
    const values = isHopeless ? [{ value: undefined, weights: [] }] : [...byValue.values()];
    const limit = rule.kind === 'count' ? rule.limit : 0;
    return values.map(({ value, weights }): PathCase => {
      const advance = (count: number, edge: number): number => {
        const weight = weights[listOn(edge)];
        if (weight === undefined) return count;
        return weight < 0 ? SAFE : count + weight > limit ? BROKEN : count + weight;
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
