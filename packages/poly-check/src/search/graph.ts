// The accepted steps between the states of a finished search. Only properties of whole runs need them.
import { LEFT, MOVED } from './model.ts';
import type { Search } from './search.ts';

export interface Graph {
  readonly states: number;
  /** The edges of a state run from `first[state]` up to `first[state + 1]`. */
  readonly first: Int32Array;
  /** -1 where the step leaves what is explored. */
  readonly targets: Int32Array;
  readonly offers: Int32Array;
}

/** Called while the model is in that state, or at that step. */
export interface Labeller {
  state(state: number): void;
  edge(edge: number): void;
}

export async function buildGraph(search: Search, labeller: Labeller): Promise<Graph> {
  const { model, store, budget, transitions } = search;
  const first = budget.allocate(Int32Array, store.count + 1);
  const targets = budget.allocate(Int32Array, transitions);
  const offers = budget.allocate(Int32Array, transitions);

  function addEdges(state: number): void {
    const offered = search.enter(state);
    let edge = first[state];
    labeller.state(state);
    for (let offer = model.seek(0); offer < offered; offer = model.seek(offer + 1)) {
      const move = model.land();
      if (move === MOVED) store.ask(model.next, targets, edge);
      else targets[edge] = move === LEFT ? -1 : state;
      offers[edge] = offer;
      if (move !== LEFT) labeller.edge(edge);
      edge++;
    }
    first[state + 1] = edge;
  }

  for (let state = 0; state < store.count; state++) {
    addEdges(state);
    if (!budget.due(model.workPerState)) continue;
    store.answer(targets);
    await budget.breathe();
  }
  store.answer(targets);
  return { states: store.count, first, targets, offers };
}
