// A model may repeat anything that it has read, so what a decision stores is as private and as old as all its inputs.
import { contentsIn } from '../effects/contents.ts';
import type { Permit } from '../kernel/outbox.ts';
import type { Database } from '../store/database.ts';
import { readRow } from '../store/read.ts';
import type { BodyRow } from '../store/rows.ts';

type Marks = NonNullable<BodyRow['inherits']>;

/** A body's own marks, and those that it inherits. */
export function marksOf({ audience, owner, createdAt, inherits }: BodyRow): Marks {
  return {
    classes: [audience ?? [], inherits?.classes ?? []].flat(),
    owners: [owner ?? [], inherits?.owners ?? []].flat(),
    since: inherits?.since ?? createdAt,
  };
}

/** Undefined for a plain effect, and for a decision that is given no body. */
export async function inheritance({ reader }: Database, { effect, intent }: Permit): Promise<Marks | undefined> {
  if (!effect.kind.startsWith('decision.')) return undefined;
  const inputs: Marks[] = [];
  for (const id of new Set(contentsIn(effect.params, intent.data))) {
    const row = await readRow(reader, 'bodies', id);
    if (!row) throw new Error(`the store has lost the body ${id}`);
    inputs.push(marksOf(row));
  }
  if (inputs.length === 0) return undefined;
  return {
    classes: [...new Set(inputs.flatMap(({ classes }) => classes))],
    owners: [...new Set(inputs.flatMap(({ owners }) => owners))],
    since: Math.min(...inputs.map(({ since }) => since)),
  };
}
