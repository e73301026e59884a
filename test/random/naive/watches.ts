// A watch reads a run and says when it has gone wrong. Every safety rule is one, so that a single search finds the
// shortest witness of any of them, and a single replay judges any witness.
//
//   start                   what it remembers at first
//   next(memory, edge)      what it remembers after an edge that has a target
//   failsIn(node, memory)   whether the run is wrong in this state
//   failsOn(edge, memory)   whether this step makes it wrong
import { keyOf } from './domains.ts';

export const watch = (parts) => ({
  start: 0,
  next: (memory) => memory,
  failsIn: () => false,
  failsOn: () => false,
  ...parts,
});

/** Allows every step. An environment's `after` lists what it may be after a step, and is empty to forbid the step. */
const ANY_ENVIRONMENT = { start: 0, after: () => [0] };

/** The number of steps in the shortest run that fails, or Infinity if none has at most `stepsMax`. */
export function shortestFailure(graph, rule, environment = ANY_ENVIRONMENT, stepsMax = Number.POSITIVE_INFINITY) {
  const seen = new Set();
  let level = [[graph.nodes[0], rule.start, environment.start]];
  for (let steps = 0; level.length > 0; steps++) {
    if (level.some(([node, memory]) => rule.failsIn(node, memory))) return steps;
    if (steps === stepsMax) break;
    const nextLevel = [];
    for (const [node, memory, around] of level) {
      if (node.edges.some((edge) => rule.failsOn(edge, memory) && environment.after(around, edge).length > 0))
        return steps + 1;
      for (const edge of node.moves) {
        const remembered = rule.next(memory, edge);
        for (const after of environment.after(around, edge)) {
          const key = `${edge.to.id} ${remembered} ${keyOf(after)}`;
          if (!seen.has(key)) nextLevel.push([edge.to, remembered, after]);
          seen.add(key);
        }
      }
    }
    level = nextLevel;
  }
  return Number.POSITIVE_INFINITY;
}

/** Whether these edges from the initial state end with the offending step, or in the offending state. */
export function endsInFailure(graph, rule, edges) {
  const memoryAfter = (taken) => taken.reduce((memory, edge) => rule.next(memory, edge), rule.start);
  const last = edges.at(-1);
  if (last && rule.failsOn(last, memoryAfter(edges.slice(0, -1)))) return true;
  const end = last ? last.to : graph.nodes[0];
  return end !== null && rule.failsIn(end, memoryAfter(edges));
}
