import { AssertionError } from 'node:assert';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { thrown } from '../../../test/random/dice.ts';
import * as core from '../src/index.ts';
import * as scenarios from '../src/scenario/index.ts';
import { brokenEngine, type Engine, type Fault } from './broken-engine.ts';
import { randomScenario } from './generate.ts';
import * as graphLaws from './graph-laws.ts';
import * as streamLaws from './stream-laws.ts';

const SEED = Number(process.env.POLY_SEED ?? 1);
const RUNS = process.env.POLY_SOAK ? 10_000 : 500;

type Law = (engine: Engine, dice: unknown) => void;

const overScenarios =
  (law: typeof streamLaws.everyDirtyIsAnswered): Law =>
  (engine, dice) =>
    law(engine, randomScenario(dice));

function hold(law: Law, engine: Engine): void {
  const trial = thrown((dice) => law(engine, dice));
  fc.sample(trial, { seed: SEED, numRuns: RUNS });
}

const LAWS: readonly (readonly [name: string, law: Law, faults: Record<string, Fault>])[] = [
  [
    'every DIRTY is answered exactly once, unless the node ends first',
    overScenarios(streamLaws.everyDirtyIsAnswered),
    {
      'never sends RESOLVED unless it ran': ['waves.ts', 'else if (node.isDirty) sendResolved(node);', ''],
      'releases values with no DIRTY': ['waves.ts', 'announce(node);\n    const value', 'const value'],
      'repeats the DIRTY of a locked source': ['waves.ts', 'if (origin.isDirty) return;', ''],
    },
  ],
  [
    'a join runs once, after all its dependencies settle',
    graphLaws.joinsRunOnce,
    {
      'runs at the first answer': ['waves.ts', 'link.to.dirtyDependencies--;', 'link.to.dirtyDependencies = 0;'],
      'counts to 32': ['waves.ts', 'to.dirtyDependencies++;', 'if (to.dirtyDependencies < 32) to.dirtyDependencies++;'],
      'ignores batches': ['actions.ts', 'graph.batch = opened;', ''],
      'runs with no news': ['waves.ts', 'node.hasNews = false;', ''],
    },
  ],
  [
    'a node that holds a lock sends nothing of tier 3 or 4',
    overScenarios(streamLaws.lockedNodesAreSilent),
    {
      'lets values past a lock': ['waves.ts', 'node.isDirty && !node.locks &&', 'node.isDirty &&'],
      'lets endings past a lock': [
        'waves.ts',
        'if (node.locks || node.hasEnded) return;\n  if (node.held)',
        'if ((node.locks && !node.ending) || node.hasEnded) return;\n  if (node.held)',
      ],
      'releases every lock at once': ['actions.ts', 'node.locks.size === 0', 'true'],
    },
  ],
  [
    'a value equal to the cache goes out as RESOLVED',
    overScenarios(streamLaws.equalValuesAreResolved),
    {
      'never compares': ['waves.ts', 'if (isUnchanged) {', 'if (false) {'],
      'compares by identity': ['waves.ts', 'node.equals(node.value, value)', 'node.value === value'],
    },
  ],
  [
    'the order of subscription does not change the first stable value',
    graphLaws.orderOfSubscriptionIsNothing,
    {
      'keeps the cache from a late subscriber': ['actions.ts', 'node.hasValue ?', 'false ?'],
      'connects as if no wave were under way': ['links.ts', 'isDirty: from.isDirty', 'isDirty: false'],
    },
  ],
  [
    'an inner ERROR frees its slot in a merge',
    graphLaws.innerErrorsFreeSlots,
    { 'keeps the slot': ['merge.ts', 'slots.delete(link);', "if (message.type !== 'ERROR') slots.delete(link);"] },
  ],
  [
    'a tracking node never runs a stale closure',
    graphLaws.trackingIsNeverStale,
    {
      'reads a dirty node': ['kinds.ts', '&& !input.isDirty', ''],
      'keeps what it no longer reads': ['kinds.ts', 'disconnect(link);', ';'],
      'forgets an abandoned run': ['kinds.ts', 'node.hasNews = input.isDirty;', ''],
    },
  ],
  [
    'a retry loop behind a diamond counts the same in any order of subscription',
    graphLaws.retriesCountTheSame,
    { 'starts a wave inside another': ['actions.ts', 'graph.isBusy || graph.batch', 'graph.batch'] },
  ],
];

describe.each(LAWS)('%s', (_, law, faults) => {
  it('holds', () => {
    expect(() => hold(law, { ...core, ...scenarios })).not.toThrow();
  });

  it.each(Object.entries(faults))('catches an engine that %s', async (_, fault) => {
    const engine = await brokenEngine(fault);
    expect(() => hold(law, engine)).toThrow(AssertionError);
  });
});
