// What a host program passes to the library, which no compiler may have seen.
import { DURATION_UNITS_MS, didYouMean, UsageError } from '@poly-lang/core';
import { RuntimeError } from '@poly-lang/run';

/** A misspelt `actionId` or `store` that was passed over would pay twice, or in the wrong place. */
export function optionsOf<Options extends object>(
  call: string,
  given: Options | undefined,
  known: readonly (keyof Options & string)[],
): Partial<Options> {
  const fail = (message: string): Error =>
    call.startsWith('load') ? new UsageError(message) : new RuntimeError('bad-request', message);
  if (given === undefined) return {};
  if (typeof given !== 'object' || given === null)
    throw fail(`The options of \`${call}\` are an object, with any of: ${known.join(', ')}.`);
  const stray = Object.keys(given).find((name) => !(known as readonly string[]).includes(name));
  if (stray === undefined) return given;
  throw fail(
    `\`${call}\` has no option \`${stray}\`; ${didYouMean(stray, known) ?? `use any of: ${known.join(', ')}.`}`,
  );
}

/** Milliseconds, or a time as a program writes it. */
export function millisecondsOf(what: string, given: unknown): number {
  const [, count, unit] = (typeof given === 'string' && /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(given)) || [];
  const ms = typeof given === 'number' ? given : Number(count) * (DURATION_UNITS_MS.get(unit) ?? Number.NaN);
  if (ms >= 0) return Math.round(ms);
  throw new RuntimeError(
    'bad-request',
    `${what} must be a number of milliseconds, 0 or more, or a time such as '30s', '5m', '2h' or '7d'.`,
  );
}

export function signalOf(given: unknown): AbortSignal | undefined {
  if (given === undefined || typeof (given as Partial<AbortSignal> | null)?.throwIfAborted === 'function')
    return given as AbortSignal | undefined;
  throw new RuntimeError('bad-request', '`signal` must be an AbortSignal.');
}
