import { randomUUID } from 'node:crypto';
import { Failure } from '@poly-lang/core';
import { listOldTroubles } from '../operate/troubles.ts';
import type { Database, Session } from './database.ts';
import type { Rules } from './rules.ts';
import { STORE_FORMAT, schemaFor } from './schema.ts';

export interface StoreHeading {
  readonly format: number;
  readonly rules: Rules;
}

/** Null for a database that holds no store. It writes nothing, so a newer store is refused untouched. */
export async function readHeading(
  database: Database,
  session: Session = database.reader,
): Promise<StoreHeading | null> {
  const tables = await database.tables(session);
  if (tables.length === 0) return null;
  const [store] = tables.includes('poly_store')
    ? await session.all<{ format: number; rules: string }>('SELECT * FROM poly_store')
    : [];
  if (!store) throw new Failure(`The store ${database.address} has lost its poly_store. Restore it from a backup.`);
  if (!(store.format >= 1 && store.format <= STORE_FORMAT)) {
    throw new Failure(
      `The store ${database.address} has format ${store.format}, and this Poly reads formats up to ${STORE_FORMAT}. ` +
        'It was left untouched. Use the newer Poly that wrote it.',
    );
  }
  return { format: store.format, rules: JSON.parse(store.rules) as Rules };
}

async function createStore(database: Database, session: Session, project: string): Promise<void> {
  const rules: Rules = { project, id: randomUUID(), epoch: randomUUID(), reconciled: [], hold: null, oncePer: [] };
  for (const statement of schemaFor(database.dialect)) await session.run(statement);
  await session.run('INSERT INTO poly_store VALUES ($1, $2)', [STORE_FORMAT, JSON.stringify(rules)]);
}

export function refuseOtherProject({ address }: Database, rules: Rules, project: string): void {
  if (rules.project === project) return;
  throw new Failure(
    `The store ${address} belongs to the project ${rules.project}, and this is ${project}. Give each its own store.`,
  );
}

/** Makes the tables if there are none, and brings those of an older format up to date, in one transaction. */
export async function openStore(database: Database, project: string): Promise<void> {
  const found = await readHeading(database);
  if (found) refuseOtherProject(database, found.rules, project);
  await database.prepare();
  if (found?.format === STORE_FORMAT) return;
  await database.transaction('exclusive', async (session) => {
    const present = await readHeading(database, session);
    if (!present) return createStore(database, session, project);
    refuseOtherProject(database, present.rules, project);
    for (const statement of schemaFor(database.dialect, present.format)) await session.run(statement);
    if (present.format < 2) await listOldTroubles(session);
    await session.run('UPDATE poly_store SET format = $1', [STORE_FORMAT]);
  });
}
