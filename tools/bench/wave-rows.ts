import { createGraph, derived, emit, type Node, source, subscribe } from '@poly-lang/wave';
import { computed, effect, type ReadonlySignal, signal } from '@preact/signals-core';
import { type Measurement, type Row, race, seconds } from './measure.ts';

/** Node 0 is the source. Each later one adds 1 to the sum of the earlier nodes that it lists, and the last is watched. */
type Shape = readonly (readonly number[])[];
/** Sets the source, and gives the value that the watcher has heard. */
type Update = (value: number) => number;

const RUNS_A_ROUND = 1_000_000;
const ROUNDS = 15;
/** Keeps the sums of stacked diamonds small, and is prime, so that every change reaches the end. */
const MODULUS = 1_000_003;

const counting = (length: number): number[] => Array.from({ length }, (_, at) => at);

const CHAIN: Shape = counting(1000).map((at) => [at]);
const DIAMONDS: Shape = counting(300).flatMap((at) => [[3 * at], [3 * at], [3 * at + 1, 3 * at + 2]]);
const FAN_IN: Shape = [...counting(1000).map(() => [0]), counting(1000).map((at) => at + 1)];

function next(values: readonly number[]): number {
  let sum = 1;
  for (const value of values) sum += value;
  return sum % MODULUS;
}

function onWave(shape: Shape): Update {
  const graph = createGraph();
  const nodes: Node<number>[] = [source(graph, { initial: 0 })];
  for (const deps of shape) {
    const inputs = deps.map((at) => nodes[at]);
    nodes.push(derived(graph, inputs, next));
  }
  let heard = Number.NaN;
  subscribe(nodes[shape.length], (message) => {
    if (message.type === 'DATA') heard = message.value;
  });
  return (value) => {
    emit(nodes[0], value);
    return heard;
  };
}

function onSignals(shape: Shape): Update {
  const first = signal(0);
  const nodes: ReadonlySignal<number>[] = [first];
  for (const deps of shape) {
    const inputs = deps.map((at) => nodes[at]);
    // Read in place, as its users would, so that the peer does not pay for a list of values.
    const compute = (): number => {
      let sum = 1;
      for (const input of inputs) sum += input.value;
      return sum % MODULUS;
    };
    nodes.push(computed(compute));
  }
  let heard = Number.NaN;
  effect(() => {
    heard = nodes[shape.length].value;
  });
  return (value) => {
    first.value = value;
    return heard;
  };
}

function fromScratch(shape: Shape, input: number): number {
  const values = [input];
  for (const deps of shape) values.push(next(deps.map((at) => values[at])));
  return values[shape.length];
}

function measure(shape: Shape): Measurement {
  const expected = counting(Math.round(RUNS_A_ROUND / shape.length)).map((at) => fromScratch(shape, at + 1));
  // A fast wrong answer is no result.
  const jobs = [onWave(shape), onSignals(shape)].map((update) => (): void => {
    for (const [at, wanted] of expected.entries()) {
      const heard = update(at + 1);
      if (heard !== wanted) throw new Error(`An update gave ${heard}, and should give ${wanted}.`);
    }
  });
  const [ours, peer] = race(ROUNDS, jobs);
  return { ours: seconds(ours), peer: `signals-core ${seconds(peer)}`, figure: ours / peer };
}

export const WAVE_ROWS: readonly Row[] = [
  { name: 'wave-chain', unit: '×', goal: 3, measure: () => measure(CHAIN) },
  { name: 'wave-diamonds', unit: '×', goal: 3, measure: () => measure(DIAMONDS) },
  { name: 'wave-fan-in', unit: '×', goal: 3, measure: () => measure(FAN_IN) },
];
