// Whole numbers side by side in 32-bit words, each in as few bits as its largest needs.

/** No table holds more than this many of anything. */
const LARGEST = 2 ** 30 - 1;

export class Lanes {
  readonly words: number;
  private readonly word: Int32Array;
  private readonly shift: Int32Array;
  private readonly mask: Int32Array;

  constructor(largest: readonly number[]) {
    [this.word, this.shift, this.mask] = [0, 1, 2].map(() => new Int32Array(largest.length));
    let [word, used] = [0, 0];
    for (const [lane, number] of largest.entries()) {
      const bits = 32 - Math.clz32(Math.min(number, LARGEST));
      if (used + bits > 32) [word, used] = [word + 1, 0];
      this.word[lane] = word;
      this.shift[lane] = used;
      this.mask[lane] = (1 << bits) - 1;
      used += bits;
    }
    this.words = word + 1;
  }

  get(words: Int32Array, lane: number): number {
    return (words[this.word[lane]] >> this.shift[lane]) & this.mask[lane];
  }

  set(words: Int32Array, lane: number, number: number): void {
    const word = this.word[lane];
    const mask = this.mask[lane];
    if (number > mask) throw new Error('a configuration has more states or messages than its domains allow');
    words[word] = (words[word] & ~(mask << this.shift[lane])) | (number << this.shift[lane]);
  }
}
