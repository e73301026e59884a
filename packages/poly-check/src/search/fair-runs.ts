// Liveness under weak fairness. A run that never reaches the goal ends up inside one strongly connected component of
// the states short of it. It can stay there fairly unless some group is enabled all over it and never taken within it.
import type { Budget } from './budget.ts';
import type { Graph } from './graph.ts';
import { type Hop, traceBack } from './run.ts';

export interface Fairness {
  readonly groupCount: number;
  groupsOf(offer: number): readonly number[];
}

export interface Goal {
  /** Whether the goal is owed from this state on. */
  owedIn(state: number): boolean;
  reachedIn(state: number): boolean;
}

/** From `start`, where the goal is owed, to a loop that misses it. An empty loop is a pause. */
export interface Lasso {
  readonly start: number;
  readonly stem: readonly Hop[];
  readonly loop: readonly Hop[];
}

interface Question {
  readonly graph: Graph;
  readonly goal: Goal;
  readonly fairness: Fairness;
  readonly budget: Budget;
}

export async function findFairEscape(question: Question): Promise<Lasso | null> {
  const { graph, budget } = question;
  const fairComponents = budget.allocate(Int32Array, graph.states);
  const start = await markFairComponents(question, fairComponents);
  const lasso = start < 0 ? null : await traceLasso(question, start, fairComponents);
  budget.release(fairComponents);
  return lasso;
}

/** Makes the test of whether a run may stay among some states for ever. */
function fairnessTest(
  { graph, fairness }: Question,
  enabledIn: Int32Array,
  lastSeenIn: Int32Array,
): (states: Int32Array, isInside: (state: number) => boolean) => boolean {
  const { first, targets, offers } = graph;
  const TAKEN = -1;
  return (states, isInside) => {
    const enabled: number[] = [];
    for (const state of states) {
      for (let edge = first[state]; edge < first[state + 1]; edge++) {
        for (const group of fairness.groupsOf(offers[edge])) {
          if (enabledIn[group] === 0) enabled.push(group);
          if (targets[edge] >= 0 && isInside(targets[edge])) enabledIn[group] = TAKEN;
          else if (enabledIn[group] !== TAKEN && lastSeenIn[group] !== state + 1) enabledIn[group]++;
          lastSeenIn[group] = state + 1;
        }
      }
    }
    const isFair = enabled.every((group) => enabledIn[group] !== states.length);
    for (const group of enabled) enabledIn[group] = 0;
    return isFair;
  };
}

/**
 * Tarjan's algorithm, without recursion, from each state that owes the goal in turn. Returns the first that can reach a
 * fair component, or -1. The states of each fair component found are marked with one number above 0.
 */
async function markFairComponents(question: Question, fairComponents: Int32Array): Promise<number> {
  const { graph, goal, fairness, budget } = question;
  const { first, targets, states } = graph;
  const sizes = [states, states, states, states, states, fairness.groupCount, fairness.groupCount];
  const tables = sizes.map((size) => budget.allocate(Int32Array, size));
  const [order, lowest, open, trail, nextEdge, enabledIn, lastSeenIn] = tables;
  const isFair = fairnessTest(question, enabledIn, lastSeenIn);
  const CLOSED = -1;
  let visited = 0;
  let openCount = 0;
  let depth = 0;
  let found = false;

  function visit(state: number): void {
    order[state] = lowest[state] = ++visited;
    open[openCount++] = state;
    nextEdge[depth] = first[state];
    trail[depth++] = state;
  }

  function close(root: number): void {
    const members = open.subarray(open.lastIndexOf(root, openCount - 1), openCount);
    const rootOrder = order[root];
    if (isFair(members, (state) => order[state] >= rootOrder)) {
      for (const state of members) fairComponents[state] = root + 1;
      found = true;
    }
    for (const state of members) order[state] = CLOSED;
    openCount -= members.length;
  }

  function advance(): void {
    const state = trail[depth - 1];
    if (nextEdge[depth - 1] < first[state + 1]) {
      const target = targets[nextEdge[depth - 1]++];
      if (target < 0 || order[target] === CLOSED || goal.reachedIn(target)) return;
      if (order[target] === 0) visit(target);
      else lowest[state] = Math.min(lowest[state], order[target]);
      return;
    }
    depth--;
    if (lowest[state] === order[state]) close(state);
    else lowest[trail[depth - 1]] = Math.min(lowest[trail[depth - 1]], lowest[state]);
  }

  let start = -1;
  while (!found && ++start < states) {
    if (order[start] === 0 && goal.owedIn(start) && !goal.reachedIn(start)) visit(start);
    do {
      if (depth > 0) advance();
      if (budget.due(4)) await budget.breathe();
    } while (depth > 0);
  }
  budget.release(...tables);
  return found ? start : -1;
}

