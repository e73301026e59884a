import { randomUUID } from 'node:crypto';
import { Failure } from '@poly-lang/core';
import type { Database, Session } from './database.ts';
import type { Rules } from './rows.ts';
import { STORE_FORMAT, schemaFor } from './schema.ts';

/** Null for a database that holds no store. It writes nothing, so a newer store is refused untouched. */
export async function readRules(database: Database, session: Session = database.reader): Promise<Rules | null> {
  const tables = await database.tables(session);
  if (tables.length === 0) return null;
  const [store] = tables.includes('poly_store')
    ? await session.all<{ format: number; rules: string }>('SELECT * FROM poly_store')
    : [];
  if (!store) throw new Failure(`The store ${database.address} has lost its poly_store. Restore it from a backup.`);
  if (store.format !== STORE_FORMAT) {
    throw new Failure(
      `The store ${database.address} has format ${store.format}, and this Poly reads format ${STORE_FORMAT}. ` +
        'It was left untouched. Use the newer Poly that wrote it.',
    );
  }
  return JSON.parse(store.rules) as Rules;
}

async function createStore(database: Database, session: Session, project: string): Promise<Rules> {
  const rules: Rules = { project, id: randomUUID(), epoch: randomUUID(), reconciled: [], hold: null, oncePer: [] };
  for (const statement of schemaFor(database.dialect)) await session.run(statement);
  await session.run('INSERT INTO poly_store VALUES ($1, $2)', [STORE_FORMAT, JSON.stringify(rules)]);
  return rules;
}

export function refuseOtherProject({ address }: Database, rules: Rules, project: string): void {
  if (rules.project === project) return;
  throw new Failure(
    `The store ${address} belongs to the project ${rules.project}, and this is ${project}. Give each its own store.`,
  );
}

/** Makes the tables if there are none. */
export async function openStore(database: Database, project: string): Promise<void> {
  const found = await readRules(database);
  if (found) refuseOtherProject(database, found, project);
  await database.prepare();
  if (found) return;
  const rules = await database.transaction(
    'exclusive',
    async (session) => (await readRules(database, session)) ?? createStore(database, session, project),
  );
  refuseOtherProject(database, rules, project);
}
