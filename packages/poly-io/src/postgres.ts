// The store on PostgreSQL, for many processes and machines. Row locks and constraints settle every race. Whatever it
// sets is local to a transaction, since the connection may be the host program's, or a pooler's.
import { messageOf, UsageError } from '@poly-lang/core';
import { type Cell, Conflict, type Database, type Mode, RuntimeError, type Session, type Stored } from '@poly-lang/run';
import type { PostgresPool } from '@poly-lang/run/public';
import {
  borrowedConnections,
  type Connection,
  type Connections,
  ownConnections,
  placeIn,
} from './postgres/connections.ts';
import { quotedName, schemaNamed } from './postgres/schema-name.ts';

const MAINTENANCE_MAX_MS = 3_600_000;
/** The locks of a worker that is paused inside a transaction are taken from it after this long. */
const PAUSE_MAX_MS = 10_000;
/** "poly" in ASCII, and the schema: the advisory lock that an exclusive transaction takes from all others. */
const LOCK = "1886350457, hashtext(coalesce(current_schema(), ''))";
/** A unique violation, a serialization failure and a deadlock. */
const RACES = ['23505', '40001', '40P01'];

/** `path` comes before the lock, which is its schema's. */
function beginning(mode: Mode, path: string): string {
  if (mode === 'snapshot') return `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY${path}`;
  return `BEGIN ISOLATION LEVEL READ COMMITTED${path}; SET LOCAL idle_in_transaction_session_timeout = ${PAUSE_MAX_MS};
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    SELECT ${mode === 'shared' ? 'pg_advisory_xact_lock_shared' : 'pg_advisory_xact_lock'}(${LOCK})`;
}

function adviceFor(code: string): string {
  if (code === '3D000') return 'Create the database first; Poly makes its tables.';
  if (code.startsWith('28')) return 'Check the user and the password.';
  if (code === '42501' || code === '3F000') return 'Give the user the right to create and write tables there.';
  if (code === '53100') return 'See that its disk has space; nothing that was acknowledged is lost.';
  return 'See that the server is running and can be reached.';
}

function failure(address: string, error: unknown, more = ''): Error {
  if (error instanceof RuntimeError) return error;
  const { code = '' } = error as { code?: string };
  if (RACES.includes(code)) return new Conflict();
  return new RuntimeError(
    'unavailable',
    `The store ${address} failed: ${messageOf(error) || code}. ${more}${adviceFor(code)}`,
  );
}

type Query = (text: string, values?: readonly unknown[]) => ReturnType<Connection['query']>;

function sessionOf(query: Query): Session {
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

function databaseOn(connections: Connections, place: string, schema: string | undefined): Database {
  // Anchors know a store by its address too, so each schema has one, however it is reached.
  const address = schema === undefined || schema === 'public' ? place : `${place}?schema=${encodeURIComponent(schema)}`;
  const path = schema === undefined ? '' : `; SET LOCAL search_path = ${quotedName(schema)}`;

  function translate(error: unknown): never {
    throw failure(address, error);
  }

  /** Outside a transaction, and so outside the schema. */
  async function alone(use: 'read' | 'write', ...query: Parameters<Connection['query']>): ReturnType<Query> {
    const connection = await connections.take(use).catch(translate);
    try {
      const result = await connection.query(...query);
      connection.release(false);
      return result;
    } catch (error) {
      connection.release(true);
      return translate(error);
    }
  }

  async function within<Result>(mode: Mode, work: (query: Query) => Promise<Result>): Promise<Result> {
    const connection = await connections.take(mode === 'snapshot' ? 'read' : 'write').catch(translate);
    const timeoutMs = mode === 'exclusive' ? MAINTENANCE_MAX_MS : undefined;
    try {
      await connection.query(beginning(mode, path)).catch(translate);
      const result = await work((text, values) => connection.query(text, values, timeoutMs).catch(translate));
      const { command } = await connection.query('COMMIT').catch((error: unknown) => {
        throw failure(
          address,
          error,
          mode === 'snapshot' ? '' : 'It may have committed, so repeat a step only with its actionId. ',
        );
      });
      // That is the answer where some statement failed, and the failure was swallowed.
      if (command !== 'COMMIT') translate(new Error('the transaction was rolled back'));
      connection.release(false);
      return result;
    } catch (error) {
      // After the store's own failure the connection may be silent, or lead to a server that is now a standby.
      if (error instanceof RuntimeError && error.code === 'unavailable') connection.release(true);
      else
        await connection.query('ROLLBACK').then(
          () => connection.release(false),
          () => connection.release(true),
        );
      throw error;
    }
  }

  const transaction: Database['transaction'] = (mode, work) => within(mode, (query) => work(sessionOf(query)));
  const hasSchema = async (): Promise<boolean> =>
    (await alone('read', 'SELECT 1 FROM pg_namespace WHERE nspname = $1', [schema])).rows.length > 0;

  return {
    dialect: 'postgres',
    address,
    clockSql: '(extract(epoch FROM clock_timestamp()) * 1000)::bigint',
    reader: sessionOf((text, values) =>
      schema === undefined ? alone('read', text, values) : within('snapshot', (query) => query(text, values)),
    ),
    transaction,
    async tables(session) {
      const sql =
        "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND starts_with(tablename, 'poly_')";
      return (await session.all<{ tablename: string }>(sql)).map(({ tablename }) => tablename);
    },
    async prepare() {
      // `IF NOT EXISTS` would need the right to make one even where it is there, and can lose a race.
      if (schema === undefined || (await hasSchema())) return;
      await alone('write', `CREATE SCHEMA ${quotedName(schema)}`).catch(async (error: unknown) => {
        if (!(await hasSchema())) throw error;
      });
    },
    async scrub() {
      await alone(
        'write',
        `VACUUM ${schema === undefined ? '' : `${quotedName(schema)}.`}poly_bytes`,
        [],
        MAINTENANCE_MAX_MS,
      );
    },
    close: connections.close,
  };
}

export function openPostgres(url: string, schema?: string): Database {
  const [place, name] = [placeIn(url), schemaNamed(schema, url)];
  return databaseOn(ownConnections(url), place, name);
}

/** The schema is settled now, since the host program may later give its connections other search paths. */
export async function borrowPostgres(pool: PostgresPool, schema?: string): Promise<Database> {
  const [connections, name] = [borrowedConnections(pool), schemaNamed(schema)];
  function translate(error: unknown): never {
    throw failure('in the given pool', error);
  }
  const connection = await connections.take('read').catch(translate);
  const { rows } = await connection
    .query('SELECT current_schema() AS current, $1::bigint AS one', [1])
    .catch((error: unknown) => {
      connection.release(true);
      return translate(error);
    });
  connection.release(false);
  const [{ current, one }] = rows as { current: string | null; one: unknown }[];
  if (one !== 1)
    throw new UsageError(
      'This pool changes the rows that it reads. Give Poly one without `binary` or `pg.native`, or a URL.',
    );
  const settled = name ?? current;
  if (settled === null) throw new UsageError("No schema on the pool's search path exists. Name one with `schema`.");
  return databaseOn(connections, connection.place, settled);
}
