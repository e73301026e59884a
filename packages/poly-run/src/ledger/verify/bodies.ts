// Each body is as its id says, or a person erased it.
import { RuntimeError } from '../../errors.ts';
import { readBody } from '../../kernel/bodies.ts';
import type { Stored } from '../../store/database.ts';
import type { BodyRow } from '../../store/rows.ts';
import type { LedgerEvent, StepEvent } from '../events.ts';
import { parsed, storedPages } from '../snapshot.ts';
import type { Audit } from './audit.ts';

async function flawOf(
  { database, session }: Audit,
  { id, body }: Stored,
  erased: ReadonlySet<string>,
): Promise<string | undefined> {
  const isErased = parsed<BodyRow>(body)?.erasedAt !== null;
  try {
    const isKept = (await readBody({ database: { ...database, reader: session } }, id)) !== undefined;
    if (erased.has(id)) return isErased && !isKept ? undefined : 'was erased, and is back';
    return isKept && !isErased ? undefined : 'is gone, and no person signed its erasure';
  } catch (error) {
    if (error instanceof RuntimeError) throw error;
    return 'was changed: its bytes, source, audience or owner';
  }
}

export async function checkBodies(audit: Audit, erased: ReadonlySet<string>): Promise<void> {
  for await (const page of storedPages(audit.session, 'bodies')) {
    for (const row of page) {
      const flaw = await flawOf(audit, row, erased);
      if (flaw) audit.find({ kind: 'body', message: `the body ${row.id} ${flaw}` });
    }
  }
}

const NONE_STORED = (): boolean => false;

/** Which of the bodies that a step names were stored when it was taken. */
export async function storedAt({ session }: Audit, event: LedgerEvent & StepEvent): Promise<(body: string) => boolean> {
  const named = JSON.stringify([event.data, event.claims]).match(/(?<=")[\da-f]{64}(?=")/g);
  if (!named) return NONE_STORED;
  const rows = await session.byId('poly_bodies', named, false);
  const stored = rows.filter(({ body }) => {
    const { createdAt = 0, erasedAt = null } = parsed<BodyRow>(body) ?? {};
    // Within one millisecond, only the step knows which came first.
    if (erasedAt === event.at) return event.rejectReason !== 'content-missing';
    return createdAt <= event.at && (erasedAt === null || event.at < erasedAt);
  });
  return (body) => stored.some(({ id }) => id === body);
}
