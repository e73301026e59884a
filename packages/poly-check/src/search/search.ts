// Breadth first and on one thread, so states are numbered alike on every run and the first witness found is shortest.
import { type Budget, WORK_PER_BREATH } from './budget.ts';
import { EdgeRecord } from './edge-record.ts';
import { MOVED, type Model, type Observer, REFUSED, STAYED } from './model.ts';
import { type Hop, traceBack } from './run.ts';
import { Store } from './store.ts';

export class Search {
  readonly model: Model;
  readonly store: Store;
  readonly budget: Budget;
  /** Where there is one, only its states are explored, and a step to any other leads nowhere. */
  private readonly within: Store | undefined;
  /** The state being explored; all before it have been. */
  current = 0;
  /** How many steps it is from the initial one. */
  depth = 0;
  transitions = 0;
  /** The first state that is deeper. */
  private depthEnd = 1;
  /** Null unless `keepEdges` was called, and they have fitted. */
  edges: EdgeRecord | null = null;

  constructor(model: Model, budget: Budget, within?: Store) {
    this.within = within;
    this.model = model;
    this.budget = budget;
    this.store = new Store(model.initial.length, budget);
  }

  get progress(): { states: number; transitions: number; waiting: number } {
    const { store, transitions, current } = this;
    return { states: store.count, transitions, waiting: store.count - current };
  }

  /** For a search whose graph will be wanted. */
  keepEdges(): void {
    this.edges = new EdgeRecord(this.budget.limits);
  }

  /** `explored` is told of each run of states as it is finished, and ends the search by returning false. */
  async run(observer: Observer, explored: (from: number, to: number) => boolean): Promise<void> {
    const batch = Math.max(1, Math.floor(WORK_PER_BREATH / this.model.workPerState));
    this.store.admit(this.model.initial);
    while (this.current < this.store.count) {
      if (this.current > 0) await this.budget.breathe();
      const from = this.current;
      let cutShort = 1;
      let goOn: boolean;
      try {
        this.explore(from + batch, observer);
        cutShort = 0;
      } finally {
        // The observer has seen a part of the state in which the search was stopped.
        goOn = explored(from, this.current + cutShort);
      }
      if (!goOn) return;
    }
  }

  private explore(until: number, observer: Observer): void {
    const { model, store } = this;
    for (; this.current < until && this.current < store.count; this.current++) {
      const offers = this.enter(this.current);
      const { seesRefusals } = observer;
      const { transitions } = this;
      const edges = this.edges && this.openEdges(this.edges, offers);
      let accepted = 0;
      observer.enter();
      for (let offer = 0; offer < offers; offer++) {
        if (!seesRefusals) offer = model.seek(offer);
        if (offer === offers) break;
        const move = seesRefusals ? model.take(offer) : model.land();
        observer.step(offer, move);
        if (move === REFUSED) continue;
        const edge = transitions + accepted++;
        if (edges) {
          edges.offers[edge] = offer;
          edges.targets[edge] = move === STAYED ? this.current : -1;
        }
        if (move === MOVED && this.isWithin(model.next)) store.propose(model.next, this.current, edge);
      }
      this.transitions += accepted;
      observer.leave(accepted);
      // Proposals wait for one another, but not past the state in which a limit would stop the search.
      const endsDepth = this.current + 1 === this.depthEnd;
      if (endsDepth || this.current + 1 === until || store.isNearLimit) store.flush();
      if (endsDepth) {
        this.depth++;
        this.depthEnd = store.count;
      }
    }
  }

  private openEdges(edges: EdgeRecord, offered: number): EdgeRecord | null {
    if (!edges.open(this.current, this.transitions, offered)) this.edges = null;
    this.store.targets = this.edges && edges.targets;
    return this.edges;
  }

  isWithin(state: Int32Array): boolean {
    return !this.within || this.within.find(state) >= 0;
  }

  enter(state: number): number {
    return this.model.enter(this.store.words, state * this.store.width);
  }

  /** Where an offer leads from the state that was entered, or -1. */
  follow(state: number, offer: number): number {
    const move = this.model.take(offer);
    return move === MOVED ? this.store.find(this.model.next) : move === STAYED ? state : -1;
  }

  /** A shortest run to the state. Only parents are stored, so each offer is found again. */
  pathTo(state: number): Hop[] {
    const { parents } = this.store;
    return traceBack(
      state,
      (each) => parents[each],
      (to) => {
        const from = parents[to];
        const offers = this.enter(from);
        for (let offer = 0; offer < offers; offer++) if (this.follow(from, offer) === to) return { state: from, offer };
        throw new Error('a step of the search could not be repeated');
      },
    );
  }
}
