// Erasing bodies. The ledger holds only their ids, which are salted, so it is not touched and tells nothing of them.
import { Failure, type Json } from '@poly-lang/core';
import { digestOf } from '@poly-lang/trust';
import { marksOf } from '../gate/marks.ts';
import { isBodyId } from '../kernel/ids.ts';
import { type Boundary, createCommitter } from '../store/committer.ts';
import type { Database } from '../store/database.ts';
import { openStore } from '../store/open.ts';
import { pagesOf, readRow } from '../store/read.ts';
import type { BodyRow } from '../store/rows.ts';
import { storeTime } from '../store/time.ts';
import type { Work } from '../store/work.ts';
import type { Snapshot } from './snapshot.ts';

/** What the person signs. It names no owner, since it is kept for ever. */
export interface Erasure {
  readonly store: string;
  readonly bodies: readonly string[];
}

function noBody(id: string): Failure {
  return new Failure(
    `There is no body ${JSON.stringify(id.slice(0, 100))}, and nothing was erased. Use the 64 digits of a \`Content\`, or \`--owner\`.`,
  );
}

/** The bodies that are meant, erased already or not. */
export async function proposeErasure(
  { session, rules }: Snapshot,
  { ids, owner }: { readonly ids: readonly string[]; readonly owner?: string },
): Promise<{ readonly erasure: Erasure; readonly bodies: readonly BodyRow[] }> {
  const bodies = new Map<string, BodyRow>();
  for (const id of ids) {
    const body = isBodyId(id) ? await readRow(session, 'bodies', id) : undefined;
    if (!body) throw noBody(id);
    bodies.set(id, body);
  }
  if (owner !== undefined) {
    for await (const page of pagesOf(session, 'bodies'))
      for (const body of page) if (marksOf(body).owners.includes(owner)) bodies.set(body.id, body);
  }
  const kept = [...bodies.values()].filter(({ erasedAt }) => erasedAt === null).map(({ id }) => id);
  return { erasure: { store: rules.id, bodies: kept }, bodies: [...bodies.values()] };
}

/**
 * `envelope` is a person's signature over the erasure, which the caller has verified. The caller also scrubs.
 * It needs no kernel, which would put the project's present build in the store.
 */
export async function eraseBodies(
  database: Database,
  { bodies }: Erasure,
  envelope: Json,
  onBoundary: (boundary: Boundary) => void = () => {},
): Promise<void> {
  async function run(work: Work): Promise<void> {
    const id = digestOf(envelope);
    if (!(await work.get('records', id))) work.put('records', { id, type: 'resolution', envelope, storedAt: work.now });
    await work.prefetch('bodies', bodies);
    for (const each of bodies) {
      const body = await work.get('bodies', each);
      if (!body) throw noBody(each);
      work.put('bodies', { ...body, erasedAt: body.erasedAt ?? work.now });
    }
    // Unread, since together they could be gigabytes.
    await work.session.remove('poly_bytes', 'id', bodies);
  }
  // This migrates an older store, and has SQLite overwrite the bytes that it deletes.
  await openStore(database, (await storeTime(database).read(database.reader)).rules.project);
  const committer = createCommitter({ database, time: storeTime(database), onBoundary, onCommit() {} });
  // Exclusive, so that every step is either before `erasedAt` or sees it.
  await committer.alone('exclusive', { name: 'erase', instances: [], run });
}
