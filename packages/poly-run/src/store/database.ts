// All that differs between the two stores. SQL is the same on both, with `$1` for a parameter.
import type { ColumnType } from './schema.ts';

export type Dialect = 'sqlite' | 'postgres';
export type Cell = string | number | null;

export interface Stored {
  readonly id: string;
  readonly version: number;
  readonly body: string;
}

export interface Insertion {
  readonly table: string;
  readonly columns: readonly (readonly [name: string, type: ColumnType])[];
  readonly rows: readonly (readonly Cell[])[];
  /** An `ON CONFLICT` clause. */
  readonly onConflict?: string;
}

export interface Session {
  all<Row>(sql: string, params?: readonly Cell[]): Promise<Row[]>;
  /** Gives the number of rows that it changed. */
  run(sql: string, params?: readonly Cell[]): Promise<number>;
  /** `lock` keeps others from these rows until the transaction ends. */
  byId(table: string, ids: readonly string[], lock: boolean): Promise<Stored[]>;
  /** Gives the number of rows that it wrote. */
  insert(insertion: Insertion): Promise<number>;
  /** Deletes the rows with any of these values in the column, and gives their number. */
  remove(table: string, column: string, values: readonly Cell[]): Promise<number>;
}

/** Shared transactions may run side by side, an exclusive one runs alone, and a snapshot only reads. */
export type Mode = 'shared' | 'exclusive' | 'snapshot';

export interface Database {
  readonly dialect: Dialect;
  /** Where it is, without any credential. */
  readonly address: string;
  /** SQL for the milliseconds since 1970, where the workers share the database's clock. */
  readonly clockSql: string | null;
  /** Sees only what is committed. */
  readonly reader: Session;
  /** Commits durably. Rejects with `Conflict` if it lost a race, and with `RuntimeError` if the store failed. */
  transaction<Result>(mode: Mode, work: (session: Session) => Promise<Result>): Promise<Result>;
  /** The names of its tables that start with `poly_`. It writes nothing. */
  tables(session: Session): Promise<string[]>;
  /** Readies a database that is known to be empty, or a store of this format. */
  prepare(): Promise<void>;
  /** Removes what copies of erased bytes it can. */
  scrub(): Promise<void>;
  close(): Promise<void>;
}

/** Another transaction got there first. Nothing was committed, and it is right to try again. */
export class Conflict extends Error {}
