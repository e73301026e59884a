// The column of times. Only their order matters, and the whole column decides whether 01/02 is in January.
import { midnightIn, readDate } from './dates.ts';
import { excerpt, LogFault, type Notes } from './faults.ts';
import type { DateOrder } from './log.ts';
import { NumberList, SparseList } from './storage.ts';

interface Sighting {
  readonly line: number;
  readonly text: string;
}

const ORDERS = ['dmy', 'mdy', 'ymd'] as const;
const ORDER_NAMES = { dmy: 'day first', mdy: 'month first', ymd: 'year first' } as const;
const NUMBER = /^\s*-?\d+(?:[.,]\d+)?(?:e\+?\d+)?\s*$/i;
const UNIX_SECONDS_MIN = 1e8;

const packed = ([first, second, third]: readonly number[]): number => (first * 100 + second) * 10_000 + third;
const unpacked = (parts: number): number[] => [Math.floor(parts / 1e6), Math.floor(parts / 1e4) % 100, parts % 1e4];

/** A date as 20240331140500, or else seconds, milliseconds, microseconds or nanoseconds, by its size. */
function msOf(count: number): number {
  const date = count >= 1e13 && count < 1e14 ? readDate(String(count).replace(/^\d{8}/, '$& ')) : null;
  return date?.ms ?? count * (count < 1e11 ? 1e3 : count < 1e14 ? 1 : count < 1e17 ? 1e-3 : 1e-6);
}

export class Times {
  readonly #ms = new NumberList<Float64Array>(Float64Array);
  readonly #counts = new NumberList<Uint32Array>(Uint32Array);
  readonly #undecided = new SparseList();
  readonly #given: DateOrder | undefined;
  #orders: readonly DateOrder[];
  #decisive?: Sighting;
  #ambiguous?: Sighting;
  #smallCount?: Sighting;
  #unzonedLine?: number;
  #anyZoned = false;
  #onlyDotted = true;

  constructor(given: DateOrder | undefined) {
    this.#given = given;
    this.#orders = given ? [given] : ORDERS;
  }

  /** For an event that has no time: it stays behind the one before. */
  repeatLast(): void {
    const row = this.#ms.length;
    const { rows, values } = this.#undecided;
    if (this.#counts.items[this.#counts.length - 1] === row - 1) this.#counts.push(row);
    if (rows.items[rows.length - 1] === row - 1) this.#undecided.push(row, values.items[rows.length - 1]);
    this.#ms.push(this.#ms.items[row - 1]);
  }

  addEarliest(): void {
    this.#ms.push(-Number.MAX_VALUE);
  }

  /** Gives what is wrong, if the time is not added. */
  add(text: string, line: number): string | undefined {
    if (text[4] !== '-' && NUMBER.test(text)) {
      const count = Number(text.replace(',', '.'));
      if (count < UNIX_SECONDS_MIN) this.#smallCount ??= { line, text };
      this.#counts.push(this.#ms.length);
      this.#ms.push(count);
      return undefined;
    }
    const date = readDate(text);
    if (!date) return `${excerpt(text)} is not a date that exists, or not spelt like one, such as 2024-03-31 14:05:00`;
    if (date.parts) {
      const fault = this.#narrow(date.parts, date.separator, { line, text });
      if (fault) return fault;
      this.#undecided.push(this.#ms.length, packed(date.parts));
    }
    if (date.zoned) this.#anyZoned = true;
    else this.#unzonedLine ??= line;
    this.#ms.push(date.ms);
    return undefined;
  }

  #narrow(parts: readonly number[], separator: string | undefined, sighting: Sighting): string | undefined {
    const exists = (order: DateOrder): boolean =>
      (order !== 'ymd' || separator === '-' || this.#given === 'ymd') && !Number.isNaN(midnightIn(order, parts));
    const left = this.#orders.filter(exists);
    if (left.length === 0) {
      const date = excerpt(sighting.text);
      if (!ORDERS.some(exists)) return `${date} is not a date that exists`;
      const why = this.#decisive
        ? `${excerpt(this.#decisive.text)} on line ${this.#decisive.line} is`
        : '`--dates` says';
      return `${date} cannot be read ${ORDER_NAMES[this.#orders[0]]}, as ${why}`;
    }
    if (left.length < this.#orders.length) {
      this.#decisive = sighting;
      if (left.length === 1) this.#ambiguous = undefined;
    }
    if (left.some((order) => midnightIn(order, parts) !== midnightIn(left[0], parts))) this.#ambiguous ??= sighting;
    this.#orders = left;
    this.#onlyDotted &&= separator === '.';
    return undefined;
  }

  finish(notes: Notes): Float64Array {
    const ms = this.#ms.view();
    // Hardly anybody writes the month first with dots.
    if (this.#ambiguous && this.#onlyDotted && this.#orders[0] === 'dmy') {
      const { line, text } = this.#ambiguous;
      notes.add(line, `the date ${excerpt(text)} is ambiguous, and was read day first; otherwise pass \`--dates mdy\``);
    } else if (this.#ambiguous) {
      const { line, text } = this.#ambiguous;
      const flags = this.#orders.map((order) => `\`--dates ${order}\` for ${ORDER_NAMES[order]}`);
      throw new LogFault(
        line,
        `the date ${excerpt(text)} is ambiguous, and no other settles it. Pass ${flags.join(' or ')}.`,
      );
    }
    const { rows, values } = this.#undecided;
    for (let at = 0; at < rows.length; at++)
      ms[rows.items[at]] += midnightIn(this.#orders[0], unpacked(values.items[at]));
    if (this.#smallCount && (this.#anyZoned || this.#unzonedLine !== undefined)) {
      const { line, text } = this.#smallCount;
      throw new LogFault(line, `the time ${excerpt(text)} is a number, and others are dates. Write it as a date.`);
    }
    if (!this.#smallCount) for (const row of this.#counts.view()) ms[row] = msOf(ms[row]);
    if (this.#anyZoned && this.#unzonedLine !== undefined)
      notes.add(this.#unzonedLine, 'some times have a zone and some, like this one, do not; those were read as UTC');
    return ms;
  }
}
