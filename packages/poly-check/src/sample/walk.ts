// Random runs. They only choose states; the ordinary search then judges those, with validation.
import type { Budget } from '../search/budget.ts';
import { MOVED, type Model } from '../search/model.ts';
import { Store } from '../search/store.ts';

const SHORTEST_RUN = 50;
const DOUBLINGS_MAX = 6;

function mix(a: number, b: number): number {
  let hash = Math.imul(a ^ (a >>> 16), 0x85ebca6b) + b;
  hash = Math.imul(hash ^ (hash >>> 15), 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

export function onlyInitial(model: Model, budget: Budget): Store {
  const store = new Store(model.initial.length, budget);
  store.admit(model.initial);
  return store;
}

/**
 * Takes run number `run`, adds its states to `met`, and gives its length. Every second run is twice as long, every fourth
 * four times, and so on. Two in three favour some offers heavily, since an even choice seldom goes far in one direction.
 */
export async function walk(model: Model, met: Store, seed: number, run: number, budget: Budget): Promise<number> {
  const key = mix(mix(seed, Math.floor(seed / 2 ** 32)), run);
  const length = SHORTEST_RUN << Math.min(DOUBLINGS_MAX, 31 - Math.clz32(run & -run));
  const weightOf = (offer: number): number => (run % 3 === 1 ? 1 : 4 ** (mix(key, -1 - offer) % 6));
  const state = model.initial.slice();
  let draws = 0;
  for (let steps = 0; steps < length; steps++) {
    const offers = model.enter(state, 0);
    let total = 0;
    for (let offer = model.seek(0); offer < offers; offer = model.seek(offer + 1)) {
      if (model.land() !== MOVED) continue;
      total += weightOf(offer);
      if ((mix(key, draws++) / 2 ** 32) * total < weightOf(offer)) state.set(model.next);
    }
    if (total === 0) return steps;
    met.admit(state);
    if (budget.due(model.workPerState)) await budget.breathe();
  }
  return length;
}

/** The states that these offers lead through. One that is not accepted in its turn is passed over. */
export function replay(model: Model, offers: readonly number[], budget: Budget): Store {
  const met = onlyInitial(model, budget);
  const state = model.initial.slice();
  for (const offer of offers) {
    if (offer >= model.enter(state, 0) || model.take(offer) !== MOVED) continue;
    state.set(model.next);
    met.admit(state);
  }
  return met;
}
