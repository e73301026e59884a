// The accepted steps of a search, kept as it goes, so that the graph needs no second pass. It is only a shortcut: past
// a share of the memory limit it gives up, and is not counted until it is used, so it never stops a search.
import type { Limits } from './budget.ts';

const MEMORY_SHARE = 1 / 8;
const LENGTH_MAX = 2 ** 30;

function grown(table: Int32Array, length: number): Int32Array {
  if (length <= table.length) return table;
  // Room that is never written to takes no memory, so it may as well grow seldom.
  const larger = new Int32Array(Math.max(length, Math.min(4 * table.length, LENGTH_MAX)));
  larger.set(table);
  return larger;
}

/** The tables are those of a `Graph`, with room to spare. */
export class EdgeRecord {
  first: Int32Array = new Int32Array(1);
  targets: Int32Array = new Int32Array(0);
  offers: Int32Array = new Int32Array(0);
  private readonly lengthMax: number;

  constructor({ maxMemoryBytes }: Limits) {
    this.lengthMax = Math.min(LENGTH_MAX, (maxMemoryBytes * MEMORY_SHARE) / Int32Array.BYTES_PER_ELEMENT) / 2;
  }

  /** Notes where the state's edges start, and makes room for them. False if that would take too much. */
  open(state: number, start: number, offered: number): boolean {
    const end = start + offered;
    if (state + 2 * end > this.lengthMax) return false;
    if (state + 2 > this.first.length) this.first = grown(this.first, state + 2);
    if (end > this.targets.length) [this.targets, this.offers] = [grown(this.targets, end), grown(this.offers, end)];
    this.first[state] = start;
    return true;
  }
}
