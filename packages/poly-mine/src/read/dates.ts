// One date as people and programs spell it. `Date.parse` guesses, and its guesses depend on the computer's zone.
import type { DateOrder } from './log.ts';

export interface Spelled {
  /** Since 1970, or with `parts` since that day's midnight in UTC. */
  readonly ms: number;
  readonly zoned: boolean;
  /** Three numbers whose order only the rest of the column can tell. */
  readonly parts?: readonly [number, number, number];
  readonly separator?: string;
}

const ISO = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)?$/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)[t _-](\d\d):?(\d\d):?(\d\d)?/;
const CLOCK =
  /(?<!\d)(\d\d?):(\d\d)(?::(\d\d)(?:[.,:](\d+))?)?(?!\d)\s*(?:([ap])\.?\s?m\b\.?)?\s*((?:utc|gmt)?[+-]\d\d?(?::?\d\d)?(?!\d)(?: [a-z]{3,4}$)?|(?:z|utc?|gmt|[a-z]{1,2}[sde]t)\b)?/;
const ZONE_HOURS: ReadonlyMap<string, number> = new Map(
  Object.entries({
    ...{ z: 0, ut: 0, utc: 0, gmt: 0, wet: 0, west: 1, bst: 1, cet: 1, cest: 2, eet: 2, eest: 3, jst: 9, kst: 9 },
    ...{ aest: 10, aedt: 11, est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7 },
  }),
);
const FILLER = /^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|t|at|of|de|um|à|uhr|st|nd|rd|th|er)$/;
const MONTH_LOCALES = ['pt', 'it', 'nl', 'es', 'fr', 'de', 'en-GB', 'en'];
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

let monthNumbers: ReadonlyMap<string, number> | undefined;

function monthOf(word: string): number | undefined {
  const namesIn = (locale: string, month: 'long' | 'short'): [string, number][] => {
    const { format } = new Intl.DateTimeFormat(locale, { month, timeZone: 'UTC' });
    return Array.from({ length: 12 }, (_, at) => [format(Date.UTC(2000, at)).toLowerCase().replace('.', ''), at + 1]);
  };
  monthNumbers ??= new Map(
    MONTH_LOCALES.flatMap((locale) => [...namesIn(locale, 'long'), ...namesIn(locale, 'short')]),
  );
  return monthNumbers.get(word);
}

/** By `year * 12 + month`. `Date.UTC` is too slow to call for each event. */
const monthStarts = new Map<number, number>();

function startOfMonth(year: number, month: number): number {
  let ms = monthStarts.get(year * 12 + month);
  if (ms === undefined) {
    ms = Date.UTC(year, month - 1);
    monthStarts.set(year * 12 + month, ms);
  }
  return ms;
}

/** NaN when there is no such day. */
function midnightOf(year: number, month: number, day: number): number {
  if (month < 1 || month > 12 || day < 1) return Number.NaN;
  const fullYear = year < 100 ? year + (year < 69 ? 2000 : 1900) : year;
  const ms = startOfMonth(fullYear, month) + (day - 1) * DAY_MS;
  return day <= 28 || ms < startOfMonth(fullYear, month + 1) ? ms : Number.NaN;
}

export function midnightIn(order: DateOrder, [first, second, third]: readonly number[]): number {
  if (order === 'ymd') return midnightOf(first, second, third);
  return order === 'dmy' ? midnightOf(third, second, first) : midnightOf(third, first, second);
}

function offsetMs(zone: string | undefined): number {
  if (zone === undefined) return 0;
  const [, sign, hours, minutes = 0] = /([+-])(\d\d?):?(\d\d)?(?!\d)/.exec(zone) ?? [];
  if (sign === undefined) return (ZONE_HOURS.get(zone) ?? Number.NaN) * HOUR_MS;
  return (sign === '-' ? -1 : 1) * (Number(hours) + Number(minutes) / 60) * HOUR_MS;
}

function clockMs(hours: number, minutes: number, seconds: number): number {
  const ms = ((hours * 60 + minutes) * 60 + seconds) * 1000;
  return minutes < 60 && seconds < 61 && (hours < 24 || ms === DAY_MS) ? ms : Number.NaN;
}

