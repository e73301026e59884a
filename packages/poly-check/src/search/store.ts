// Every state found, exactly, numbered in the order found. That order is also the search's queue.
import type { Budget } from './budget.ts';

const FIRST_CAPACITY = 64;
const PROPOSALS_MAX = 64;

function hashOf(words: Int32Array, at: number, width: number): number {
  let hash = 0;
  for (let word = 0; word < width; word++) {
    hash = Math.imul(hash ^ words[at + word], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash, 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

export class Store {
  readonly width: number;
  count = 0;
  words: Int32Array = new Int32Array(0);
  /** The state from which each was first reached, and -1 for the initial one. */
  parents: Int32Array = new Int32Array(0);
  /** Where `flush` puts the number of each state that was proposed for an edge. */
  targets: Int32Array | null = null;
  /**
   * Open addressing, at most half full. The bits of `mask` hold a state's number plus one, and the bits above them
   * are from its hash, so most states that differ are told apart without being fetched.
   */
  private table: Int32Array = new Int32Array(1);
  private mask = 0;
  private readonly proposals: Int32Array;
  private readonly hashes = new Int32Array(PROPOSALS_MAX);
  private readonly proposers = new Int32Array(PROPOSALS_MAX);
  private readonly edges = new Int32Array(PROPOSALS_MAX);
  /** Filling it is what brings the table's entries, and the states that they point at, into the cache. */
  private readonly fetched = new Int32Array(PROPOSALS_MAX);
  private proposed = 0;
  private readonly budget: Budget;

  constructor(width: number, budget: Budget) {
    this.width = width;
    this.budget = budget;
    this.proposals = new Int32Array(PROPOSALS_MAX * width);
  }

  /** The table position that holds the state, or the empty one where it belongs. */
  private locate(state: Int32Array, from: number, hash: number): number {
    const { table, mask, words, width } = this;
    for (let position = hash & mask; ; position = (position + 1) & mask) {
      const entry = table[position];
      if (entry === 0) return position;
      if (((entry ^ hash) & ~mask) !== 0) continue;
      const at = ((entry & mask) - 1) * width;
      let word = 0;
      while (word < width && words[at + word] === state[from + word]) word++;
      if (word === width) return position;
    }
  }

  /** -1 for a state that has not been found. */
  find(state: Int32Array): number {
    return (this.table[this.locate(state, 0, hashOf(state, 0, this.width))] & this.mask) - 1;
  }

  /** The state's number, which is the next if it is new. */
  admit(state: Int32Array): number {
    this.propose(state, -1, -1);
    this.flush();
    return this.find(state);
  }

  /** Adds the state, if it is new, by the next `flush`. */
  propose(state: Int32Array, parent: number, edge: number): void {
    if (this.proposed === PROPOSALS_MAX) this.flush();
    const { width, proposals, proposed } = this;
    for (let word = 0, to = proposed * width; word < width; word++) proposals[to + word] = state[word];
    this.hashes[proposed] = hashOf(state, 0, width);
    this.proposers[proposed] = parent;
    this.edges[proposed] = edge;
    this.proposed = proposed + 1;
  }

  /** Looking up several states together lets the processor wait for their cache misses at the same time. */
  private fetchHeld(): number {
    const { table, mask, hashes, fetched, words, width, proposed } = this;
    this.proposed = 0;
    for (let at = 0; at < proposed; at++) fetched[at] = table[hashes[at] & mask];
    for (let at = 0; at < proposed && this.count > 0; at++) {
      const entry = fetched[at];
      const isAlike = Number(((entry ^ hashes[at]) & ~mask) === 0) & Number(entry !== 0);
      fetched[at] = words[(((entry & mask) - 1) & -isAlike) * width];
    }
    return proposed;
  }

  /** Whether adding what has been proposed might meet a limit. */
  get isNearLimit(): boolean {
    const most = this.count + this.proposed;
    return most > this.parents.length || most > this.budget.limits.maxStates;
  }

  flush(): void {
    const { hashes, proposals, width, targets, edges } = this;
    for (let at = 0, held = this.fetchHeld(); at < held; at++) {
      const position = this.locate(proposals, at * width, hashes[at]);
      const known = (this.table[position] & this.mask) - 1;
      if (known < 0) this.add(at, position);
      if (targets) targets[edges[at]] = known < 0 ? this.count - 1 : known;
    }
  }

  private add(proposal: number, vacancy: number): void {
    const { width, count, proposals } = this;
    const hash = this.hashes[proposal];
    if (count >= this.budget.limits.maxStates) throw this.budget.stateLimit();
    const isFull = count === this.parents.length;
    if (isFull) this.grow();
    const position = isFull ? this.locate(proposals, proposal * width, hash) : vacancy;
    for (let word = 0; word < width; word++) this.words[count * width + word] = proposals[proposal * width + word];
    this.parents[count] = this.proposers[proposal];
    this.table[position] = (hash & ~this.mask) | (count + 1);
    this.count = count + 1;
  }

  private grow(): void {
    const { budget, width, count } = this;
    const capacity = Math.max(FIRST_CAPACITY, count * 2);
    this.words = budget.grown(this.words, capacity * width);
    const table = budget.allocate(Int32Array, capacity * 2);
    const { words } = this;
    const mask = table.length - 1;
    for (let state = 0; state < count; state++) {
      const hash = hashOf(words, state * width, width);
      let position = hash & mask;
      while (table[position] !== 0) position = (position + 1) & mask;
      table[position] = (hash & ~mask) | (state + 1);
    }
    if (count > 0) budget.release(this.table);
    this.table = table;
    this.mask = mask;
    this.parents = budget.grown(this.parents, capacity);
  }
}
