// A fair run that never reaches its goal: the way to a fair component, and a loop within it that is fair to every group.
import { markFairComponents, type Question } from './fair-components.ts';
import { type Hop, traceBack } from './run.ts';

/** From `start`, where the goal is owed, to a loop that misses it. An empty loop is a pause. */
export interface Lasso {
  readonly start: number;
  readonly stem: readonly Hop[];
  readonly loop: readonly Hop[];
}

export async function findFairEscape(question: Question): Promise<Lasso | null> {
  const { graph, budget } = question;
  const fairComponents = budget.allocate(Int32Array, graph.states);
  const start = await markFairComponents(question, fairComponents);
  const lasso = start < 0 ? null : await traceLasso(question, start, fairComponents);
  budget.release(fairComponents);
  return lasso;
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
