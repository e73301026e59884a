// A store for tests: the same SQL, in a database that has no file and so only one connection.
import type { Engines } from '@poly-lang/pins/engine';
import { turns } from '../turns.ts';
import type { Database } from './database.ts';
import { linkTo, sqliteTables, within } from './sqlite.ts';

const ADDRESS = 'in memory';

/** Transactions take turns, and so does a read outside one. */
export function openInMemory({ DatabaseSync }: Engines['sqlite']): Database {
  const link = linkTo(new DatabaseSync(':memory:'), ADDRESS);
  const { connection, session } = link;
  const inTurn = turns();
  connection.exec('PRAGMA temp_store = MEMORY');
  return {
    dialect: 'sqlite',
    address: ADDRESS,
    clockSql: null,
    reader: {
      ...session,
      all: (sql, params) => inTurn(() => session.all(sql, params)),
      byId: (table, ids) => inTurn(() => session.byId(table, ids, false)),
    },
    transaction: (_, work) => inTurn(() => within(link, 'BEGIN', work)),
    tables: sqliteTables,
    async prepare() {},
    async scrub() {},
    close: () => inTurn(async () => void (connection.isOpen && connection.close())),
  };
}
