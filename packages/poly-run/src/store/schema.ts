// One schema for SQLite and PostgreSQL. It is stored by users: a change needs a new format and a migration.
import { derivedId } from '../kernel/ids.ts';
import type { Cell, Dialect } from './database.ts';
import type { AccountRow, Rows, Table } from './rows.ts';

export const STORE_FORMAT = 2;

export type ColumnType = 'text' | 'bigint';
type Column<Row> = readonly [name: string, type: ColumnType, read: (row: Row) => Cell];

const INSTANCE: Column<{ readonly instance: string }> = ['instance', 'text', ({ instance }) => instance];
const DUE_AT: Column<{ readonly dueAt: number | null }> = ['due_at', 'bigint', ({ dueAt }) => dueAt];

/** The accounts that are shown together: those of one cap in one period, or of all its instances. */
export const seriesOf = ({ budget, period, window }: Pick<AccountRow, 'budget' | 'period' | 'window'>): string =>
  derivedId(budget, period, period === 'run' ? '' : window);

/** Besides `id`, `version` and `body`. No column holds a caller's text, which PostgreSQL might refuse. */
export const COLUMNS: { readonly [Name in Table]: readonly Column<Rows[Name]>[] } = {
  instances: [
    ['machine', 'text', ({ machine }) => machine],
    ['build', 'text', ({ build }) => build],
    ['terminal', 'bigint', ({ terminal, abandoned }) => Number(terminal || abandoned !== undefined)],
  ],
  actions: [],
  intents: [INSTANCE, DUE_AT, ['host_kind', 'text', ({ hostKind }) => hostKind && JSON.stringify(hostKind)]],
  timers: [INSTANCE, DUE_AT],
  messages: [INSTANCE, DUE_AT, ['sender', 'text', ({ sender }) => sender]],
  claims: [],
  bodies: [],
  bytes: [],
  builds: [],
  workers: [],
  records: [['subject', 'text', ({ subject }) => subject ?? null]],
  accounts: [['series', 'text', seriesOf]],
  monitors: [],
  attention: [INSTANCE, ['what', 'text', ({ what }) => what]],
};

/** Ids sort by their bytes, whatever the database's language. */
const textIn = (dialect: Dialect): string => (dialect === 'postgres' ? 'text COLLATE "C"' : 'text');

function keyedTable(table: Table, dialect: Dialect, columns: readonly Column<never>[] = COLUMNS[table]): string {
  const text = textIn(dialect);
  const more = columns.map(([name, type]) => `${name} ${type === 'text' ? text : type}, `).join('');
  return `CREATE TABLE poly_${table} (id ${text} PRIMARY KEY, version bigint NOT NULL, ${more}body text NOT NULL)`;
}

function format1(dialect: Dialect): string[] {
  const tables = [
    'instances',
    'actions',
    'intents',
    'timers',
    'messages',
    'claims',
    'bodies',
    'bytes',
    'builds',
    'workers',
  ] as const;
  const keyed = [...tables.map((table) => keyedTable(table, dialect)), keyedTable('records', dialect, [])];
  const link = `instance ${textIn(dialect)} NOT NULL, position bigint NOT NULL, hash text NOT NULL`;
  return [
    'CREATE TABLE poly_store (format bigint NOT NULL, rules text NOT NULL)',
    'CREATE TABLE poly_clocks (slot bigint PRIMARY KEY, latest bigint NOT NULL, ahead bigint NOT NULL)',
    ...keyed,
    `CREATE TABLE poly_events (${link}, body text NOT NULL, PRIMARY KEY (instance, position))`,
    `CREATE TABLE poly_unsealed (number ${dialect === 'postgres' ? 'bigserial' : 'integer'} PRIMARY KEY, heads text NOT NULL)`,
    'CREATE TABLE poly_roots (number bigint PRIMARY KEY, hash text NOT NULL, body text NOT NULL, heads text NOT NULL)',
    'CREATE INDEX poly_intents_due ON poly_intents (due_at) WHERE due_at IS NOT NULL',
    'CREATE INDEX poly_intents_open ON poly_intents (instance) WHERE due_at IS NOT NULL',
    'CREATE INDEX poly_timers_due ON poly_timers (due_at)',
    'CREATE INDEX poly_timers_instance ON poly_timers (instance)',
    'CREATE INDEX poly_messages_due ON poly_messages (due_at)',
    'CREATE INDEX poly_messages_instance ON poly_messages (instance)',
    'CREATE INDEX poly_messages_sender ON poly_messages (sender)',
  ];
}

function format2(dialect: Dialect): string[] {
  return [
    keyedTable('accounts', dialect),
    keyedTable('monitors', dialect),
    `ALTER TABLE poly_records ADD COLUMN subject ${textIn(dialect)}`,
    'CREATE INDEX poly_records_subject ON poly_records (subject)',
    'CREATE INDEX poly_accounts_series ON poly_accounts (series, id)',
    `CREATE TABLE poly_feed (number bigint PRIMARY KEY, batch text NOT NULL, instance ${textIn(dialect)} NOT NULL, position bigint NOT NULL)`,
    'CREATE UNIQUE INDEX poly_feed_instance ON poly_feed (instance, position)',
    'CREATE TABLE poly_feed_progress (id bigint PRIMARY KEY, version bigint NOT NULL, body text NOT NULL)',
    keyedTable('attention', dialect),
    'CREATE INDEX poly_attention_instance ON poly_attention (instance)',
    'CREATE INDEX poly_instances_live ON poly_instances (terminal) WHERE terminal = 0',
  ];
}

/** What brings a store from one format to another. A new store starts from 0, so it is the same as a migrated one. */
export const schemaFor = (dialect: Dialect, from = 0, to = STORE_FORMAT): string[] =>
  [format1, format2].slice(from, to).flatMap((statements) => statements(dialect));
