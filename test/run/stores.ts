import { join } from 'node:path';
import { afterAll, beforeAll, describe } from 'vitest';
import { type Postgres, postgresProgram, startPostgres } from '../../tools/postgres.ts';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { folderWith } from '../cli.ts';

/** The suite gets a function that gives the running server. */
export function onPostgres(name, suite) {
  describeWith([postgresProgram('initdb')], `${name} on PostgreSQL`, () => {
    let server: Postgres;
    beforeAll(async () => {
      server = await startPostgres();
    });
    afterAll(() => server?.stop());
    suite(() => server);
  });
}

/** One suite on both stores. Inside a test, `newStore()` gives the `store` option of an empty one. */
export function onBothStores(name, suite) {
  describe(`${name} on SQLite`, () => suite({ dialect: 'sqlite', newStore: () => join(folderWith({}), 'store.db') }));
  onPostgres(name, (server) => suite({ dialect: 'postgres', server, newStore: () => server().createDatabase() }));
}
