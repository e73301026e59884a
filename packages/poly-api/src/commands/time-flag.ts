import { UsageError } from '@poly-lang/core';

/** A time of day needs its zone, so that it means the same on every computer. */
export function timeOf(flag: string, text: string): number {
  const [, day] = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/.exec(text) ?? [];
  const ms = Date.parse(text.replace(' ', 'T'));
  // `Date` takes the 30th of February for a day in March.
  if (day && !Number.isNaN(ms) && new Date(day).toJSON()?.startsWith(day)) return ms;
  throw new UsageError(
    `\`--${flag}\` takes a day or a time with its zone, as in 2031-01-31 or 2031-01-31T17:00Z, not \`${text}\`.`,
  );
}
