// Anyone may ask for health and metrics, so the store is asked at most once a second however many do.
import { type HttpReply, jsonReply } from '@poly-lang/core';
import type { Status } from '@poly-lang/run';

const [FRESH_MS, PATIENCE_MS] = [1000, 2000];

/** Gives null while the store fails, or is too slow to answer. */
export function watchStatus(read: () => Promise<Status>): () => Promise<Status | null> {
  let latest: Promise<Status | null> = Promise.resolve(null);
  let staleAt = 0;
  return () => {
    if (performance.now() < staleAt) return latest;
    staleAt = Number.POSITIVE_INFINITY;
    latest = new Promise((resolve) => {
      const deadline = setTimeout(resolve, PATIENCE_MS, null);
      read()
        .then(resolve, () => resolve(null))
        .finally(() => {
          clearTimeout(deadline);
          staleAt = performance.now() + FRESH_MS;
        });
    });
    return latest;
  };
}

/** A hold is 200: the server still takes steps, and to restart it would lift nothing. */
export function healthReply(status: Status | null, build: string): HttpReply {
  if (!status) return jsonReply(503, { status: 'down', build, message: 'The store cannot be reached.' });
  if (status.hold === null) return jsonReply(200, { status: 'ok', build });
  const message = "No effect is sent until a person has reconciled the store. The server's log says why.";
  return jsonReply(200, { status: 'held', build, message });
}
