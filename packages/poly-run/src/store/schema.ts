// One schema for SQLite and PostgreSQL. It is stored by users: a change needs a new format and a migration.
import type { Cell, Dialect } from './database.ts';
import type { Rows, Table } from './rows.ts';

export const STORE_FORMAT = 1;

export type ColumnType = 'text' | 'bigint';
type Column<Row> = readonly [name: string, type: ColumnType, read: (row: Row) => Cell];

const INSTANCE: Column<{ readonly instance: string }> = ['instance', 'text', ({ instance }) => instance];
const DUE_AT: Column<{ readonly dueAt: number | null }> = ['due_at', 'bigint', ({ dueAt }) => dueAt];

/** Besides `id`, `version` and `body`. No column holds a caller's text, which PostgreSQL might refuse. */
export const COLUMNS: { readonly [Name in Table]: readonly Column<Rows[Name]>[] } = {
  instances: [
    ['machine', 'text', ({ machine }) => machine],
    ['build', 'text', ({ build }) => build],
    ['terminal', 'bigint', ({ terminal }) => Number(terminal)],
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
  records: [],
};

export function schemaFor(dialect: Dialect): string[] {
  // Ids sort by their bytes, whatever the database's language.
  const text = dialect === 'postgres' ? 'text COLLATE "C"' : 'text';
  const keyed = Object.entries(COLUMNS).map(([table, columns]) => {
    const more = columns.map(([name, type]) => `${name} ${type === 'text' ? text : type}, `).join('');
    return `CREATE TABLE poly_${table} (id ${text} PRIMARY KEY, version bigint NOT NULL, ${more}body text NOT NULL)`;
  });
  const link = `instance ${text} NOT NULL, position bigint NOT NULL, hash text NOT NULL`;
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
