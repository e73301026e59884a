// The fields besides case, activity and time: what is kept of each, and which one names the person.
import { byText } from '@poly-lang/core';
import { isLabel, isSequence, missingColumn, personRank } from './columns.ts';
import type { Notes } from './faults.ts';
import type { ReadOptions } from './log.ts';
import { NumberColumn } from './numbers.ts';
import { Dictionary, SparseList } from './storage.ts';

export const NO_NAME = /^(?:|-|n\/?a|nan|null|none|nil|unknown|\\n)$/i;

export class Field {
  readonly name: string;
  readonly personRank: number;
  readonly keepsText: boolean;
  readonly numbers: NumberColumn | null;
  readonly texts = new SparseList();
  readonly dictionary: Dictionary | null;

  constructor(name: string, options: ReadOptions) {
    this.name = name;
    this.personRank = personRank(name, options);
    this.keepsText = options.keepsText?.(name) ?? false;
    const isPerson = Number.isFinite(this.personRank);
    this.numbers = !isPerson && (isSequence(name) || !isLabel(name)) ? new NumberColumn() : null;
    this.dictionary = isPerson || this.keepsText ? new Dictionary() : null;
  }

  add(row: number, value: string | number, line: number): void {
    if (value === '') return;
    this.numbers?.add(row, value, line);
    if (this.dictionary) this.texts.push(row, this.dictionary.numberOf(String(value)));
  }
}

export interface People {
  readonly field: string;
  readonly list: SparseList;
  readonly names: readonly string[];
}

/** A bare `id` that is new on nearly every row is the event's own. */
const isEventId = ({ name, dictionary }: Field, rows: number): boolean =>
  name.toLowerCase() === 'id' && (dictionary?.words.length ?? 0) > 0.95 * rows;

/** The likeliest field, and others that are filled only where it is empty, as `requester` and `approver` are. */
export function peopleIn(fields: readonly Field[], rows: number, { person }: ReadOptions): People | null {
  const likely = fields
    .filter((field) => Number.isFinite(field.personRank) && (person !== undefined || !isEventId(field, rows)))
    .sort((a, b) => a.personRank - b.personRank);
  if (person !== undefined && likely.length === 0 && rows > 0) {
    const names = fields.map(({ name }) => name);
    throw missingColumn('person', person, names, null);
  }
  const [list, everyone, isFilled, used] = [new SparseList(), new Dictionary(), new Uint8Array(rows), [] as string[]];
  for (const { name, texts, dictionary } of likely) {
    // A data frame writes the person 537 as 537.0 in a column that has gaps.
    const numbers = (dictionary?.words ?? []).map((word) =>
      NO_NAME.test(word) ? -1 : everyone.numberOf(word.replace(/^(\d+)\.0$/, '$1')),
    );
    const personAt = (at: number): number => numbers[texts.values.items[at]];
    const filled = texts.rows.view();
    if (!numbers.some((number) => number >= 0) || filled.some((row, at) => isFilled[row] && personAt(at) >= 0))
      continue;
    used.push(name);
    filled.forEach((row, at) => {
      if (personAt(at) < 0) return;
      isFilled[row] = 1;
      list.push(row, personAt(at));
    });
  }
  return used.length > 0 ? { field: used.join(', '), list, names: everyone.words } : null;
}

/** The fields that hold numbers, by name. */
export function numbersIn(
  fields: readonly Field[],
  { decimal }: ReadOptions,
  pointIsLikely: boolean,
  notes: Notes,
): Map<string, SparseList> {
  const marks = new Set(fields.flatMap(({ numbers }) => (numbers?.list ? [...numbers.marks] : [])));
  const usual = decimal ?? (marks.size === 1 ? [...marks][0] : undefined);
  return new Map(
    fields.flatMap(({ name, numbers }) => {
      const list = numbers?.finish(name, usual, pointIsLikely, notes);
      return list ? [[name, list] as const] : [];
    }),
  );
}

const FIELDS_MAX = 1000;

export class Fields {
  readonly #byName = new Map<string, Field>();
  readonly #options: ReadOptions;
  readonly #notes: Notes;

  constructor(options: ReadOptions, notes: Notes) {
    this.#options = options;
    this.#notes = notes;
  }

  /** Null past the limit, which a log reaches when it uses data as keys. */
  get(name: string, line: number): Field | null {
    const known = this.#byName.get(name);
    if (known) return known;
    if (this.#byName.size === FIELDS_MAX) {
      this.#notes.add(line, `only the first ${FIELDS_MAX} fields of the log were read`);
      return null;
    }
    const field = new Field(name, this.#options);
    this.#byName.set(name, field);
    return field;
  }

  all(): Field[] {
    return [...this.#byName.values()].sort((a, b) => byText(a.name, b.name));
  }
}
