// A shortest run on which a counter goes wrong. Within one band of the counter a higher value is never safer, so a
// state is visited again only with a higher one, or in another band.
import type { Budget } from './budget.ts';
import type { Graph } from './graph.ts';
import { type Hop, traceBack } from './run.ts';

/** Nothing can go wrong on this run any more. */
export const SAFE = -1;
export const BROKEN = -2;

export interface Watch {
  /** How many values of the counter make a band. */
  readonly levels: number;
  /** The counter after the edge, `SAFE` or `BROKEN`. It starts at 0. */
  advance(counter: number, edge: number): number;
  brokenIn(counter: number, state: number): boolean;
}

const [STATE, COUNTER, PARENT, EDGE, NODE_WORDS] = [0, 1, 2, 3, 4];

export async function shortestBreak(graph: Graph, watch: Watch, budget: Budget): Promise<Hop[] | null> {
  const { first, targets, offers } = graph;
  /** For each band, one more than the highest counter with which each state has been reached. */
  const bands: Int32Array[] = [budget.allocate(Int32Array, graph.states)];
  let nodes: Int32Array = budget.allocate(Int32Array, NODE_WORDS);
  let end = NODE_WORDS;
  bands[0][0] = 1;

  function runThrough(node: number, edge: number): Hop[] {
    const hopInto = (each: number): Hop => ({
      state: nodes[nodes[each + PARENT] + STATE],
      offer: offers[nodes[each + EDGE]],
    });
    const run = traceBack(node, (each) => (each === 0 ? -1 : nodes[each + PARENT]), hopInto);
    return [...run, { state: nodes[node + STATE], offer: offers[edge] }];
  }

  function expand(node: number): Hop[] | null {
    const state = nodes[node + STATE];
    for (let edge = first[state]; edge < first[state + 1]; edge++) {
      const target = targets[edge];
      const counter = target < 0 ? SAFE : watch.advance(nodes[node + COUNTER], edge);
      if (counter === BROKEN) return runThrough(node, edge);
      if (counter === SAFE) continue;
      const band = counter < watch.levels ? 0 : Math.floor(counter / watch.levels);
      bands[band] ??= budget.allocate(Int32Array, graph.states);
      const highest = bands[band];
      if (counter < highest[target]) continue;
      if (watch.brokenIn(counter, target)) return runThrough(node, edge);
      highest[target] = counter + 1;
      if (end === nodes.length) nodes = budget.grown(nodes, end * 2);
      nodes[end + STATE] = target;
      nodes[end + COUNTER] = counter;
      nodes[end + PARENT] = node;
      nodes[end + EDGE] = edge;
      end += NODE_WORDS;
    }
    return null;
  }

  let run: Hop[] | null = watch.brokenIn(0, 0) ? [] : null;
  for (let node = 0; node < end && !run; node += NODE_WORDS) {
    run = expand(node);
    const state = nodes[node + STATE];
    if (budget.due(1 + first[state + 1] - first[state])) await budget.breathe();
  }
  for (const table of [nodes, ...Object.values(bands)]) budget.release(table);
  return run;
}
