// Weak fairness. A run can stay among some states for ever unless a group is starved there: enabled in all of them, and
// never taken from one to another.
import type { Budget } from './budget.ts';
import type { Graph } from './graph.ts';

export interface Fairness {
  readonly offerCount: number;
  readonly groupCount: number;
  groupsOf(offer: number): readonly number[];
}

/** Groups beyond this many share bits. */
const BITS = 31;
const KNOWN = 1 << BITS;
const TAKEN = -1;

/** Asked about `states[from]` up to `states[to]`, which are just those that have the mark of the first. */
export class FairnessTest {
  /** For each offer that has been met: `KNOWN`, and the bit of each of its groups. */
  readonly groupBits: Int32Array;
  /** For each group, in how many of the states, from the first, it is starved. */
  readonly starved: Int32Array;
  private readonly graph: Graph;
  private readonly fairness: Fairness;
  private readonly states: Int32Array;
  private readonly marks: Int32Array;

  constructor(graph: Graph, fairness: Fairness, budget: Budget, states: Int32Array, marks: Int32Array) {
    this.groupBits = budget.allocate(Int32Array, fairness.offerCount);
    this.starved = budget.allocate(Int32Array, fairness.groupCount);
    this.graph = graph;
    this.fairness = fairness;
    this.states = states;
    this.marks = marks;
  }

  isFair(from: number, to: number): boolean {
    // A bit that groups share can be enabled all over several states when none of them is.
    const bitsTell = to - from === 1 || this.fairness.groupCount <= BITS;
    return !(bitsTell && this.starvesBit(from, to)) && !this.starvesGroup(from, to);
  }

  private bitsOf(offer: number): number {
    for (const group of this.fairness.groupsOf(offer)) this.groupBits[offer] |= 1 << (group % BITS);
    this.groupBits[offer] |= KNOWN;
    return this.groupBits[offer];
  }

  /** The quick test, which settles nearly every component. */
  private starvesBit(from: number, to: number): boolean {
    const { states, marks, groupBits } = this;
    const { first, targets, offers } = this.graph;
    const mark = marks[states[from]];
    let starving = ~KNOWN;
    for (let at = from; at < to && starving !== 0; at++) {
      let enabled = 0;
      for (let edge = first[states[at]], end = first[states[at] + 1]; edge < end; edge++) {
        const bits = groupBits[offers[edge]] || this.bitsOf(offers[edge]);
        enabled |= bits;
        if ((bits & starving) !== 0 && targets[edge] >= 0 && marks[targets[edge]] === mark) starving &= ~bits;
      }
      starving &= enabled;
    }
    return starving !== 0;
  }

  private starvesGroup(from: number, to: number): boolean {
    const { states, marks, starved } = this;
    const { first, targets, offers } = this.graph;
    const { groupsOf } = this.fairness;
    const mark = marks[states[from]];
    let starving = 1;
    for (let seen = 0; seen < to - from && starving > 0; seen++) {
      const state = states[from + seen];
      starving = 0;
      for (let edge = first[state]; edge < first[state + 1]; edge++) {
        for (const group of groupsOf(offers[edge])) {
          if (starved[group] < seen) continue;
          const isTaken = targets[edge] >= 0 && marks[targets[edge]] === mark;
          starving += Number(starved[group] === seen) - Number(isTaken);
          starved[group] = isTaken ? TAKEN : seen + 1;
        }
      }
    }
    // Only the groups of the first state have been counted.
    for (let edge = first[states[from]]; edge < first[states[from] + 1]; edge++) {
      for (const group of groupsOf(offers[edge])) starved[group] = 0;
    }
    return starving > 0;
  }
}
