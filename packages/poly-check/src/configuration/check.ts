import type { Module } from '@poly-lang/core';
import type { TypedConfiguration } from '@poly-lang/lang';
import { lower } from '@poly-lang/lower';
import {
  type Conclusions,
  type Coverage,
  conclude,
  concludeReached,
  concludeSafety,
  noConclusions,
} from '../conclusions.ts';
import type { Environment } from '../environment.ts';
import { examine } from '../examine.ts';
import { livenessFinding } from '../findings.ts';
import { breakLiveness, fairnessOf, type Liveness } from '../properties/liveness.ts';
import { isOfRuns } from '../properties/runs.ts';
import { truthTable } from '../properties/truth-table.ts';
import { configurationRestsOn } from '../rests-on.ts';
import { Budget } from '../search/budget.ts';
import type { Fairness } from '../search/fairness.ts';
import { buildGraph, eachState } from '../search/graph.ts';
import { Search } from '../search/search.ts';
import type { Store } from '../search/store.ts';
import {
  attempt,
  disagreement,
  type Examination,
  type Heading,
  type MachineResult,
  type Subject,
  stopIn,
} from '../subject.ts';
import { Disagreement } from './instance.ts';
import { ConfigurationObserver, type OnSight, prober } from './observer.ts';
import { type Prepared, prepareModel } from './prepare.ts';
import { configurationWitness } from './witness.ts';

/** After the groups of the inputs, each message has one of its own. */
function fairnessFor({ model, configuration, listedAs }: Prepared, property: Liveness): Fairness {
  const offers = model.inputs.map(({ offer }, at) => ({ action: listedAs[at], data: offer.data }));
  const listed = configuration.description.inputs.map(
    ({ instance, action }) => model.instances[instance].module.description.actions[action],
  );
  const { groupCount, groupsOf } = fairnessOf(offers, listed, property);
  const deliveries = Array.from({ length: model.messageCount }, (_, message) => [groupCount + message]);
  return {
    offerCount: offers.length + deliveries.length,
    groupCount: groupCount + deliveries.length,
    groupsOf: (offer) => (offer < offers.length ? groupsOf(offer) : deliveries[offer - offers.length]),
  };
}

async function judgeWhole(
  prepared: Prepared,
  search: Search,
  conclusions: Conclusions,
  coverage: Coverage,
): Promise<void> {
  const { configuration, watcher } = prepared;
  const { properties } = configuration.description;
  concludeSafety(conclusions, coverage);
  if (!properties.some(isOfRuns)) return;
  const { note, holds } = truthTable(search.budget, search.store.count, watcher.truths.length);
  const probe = prober(prepared);
  const graph = await buildGraph(search);
  await eachState(search, (state) => {
    const truths = probe();
    for (let at = 0; at < truths.length; at++) if (truths[at] === 1) note(at, state);
  });
  for (const [at, property] of properties.entries()) {
    if (property.kind !== 'liveness') continue;
    const lasso = await breakLiveness(
      { graph, search, holds },
      property,
      watcher.firstProbes[at],
      fairnessFor(prepared, property),
    );
    const stem = lasso ? [...search.pathTo(lasso.start), ...lasso.stem] : [];
    const finding = lasso && {
      ...livenessFinding(configuration.watcher, at, property, lasso.which, lasso.loop.length === 0),
      witness: configurationWitness(prepared, search, [...stem, ...lasso.loop], stem.length),
    };
    conclude(conclusions, coverage, at, finding);
  }
}

async function examineStates(
  heading: Heading,
  prepared: Prepared,
  budget: Budget,
  watch: (search: Search) => void,
  within?: Store,
): Promise<Examination> {
  const { model, configuration } = prepared;
  const search = new Search(model, budget, within);
  watch(search);
  if (configuration.description.properties.some(isOfRuns)) search.keepEdges();
  const sightings: { seen: Parameters<OnSight>[0]; state: number; offer: number }[] = [];
  const observer = new ConfigurationObserver(prepared, (seen, offer) =>
    sightings.push({ seen, state: search.current, offer }),
  );
  let thrown = await attempt(search.run(observer, () => true));
  if (thrown instanceof Disagreement)
    throw disagreement(
      heading,
      thrown.difference,
      configurationWitness(prepared, search, search.pathTo(search.current)),
    );

  const conclusions = noConclusions(configuration.watcher);
  for (const { seen, state, offer } of sightings) {
    const { problem, property } = seen;
    const witness = configurationWitness(prepared, search, [
      ...search.pathTo(state),
      ...(offer < 0 ? [] : [{ state, offer }]),
    ]);
    if (property !== undefined && configuration.description.properties[property].kind === 'reachable') {
      concludeReached(conclusions, property, witness);
      continue;
    }
    conclusions.problems.push({ ...problem, witness });
    if (property !== undefined) conclusions.statuses[property] = 'broken';
  }
  const isCut = observer.isCut || sightings.some(({ seen }) => seen.problem.code === 'PL3904');
  const coverage: Coverage = {
    tested: observer.tested,
    emitted: new Set(),
    extent: within ? 'sampled' : isCut ? 'cut' : 'whole',
  };
  thrown ??= await attempt(judgeWhole(prepared, search, conclusions, coverage));
  const { transitions, store } = search;
  return { conclusions, states: store.count, transitions, validated: observer.validated, stop: stopIn(thrown) };
}

export function headingOf(configuration: TypedConfiguration): Heading {
  const { name, span, description, watcher } = configuration;
  return {
    name: description.name,
    kind: 'configuration',
    bareName: name,
    span,
    machine: watcher,
    restsOn: configurationRestsOn(configuration),
  };
}

/** `lowerMachine` is for tests, which break the lowering on purpose. */
export function checkConfiguration(
  parsed: Module,
  configuration: TypedConfiguration,
  environment: Environment,
  lowerMachine: typeof lower = lower,
): Promise<MachineResult> {
  const { limits, host, onProgress } = environment;
  const heading = headingOf(configuration);
  async function prepare(): Promise<Subject> {
    let current: Search | undefined;
    const report = (): void => {
      if (current) onProgress({ machine: heading.name, ...current.progress });
    };
    const budget = new Budget(limits, host, report);
    const prepared = await prepareModel({ heading, parsed, configuration, lowerMachine, budget });
    const watch = (search: Search): void => {
      current = search;
    };
    return {
      model: prepared.model,
      // The tables of a sample's many small searches are gone after each, so they do not add up.
      examine: (within) =>
        examineStates(heading, prepared, within ? new Budget(limits, host, report) : budget, watch, within),
    };
  }
  return examine(heading, prepare, environment);
}
