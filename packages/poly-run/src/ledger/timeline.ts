// One instance's events, for a person to read.
import { Failure } from '@poly-lang/core';
import { noInstance } from '../kernel/ids.ts';
import type { LedgerEvent } from './events.ts';
import { chainPages, readable, type Snapshot } from './snapshot.ts';

export interface Timeline {
  readonly instance: string;
  readonly events: readonly (LedgerEvent & { readonly hash: string })[];
  /** The position after which more events follow, or null. */
  readonly next: number | null;
}

export async function instanceStarting({ session }: Pick<Snapshot, 'session'>, given: string): Promise<string> {
  const start = given.toLowerCase();
  const sql = 'SELECT id FROM poly_instances WHERE id >= $1 AND id < $2 ORDER BY id LIMIT 2';
  const found = /^[\da-f]{1,32}$/.test(start) ? await session.all<{ id: string }>(sql, [start, `${start}g`]) : [];
  if (found.length === 0) throw noInstance(given);
  if (found.length > 1) throw new Failure(`Several instances start with ${start}. Give more of the id.`);
  return found[0].id;
}

/** `given` is an id, or the start of just one. */
export async function readTimeline(
  snapshot: Snapshot,
  given: string,
  { after, limit }: { readonly after: number; readonly limit: number },
): Promise<Timeline> {
  const instance = await instanceStarting(snapshot, given);
  const events: Timeline['events'][number][] = [];
  for await (const page of chainPages(snapshot.session, instance, after)) {
    for (const { position, hash, body } of page) {
      if (events.length === limit) return { instance, events, next: position - 1 };
      events.push({ ...readable<LedgerEvent>(body, `Event ${position} of ${instance}`), hash });
    }
  }
  return { instance, events, next: null };
}
