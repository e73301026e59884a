// Slots to the fewest bits that their domains need. A step writes few slots, so the next state is the current one with
// those patched: the cost of a step does not grow with the state.
import { ABSENT, type StepLog } from '@poly-lang/lower';
import type { SlotDomain } from './domains.ts';
import type { Values } from './values.ts';

const BITS_MAX = 30;
const WORD = 2 ** 32;
/** The high word of no safe integer. */
const ABSENT_HIGH = 2 ** 30;

export class Packing {
  readonly words: number;
  private readonly word: Int32Array;
  private readonly shift: Int32Array;
  private readonly mask: Int32Array;
  private readonly min: Float64Array;
  /** A value up to this far above `min` is stored as that distance. -1 for a slot that is stored otherwise. */
  private readonly span: Int32Array;
  /** The other values of a slot, which are stored as the numbers after `span`. */
  private readonly codes: readonly ReadonlyMap<number, number>[];
  private readonly extras: readonly (readonly number[])[];
  /** The top of a range too wide for one word, which takes two whole ones. NaN for any other slot. */
  private readonly wideMax: Float64Array;
  private readonly decides: Uint8Array;
  /** The commonest of the other values. -1 where `codes` must be asked. */
  private readonly absentCode: Int32Array;
  private readonly slotOfBit: Int32Array;

  constructor(domains: readonly SlotDomain[]) {
    const count = domains.length;
    [this.word, this.shift, this.mask, this.span] = [0, 1, 2, 3].map(() => new Int32Array(count));
    this.min = Float64Array.from(domains, (domain) => ('min' in domain ? domain.min : 0));
    this.wideMax = new Float64Array(count).fill(Number.NaN);
    this.decides = Uint8Array.from(domains, ({ decides }) => Number(decides));
    this.extras = domains.map((domain) => ('listed' in domain ? domain.listed : domain.canBeAbsent ? [ABSENT] : []));
    let word = 0;
    let used = 0;
    for (const [slot, domain] of domains.entries()) {
      const span = 'min' in domain ? domain.max - domain.min : -1;
      const isWide = span + 1 >= 2 ** BITS_MAX;
      const bits = isWide ? 64 : 32 - Math.clz32(span + this.extras[slot].length);
      if (used > 0 && used + bits > 32) [word, used] = [word + 1, 0];
      this.word[slot] = word;
      this.shift[slot] = used;
      this.mask[slot] = isWide ? -1 : (1 << bits) - 1;
      this.span[slot] = isWide ? -1 : span;
      if (isWide && 'max' in domain) this.wideMax[slot] = domain.max;
      [word, used] = isWide ? [word + 1, 32] : [word, used + bits];
    }
    this.words = word + 1;
    // A slot starts where the one before it ends, and takes the bits up to where the next one starts.
    this.slotOfBit = new Int32Array(this.words * 32);
    const startOf = (slot: number): number =>
      slot < count ? this.word[slot] * 32 + this.shift[slot] : this.words * 32;
    for (let slot = 0; slot < count; slot++) this.slotOfBit.fill(slot, startOf(slot), startOf(slot + 1));
    // The entries of a map share one list, and so one table.
    const tables = new Map<readonly number[], Map<number, number>>();
    this.codes = this.extras.map((extras, slot) => {
      const table = tables.get(extras) ?? new Map(extras.map((value, at) => [value, this.span[slot] + 1 + at]));
      tables.set(extras, table);
      return table;
    });
    this.absentCode = Int32Array.from(this.codes, (codes, slot) =>
      this.mask[slot] === -1 ? -1 : (codes.get(ABSENT) ?? -1),
    );
  }

  /** False when the value is outside the slot's domain. */
  private put(words: Int32Array, slot: number, value: number): boolean {
    const distance = value - this.min[slot];
    const code = distance >= 0 && distance <= this.span[slot] ? distance | 0 : this.codeOf(words, slot, value);
    if (code < 0) return false;
    const word = this.word[slot];
    const shift = this.shift[slot];
    words[word] = (words[word] & ~(this.mask[slot] << shift)) | (code << shift);
    return true;
  }

  /** For a wide slot this stores the high word, and gives the low one. */
  private codeOf(words: Int32Array, slot: number, value: number): number {
    if (value === ABSENT && this.absentCode[slot] >= 0) return this.absentCode[slot];
    if (this.mask[slot] !== -1) return this.codes[slot].get(value) ?? -1;
    if (value !== ABSENT && !(value >= this.min[slot] && value <= this.wideMax[slot])) return -1;
    words[this.word[slot] + 1] = value === ABSENT ? ABSENT_HIGH : Math.floor(value / WORD);
    return value >>> 0;
  }

  /** `words` holds `state`. True when each write is sure to be inside its domain. Otherwise `words` means nothing. */
  patch(words: Int32Array, state: Float64Array, { slots, values, writeCount }: StepLog): boolean {
    // Most of a record is written as it was. A bit for each slot, modulo 32, shows where an earlier write may need undoing.
    let changed = 0;
    for (let write = 0; write < writeCount; write++) {
      const slot = slots[write];
      if (values[write] === state[slot] && (changed & (1 << slot)) === 0) continue;
      changed |= 1 << slot;
      if (this.decides[slot] === 0 || !this.put(words, slot, values[write])) return false;
    }
    return true;
  }

  pack(slots: Float64Array, words: Int32Array): void {
    for (let slot = 0; slot < slots.length; slot++) {
      if (!this.put(words, slot, slots[slot])) throw new Error('a state does not fit its own domains');
    }
  }

  private get(words: Int32Array, slot: number): number {
    const code = (words[this.word[slot]] >>> this.shift[slot]) & this.mask[slot];
    if (code >= 0 && code <= this.span[slot]) return this.min[slot] + code;
    if (this.mask[slot] !== -1) return this.extras[slot][code - this.span[slot] - 1];
    const high = words[this.word[slot] + 1];
    return high === ABSENT_HIGH ? ABSENT : high * WORD + (code >>> 0);
  }

  /**
   * Brings `packed` and `slots`, which hold one state, to the one at `words[at]`. States explored in turn differ in few
   * bits, so only those slots are unpacked. `values` is told of each.
   */
  moveTo(words: Int32Array, at: number, packed: Int32Array, slots: Float64Array, values: Values): void {
    // Downward, so that a wide slot's high word is in place before its low one is read.
    for (let word = packed.length - 1; word >= 0; word--) {
      let differing = packed[word] ^ words[at + word];
      packed[word] = words[at + word];
      while (differing !== 0) {
        const slot = this.slotOfBit[word * 32 + 31 - Math.clz32(differing)];
        slots[slot] = this.get(packed, slot);
        values.outdate(slot);
        differing &= ~(this.mask[slot] << this.shift[slot]);
      }
    }
  }
}
