// Waiting for what any process commits. The store is polled, and this process's own commits cut the wait short.
import type { JsonObject } from '@poly-lang/core';
import { closedError } from '../errors.ts';
import type { Database } from '../store/database.ts';
import { placeOf, readFeed } from './feed.ts';
import type { FeedEvent } from './feed-event.ts';
import { createWaits, POLL_MS, type Reached } from './waits.ts';

export interface Watcher {
  waitFor(id: string, fits: (state: JsonObject) => unknown, timeoutMs: number, signal?: AbortSignal): Promise<Reached>;
  events(after: unknown, follow: boolean, signal?: AbortSignal): AsyncGenerator<FeedEvent, void, undefined>;
  /** This process has committed an event of the instance. */
  wake(instance: string): void;
  close(): void;
}

/** `store` is first asked at the first call, so that a watcher can be made before its kernel. */
export function createWatcher(store: () => Database): Watcher {
  const waits = createWaits(store);
  const sleepers = new Set<() => void>();
  let [isClosed, wakings] = [false, 0];

  const rest = (signal?: AbortSignal): Promise<void> =>
    new Promise((resume) => {
      const timer = setTimeout(rouse, POLL_MS);
      function rouse(): void {
        clearTimeout(timer);
        sleepers.delete(rouse);
        signal?.removeEventListener('abort', rouse);
        resume();
      }
      sleepers.add(rouse);
      signal?.addEventListener('abort', rouse);
    });

  async function* stream(
    after: string | null,
    follow: boolean,
    signal?: AbortSignal,
  ): AsyncGenerator<FeedEvent, void, undefined> {
    let cursor = after;
    for (signal?.throwIfAborted(); !isClosed; signal?.throwIfAborted()) {
      const wakingsBefore = wakings;
      const page = await readFeed(store(), cursor).catch((error: unknown) => {
        if (isClosed) return [];
        throw error;
      });
      for (const event of page) {
        signal?.throwIfAborted();
        if (isClosed) break;
        cursor = event.cursor;
        yield event;
      }
      if (page.length > 0 || isClosed) continue;
      if (!follow) return;
      if (wakings === wakingsBefore && !signal?.aborted) await rest(signal);
    }
    // To end quietly would say that there were no more.
    if (!follow) throw closedError();
  }

  return {
    waitFor: (...wait) => (isClosed ? Promise.reject(closedError()) : waits.add(...wait)),
    events(after, follow, signal) {
      if (isClosed) throw closedError();
      if (after === undefined || after === null) return stream(null, follow, signal);
      placeOf(after);
      return stream(after as string, follow, signal);
    },
    wake(instance) {
      wakings++;
      waits.wake(instance);
      if (sleepers.size > 0) for (const rouse of sleepers) rouse();
    },
    close() {
      isClosed = true;
      waits.close();
      for (const rouse of sleepers) rouse();
    },
  };
}
