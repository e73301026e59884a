// Lists that grow while a log is read, without an object for each event.

type Numbers = Uint8Array | Uint16Array | Uint32Array | Float64Array;

export class NumberList<Items extends Numbers> {
  readonly #Kind: new (
    length: number,
  ) => Items;
  items: Items;
  length = 0;

  constructor(Kind: new (length: number) => Items) {
    this.#Kind = Kind;
    this.items = new Kind(64);
  }

  push(value: number): void {
    if (this.length === this.items.length) {
      const larger = new this.#Kind(this.length * 2);
      larger.set(this.items);
      this.items = larger;
    }
    this.items[this.length++] = value;
  }

  view(): Items {
    return this.items.subarray(0, this.length) as Items;
  }
}

/** Values on some of the rows. */
export class SparseList {
  readonly rows = new NumberList<Uint32Array>(Uint32Array);
  readonly values = new NumberList<Float64Array>(Float64Array);

  push(row: number, value: number): void {
    this.rows.push(row);
    this.values.push(value);
  }
}

/** V8 makes a longer substring a view, which would keep its whole chunk of the file alive. */
const COPIED_LETTERS_MIN = 13;

/** Numbers each distinct text, trimmed and in NFC. */
export class Dictionary {
  readonly words: string[] = [];
  readonly #numbers = new Map<string, number>();
  #lastText?: string;
  #lastNumber = 0;

  has(text: string): boolean {
    return this.#numbers.has(text);
  }

  numberOf(text: string): number {
    if (text !== this.#lastText) this.#lastNumber = this.#lookUp(text);
    this.#lastText = text;
    return this.#lastNumber;
  }

  #lookUp(text: string): number {
    const known = this.#numbers.get(text);
    if (known !== undefined) return known;
    const copy = text.length < COPIED_LETTERS_MIN ? text : Buffer.from(text, 'utf16le').toString('utf16le');
    const word = copy.trim().normalize('NFC');
    const number = word === copy ? this.words.push(copy) - 1 : this.#lookUp(word);
    this.#numbers.set(copy, number);
    return number;
  }
}
