// The accepted steps between the states of a finished search. Only properties of whole runs need them.
import { MOVED, STAYED } from './model.ts';
import type { Search } from './search.ts';

export interface Graph {
  readonly states: number;
  /** The edges of a state run from `first[state]` up to `first[state + 1]`. */
  readonly first: Int32Array;
  /** -1 where the step leaves what is explored. */
  readonly targets: Int32Array;
  readonly offers: Int32Array;
}

export async function buildGraph(search: Search): Promise<Graph> {
  const { model, store, budget, transitions, edges } = search;
  const states = store.count;
  if (edges) {
    // The spare room has never been written to, and so takes no memory.
    budget.reserve((states + 1 + 2 * transitions) * Int32Array.BYTES_PER_ELEMENT);
    edges.first[states] = transitions;
    const [targets, offers] = [edges.targets, edges.offers].map((table) => table.subarray(0, transitions));
    return { states, first: edges.first.subarray(0, states + 1), targets, offers };
  }
  const [first, targets, offers] = [states + 1, transitions, transitions].map((size) =>
    budget.allocate(Int32Array, size),
  );
  store.targets = targets;
  await eachState(search, (state, offered) => {
    let edge = first[state];
    for (let offer = model.seek(0); offer < offered; offer = model.seek(offer + 1)) {
      const move = model.land();
      offers[edge] = offer;
      targets[edge] = move === STAYED ? state : -1;
      if (move === MOVED && search.isWithin(model.next)) store.propose(model.next, state, edge);
      edge++;
    }
    first[state + 1] = edge;
  });
  store.flush();
  return { states, first, targets, offers };
}

/** Calls `visit` while the model is in each state of a finished search. */
export async function eachState(search: Search, visit: (state: number, offered: number) => void): Promise<void> {
  const { model, store, budget } = search;
  for (let state = 0; state < store.count; state++) {
    visit(state, search.enter(state));
    if (budget.due(model.workPerState)) await budget.breathe();
  }
}
