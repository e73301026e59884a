// Laws that compare a random graph with the same sums worked out from scratch.
import assert from 'node:assert/strict';
import { times } from '../../../test/random/dice.ts';
import type { Node } from '../src/index.ts';
import type { Engine } from './broken-engine.ts';

/** Each node's dependencies, which come before it. The sources come first. */
type Plan = readonly (readonly number[])[];

const MODULUS = 5;
const combine = (values: readonly number[]): number => values.reduce((a, b) => a + b) % MODULUS;

function randomPlan(dice, sources: number): Plan {
  return times(sources + dice.between(3, 12), (at) =>
    times(at < sources ? 0 : dice.chance(5) ? 40 : dice.between(1, 3), () => dice.between(0, at - 1)),
  );
}

function valuesOf(plan: Plan, inputs: readonly number[]): number[] {
  const values = [...inputs];
  for (const deps of plan.slice(inputs.length)) values.push(combine(deps.map((dep) => values[dep])));
  return values;
}

const randomInputs = (dice, count: number): number[] => times(count, () => dice.between(0, MODULUS - 1));

function setUp(engine: Engine, dice, onRun: (at: number, values: number[]) => void = () => {}) {
  const inputs = randomInputs(dice, dice.between(1, 3));
  const plan = randomPlan(dice, inputs.length);
  const graph = engine.createGraph();
  const nodes: Node<number>[] = inputs.map((initial) => engine.source(graph, { initial }));
  const make = (at: number): void => {
    const deps = plan[at].map((dep) => nodes[dep]);
    nodes[at] = engine.derived(graph, deps, (values) => {
      onRun(at, values);
      return combine(values);
    });
  };
  const makeAll = (): void => {
    for (let at = inputs.length; at < plan.length; at++) make(at);
  };
  const change = (): void =>
    engine.batch(graph, () => {
      for (const at of dice.some([...inputs.keys()], 1, inputs.length)) {
        inputs[at] = dice.between(0, MODULUS - 1);
        engine.batch(graph, () => engine.emit(nodes[at], inputs[at]));
      }
    });
  return { plan, graph, nodes, make, makeAll, change, now: () => valuesOf(plan, inputs) };
}

export function joinsRunOnce(engine: Engine, dice): void {
  let runs: [number, number[]][] = [];
  const { plan, nodes, makeAll, change, now } = setUp(engine, dice, (at, values) => runs.push([at, values]));
  makeAll();
  for (let wave = 0; wave < 8; wave++) {
    const before = now();
    const locked = dice.some(nodes, 0, 3);
    runs = [];
    for (const node of locked) engine.pause(node, 'lock');
    change();
    for (const node of dice.shuffled(locked)) engine.resume(node, 'lock');
    const after = now();
    const due = plan.flatMap((deps, at) =>
      deps.some((dep) => before[dep] !== after[dep]) ? [[at, deps.map((dep) => after[dep])]] : [],
    );
    assert.deepEqual(
      runs.sort(([a], [b]) => a - b),
      due,
    );
  }
}

/** Nodes connect, and subscribers arrive, in any order: at rest, or while a locked wave is under way. */
export function orderOfSubscriptionIsNothing(engine: Engine, dice): void {
  const { plan, nodes, make, change, now } = setUp(engine, dice);
  const sources = [...nodes];

  if (dice.chance(50)) {
    for (const node of sources) engine.pause(node, 'lock');
    change();
  }
  const stable = new Map<number, number>();
  for (const waiting = new Set<number>(plan.keys()); waiting.size > 0; ) {
    const at = dice.pick([...waiting].filter((each) => plan[each].every((dep) => nodes[dep])));
    if (!nodes[at]) make(at);
    else {
      waiting.delete(at);
      engine.subscribe(nodes[at], (message) => {
        // A source greets with the value that it had before the wave. Nothing else has had one.
        if (message.type === 'DATA' && (!stable.has(at) || at < sources.length)) stable.set(at, message.value);
      });
    }
  }
  for (const node of dice.shuffled(sources)) engine.resume(node, 'lock');
  assert.deepEqual(stable, new Map(now().entries()));
}

export function innerErrorsFreeSlots(engine: Engine, dice): void {
  const graph = engine.createGraph();
  const outer = engine.source<number>(graph);
  const [concurrency, count] = [dice.between(1, 3), dice.between(2, 9)];
  const running = new Set<Node<number>>();
  const project = (initial: number): Node<number> => {
    const inner = engine.source(graph, { initial });
    running.add(inner);
    return inner;
  };
  const merged = engine.merge(graph, outer, project, { concurrency, onInnerError: () => {} });
  const values: number[] = [];
  engine.subscribe(merged, (message) => message.type === 'DATA' && values.push(message.value));
  for (let at = 0; at < count; at++) engine.emit(outer, at);
  engine.complete(outer);
  for (let left = count; left > 0; left--) {
    assert.equal(running.size, Math.min(concurrency, left));
    const inner = dice.pick([...running]);
    running.delete(inner);
    dice.pick([engine.fail, engine.fail, engine.complete, engine.teardown])(inner, 'boom');
  }
  assert.deepEqual([values, engine.statusOf(merged)], [times(count, (at) => at), 'completed']);
}

export function trackingIsNeverStale(engine: Engine, dice): void {
  const { plan, graph, nodes, makeAll, change, now } = setUp(engine, dice);
  makeAll();
  const selector = dice.between(0, plan.length - 1);
  const branches = times(MODULUS, () => dice.some([...plan.keys()], 1, 3));
  const wanted = (valueAt: (at: number) => number): number[] => {
    const choice = valueAt(selector);
    return [choice, ...branches[choice].map(valueAt)];
  };
  let finished: number[][] = [];
  engine.tracking(graph, (read) => finished.push(wanted((at) => read(nodes[at]))));
  for (let wave = 0; wave < 8; wave++) {
    const before = now();
    finished = [];
    change();
    const [old, fresh] = [before, now()].map((values) => wanted((at) => values[at]));
    assert.deepEqual(finished, `${old}` === `${fresh}` ? [] : [fresh]);
  }
}

/** The loop subscribes anywhere in a diamond, before or after the other subscribers. */
export function retriesCountTheSame(engine: Engine, dice): void {
  const graph = engine.createGraph();
  const attempt = engine.source<number>(graph);
  const sides = times(dice.between(2, 4), () => engine.derived(graph, [attempt], ([n]) => n));
  const runs: number[] = [];
  const join = engine.derived(graph, dice.shuffled(sides), ([n]) => runs.push(n) && n);
  const last = dice.between(1, 6);
  const retried = dice.pick([join, join, attempt, ...sides]);
  const heard = dice.shuffled([retried, retried, join, attempt, ...sides]).map((node) => ({ node, values: [] }));
  const loop = dice.pick(heard.filter(({ node }) => node === retried));
  for (const each of heard) {
    engine.subscribe<number>(each.node, (message) => {
      if (message.type !== 'DATA') return;
      each.values.push(message.value);
      if (each === loop && message.value < last) engine.emit(attempt, message.value + 1);
    });
  }
  engine.emit(attempt, 0);
  const attempts = times(last + 1, (at) => at);
  for (const values of [runs, ...heard.map((each) => each.values)]) assert.deepEqual(values, attempts);
}
