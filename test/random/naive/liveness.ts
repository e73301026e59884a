// Weak fairness by plain reachability. A run can go round all of a set of states that reach each other, and going
// round more of it never makes it less fair, so only the largest such sets need a look.
import { placesToJson } from '@poly-lang/core';
import { keyOf, rowsOf } from './domains.ts';

/** Each group is a test of an edge. */
export function fairGroups({ actions }, fair) {
  const dataOf = (action, data) => keyOf(Object.values(placesToJson(actions[action].params, data)));
  return fair.flatMap((members) => {
    const starred = members.filter(({ perData }) => perData);
    const values = starred.flatMap(({ action }) => rowsOf(actions[action].params).map((data) => dataOf(action, data)));
    const groupFor = (value) => (edge) =>
      members.some(
        ({ action, perData }) =>
          action === edge.offer.action && (!perData || dataOf(action, edge.offer.data) === value),
      );
    return starred.length > 0 ? [...new Set(values)].map(groupFor) : [groupFor(null)];
  });
}

/** Whether a run that passes all these nodes and edges again and again is fair. */
export function isFair(groups, nodes, edges) {
  const isEnabled = (group, node) => node.edges.some((edge) => edge.isAccepted && group(edge));
  return groups.every((group) => edges.some(group) || nodes.some((node) => !isEnabled(group, node)));
}

function reachedFrom(starts, neighbours) {
  const reached = new Set(starts);
  for (const node of reached) for (const next of neighbours(node)) reached.add(next);
  return reached;
}

/** A promise says in which nodes it is made and in which it is kept. */
export function canBeMissed(graph, groups, { isMade, isKept, eventually }) {
  const onward = (node) => node.moves.map(({ to }) => to).filter((to) => !isKept(to));
  const starts = (eventually ? [graph.nodes[0]] : graph.nodes).filter((node) => isMade(node) && !isKept(node));
  const waiting = reachedFrom(starts, onward);
  const sources = new Map([...waiting].map((node) => [node, []]));
  for (const node of waiting) for (const to of onward(node)) sources.get(to).push(node);
  for (const node of waiting) {
    const ahead = reachedFrom([node], onward);
    const around = reachedFrom([node], (each) => sources.get(each).filter((source) => ahead.has(source)));
    const edges = [...around].flatMap(({ moves }) => moves.filter(({ to }) => around.has(to)));
    if (isFair(groups, [...around], edges)) return true;
    for (const each of around) waiting.delete(each);
  }
  return false;
}

/** Whether the run that takes `edges`, and then repeats those from `loop` on, is fair and misses the promise. */
export function isMissedBy(graph, groups, { isMade, isKept, eventually }, edges, loop) {
  const nodes = [graph.nodes[0], ...edges.map(({ to }) => to)];
  if (nodes.includes(null) || nodes[loop] !== nodes.at(-1)) return false;
  const isMissedFrom = (node, at) => isMade(node) && !nodes.slice(Math.min(at, loop)).some(isKept);
  const isMissed = eventually ? isMissedFrom(nodes[0], 0) : nodes.some(isMissedFrom);
  return isMissed && isFair(groups, nodes.slice(loop), edges.slice(loop));
}
