// Erasing bodies. The ledger holds only their ids, which are salted, so it is not touched and tells nothing of them.
import { Failure, type Json } from '@poly-lang/core';
import { digestOf } from '@poly-lang/trust';
import type { Context } from '../kernel/context.ts';
import { isBodyId } from '../kernel/ids.ts';
import { pagesOf } from '../store/read.ts';
import type { BodyRow } from '../store/rows.ts';
import type { Work } from '../store/work.ts';

/** What the person signs. It names no owner, since it is kept for ever. */
export interface Erasure {
  readonly store: string;
  readonly bodies: readonly string[];
}

async function bodyNamed(work: Work, id: string): Promise<BodyRow> {
  const body = isBodyId(id) ? await work.get('bodies', id) : undefined;
  if (body) return body;
  throw new Failure(
    `There is no body ${JSON.stringify(id.slice(0, 100))}, and nothing was erased. Use the 64 digits of a \`Content\`, or \`--owner\`.`,
  );
}

/** The bodies that are meant, erased already or not. */
export function proposeErasure(
  context: Context,
  { ids, owner }: { readonly ids: readonly string[]; readonly owner?: string },
): Promise<{ readonly erasure: Erasure; readonly bodies: readonly BodyRow[] }> {
  return context.look(async (work) => {
    const bodies = new Map<string, BodyRow>();
    for (const id of ids) bodies.set(id, await bodyNamed(work, id));
    if (owner !== undefined) {
      for await (const page of pagesOf(work.session, 'bodies'))
        for (const body of page) if (body.owner === owner) bodies.set(body.id, body);
    }
    const kept = [...bodies.values()].filter(({ erasedAt }) => erasedAt === null).map(({ id }) => id);
    return { erasure: { store: work.rules.id, bodies: kept }, bodies: [...bodies.values()] };
  });
}

/** `envelope` is a person's signature over `erasure`, which the caller has verified. The caller also scrubs. */
export function eraseBodies({ committer }: Context, { bodies }: Erasure, envelope: Json): Promise<void> {
  async function run(work: Work): Promise<void> {
    const id = digestOf(envelope);
    if (!(await work.get('records', id))) work.put('records', { id, type: 'resolution', envelope, storedAt: work.now });
    await work.prefetch('bodies', bodies);
    for (const each of bodies) {
      const body = await bodyNamed(work, each);
      work.put('bodies', { ...body, erasedAt: body.erasedAt ?? work.now });
    }
    // Unread, since together they could be gigabytes.
    await work.session.remove('poly_bytes', 'id', bodies);
  }
  // Exclusive, so that every step is either before `erasedAt` or sees it.
  return committer.alone('exclusive', { name: 'body', instances: [], run });
}