function readClock([, hours, minutes, seconds = '0', fraction = '0', half, zone]: readonly (
  | string
  | undefined
)[]): number {
  if (half && Number(hours) > 12) return Number.NaN;
  const hour = half ? (Number(hours) % 12) + (half === 'p' ? 12 : 0) : Number(hours);
  return clockMs(hour, Number(minutes), Number(`${seconds}.${fraction}`)) - offsetMs(zone);
}

function readDay(text: string, ms: number, zoned: boolean): Spelled | null {
  const digits = text.match(/\d+/g) ?? [];
  const words = (text.match(/\p{L}+/gu) ?? []).filter((word) => !FILLER.test(word));
  const [first, second, third] = digits.map(Number);
  const yearLeads = digits[0]?.length === 4;
  if (words.length === 1 && digits.length === 2 && second < 10_000) {
    const month = monthOf(words[0]) ?? Number.NaN;
    return { ms: ms + (yearLeads ? midnightOf(first, month, second) : midnightOf(second, month, first)), zoned };
  }
  if (words.length > 0 || digits.length !== 3 || digits[1].length > 2) return null;
  if (yearLeads) return { ms: ms + midnightOf(first, second, third), zoned };
  if (first > 99 || ![2, 4].includes(digits[2].length)) return null;
  return { ms, zoned, parts: [first, second, third], separator: /[^\d\s]/.exec(text)?.[0] };
}

function readAnySpelling(original: string): Spelled | null {
  const text = original
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^['[]|\s*\([^()]*\)$|\[[a-z][\w/+-]*\]$|\]$/g, '')
    .replace(/[年月년월]\s*/g, '-')
    .replace(/[日일]/, ' ')
    .replace('\u2212', '-')
    .replace(
      COMPACT,
      (_, year, month, day, hour, minute, second = '00') => `${year}-${month}-${day} ${hour}:${minute}:${second}`,
    )
    .replace(
      /(?<=\d{2}[ t-])(\d\d?)\.(\d\d)(?:\.(\d\d))?(?=$|[.,z+ ])/,
      (_, hour, minute, second = '00') => `${hour}:${minute}:${second}`,
    );
  const clock = CLOCK.exec(text);
  if (!clock) return readDay(text, 0, false);
  return readDay(text.replace(clock[0], ' '), readClock(clock), clock[6] !== undefined);
}

function digitsAt(text: string, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) value = value * 10 + text.charCodeAt(at) - 48;
  return value;
}

const POWERS_OF_TEN = Array.from({ length: 10 }, (_, digits) => 10 ** digits);

/** Most logs have only this spelling, so it is read by position. */
function readIso(text: string): Spelled {
  const { length } = text;
  const sign = length < 25 ? 0 : text[length - 6] === '+' ? 1 : text[length - 6] === '-' ? -1 : 0;
  const end = length - (sign !== 0 ? 6 : text[length - 1] === 'Z' ? 1 : 0);
  const fraction = end > 20 ? digitsAt(text, 20, end) / POWERS_OF_TEN[end - 20] : 0;
  const offsetMinutes = sign && sign * (digitsAt(text, end + 1, end + 3) * 60 + digitsAt(text, end + 4, end + 6));
  const midnight = midnightOf(digitsAt(text, 0, 4), digitsAt(text, 5, 7), digitsAt(text, 8, 10));
  const clock = clockMs(digitsAt(text, 11, 13), digitsAt(text, 14, 16), digitsAt(text, 17, 19) + fraction);
  return { ms: midnight + clock - offsetMinutes * 60_000, zoned: end < length };
}

const DATE_LETTERS_MAX = 100;

/** Null when the text is no date, or one that does not exist. */
export function readDate(text: string): Spelled | null {
  const spelled = ISO.test(text) ? readIso(text) : text.length <= DATE_LETTERS_MAX && readAnySpelling(text.trim());
  return spelled && !Number.isNaN(spelled.ms) ? spelled : null;
}
