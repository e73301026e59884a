// Liveness under weak fairness. A run that never reaches the goal ends up inside one strongly connected component of
// the states short of it. It can stay there fairly unless some group is enabled all over it and never taken within it.
import { type Budget, WORK_PER_BREATH } from './budget.ts';
import type { Graph } from './graph.ts';

export interface Fairness {
  readonly groupCount: number;
  groupsOf(offer: number): readonly number[];
}

export interface Goal {
  /** Whether the goal is owed from this state on. */
  owedIn(state: number): boolean;
  reachedIn(state: number): boolean;
}

export interface Question {
  readonly graph: Graph;
  readonly goal: Goal;
  readonly fairness: Fairness;
  readonly budget: Budget;
}

/** A state's mark is 0, then its place in the order of visits, and last this plus the root of its component. */
const CLOSED = 2 ** 30;
const AT_GOAL = 2 ** 31 - 1;
/** A component with more than this share of the states is gone through in their order, which suits the cache. */
const LARGE_SHARE = 1 / 64;

/** Tarjan's algorithm, without recursion. */
class Components {
  readonly tables: readonly Int32Array[];
  /** How many states are on the way from the start to the one in hand. */
  depth = 0;
  hasFair = false;
  readonly marks: Int32Array;
  private readonly graph: Graph;
  private readonly fairness: Fairness;
  private readonly fairComponents: Int32Array;
  /** The visited states whose component is not yet known. */
  private readonly open: Int32Array;
  /** For each depth: the state, its next edge, and the lowest mark that it has reached. */
  private readonly trail: Int32Array;
  /** For each group, in how many of a component's states, from the first, it is enabled and not taken within it. */
  private readonly starved: Int32Array;
  private openCount = 0;
  private visited = 0;

  constructor({ graph, fairness, budget }: Question, fairComponents: Int32Array) {
    const sizes = [graph.states, graph.states, 3 * graph.states, fairness.groupCount];
    this.tables = sizes.map((size) => budget.allocate(Int32Array, size));
    [this.marks, this.open, this.trail, this.starved] = this.tables;
    this.graph = graph;
    this.fairness = fairness;
    this.fairComponents = fairComponents;
  }

  visit(state: number): void {
    const top = 3 * this.depth++;
    this.open[this.openCount++] = this.trail[top] = state;
    this.trail[top + 1] = this.graph.first[state];
    this.trail[top + 2] = this.marks[state] = ++this.visited;
  }

  /** Goes on until it is back at the start, or has done a breath's work. Returns how much it did. */
  advance(): number {
    const { marks, trail } = this;
    const { first, targets } = this.graph;
    let work = 0;
    while (this.depth > 0 && work < WORK_PER_BREATH) {
      const top = 3 * (this.depth - 1);
      const state = trail[top];
      const end = first[state + 1];
      let edge = trail[top + 1];
      let lowest = trail[top + 2];
      for (; edge < end; edge++) {
        const mark = targets[edge] < 0 ? AT_GOAL : marks[targets[edge]];
        if (mark === 0) break;
        if (mark < lowest) lowest = mark;
      }
      work += 4 * (1 + edge - trail[top + 1]);
      if (edge < end) {
        trail[top + 1] = edge + 1;
        trail[top + 2] = lowest;
        this.visit(targets[edge]);
        continue;
      }
      this.depth--;
      if (lowest === marks[state]) this.close(state);
      else if (lowest < trail[top - 1]) trail[top - 1] = lowest;
    }
    return work;
  }

  private close(root: number): void {
    const { marks, open, openCount: to } = this;
    const mark = CLOSED + root;
    let from = to;
    do marks[open[--from]] = mark;
    while (open[from] !== root);
    this.openCount = from;
    if (to - from > marks.length * LARGE_SHARE) {
      for (let state = 0, at = from; at < to; state++) if (marks[state] === mark) open[at++] = state;
    }
    if (!this.isFair(from, to, mark)) return;
    for (let at = from; at < to; at++) this.fairComponents[open[at]] = root + 1;
    this.hasFair = true;
  }

  /** Whether a run may stay for ever among these open states, which all have the mark. */
  private isFair(from: number, to: number, mark: number): boolean {
    const { marks, open, starved } = this;
    const { first, targets, offers } = this.graph;
    const { groupsOf } = this.fairness;
    const TAKEN = -1;
    let starving = 1;
    for (let seen = 0; seen < to - from && starving > 0; seen++) {
      const state = open[from + seen];
      starving = 0;
      for (let edge = first[state], end = first[state + 1]; edge < end; edge++) {
        const groups = groupsOf(offers[edge]);
        for (let at = 0; at < groups.length; at++) {
          const group = groups[at];
          if (starved[group] < seen) continue;
          if (starved[group] === seen) starving++;
          const isTaken = targets[edge] >= 0 && marks[targets[edge]] === mark;
          starved[group] = isTaken ? TAKEN : seen + 1;
          if (isTaken) starving--;
        }
      }
    }
    // Only the groups of the first state have been counted.
    for (let edge = first[open[from]], end = first[open[from] + 1]; edge < end; edge++) {
      const groups = groupsOf(offers[edge]);
      for (let at = 0; at < groups.length; at++) starved[groups[at]] = 0;
    }
    return starving === 0;
  }
}

/**
 * Searches from each state that owes the goal in turn. Returns the first that can reach a fair component, or -1.
 * The states of each fair component found are marked with one number above 0.
 */
export async function markFairComponents(question: Question, fairComponents: Int32Array): Promise<number> {
  const { graph, goal, budget } = question;
  const components = new Components(question, fairComponents);
  const { marks } = components;
  for (let state = 0; state < graph.states; state++) if (goal.reachedIn(state)) marks[state] = AT_GOAL;
  let start = -1;
  while (!components.hasFair && ++start < graph.states) {
    if (marks[start] === 0 && goal.owedIn(start)) components.visit(start);
    do if (budget.due(4 + components.advance())) await budget.breathe();
    while (components.depth > 0);
  }
  budget.release(...components.tables);
  return components.hasFair ? start : -1;
}
