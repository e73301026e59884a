// Anyone may ask for health and metrics, so the store is asked at most once a second however many do.
import { type HttpReply, jsonReply } from '@poly-lang/core';
import type { Status } from '@poly-lang/run';

const [FRESH_MS, PATIENCE_MS] = [1000, 2000];

/** Gives null while the store fails, or is too slow to answer. A result stays fresh for `restFactor` times as long as it took, too. */
export function watchStatus<Result>(read: () => Promise<Result>, restFactor = 0): () => Promise<Result | null> {
  let latest: Promise<Result | null> = Promise.resolve(null);
  let staleAt = 0;
  return () => {
    if (performance.now() < staleAt) return latest;
    staleAt = Number.POSITIVE_INFINITY;
    latest = new Promise((resolve) => {
      const startedAt = performance.now();
      const deadline = setTimeout(resolve, PATIENCE_MS, null);
      read()
        .then(
          (result) => {
            latest = Promise.resolve(result);
            resolve(result);
          },
          () => resolve(null),
        )
        .finally(() => {
          clearTimeout(deadline);
          staleAt = performance.now() + Math.max(FRESH_MS, restFactor * (performance.now() - startedAt));
        });
    });
    return latest;
  };
}

/** A hold is 200: the server still takes steps, and to restart it would lift nothing. */
export function healthReply(status: Status | null, build: string): HttpReply {
  if (!status) return jsonReply(503, { status: 'down', build, message: 'The store cannot be reached.' });
  // Anyone may ask, so it does not say who paused, or in what words.
  const reasons = status.holds.map(
    ({ kind, cause }) =>
      `${kind ?? 'Every kind'} is ${cause === 'paused' ? 'paused by a person' : 'held, since its target answered HTTP 401'}.`,
  );
  if (status.hold !== null)
    reasons.unshift("No effect is sent until a person has reconciled the store. The server's log says why.");
  return jsonReply(
    200,
    reasons.length > 0 ? { status: 'held', build, message: reasons.join(' ') } : { status: 'ok', build },
  );
}
