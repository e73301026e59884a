// `waitFor`. States are read from the ledger, so one that lasts less than a poll is still seen, and all waits share one poll.
import { type JsonObject, messageOf, showDuration } from '@poly-lang/core';
import { RuntimeError } from '../errors.ts';
import { isInstanceId, noInstance } from '../kernel/ids.ts';
import { readEvents } from '../kernel/views.ts';
import type { Database } from '../store/database.ts';
import type { InstanceRow } from '../store/rows.ts';
import { TIMER_MAX_MS } from '../store/time.ts';

export const POLL_MS = 50;
const [PAGE_EVENTS, FIRST_LOOK_MS] = [1000, 1000];

export interface Reached {
  readonly seq: number;
  readonly state: JsonObject;
}

interface Wait {
  /** Where in the instance's chain it has looked up to. Undefined before the first look. */
  seen?: { readonly position: number; readonly seq: number };
  /** Ends the wait if the state fits. */
  offer(reached: Reached): void;
  fail(error: unknown): void;
}

export interface Waits {
  add(id: string, fits: (state: JsonObject) => unknown, timeoutMs: number, signal?: AbortSignal): Promise<Reached>;
  wake(instance: string): void;
  close(): void;
}

async function catchUp(database: Database, row: InstanceRow, waits: ReadonlySet<Wait>): Promise<void> {
  const earliest = (): number =>
    [...waits].reduce((least, { seen }) => Math.min(least, seen?.position ?? least), row.position);
  for (let after = earliest(); after < row.position; after = Math.max(after + PAGE_EVENTS, earliest())) {
    for (const event of await readEvents(database, row.id, { after, limit: PAGE_EVENTS })) {
      for (const wait of waits) {
        if (!wait.seen || wait.seen.position >= event.position) continue;
        wait.seen = { position: event.position, seq: event.type === 'step' ? event.seq : wait.seen.seq };
        if ('state' in event && event.state) wait.offer({ seq: wait.seen.seq, state: event.state });
      }
    }
  }
}

export function createWaits(store: () => Database): Waits {
  const waiting = new Map<string, Set<Wait>>();
  /** Those to look at without waiting for the poll. */
  const moved = new Set<string>();
  let [isLooking, polledAt] = [false, 0];
  let rouse = (): void => {};
  /** Why the last look failed. A wait outlasts a store that is down for a while. */
  let trouble: string | undefined;

  async function look(ids: readonly string[]): Promise<void> {
    // One that comes during the read must not be shown a state from before it came.
    const asked = new Map(ids.map((id) => [id, [...(waiting.get(id) ?? [])]]));
    const found = await store().reader.byId('poly_instances', ids, false);
    const rows = new Map(found.map(({ id, body }) => [id, JSON.parse(body) as InstanceRow]));
    for (const [id, waits] of asked) {
      const row = rows.get(id);
      for (const wait of waits) {
        if (!row) wait.fail(noInstance(id));
        else if (!wait.seen) {
          wait.seen = { position: row.position, seq: row.seq };
          wait.offer({ seq: row.seq, state: row.state });
        }
      }
    }
    for (const [id, row] of rows) await catchUp(store(), row, waiting.get(id) ?? new Set());
  }

  async function keepLooking(): Promise<void> {
    isLooking = true;
    while (waiting.size > 0) {
      const isPoll = performance.now() - polledAt >= POLL_MS;
      const ids = [...(isPoll ? waiting.keys() : moved)];
      moved.clear();
      try {
        if (ids.length > 0) await look(ids);
        if (ids.length > 0) trouble = undefined;
      } catch (error) {
        trouble = messageOf(error);
      }
      if (isPoll) polledAt = performance.now();
      if (moved.size > 0 || waiting.size === 0) continue;
      await new Promise<void>((resume) => {
        const timer = setTimeout(resume, Math.max(1, polledAt + POLL_MS - performance.now()));
        rouse = () => resume(clearTimeout(timer));
      });
    }
    isLooking = false;
  }

  function wake(id: string): void {
    if (!waiting.has(id)) return;
    moved.add(id);
    rouse();
  }

  function timedOut(id: string, timeoutMs: number, { seen }: Wait): RuntimeError {
    const last =
      trouble ??
      (seen ? `It is at step ${seen.seq}; \`get\` shows what it is waiting for.` : 'The store has not answered.');
    return new RuntimeError(
      'timeout',
      `The instance ${id} reached no state that fits within ${showDuration(timeoutMs)}. ${last}`,
    );
  }

  const add: Waits['add'] = (id, fits, timeoutMs, signal) =>
    new Promise((resolve, reject) => {
      if (!isInstanceId(id)) throw noInstance(id);
      signal?.throwIfAborted();
      const waits = waiting.get(id) ?? new Set();
      let timer: NodeJS.Timeout | undefined;
      const abort = (): void => wait.fail(signal?.reason);
      function end(): void {
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        if (waits.delete(wait) && waits.size === 0) waiting.delete(id);
        if (waiting.size === 0) rouse();
      }
      /** However short the time is, the present state gets its look. */
      function expireIn(ms: number, graceMs: number): void {
        timer = setTimeout(
          () => {
            if (ms > TIMER_MAX_MS) expireIn(ms - TIMER_MAX_MS, graceMs);
            else if (!wait.seen && !trouble && graceMs > 0) expireIn(POLL_MS, graceMs - POLL_MS);
            else wait.fail(timedOut(id, timeoutMs, wait));
          },
          Math.min(ms, TIMER_MAX_MS),
        );
      }
      const wait: Wait = {
        offer({ seq, state }) {
          if (!waits.has(wait)) return;
          try {
            const reached = { seq, state: structuredClone(state) };
            const verdict = fits(reached.state);
            // A promise is truthy, so every state would fit.
            if (verdict instanceof Promise) {
              verdict.catch(() => {});
              throw new RuntimeError(
                'bad-request',
                'The predicate of `waitFor` gave a promise. It must answer at once.',
              );
            }
            if (!verdict) return;
            end();
            resolve(reached);
          } catch (error) {
            wait.fail(error);
          }
        },
        fail(error) {
          end();
          reject(error);
        },
      };
      waiting.set(id, waits.add(wait));
      signal?.addEventListener('abort', abort);
      expireIn(timeoutMs, FIRST_LOOK_MS);
      wake(id);
      if (!isLooking) void keepLooking();
    });

  function close(): void {
    for (const [id, waits] of waiting)
      for (const wait of waits)
        wait.fail(new RuntimeError('closed', `The runtime was closed while waiting for ${id}. Load it again.`));
  }
  return { add, wake, close };
}
