// The store on PostgreSQL, for many processes and machines. Row locks and constraints settle every race.
import { UsageError } from '@poly-lang/core';
import {
  type Cell,
  Conflict,
  type Database,
  type Mode,
  messageOf,
  RuntimeError,
  type Session,
  type Stored,
} from '@poly-lang/run';
import pg from 'pg';

const [CONNECTIONS_PER_POOL_MAX, CONNECT_TIMEOUT_MS] = [4, 10_000];
/** A connection that is silent for longer is given up. `query_timeout` in the URL changes the first. */
const [ANSWER_MAX_MS, MAINTENANCE_MAX_MS] = [60_000, 3_600_000];
/** The locks of a worker that is paused inside a transaction are taken from it after this long. */
const PAUSE_MAX_MS = 10_000;
/** "poly" in ASCII, and the schema: the advisory lock that an exclusive transaction takes from all others. */
const LOCK = "1886350457, hashtext(coalesce(current_schema(), ''))";
const BIGINT = 20;
/** A unique violation, a serialization failure and a deadlock. */
const RACES = ['23505', '40001', '40P01'];

const writing = (lock: string): string =>
  `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ${PAUSE_MAX_MS};
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
  SELECT ${lock}(${LOCK})`;

const BEGIN: Readonly<Record<Mode, string>> = {
  shared: writing('pg_advisory_xact_lock_shared'),
  exclusive: writing('pg_advisory_xact_lock'),
  snapshot: 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY',
};

/** The URL may hold a password, so it is never quoted. */
function addressOf(url: string): string {
  try {
    const { host, port, database } = new pg.Client({ connectionString: url });
    return `postgres://${host}:${port}/${database}`;
  } catch {
    throw new UsageError(
      "The store's URL cannot be read. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded.",
    );
  }
}

function adviceFor(code: string): string {
  if (code === '3D000') return 'Create the database first; Poly makes its tables.';
  if (code.startsWith('28')) return 'Check the user and the password.';
  if (code === '42501') return 'Give the user the right to create and write tables there.';
  if (code === '53100') return 'See that its disk has space; nothing that was acknowledged is lost.';
  return 'See that the server is running and can be reached.';
}

function poolFor(url: string): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    max: CONNECTIONS_PER_POOL_MAX,
    query_timeout: ANSWER_MAX_MS,
    // A silent server never ends its side of a connection, and that must not keep the process alive.
    allowExitOnIdle: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: PAUSE_MAX_MS,
    fallback_application_name: 'poly',
    types: {
      getTypeParser: (oid: number) => (oid === BIGINT ? Number : pg.types.getTypeParser(oid)),
    } as pg.CustomTypesConfig,
  });
  // A connection that breaks fails its next query. Without listeners it would end the process too.
  return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
}

export function openPostgres(url: string): Database {
  const address = addressOf(url);
  // Apart, so that a flood of reads cannot keep a step, an answer or a lease from its commit.
  const [reads, writes] = [poolFor(url), poolFor(url)];

  function failure(error: unknown, more = ''): Error {
    const { code = '' } = error as { code?: string };
    if (RACES.includes(code)) return new Conflict();
    return new RuntimeError(
      'unavailable',
      `The store ${address} failed: ${messageOf(error) || code}. ${more}${adviceFor(code)}`,
    );
  }

  function translate(error: unknown): never {
    throw failure(error);
  }

  function sessionOn(client: pg.Pool | pg.PoolClient, timeoutMs?: number): Session {
    const query = (text: string, values: readonly unknown[] = []) =>
      client.query({ text, values: [...values], query_timeout: timeoutMs } as pg.QueryConfig).catch(translate);
    const run = async (sql: string, values?: readonly unknown[]): Promise<number> =>
      (await query(sql, values)).rowCount ?? 0;
    return {
      all: async <Row>(sql: string, params?: readonly Cell[]) => (await query(sql, params)).rows as Row[],
      run,
      async byId(table, ids, lock) {
        const sql = `SELECT id, version, body FROM ${table} WHERE id = ANY($1)${lock ? ' ORDER BY id FOR UPDATE' : ''}`;
        return (await query(sql, [ids])).rows as Stored[];
      },
      insert({ table, columns, rows, onConflict = '' }) {
        const lists = columns.map(([, type], at) => `$${at + 1}::${type}[]`);
        const sql = `INSERT INTO ${table} (${columns.map(([name]) => name)}) SELECT * FROM unnest(${lists}) ${onConflict}`;
        return run(
          sql,
          columns.map((_, at) => rows.map((row) => row[at])),
        );
      },
      remove: (table, column, values) => run(`DELETE FROM ${table} WHERE ${column} = ANY($1)`, [values]),
    };
  }

  async function transaction<Result>(mode: Mode, work: (session: Session) => Promise<Result>): Promise<Result> {
    const client = await (mode === 'snapshot' ? reads : writes).connect().catch(translate);
    try {
      await client.query(BEGIN[mode]).catch(translate);
      const result = await work(sessionOn(client, mode === 'exclusive' ? MAINTENANCE_MAX_MS : undefined));
      const { command } = await client.query('COMMIT').catch((error: unknown) => {
        throw failure(
          error,
          mode === 'snapshot' ? '' : 'It may have committed, so repeat a step only with its actionId. ',
        );
      });
      // That is the answer where some statement failed, and the failure was swallowed.
      if (command !== 'COMMIT') translate(new Error('the transaction was rolled back'));
      client.release();
      return result;
    } catch (error) {
      // After the store's own failure the connection may be silent, or lead to a server that is now a standby.
      if (error instanceof RuntimeError && error.code === 'unavailable') client.release(true);
      else
        await client.query('ROLLBACK').then(
          () => client.release(),
          () => client.release(true),
        );
      throw error;
    }
  }

  const reader = sessionOn(reads);
  return {
    dialect: 'postgres',
    address,
    clockSql: '(extract(epoch FROM clock_timestamp()) * 1000)::bigint',
    reader,
    transaction,
    async tables(session) {
      const sql =
        "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND starts_with(tablename, 'poly_')";
      return (await session.all<{ tablename: string }>(sql)).map(({ tablename }) => tablename);
    },
    async prepare() {},
    async scrub() {
      await sessionOn(writes, MAINTENANCE_MAX_MS).run('VACUUM poly_bytes');
    },
    async close() {
      await Promise.all([reads, writes].map((pool) => pool.ending || pool.end()));
    },
  };
}
