// The engine's traces are behaviours of the model: formal/WaveTrace.tla follows each, event by event.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { thrown, times } from '../../../test/random/dice.ts';
import * as wave from '../src/index.ts';
import { brokenEngine, type Fault, replacedOnce } from './broken-engine.ts';
import { checkModel, formal, type Verdict } from './model-checker.ts';

interface Event {
  readonly type: string;
  readonly node: number;
  readonly value: unknown;
}

interface Trace {
  readonly shape: keyof typeof SHAPES;
  readonly events: readonly Event[];
}

/** As `Graph` in the model, where nodes count from 1. */
const SHAPES = { diamond: [[], [1], [1], [2, 3]], chain: [[], [1], [2]], pair: [[], [], [1, 2]] };
const SEED = Number(process.env.POLY_SEED ?? 1);
const TRACES = process.env.POLY_SOAK ? 200 : 40;

// tla-checker reads no second file, and only one declaration of variables, so the two modules are joined.
const FOLLOWER = replacedOnce(formal('WaveTrace.tla').split('EXTENDS Wave')[1], 'VARIABLE at', '');
const SPEC = replacedOnce(formal('Wave.tla'), 'VARIABLES', 'VARIABLES at,').replace(/^=+$/m, () => FOLLOWER);
const INVARIANTS = formal('diamond-locks.cfg').split('INVARIANTS')[1];

function record(engine: typeof wave, dice): Trace {
  const shape: Trace['shape'] = dice.pick(['diamond', ...Object.keys(SHAPES)]);
  const graph = engine.createGraph();
  const events: Event[] = [];
  const note = (type: string, node: number, value: unknown = 0): unknown => events.push({ type, node, value });
  const nodes: wave.Node<number>[] = [];
  for (const [at, deps] of SHAPES[shape].entries()) {
    const compute = (values: number[]): number => {
      const throws = dice.chance(3);
      note(throws ? 'throw' : 'run', at + 1);
      if (throws) throw new Error('boom');
      return Math.max(...values);
    };
    const inputs = deps.map((dep) => nodes[dep - 1]);
    nodes.push(deps.length > 0 ? engine.derived(graph, inputs, compute) : engine.source(graph));
    engine.subscribe(nodes[at], (message) => note(message.type, at + 1, message.value ?? message.id));
  }
  const emitSome = (): void => {
    const writes = times(shape === 'pair' ? 2 : 1, () => dice.between(shape === 'pair' ? 0 : 1, 3));
    note('emit', 0, writes);
    engine.batch(graph, () => {
      for (const [at, value] of writes.entries()) if (value > 0) engine.emit(nodes[at], value);
    });
  };
  const end = (at: number, type: string): void => {
    note('end', at + 1, type);
    (type === 'ERROR' ? engine.fail : engine.complete)(nodes[at], 'boom');
  };
  const locked: [wave.Node, string][] = [];
  for (let step = 0; step < 16; step++) {
    const at = dice.between(0, nodes.length - 1);
    const lock: [wave.Node, string] = [nodes[at], dice.pick(['a', 'b'])];
    dice.weighted(
      [20, emitSome],
      [10, () => locked.push(lock) && engine.pause(...lock)],
      [10, () => engine.resume(...(locked.splice(dice.between(0, locked.length), 1)[0] ?? lock))],
      [step > 6 && 4, () => end(at, dice.pick(['COMPLETE', 'ERROR']))],
      [step > 10 && 2, () => engine.teardown(nodes[at])],
    );
    note('rest', 0, nodes.map(engine.statusOf));
  }
  return { shape, events };
}

function tracesOf(engine: typeof wave): Trace[] {
  const trace = thrown((dice) => record(engine, dice));
  return fc.sample(trace, { seed: SEED, numRuns: TRACES });
}

const written = (value: unknown): string =>
  Array.isArray(value) ? `<<${value.map(written).join(', ')}>>` : JSON.stringify(value);

function follow({ shape, events }: Trace): Verdict {
  const records = events.map(
    ({ type, node, value }) => `[type |-> "${type}", node |-> ${node}, value |-> ${written(value)}]`,
  );
  const cfg = `INIT TraceInit
NEXT TraceNext
CONSTANTS
  Shape = "${shape}"
  Values = {1, 2, 3}
  LockIds = {"a", "b"}
  Lockable = {}
  Endable = {1, 2, 3, 4}
  HeldMax = 0
  Trace = <<${records.join(', ')}>>
INVARIANTS${INVARIANTS}`;
  return checkModel(SPEC, cfg);
}

it("the engine's traces are behaviours of the model, and hold every message and state", () => {
  const traces = tracesOf(wave);
  for (const trace of traces) {
    const { error_type, states_explored } = follow(trace);
    const story = JSON.stringify({ ...trace, events: trace.events.slice(0, states_explored) });
    expect([error_type, states_explored], story).toEqual([null, trace.events.length + 1]);
  }
  const events = traces.flatMap((trace) => trace.events);
  expect(new Set(events.map(({ type }) => type).filter((type) => /^[A-Z]/.test(type))).size).toBe(8);
  expect(new Set(events.flatMap(({ type, value }) => (type === 'rest' ? value : []))).size).toBe(6);
});

it.each<[string, (event: Event) => Event[]]>([
  ['dropped', () => []],
  ['repeated', (event) => [event, event]],
  ['changed', (event) => [{ ...event, value: 9 }]],
  ['sent as RESOLVED', (event) => [{ ...event, type: 'RESOLVED' }]],
])('a trace whose last DATA is %s is refused', (_, alter) => {
  const [{ shape, events }] = tracesOf(wave).filter((trace) => trace.events.some(({ type }) => type === 'DATA'));
  const at = events.findLastIndex(({ type }) => type === 'DATA');
  expect(follow({ shape, events: events.toSpliced(at, 1, ...alter(events[at])) }).error_type).toBe('Deadlock');
});

it.each<[string, Fault]>([
  ['runs a join early', ['waves.ts', 'link.to.dirtyDependencies--;', 'link.to.dirtyDependencies = 0;']],
  ['lets values past a lock', ['waves.ts', 'node.isDirty && !node.locks &&', 'node.isDirty &&']],
  ['keeps only the last held value', ['waves.ts', 'node.held ??=', 'node.held =']],
])('a trace of an engine that %s is refused', async (_, fault) => {
  const traces = tracesOf(await brokenEngine(fault));
  expect(traces.some((trace) => follow(trace).error_type === 'Deadlock')).toBe(true);
});