const REMEMBERED_MAX = 100_000;

async function traceLasso(
  { graph, goal, fairness, budget }: Question,
  start: number,
  fairComponents: Int32Array,
): Promise<Lasso> {
  const { first, targets, offers } = graph;
  const tables = [0, 1, 2].map(() => budget.allocate(Int32Array, graph.states));
  /** `parents` holds a state's number plus one, and 0 where a search has not been. */
  const [queue, parents, edgesIn] = tables;
  let here = start;

  /** Moves `here` by the fewest steps, at least one, through `allowed` states, ending with an edge that `arrives`. */
  async function travel(allowed: (state: number) => boolean, arrives: (edge: number) => boolean): Promise<Hop[]> {
    let end = 0;
    queue[end++] = here;
    parents[here] = here + 1;
    for (let head = 0; head < end; head++) {
      const state = queue[head];
      if (budget.due(4 * (1 + first[state + 1] - first[state]))) await budget.breathe();
      for (let edge = first[state]; edge < first[state + 1]; edge++) {
        const target = targets[edge];
        if (target < 0 || !allowed(target)) continue;
        if (arrives(edge)) {
          const hopInto = (each: number): Hop => ({ state: parents[each] - 1, offer: offers[edgesIn[each]] });
          const hops = traceBack(state, (each) => (each === here ? -1 : parents[each] - 1), hopInto);
          for (const seen of queue.subarray(0, end)) parents[seen] = 0;
          here = target;
          return [...hops, { state, offer: offers[edge] }];
        }
        if (parents[target] !== 0) continue;
        parents[target] = state + 1;
        edgesIn[target] = edge;
        queue[end++] = target;
      }
    }
    throw new Error('a fair component could not be traced');
  }

  const enabledIn = (state: number): Set<number> =>
    new Set([...offers.subarray(first[state], first[state + 1])].flatMap((offer) => fairness.groupsOf(offer)));

  const stem = fairComponents[start]
    ? []
    : await travel(
        (state) => !goal.reachedIn(state),
        (edge) => fairComponents[targets[edge]] > 0,
      );
  const entry = here;
  const isInside = (state: number): boolean => fairComponents[state] === fairComponents[entry];
  const legs: Hop[][] = [];
  // A group that is disabled at the entry asks nothing of a loop through it. Each other one is taken or seen disabled.
  const owed = enabledIn(entry);
  /** What is owed only shrinks, so a state that once enabled all of it always will. */
  const enablingAll = new Set([entry]);
  const excuses = (state: number): boolean => {
    if (enablingAll.has(state)) return false;
    const enabled = enabledIn(state);
    budget.due(owed.size + enabled.size);
    if ([...owed].some((group) => !enabled.has(group))) return true;
    if (enablingAll.size < REMEMBERED_MAX) enablingAll.add(state);
    return false;
  };
  while (owed.size > 0) {
    const leg = await travel(
      isInside,
      (edge) => fairness.groupsOf(offers[edge]).some((group) => owed.has(group)) || excuses(targets[edge]),
    );
    legs.push(leg);
    for (const { offer } of leg) for (const taken of fairness.groupsOf(offer)) owed.delete(taken);
    if (enablingAll.has(here)) continue;
    const enabledHere = enabledIn(here);
    if (enabledHere.size === 0) {
      budget.release(...tables);
      return { start, stem: [stem, ...legs].flat(), loop: [] };
    }
    for (const other of owed) if (!enabledHere.has(other)) owed.delete(other);
  }
  if (here !== entry) legs.push(await travel(isInside, (edge) => targets[edge] === entry));
  budget.release(...tables);
  return { start, stem, loop: legs.flat() };
}
