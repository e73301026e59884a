// Holds each chain to every head that a root has signed or a commit has listed. The last head alone would not do: a
// worker signs whatever chain it finds, and an editor may have been there first.
import type { Head } from '../events.ts';
import { PAGE_ROWS, paged, parsed } from '../snapshot.ts';
import type { Audit } from './audit.ts';

const HEADS_PER_QUERY = 200;

const WANTED = Array.from(
  { length: HEADS_PER_QUERY },
  (_, at) => `(${at}, CAST($${2 * at + 1} AS text), CAST($${2 * at + 2} AS bigint))`,
);
const LOOK_UP = `WITH wanted (n, id, place) AS (VALUES ${WANTED}) SELECT
  (SELECT hash FROM poly_events WHERE instance = wanted.id AND position = wanted.place) AS hash FROM wanted ORDER BY n`;

const isHead = (head: unknown): head is Head =>
  Array.isArray(head) &&
  head.length === 3 &&
  /^[\da-f]{32}$/.test(String(head[0])) &&
  Number.isSafeInteger(head[1]) &&
  typeof head[2] === 'string';

export function headsIn(text: string): Head[] | undefined {
  const heads = parsed(text);
  return Array.isArray(heads) && heads.length > 0 && heads.every(isHead) ? heads : undefined;
}

export interface HeadCheck {
  /** `root` is null for heads that are waiting for one, and those come last. */
  add(heads: readonly Head[], root: number | null): Promise<void>;
  /** Gives the number of events that are newer than the last root. */
  finish(): Promise<number>;
}

export function checkHeads({ session, find, findings }: Audit): HeadCheck {
  /** For each instance, the last position that a root signs, and that a commit lists. */
  const [sealed, listed] = [new Map<string, number>(), new Map<string, number>()];
  let waiting: { readonly head: Head; readonly root: number | null; readonly since: number }[] = [];
  // The chain itself has shown more exactly what happened to these.
  const named = new Set(
    findings.flatMap(({ kind, instance }) => (kind === 'dropped' || kind === 'reordered' ? [instance] : [])),
  );

  async function findLost(instance: string, position: number, witness: string): Promise<void> {
    const sql = 'SELECT max(position) AS last FROM poly_events WHERE instance = $1';
    const [{ last }] = await session.all<{ last: number | null }>(sql, [instance]);
    if (last === null) return find({ kind: 'removed', instance, message: `its events are all gone, and ${witness}` });
    const message = `its events end at ${last}, and ${witness}: events were cut off, or dropped from the middle`;
    if (last < position) find({ kind: 'truncated', instance, position: last, message });
  }

  async function flush(): Promise<void> {
    const due = waiting;
    waiting = [];
    const params = WANTED.flatMap((_, at) => [due[at]?.head[0] ?? '', due[at]?.head[1] ?? 0]);
    const found = await session.all<{ hash: string | null }>(LOOK_UP, params);
    for (const [at, { head, root, since }] of due.entries()) {
      const [instance, position, hash] = head;
      if (found[at].hash === hash || named.has(instance)) continue;
      const who = root === null ? 'its commit listed' : `root ${root} signed`;
      const which = since + 1 >= position ? 'it was' : `an event from ${since + 1} to ${position} was`;
      if (found[at].hash === null) await findLost(instance, position, `${who} event ${position}`);
      else
        find({ kind: 'edited', instance, position, message: `${who} another hash: ${which} edited, moved or dropped` });
    }
  }

  async function countUnsealed(): Promise<number> {
    const sql = `SELECT instance, max(position) AS last FROM poly_events WHERE instance > $1
      GROUP BY instance ORDER BY instance LIMIT ${PAGE_ROWS}`;
    let count = 0;
    for await (const page of paged<{ instance: string; last: number }>((row) =>
      session.all(sql, [row?.instance ?? '']),
    )) {
      for (const { instance, last } of page) {
        count += Math.max(0, last - (sealed.get(instance) ?? 0));
        const position = Math.max(sealed.get(instance) ?? 0, listed.get(instance) ?? 0) + 1;
        const message = 'no root signs it, and no commit lists it: it was added, or its root was dropped';
        if (last >= position) find({ kind: 'added', instance, position, message });
      }
    }
    return count;
  }

  return {
    async add(heads, root) {
      const positions = root === null ? listed : sealed;
      for (const head of heads) {
        const [instance, position] = head;
        const since = listed.get(instance) ?? sealed.get(instance) ?? 0;
        positions.set(instance, Math.max(since, position));
        if (waiting.push({ head, root, since }) === HEADS_PER_QUERY) await flush();
      }
    },
    async finish() {
      await flush();
      return countUnsealed();
    },
  };
}
