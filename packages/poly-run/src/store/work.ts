// One transaction's view of the store. Rows are read once and written together at its end, so many moves cost few
// statements. Each write is a compare-and-set on the version that was read.
import { byText } from '@poly-lang/core';
import type { Head, Link } from '../ledger/events.ts';
import { type Cell, Conflict, type Session, type Stored } from './database.ts';
import type { Rows, Table } from './rows.ts';
import type { Rules } from './rules.ts';
import { COLUMNS, type ColumnType } from './schema.ts';
import type { Moment, StoreTime } from './time.ts';

interface Slot {
  row: Rows[Table] | undefined;
  /** 0 for a row that the store does not have. */
  readonly version: number;
  /** As it was read. */
  readonly stored?: Rows[Table];
  isChanged: boolean;
}

const TABLES = Object.keys(COLUMNS) as Table[];
const LINK_COLUMNS = [
  ['instance', 'text'],
  ['position', 'bigint'],
  ['hash', 'text'],
  ['body', 'text'],
] as const;

export class Work {
  readonly session: Session;
  readonly moment: Moment;
  readonly now: number;
  readonly rules: Rules;
  /** The events that this transaction adds. */
  readonly links: Link[] = [];
  private readonly slots = new Map<Table, Map<string, Slot>>();
  private undo: (() => void)[] = [];

  private constructor(session: Session, moment: Moment) {
    this.session = session;
    this.moment = moment;
    this.now = moment.now;
    this.rules = moment.rules;
  }

  /** An instance's lock covers its events, actions, intents, timers and messages. The time is read after the locks. */
  static async begin(session: Session, time: StoreTime, instances: readonly string[]): Promise<Work> {
    const ids = [...new Set(instances)];
    const locked = ids.length > 0 ? await session.byId('poly_instances', ids, true) : [];
    const work = new Work(session, await time.read(session));
    work.keep('instances', ids, locked);
    return work;
  }

  private slotsOf(table: Table): Map<string, Slot> {
    const slots = this.slots.get(table) ?? new Map<string, Slot>();
    this.slots.set(table, slots);
    return slots;
  }

  private keep(table: Table, asked: readonly string[], found: readonly Stored[]): void {
    const slots = this.slotsOf(table);
    for (const id of asked) slots.set(id, { row: undefined, version: 0, isChanged: false });
    for (const { id, version, body } of found) {
      const row = JSON.parse(body) as Rows[Table];
      slots.set(id, { row, stored: row, version, isChanged: false });
    }
  }

  async prefetch(table: Table, ids: readonly string[]): Promise<void> {
    const slots = this.slotsOf(table);
    const wanted = [...new Set(ids)].filter((id) => !slots.has(id));
    if (wanted.length > 0) this.keep(table, wanted, await this.session.byId(`poly_${table}`, wanted, false));
  }

  async get<Name extends Table>(table: Name, id: string): Promise<Rows[Name] | undefined> {
    const slots = this.slotsOf(table);
    if (!slots.has(id)) await this.prefetch(table, [id]);
    return slots.get(id)?.row as Rows[Name] | undefined;
  }

  /** A row that was not read first is taken to be new. */
  put<Name extends Table>(table: Name, row: Rows[Name]): void {
    this.set(table, row.id, row);
  }

  /** The row must have been read. */
  remove(table: Table, id: string): void {
    this.set(table, id, undefined);
  }

  private set(table: Table, id: string, row: Rows[Table] | undefined): void {
    const slots = this.slotsOf(table);
    const before = slots.get(id);
    slots.set(id, { row, stored: before?.stored, version: before?.version ?? 0, isChanged: true });
    this.undo.push(() => (before ? slots.set(id, before) : slots.delete(id)));
  }

  /** Runs one move, and takes back its writes if it throws. Also tells whether it wrote anything. */
  async atomically<Result>(move: () => Promise<Result>): Promise<{ result: Result; wrote: boolean }> {
    const linkCount = this.links.length;
    this.undo = [];
    try {
      return { result: await move(), wrote: this.undo.length > 0 };
    } catch (error) {
      for (const takeBack of this.undo.reverse()) takeBack();
      this.links.length = linkCount;
      throw error;
    }
  }

  /** In order of id, so that two transactions wait for each other's rows in one order. */
  private changesTo(table: Table): [id: string, slot: Slot][] {
    const changes = [...(this.slots.get(table) ?? [])].filter(([, { isChanged }]) => isChanged);
    return changes.sort(([a], [b]) => byText(a, b));
  }

  /** The earliest time at which something that this transaction wrote needs a worker. */
  earliestDue(): number {
    let earliest = Number.POSITIVE_INFINITY;
    for (const table of ['intents', 'timers', 'messages'] as const)
      for (const { row, isChanged } of this.slots.get(table)?.values() ?? [])
        if (isChanged && row && 'dueAt' in row) earliest = Math.min(earliest, row.dueAt ?? earliest);
    return earliest;
  }

  private async write(table: Table, changes: readonly [string, Slot][]): Promise<void> {
    const name = `poly_${table}`;
    const more = COLUMNS[table] as readonly (readonly [string, ColumnType, (row: Rows[Table]) => Cell])[];
    const [rows, removed]: [Cell[][], string[]] = [[], []];
    for (const [id, { row, version }] of changes) {
      if (row) rows.push([id, version + 1, JSON.stringify(row), ...more.map(([, , read]) => read(row))]);
      else if (version > 0) removed.push(id);
    }
    if (removed.length > 0 && (await this.session.remove(name, 'id', removed)) !== removed.length) throw new Conflict();
    if (rows.length === 0) return;
    const others = [
      ['version', 'bigint'],
      ['body', 'text'],
      ...more.map(([column, type]) => [column, type] as const),
    ] as const;
    // SQLite rewrites an index whenever its column is set, and few steps end an instance.
    const [kept] =
      more.find(
        ([column, , read]) =>
          column === 'terminal' &&
          changes.every(([, { row, stored }]) => !row || !stored || read(row) === read(stored)),
      ) ?? [];
    const set = others.filter(([column]) => column !== kept);
    const onConflict = `ON CONFLICT (id) DO UPDATE SET ${set.map(([column]) => `${column} = excluded.${column}`)}
      WHERE ${name}.version = excluded.version - 1`;
    const written = await this.session.insert({ table: name, columns: [['id', 'text'], ...others], rows, onConflict });
    if (written !== rows.length) throw new Conflict();
  }

  /** False if there was nothing to write. The view is spent after this. */
  async flush(): Promise<boolean> {
    let wrote = false;
    for (const table of TABLES) {
      const changes = this.changesTo(table);
      if (changes.length > 0) await this.write(table, changes);
      wrote ||= changes.length > 0;
    }
    if (this.links.length === 0) return wrote;
    const rows = this.links.map(({ event, hash, body }) => [event.instance, event.position, hash, body]);
    await this.session.insert({ table: 'poly_events', columns: LINK_COLUMNS, rows });
    const heads = new Map(
      this.links.map(({ event: { instance, position }, hash }): [string, Head] => [
        instance,
        [instance, position, hash],
      ]),
    );
    await this.session.run('INSERT INTO poly_unsealed (heads) VALUES ($1)', [JSON.stringify([...heads.values()])]);
    return true;
  }
}
