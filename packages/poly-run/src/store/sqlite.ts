import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@poly-lang/core';
import type { Engines } from '@poly-lang/pins/engine';
import { messageOf, RuntimeError } from '../errors.ts';
import type { Cell, Database, Mode, Session, Stored } from './database.ts';

type Connection = InstanceType<Engines['sqlite']['DatabaseSync']>;
type Statement = ReturnType<Connection['prepare']>;

/** Another process may hold the file. Waiting in SQLite would stop this whole process, so we wait here. */
const [BUSY_WAIT_MS, BUSY_PAUSE_MS] = [30_000, 2];
const isBusy = (error: unknown): boolean => /database (table )?is locked|SQLITE_BUSY/.test(messageOf(error));

function storeFailure(path: string, error: unknown): RuntimeError {
  const reason = messageOf(error);
  const advice = /full|I\/O/.test(reason)
    ? 'See that its disk has space; nothing that was acknowledged is lost.'
    : /not a database|malformed/.test(reason)
      ? 'Name a Poly store, or restore this one from a backup.'
      : isBusy(error)
        ? 'Another process has held it too long; try again.'
        : 'See that the file and its folder can be written.';
  return new RuntimeError('unavailable', `The store ${path} failed: ${reason}. ${advice}`, { cause: error });
}

async function patiently<Result>(path: string, attempt: () => Result): Promise<Result> {
  for (let since: number | undefined; ; await sleep(BUSY_PAUSE_MS)) {
    try {
      return attempt();
    } catch (error) {
      since ??= performance.now();
      if (!isBusy(error) || performance.now() - since > BUSY_WAIT_MS) throw storeFailure(path, error);
    }
  }
}

function sessionOn(connection: Connection, path: string): Session {
  const statements = new Map<string, Statement>();
  function prepared(sql: string): Statement {
    const statement = statements.get(sql) ?? connection.prepare(sql.replace(/\$(?=\d)/g, '?'));
    statements.set(sql, statement);
    return statement;
  }
  const changes = (statement: Statement, params: readonly Cell[]): number => Number(statement.run(...params).changes);
  return {
    all: <Row>(sql: string, params: readonly Cell[] = []) =>
      patiently(path, () => prepared(sql).all(...params) as Row[]),
    run: (sql, params = []) => patiently(path, () => changes(prepared(sql), params)),
    byId: (table, ids) =>
      patiently(path, () => {
        const sql = `SELECT id, version, body FROM ${table} WHERE id IN (SELECT value FROM json_each(?))`;
        return prepared(sql).all(JSON.stringify(ids)) as unknown as Stored[];
      }),
    insert: ({ table, columns, rows, onConflict = '' }) =>
      patiently(path, () => {
        const [names, slots] = [columns.map(([name]) => name), columns.map(() => '?')];
        const statement = prepared(`INSERT INTO ${table} (${names}) VALUES (${slots}) ${onConflict}`);
        return rows.reduce((written: number, row) => written + changes(statement, row), 0);
      }),
    remove: (table, column, values) =>
      patiently(path, () => {
        const sql = `DELETE FROM ${table} WHERE ${column} IN (SELECT value FROM json_each(?))`;
        return changes(prepared(sql), [JSON.stringify(values)]);
      }),
  };
}

/** SQLite would make it readable by all, and gives its journal the same mode. */
function touchPrivately(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return;
    throw new Failure(`Cannot make the store ${path}: ${messageOf(error)}. Name a place that can be written.`);
  }
}

/** `path` is absolute. The file is made if there is none. */
export function openSqlite({ DatabaseSync }: Engines['sqlite'], path: string): Database {
  function connect(): { readonly connection: Connection; readonly session: Session } {
    try {
      const connection = new DatabaseSync(path);
      return { connection, session: sessionOn(connection, path) };
    } catch (error) {
      throw storeFailure(path, error);
    }
  }

  async function within<Result>(
    { connection, session }: ReturnType<typeof connect>,
    begin: string,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    await session.run(begin);
    try {
      const result = await work(session);
      await session.run('COMMIT');
      return result;
    } catch (error) {
      // A full disk has rolled it back already.
      if (connection.isTransaction) connection.exec('ROLLBACK');
      throw error;
    }
  }

  touchPrivately(path);
  const [writer, reader] = [connect(), connect()];
  let lastWrite: Promise<unknown> = Promise.resolve();
  function inTurn<Result>(write: () => Promise<Result>): Promise<Result> {
    const turn = lastWrite.then(write);
    lastWrite = turn.catch(() => {});
    return turn;
  }

  async function transaction<Result>(mode: Mode, work: (session: Session) => Promise<Result>): Promise<Result> {
    if (mode !== 'snapshot') return inTurn(() => within(writer, 'BEGIN IMMEDIATE', work));
    const own = connect();
    return within(own, 'BEGIN', work).finally(() => own.connection.close());
  }

  return {
    dialect: 'sqlite',
    address: path,
    clockSql: null,
    reader: reader.session,
    transaction,
    async tables(session) {
      const sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'poly_*'";
      return (await session.all<{ name: string }>(sql)).map(({ name }) => name);
    },
    async prepare() {
      const settings = ['journal_mode = WAL', 'synchronous = FULL', 'fullfsync = ON', 'secure_delete = ON'];
      for (const setting of settings) await writer.session.all(`PRAGMA ${setting}`);
    },
    async scrub() {
      await inTurn(() =>
        patiently(path, () => {
          const { busy } = writer.connection.prepare('PRAGMA wal_checkpoint(TRUNCATE)').get();
          if (busy) throw new Error('database is locked');
        }),
      );
    },
    async close() {
      await lastWrite;
      for (const { connection } of [reader, writer]) if (connection.isOpen) connection.close();
    },
  };
}
