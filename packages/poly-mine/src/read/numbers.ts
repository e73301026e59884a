// A column that may hold numbers. As with dates, the whole column decides whether 1,234 is more than a thousand.
import { excerpt, type Notes } from './faults.ts';
import type { DecimalMark } from './log.ts';
import { NumberList, SparseList } from './storage.ts';

const PLAIN = /^-?(?:0|[1-9]\d{0,14})$/;
const ABSENT = /^(?:|-+|–|—|\?|n\/?a|#n\/a|nan|null|none|nil|\\n|<na>)$/i;
const CURRENCY = /^(?:[A-Z]{0,2}\p{Sc}|EUR|USD|GBP|CHF)\s*|\s*(?:\p{Sc}|EUR|USD|GBP|CHF)$/gu;
const EITHER = /^[1-9]\d{0,2}([.,])\d{3}$/;
const SPELLINGS = {
  point: /^(?:\d+|\d{1,3}(?:,\d{2,3})*,\d{3})?(?:\.\d*)?(?:e[+-]?\d+)?$/i,
  comma: /^(?:\d+|\d{1,3}(?:\.\d{3})+)?(?:,\d+)?(?:e[+-]?\d+)?$/i,
} as const;

/** A column with more words than numbers, and this many of them, is text. */
const WORDS_TO_GIVE_UP = 200;
const WORDS_SHARE_MAX = 0.1;

/** Full-width digits and signs only: all of NFKC would read 10² as 102. */
const narrowed = (text: string): string => text.replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'));

function withoutSign(text: string): [sign: number, digits: string] {
  const bare = narrowed(text).replace(CURRENCY, '').replace('\u2212', '-');
  const negative = /^\((.*)\)$|^-(.*)$|^(.*)-$/.exec(bare);
  const digits = negative ? (negative[1] ?? negative[2] ?? negative[3]) : bare.replace(/^\+/, '');
  return [negative ? -1 : 1, digits.replace(CURRENCY, '').replace(/(?<=\d)[\s'’](?=\d{3}(?!\d))/g, '')];
}

export class NumberColumn {
  list: SparseList | null = new SparseList();
  /** The decimal marks that some value leaves no doubt about. */
  readonly marks = new Set<DecimalMark>();
  /** The positions of values such as 1.234, by their mark. Each is held as if that were the decimal one. */
  readonly #doubtful = {
    point: new NumberList<Uint32Array>(Uint32Array),
    comma: new NumberList<Uint32Array>(Uint32Array),
  };
  #firstDoubt?: { readonly line: number; readonly text: string };
  #firstWord?: { readonly line: number; readonly text: string };
  #words = 0;

  add(row: number, value: string | number, line: number): void {
    if (!this.list) return;
    const number = typeof value === 'number' || PLAIN.test(value) ? Number(value) : this.#read(value.trim(), line);
    if (Number.isFinite(number)) this.list.push(row, number + 0);
    else if (!ABSENT.test(String(value).trim())) {
      this.#firstWord ??= { line, text: String(value) };
      if (++this.#words >= Math.max(WORDS_TO_GIVE_UP, this.list.rows.length)) this.list = null;
    }
  }

  #read(text: string, line: number): number {
    const [sign, digits] = /^\d+\.\d+$/.test(text) ? [1, text] : withoutSign(text);
    // A leading zero makes it a code, such as a postal one.
    if (!/^[.,]?\d/.test(digits) || /^0\d/.test(digits)) return Number.NaN;
    const either = EITHER.exec(digits);
    if (either) {
      this.#doubtful[either[1] === '.' ? 'point' : 'comma'].push(this.list?.rows.length ?? 0);
      this.#firstDoubt ??= { line, text };
      return sign * Number(digits.replace(',', '.'));
    }
    const mark = SPELLINGS.point.test(digits) ? 'point' : SPELLINGS.comma.test(digits) ? 'comma' : null;
    if (mark === null) return Number.NaN;
    if (/[.,]/.test(digits)) this.marks.add(mark);
    return sign * Number(mark === 'point' ? digits.replaceAll(',', '') : digits.replaceAll('.', '').replace(',', '.'));
  }

  /** `usual` is the decimal mark of the file as a whole, if that is known. Null if the column is not of numbers. */
  finish(name: string, usual: DecimalMark | undefined, pointIsLikely: boolean, notes: Notes): SparseList | null {
    const { list } = this;
    if (!list || this.#words >= list.rows.length) return null;
    if (this.#firstWord) {
      const { line, text } = this.#firstWord;
      const tooMany = this.#words > WORDS_SHARE_MAX * list.rows.length;
      const outcome = tooMany ? 'so that field gets no bounds' : 'and counts as absent';
      notes.add(line, `${excerpt(text)} in ${excerpt(name)} is not a number, ${outcome}`, this.#words);
      if (tooMany) return null;
    }
    if (!this.#firstDoubt) return list;
    const unopposed = pointIsLikely && this.#doubtful.comma.length === 0 ? 'point' : undefined;
    const mark = this.marks.size === 1 ? [...this.marks][0] : (usual ?? unopposed);
    if (mark === undefined) {
      const { line, text } = this.#firstDoubt;
      const fix = 'pass `--decimal point` or `--decimal comma`';
      notes.add(line, `${excerpt(text)} in ${excerpt(name)} is ambiguous, so that field gets no bounds; ${fix}`);
      return null;
    }
    const { items } = list.values;
    for (const at of this.#doubtful[mark === 'point' ? 'comma' : 'point'].view())
      items[at] = Math.round(items[at] * 1000);
    return list;
  }
}
