import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, Failure, messageOf } from '@poly-lang/core';
import type { Engines } from '@poly-lang/pins/engine';
import { RuntimeError } from '../errors.ts';
import { turns } from '../turns.ts';
import type { Cell, Database, Session, Stored } from './database.ts';

type Connection = InstanceType<Engines['sqlite']['DatabaseSync']>;
type Statement = ReturnType<Connection['prepare']>;

interface Link {
  readonly connection: Connection;
  readonly session: Session;
}

/** Another process may hold the file. Waiting in SQLite would stop this whole process, so we wait here. */
const [BUSY_WAIT_MS, BUSY_PAUSE_MS] = [30_000, 2];
const SNAPSHOTS_MAX = 8;

const SETTINGS = [
  // A step changes a few scattered rows, and each costs a whole page of the journal.
  ...['page_size = 2048', 'journal_mode = WAL', 'wal_autocheckpoint = 8000', 'journal_size_limit = 33554432'],
  ...['synchronous = FULL', 'fullfsync = ON', 'secure_delete = ON', 'cache_size = -16000'],
];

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

export function linkTo(connection: Connection, path: string): Link {
  const statements = new Map<string, Statement>();
  function prepared(sql: string): Statement {
    const statement = statements.get(sql) ?? connection.prepare(sql.replace(/\$(?=\d)/g, '?'));
    statements.set(sql, statement);
    return statement;
  }
  const changes = (statement: Statement, params: readonly Cell[]): number => Number(statement.run(...params).changes);
  const session: Session = {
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
  return { connection, session };
}

export async function within<Result>(
  { connection, session }: Link,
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

export async function sqliteTables(session: Session): Promise<string[]> {
  const sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'poly_*'";
  return (await session.all<{ name: string }>(sql)).map(({ name }) => name);
}

/** SQLite would make it readable by all, and gives its journal the same mode. */
function touchPrivately(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return;
    throw new Failure(`Cannot make the store ${path}: ${messageOf(error)}. Name a place that can be written.`);
  }
}

/** `path` is absolute. The file is made if there is none. */
export function openSqlite({ DatabaseSync }: Engines['sqlite'], path: string): Database {
  function connect(): Link {
    try {
      return linkTo(new DatabaseSync(path), path);
    } catch (error) {
      throw storeFailure(path, error);
    }
  }

  touchPrivately(path);
  const [writer, reader] = [connect(), connect()];
  const inTurn = turns();
  const lanes: { readonly link: Link; readonly inTurn: typeof inTurn; users: number }[] = [];

  /** A long snapshot, as of an upgrade, must not hold up the short ones. */
  async function snapshot<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    if (lanes.length < SNAPSHOTS_MAX && lanes.every(({ users }) => users > 0))
      lanes.push({ link: connect(), inTurn: turns(), users: 0 });
    const lane = lanes.reduce((least, each) => (each.users < least.users ? each : least));
    lane.users++;
    return lane.inTurn(() => within(lane.link, 'BEGIN', work)).finally(() => lane.users--);
  }

  const transaction: Database['transaction'] = (mode, work) =>
    mode === 'snapshot' ? snapshot(work) : inTurn(() => within(writer, 'BEGIN IMMEDIATE', work));

  const emptyJournal = async (): Promise<boolean> =>
    (await writer.session.all<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)'))[0].busy === 0;
  let isPrepared = false;

  /** The engine lets go of the file only when its statements are collected. Until then a copy of it would lack the journal. */
  async function close(): Promise<void> {
    if (isPrepared && writer.connection.isOpen) await emptyJournal().catch(() => {});
    for (const { connection } of [reader, ...lanes.map(({ link }) => link), writer])
      if (connection.isOpen) connection.close();
  }

  return {
    dialect: 'sqlite',
    address: path,
    clockSql: null,
    reader: reader.session,
    transaction,
    tables: sqliteTables,
    async prepare() {
      for (const setting of SETTINGS) await writer.session.all(`PRAGMA ${setting}`);
      isPrepared = true;
    },
    async scrub() {
      for (const since = performance.now(); !(await inTurn(emptyJournal)); await sleep(BUSY_PAUSE_MS))
        if (performance.now() - since > BUSY_WAIT_MS) throw storeFailure(path, new Error('database is locked'));
    },
    async close() {
      await Promise.all(lanes.map((lane) => lane.inTurn(async () => {})));
      await inTurn(close);
    },
  };
}
