// Liveness under weak fairness. A run that never reaches the goal ends up inside one strongly connected component of
// the states short of it. It can stay there fairly unless some group is enabled all over it and never taken within it.
import { type Budget, WORK_PER_BREATH } from './budget.ts';
import type { Graph } from './graph.ts';

export interface Fairness {
  readonly offerCount: number;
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

/** A state's mark is 0, then its place among the open states, from 1, and last this plus the root of its component. */
const CLOSED = 2 ** 30;
const AT_GOAL = 2 ** 31 - 1;
/** A component with more than this share of the states is gone through in their order, which suits the cache. */
const LARGE_SHARE = 1 / 64;

/** Groups share bits, which is enough to pass over most edges. */
const withBitOf = (bits: number, group: number): number => bits | (2 << (group % 31));
const KNOWN = 1;

/** Of each state on the way from the start: its mark, the lowest that it has reached, and how many targets it has left. */
const [MARK, LOWEST, LEFT, FRAME] = [0, 1, 2, 3];

/** Tarjan's algorithm, without recursion. Time goes in waiting for memory, so each state's edges are fetched only once. */
class Components {
  hasFair = false;
  readonly marks: Int32Array;
  private readonly question: Question;
  private readonly fairComponents: Int32Array;
  /** The visited states whose component is not yet known. */
  private readonly open: Int32Array;
  /** For each group, in how many of a component's states, from the first, it is enabled and not taken within it. */
  private readonly starved: Int32Array;
  /** For each offer that has been met: `KNOWN`, and the bit of each of its groups. */
  private readonly groupBits: Int32Array;
  /** For each state on the way: the targets that were unvisited when it was, and then its frame. */
  private stack: Int32Array;
  private top = 0;
  private openCount = 0;

  constructor(question: Question, fairComponents: Int32Array) {
    const { graph, fairness, budget } = question;
    const sizes = [graph.states, graph.states, fairness.groupCount, fairness.offerCount, 0];
    [this.marks, this.open, this.starved, this.groupBits, this.stack] = sizes.map((size) => budget.allocate(Int32Array, size));
    this.question = question;
    this.fairComponents = fairComponents;
  }

  get isBackAtStart(): boolean {
    return this.top === 0;
  }

  release(): void {
    this.question.budget.release(this.marks, this.open, this.starved, this.groupBits, this.stack);
  }

  /** Returns how much work it was. */
  visit(state: number): number {
    const { first, targets } = this.question.graph;
    const from = first[state];
    const to = first[state + 1];
    const room = this.top + to - from + FRAME;
    if (room > this.stack.length) this.stack = this.question.budget.grown(this.stack, 2 * room);
    const { marks, stack } = this;
    this.open[this.openCount++] = state;
    marks[state] = this.openCount;
    let lowest = this.openCount;
    let top = this.top;
    // The last offer is followed first. States that differ only by late offers have numbers near each other.
    for (let edge = from; edge < to; edge++) {
      const target = targets[edge];
      if (target < 0) continue;
      // With no branch on them, the processor fetches all these marks at once.
      const mark = marks[target];
      stack[top] = target;
      top += Number(mark === 0);
      lowest += (mark - lowest) & -(Number(mark < lowest) & Number(mark !== 0));
    }
    stack[top + MARK] = this.openCount;
    stack[top + LOWEST] = lowest;
    stack[top + LEFT] = top - this.top;
    this.top = top + FRAME;
    return 4 * (1 + to - from);
  }

  /** Goes on until it is back at the start, or has done a breath's work. Returns how much it did. */
  advance(): number {
    const { marks } = this;
    let work = 0;
    while (this.top > 0 && work < WORK_PER_BREATH) {
      const { stack } = this;
      let frame = this.top - FRAME;
      const mark = stack[frame + MARK];
      const lowest = stack[frame + LOWEST];
      const bottom = frame - stack[frame + LEFT];
      // One that has been visited since is a descendant, and what it reached has been passed up.
      while (frame > bottom && marks[stack[frame - 1]] !== 0) frame--;
      if (frame > bottom) {
        const target = stack[--frame];
        stack[frame + MARK] = mark;
        stack[frame + LOWEST] = lowest;
        stack[frame + LEFT] = frame - bottom;
        this.top = frame + FRAME;
        work += this.visit(target);
        continue;
      }
      this.top = bottom;
      if (lowest === mark) this.close(mark - 1);
      else if (lowest < stack[bottom - FRAME + LOWEST]) stack[bottom - FRAME + LOWEST] = lowest;
    }
    return work;
  }

  /** The open states from this position on are one component. */
  private close(from: number): void {
    const { marks, open, openCount: to } = this;
    const root = open[from];
    const mark = CLOSED + root;
    for (let at = from; at < to; at++) marks[open[at]] = mark;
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
    const { marks, open, starved, groupBits } = this;
    const { first, targets, offers } = this.question.graph;
    const { groupsOf } = this.question.fairness;
    const TAKEN = -1;
    let starving = 1;
    let starvingBits = ~KNOWN;
    for (let seen = 0; seen < to - from && starving > 0; seen++) {
      const state = open[from + seen];
      const wanted = starvingBits;
      starving = starvingBits = 0;
      for (let edge = first[state], end = first[state + 1]; edge < end; edge++) {
        const offer = offers[edge];
        if (groupBits[offer] === 0) groupBits[offer] = groupsOf(offer).reduce(withBitOf, KNOWN);
        if ((groupBits[offer] & wanted) === 0) continue;
        const groups = groupsOf(offer);
        for (let at = 0; at < groups.length; at++) {
          const group = groups[at];
          if (starved[group] < seen) continue;
          if (starved[group] === seen) starving++;
          const isTaken = targets[edge] >= 0 && marks[targets[edge]] === mark;
          starved[group] = isTaken ? TAKEN : seen + 1;
          if (isTaken) starving--;
          else starvingBits = withBitOf(starvingBits, group);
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
    if (budget.due(4)) await budget.breathe();
    if (marks[start] !== 0 || !goal.owedIn(start)) continue;
    budget.due(components.visit(start));
    while (!components.isBackAtStart) if (budget.due(components.advance())) await budget.breathe();
  }
  components.release();
  return components.hasFair ? start : -1;
}
