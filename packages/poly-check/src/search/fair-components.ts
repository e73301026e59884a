// A run that never reaches the goal ends up inside one strongly connected component of the states short of it.
// Liveness asks whether it can stay in one fairly.
import { type Budget, WORK_PER_BREATH } from './budget.ts';
import { type Fairness, FairnessTest } from './fairness.ts';
import type { Graph } from './graph.ts';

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

/** Of each state on the way from the start: its mark, the lowest that it has reached, and the edges that it has left. */
const MARK = 0;
const LOWEST = 1;
const FROM = 2;
const TO = 3;
const FRAME = 4;
const FETCHED_FRAMES = 32;

/** Tarjan's algorithm, without recursion. */
class Components {
  hasFair = false;
  /** The state to visit next, or -1 once it is back at the start. */
  next = -1;
  readonly marks: Int32Array;
  private readonly question: Question;
  private readonly fairComponents: Int32Array;
  /** The visited states whose component is not yet known. */
  private readonly open: Int32Array;
  private readonly test: FairnessTest;
  private readonly stack: Int32Array;
  private readonly fetched = new Int32Array(FETCHED_FRAMES);
  private top = 0;
  private openCount = 0;

  constructor(question: Question, fairComponents: Int32Array) {
    const { graph, fairness, budget } = question;
    [this.marks, this.open, this.stack] = [1, 1, FRAME].map((each) => budget.allocate(Int32Array, each * graph.states));
    this.test = new FairnessTest(graph, fairness, budget, this.open, this.marks);
    this.question = question;
    this.fairComponents = fairComponents;
  }

  markGoal(): void {
    const { marks } = this;
    const { goal } = this.question;
    for (let state = 0; state < marks.length; state++) if (goal.reachedIn(state)) marks[state] = AT_GOAL;
  }

  release(): void {
    this.question.budget.release(this.marks, this.open, this.stack, this.test.starved, this.test.groupBits);
  }

  /** Goes on until it is back at the start, or has done a breath's work. Returns how much it did. */
  advance(): number {
    const { marks, open, stack } = this;
    const { first, targets } = this.question.graph;
    let { next, top } = this;
    let work = 0;
    while (next >= 0 && work < WORK_PER_BREATH) {
      open[this.openCount++] = next;
      let mark = this.openCount;
      let lowest = mark;
      let from = first[next];
      let to = first[next + 1];
      marks[next] = mark;
      work += 4 * (1 + to - from);
      for (next = -1; ; ) {
        // The last offer goes first: states that differ only by late offers have near numbers, which suits the cache.
        while (to > from && next < 0) {
          const target = targets[--to];
          const reached = target < 0 ? AT_GOAL : marks[target];
          if (reached === 0) next = target;
          else if (reached < lowest) lowest = reached;
        }
        if (next >= 0) break;
        if (lowest === mark) this.close(mark - 1);
        if (top === 0) break;
        if (top % (FRAME * FETCHED_FRAMES) === 0) this.fetchFrames(top);
        top -= FRAME;
        mark = stack[top + MARK];
        lowest = Math.min(lowest, stack[top + LOWEST]);
        from = stack[top + FROM];
        to = stack[top + TO];
      }
      if (next < 0) break;
      stack[top + MARK] = mark;
      stack[top + LOWEST] = lowest;
      stack[top + FROM] = from;
      stack[top + TO] = to;
      top += FRAME;
    }
    this.next = next;
    this.top = top;
    return work;
  }

  /** On the way back from a long run, the edges have left the cache. Fetched together, their misses overlap. */
  private fetchFrames(top: number): void {
    const { stack, fetched } = this;
    const { targets } = this.question.graph;
    for (let at = 0; at < FETCHED_FRAMES; at++) fetched[at] = targets[stack[top - (at + 1) * FRAME + FROM]];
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
    if (!this.test.isFair(from, to)) return;
    for (let at = from; at < to; at++) this.fairComponents[open[at]] = root + 1;
    this.hasFair = true;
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
  components.markGoal();
  if (budget.due(graph.states)) await budget.breathe();
  let start = -1;
  while (!components.hasFair && ++start < graph.states) {
    if (marks[start] !== 0 || !goal.owedIn(start)) continue;
    components.next = start;
    while (components.next >= 0) if (budget.due(components.advance())) await budget.breathe();
  }
  components.release();
  return components.hasFair ? start : -1;
}
