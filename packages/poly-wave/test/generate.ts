// Random scenarios, as the JSON of their files. They expect nothing: they are for comparing engines, and for the laws.
import fc from 'fast-check';
import { thrown, times } from '../../../test/random/dice.ts';

export type Written = Record<string, unknown>;

export interface GeneratedScenario {
  readonly scenario: string;
  readonly topology: Record<string, string[] | Written>;
  readonly sequence: Written[];
}

const NUMBERS = [-1, 0.1, 0.2, 1e-7, 1e21, 2 ** 31, 2 ** 53 - 1, 2 ** 53, -(2 ** 63), 1e308, 5e-324];
const OTHERS: unknown[] = JSON.parse(String.raw`[true, false, null, 0, 1, "", "1", "\ud83d\ude00", "\ud83d", "\u00e9",
  "e\u0301", "\u007f\u2028\n", [], {}, [1], [true], [null], {"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": null}, {"b": null},
  {"__proto__": 1}, {"__proto__": {}}, {"\uffff": 1, "\ud83d\ude00": 2, "10": 3, "9": 4}]`);
const FUNCTIONS = ['product', 'max', 'first', 'is-positive', 'non-negative', 'list'];
const LOCKS = ['a', 'b'];

function topologyOf(dice, sources: readonly string[], size: number): GeneratedScenario['topology'] {
  const topology: GeneratedScenario['topology'] = {};
  const equality = (): Written => (dice.chance(10) ? { equals: dice.pick(['never', 'never', 'always']) } : {});
  for (const name of sources) topology[name] = equality();
  const others = dice.shuffled(times(size, (at) => `n${at}`));
  for (const name of others) {
    const earlier = Object.keys(topology);
    const some = (count: number): string[] => times(count, () => dice.pick(earlier));
    // Now and then a choice reaches forward, which may close a cycle.
    const among = [...some(2), dice.pick(dice.chance(20) ? others : earlier)];
    const selector = dice.pick(dice.chance(80) ? sources : earlier);
    const deps = some(dice.chance(4) ? dice.between(33, 72) : dice.between(1, 3));
    if (dice.chance(15)) topology[name] = { track: selector, among, ...equality() };
    else if (dice.chance(18)) {
      const limit = dice.chance(60) ? { concurrency: dice.between(1, 2) } : {};
      topology[name] = { merge: selector, among, ...limit, innerErrors: dice.pick(['skip', 'fail']), ...equality() };
    } else topology[name] = dice.chance(70) ? deps : { deps, fn: dice.pick(FUNCTIONS), ...equality() };
  }
  return topology;
}

export function randomScenario(dice): GeneratedScenario {
  const sources = times(dice.between(1, 4), (at) => `s${at}`);
  const topology = topologyOf(dice, sources, dice.between(2, 10));
  const names = Object.keys(topology);
  const rare = dice.pick([[], [], NUMBERS, OTHERS]);
  const value = (): unknown => (rare.length > 0 && dice.chance(50) ? dice.pick(rare) : dice.between(0, 2));
  const locked: Written[] = [];
  const subscribers: string[] = [];

  function step(depth: number): Written {
    const node = dice.pick(names);
    const roll = dice.between(0, 99);
    if (roll < 12) {
      const lock = dice.pick(LOCKS);
      locked.push({ resume: node, lock });
      return { pause: node, lock };
    }
    if (roll < 22 && locked.length > 0) return locked.splice(dice.between(0, locked.length - 1), 1)[0];
    if (roll < 25) return { resume: node, lock: dice.pick(LOCKS) };
    if (roll < 35 && depth < 2) return { batch: times(dice.between(0, 4), () => step(depth + 1)) };
    if (roll < 40) {
      const as = `late${subscribers.length}`;
      subscribers.push(as);
      const retry = dice.chance(30) ? { retry: { emit: dice.pick(sources), times: 2 } } : {};
      return { subscribe: node, as, ...retry };
    }
    if (roll < 41 && subscribers.length > 0) return { unsubscribe: dice.pick(subscribers) };
    if (roll < 44) return { complete: node };
    if (roll < 46) return { error: node, value: value() };
    if (roll < 47) return { teardown: node };
    return { emit: dice.pick(sources), value: value() };
  }

  const opening = sources.filter(() => dice.chance(70)).map((emit) => ({ emit, value: value() }));
  const middle = times(dice.between(5, 29), () => step(0));
  return { scenario: 'generated', topology, sequence: [...opening, ...middle, ...dice.shuffled(locked)] };
}

export function generateScenarios(seed: number, count: number): GeneratedScenario[] {
  const scenarios = fc.sample(thrown(randomScenario), { seed, numRuns: count });
  return scenarios.map((scenario, at) => ({ ...scenario, scenario: `generated-${seed}-${at}` }));
}
