// What an HTTP status says of whether the target acted.
import type { StatusMeanings } from '@poly-lang/core';
import type { Answer } from './attempt.ts';
import type { Incoming } from './transport.ts';

/** Each may come from something in front of the target, or while an earlier attempt is still being worked on. */
const NO_ANSWER = [408, 409, 425, 429];

export function meaningOf(status: number, listed?: StatusMeanings): Answer['kind'] {
  if (listed?.inDoubt.includes(status)) return 'in-doubt';
  if (listed?.refused.includes(status)) return 'refused';
  if (listed?.retry?.includes(status)) return 'unsent';
  if (listed?.ok.includes(status)) return 'ok';
  if (status >= 200 && status < 300) return 'ok';
  return status >= 400 && status < 500 && !NO_ANSWER.includes(status) ? 'refused' : 'in-doubt';
}

/** A date is counted from the response's own, where it has one, since the two clocks may differ. */
export function retryAfterMs({ headers }: Incoming): number | undefined {
  const asked = headers['retry-after']?.trim() ?? '';
  if (/^\d{1,10}$/.test(asked)) return Number(asked) * 1000;
  const waitMs = asked.endsWith('GMT') ? Date.parse(asked) - (Date.parse(headers.date) || Date.now()) : 0;
  return waitMs > 0 ? waitMs : undefined;
}
