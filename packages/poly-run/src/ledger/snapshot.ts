// Reading a store that may have been tampered with: one moment of it, a page at a time, and nothing written.
import { Failure } from '@poly-lang/core';
import type { Database, Session, Stored } from '../store/database.ts';
import { readHeading, refuseOtherProject, type StoreHeading } from '../store/open.ts';
import type { Table } from '../store/rows.ts';
import { schemaFor } from '../store/schema.ts';

export const PAGE_ROWS = 500;
/** A root may list many thousands of heads. */
const PAGE_ROOTS = 20;

/** Looking migrates nothing, so it may be of an older format. */
export interface Snapshot extends StoreHeading {
  readonly database: Database;
  readonly session: Session;
}

export interface EventRow {
  readonly instance: string;
  readonly position: number;
  readonly hash: string;
  readonly body: string;
}

export interface RootRow {
  readonly number: number;
  readonly hash: string;
  readonly body: string;
  readonly heads: string;
}

/** Undefined unless the text is a JSON object or list. What it holds is not checked. */
export function parsed<Shape extends object>(text: string): Shape | undefined {
  try {
    const json: unknown = JSON.parse(text);
    return typeof json === 'object' && json !== null ? (json as Shape) : undefined;
  } catch {
    return undefined;
  }
}

async function soundHeading(database: Database, session: Session): Promise<StoreHeading> {
  const { address, dialect } = database;
  const damaged = (how: string): Failure =>
    new Failure(`The store ${address} is damaged: ${how}. Restore it from a backup.`);
  const tables = await database.tables(session);
  if (tables.length === 0)
    throw new Failure(`${address} holds no Poly store. Name the one that the program runs on, with \`--store\`.`);
  const heading = await readHeading(database, session).catch((error: unknown) => {
    if (!(error instanceof SyntaxError)) throw error;
  });
  if (typeof heading?.rules?.project !== 'string' || !Array.isArray(heading.rules.reconciled))
    throw damaged('its rules cannot be read');
  const lost = schemaFor(dialect, 0, heading.format)
    .flatMap((statement) => /^CREATE TABLE (\w+)/.exec(statement)?.[1] ?? [])
    .filter((table) => !tables.includes(table));
  if (lost.length > 0) throw damaged(`it has lost ${lost.join(', ')}`);
  return heading;
}

export function withSnapshot<Result>(
  database: Database,
  project: string,
  read: (snapshot: Snapshot) => Promise<Result>,
): Promise<Result> {
  return database.transaction('snapshot', async (session) => {
    const heading = await soundHeading(database, session);
    refuseOtherProject(database, heading.rules, project);
    return read({ database, session, ...heading });
  });
}

/** `read` gives the page after a row, or the first. */
export async function* paged<Row>(read: (last: Row | undefined) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let page = await read(undefined); page.length > 0; page = await read(page.at(-1))) yield page;
}

/** By id. The bodies are not parsed, since they may be damaged. */
export const storedPages = (session: Session, table: Table): AsyncGenerator<Stored[]> =>
  paged<Stored>((last) =>
    session.all(`SELECT id, version, body FROM poly_${table} WHERE id > $1 ORDER BY id LIMIT ${PAGE_ROWS}`, [
      last?.id ?? '',
    ]),
  );

const BEFORE_ALL = Number.MIN_SAFE_INTEGER;

/** By instance, and then by position. */
export const eventPages = (session: Session): AsyncGenerator<EventRow[]> =>
  paged<EventRow>((last) =>
    session.all(
      `SELECT instance, position, hash, body FROM poly_events WHERE (instance, position) > ($1, $2)
        ORDER BY instance, position LIMIT ${PAGE_ROWS}`,
      [last?.instance ?? '', last?.position ?? BEFORE_ALL],
    ),
  );

export const chainPages = (session: Session, instance: string, after = 0): AsyncGenerator<EventRow[]> =>
  paged<EventRow>((last) =>
    session.all(
      `SELECT instance, position, hash, body FROM poly_events WHERE instance = $1 AND position > $2
        ORDER BY position LIMIT ${PAGE_ROWS}`,
      [instance, last?.position ?? after],
    ),
  );

export const numberedPages = <Row extends { readonly number: number }>(
  session: Session,
  table: 'poly_roots' | 'poly_unsealed',
): AsyncGenerator<Row[]> =>
  paged<Row>((last) =>
    session.all(`SELECT * FROM ${table} WHERE number > $1 ORDER BY number LIMIT ${PAGE_ROOTS}`, [
      last?.number ?? BEFORE_ALL,
    ]),
  );

/** For a command that shows the ledger and does not judge it. */
export function readable<Shape extends object>(text: string, what: string): Shape {
  const json = parsed<Shape>(text);
  if (json) return json;
  throw new Failure(`${what} is not JSON, so the store was changed or damaged. Run \`poly ledger verify\`.`);
}
