// Holds the store's rows to what the events make them. Rows are fetched in batches, and only the ids of those that
// are still pending are remembered.
import { canonicalJson, type JsonObject } from '@poly-lang/core';
import { digestOf } from '@poly-lang/trust';
import type { Cell } from '../../store/database.ts';
import type { MessageRow, Rows } from '../../store/rows.ts';
import { COLUMNS } from '../../store/schema.ts';
import { PAGE_ROWS, paged, parsed } from '../snapshot.ts';
import { type Audit, shown } from './audit.ts';

const NOUNS = {
  instances: 'instance',
  intents: 'intent',
  timers: 'timer',
  messages: 'message',
  actions: 'actionId',
  claims: '`once per` claim',
  attention: 'item for attention',
} as const;

type Checked = keyof typeof NOUNS;
type Cells = Readonly<Record<string, Cell>> & { readonly id: string; readonly body: string };
type Passage = Pick<MessageRow, 'id' | 'instance' | 'sender' | 'action'> & { readonly data?: JsonObject };

interface Expectation {
  readonly table: Checked;
  readonly id: string;
  readonly instance: string;
  /** What is wrong with the row, if anything. */
  readonly judge: (row: never) => string | undefined;
}

export interface RowCheck {
  expect<Name extends Checked>(table: Name, instance: string, row: Partial<Rows[Name]> & { id: string }): void;
  expectClaim(instance: string, id: string): void;
  /** A message's two ends are in two chains, and either may be read first. */
  pass(end: 'sent' | 'delivered', message: Passage): void;
  flush(): Promise<void>;
  /** After the last event. It also looks for rows that no event accounts for. */
  finish(): Promise<void>;
}

const sameJson = (a: unknown, b: unknown): boolean => a === b || canonicalJson(a) === canonicalJson(b);

function differenceFrom(expected: object, row: Readonly<Record<string, unknown>>): string | undefined {
  const [key, value] = Object.entries(expected).find(([key, value]) => !sameJson(value, row[key])) ?? [];
  return key && `has ${key} ${shown(row[key])}, and the ledger gives ${shown(value)}`;
}

const routeOf = ({ instance, sender, action }: Passage): string => `${instance} ${sender} ${action}`;
const markOf = ({ data }: Passage): string | undefined => data && digestOf(data).slice(0, 24);

export function checkRows(audit: Audit): RowCheck {
  const { session, find, unfollowed } = audit;
  let waiting: Expectation[] = [];
  const pending = { intents: new Set<string>(), timers: new Set<string>(), messages: new Set<string>() };
  const unpaired = new Map<string, { end: 'sent' | 'delivered'; route: string; mark: string | undefined }>();

  function findRow(table: Checked, id: string, instance: string, flaw: string): void {
    if (unfollowed.has(instance)) return;
    const name = table === 'instances' ? 'its row' : `the row of its ${NOUNS[table]} ${id}`;
    find({ kind: 'row', instance, message: `${name} ${flaw}` });
  }

  async function flush(): Promise<void> {
    const due = waiting;
    waiting = [];
    for (const table of new Set(due.map((each) => each.table))) {
      const expected = due.filter((each) => each.table === table);
      const ids = expected.map(({ id }) => id);
      const bodies = new Map((await session.byId(`poly_${table}`, ids, false)).map(({ id, body }) => [id, body]));
      for (const { id, instance, judge } of expected) {
        const body = bodies.get(id);
        const row = body === undefined ? undefined : parsed(body);
        const flaw = row ? judge(row as never) : body === undefined ? 'is gone' : 'is not JSON';
        if (flaw) findRow(table, id, instance, flaw);
      }
    }
  }

  /** Workers find rows by their columns, and act on their bodies. */
  async function scan(
    table: 'instances' | keyof typeof pending,
    isAccountedFor: (cells: Cells) => boolean,
  ): Promise<void> {
    const hasEvents = 'EXISTS (SELECT 1 FROM poly_events WHERE instance = poly_instances.id)';
    const more = table === 'instances' ? `, CASE WHEN ${hasEvents} THEN 1 ELSE 0 END AS chained` : '';
    const sql = `SELECT * ${more} FROM poly_${table} WHERE id > $1 ORDER BY id LIMIT ${PAGE_ROWS}`;
    const columns = COLUMNS[table] as readonly (readonly [string, string, (row: object) => Cell])[];
    for await (const page of paged<Cells>((last) => session.all(sql, [last?.id ?? '']))) {
      for (const cells of page) {
        const instance = String(cells.instance ?? cells.id);
        const row = parsed(cells.body) ?? {};
        const [column] = columns.find(([name, , read]) => cells[name] !== read(row)) ?? [];
        if (!isAccountedFor(cells)) findRow(table, cells.id, instance, 'is there, and no event accounts for it');
        else if (column) findRow(table, cells.id, instance, `has another ${column} in its column than in its body`);
      }
    }
  }

  function pass(end: 'sent' | 'delivered', message: Passage): void {
    const { id, instance } = message;
    const [route, mark, other] = [routeOf(message), markOf(message), unpaired.get(id)];
    if (!other) return void unpaired.set(id, { end, route, mark });
    unpaired.delete(id);
    if (other.end === end) find({ kind: 'unlawful', instance, message: `message ${id} was ${end} twice` });
    else if (other.route !== route || (mark && other.mark && mark !== other.mark))
      find({ kind: 'unlawful', instance, message: `message ${id} was not delivered as it was sent` });
  }

  async function settleMessages(): Promise<void> {
    for (const [id, { end, route, mark }] of unpaired) {
      const [instance, sender] = route.split(' ');
      if (unfollowed.has(end === 'sent' ? instance : sender)) continue;
      if (end === 'delivered') {
        find({ kind: 'unlawful', instance, message: `it took message ${id}, which ${sender} never sent` });
        continue;
      }
      pending.messages.add(id);
      const judge = (row: MessageRow): string | undefined =>
        routeOf(row) === route && markOf(row) === mark ? undefined : 'is not what was sent';
      waiting.push({ table: 'messages', id, instance, judge });
      if (waiting.length >= PAGE_ROWS) await flush();
    }
  }

  return {
    expect(table, instance, expected) {
      const { id } = expected;
      if (table === 'timers') pending.timers.add(id);
      const isOpen = table === 'intents' && 'status' in expected && expected.status !== 'completed';
      if (isOpen) pending.intents.add(id);
      const judge = (row: Record<string, unknown>): string | undefined =>
        isOpen && row.dueAt === null ? 'is never due, though it is open' : differenceFrom(expected, row);
      waiting.push({ table, id, instance, judge });
    },
    expectClaim(instance, id) {
      const judge = ({ holder }: Rows['claims']): string | undefined => (holder ? undefined : 'was released');
      waiting.push({ table: 'claims', id, instance, judge });
    },
    pass,
    flush,
    async finish() {
      await settleMessages();
      await flush();
      await scan('instances', ({ chained }) => chained === 1);
      await scan('intents', ({ id, due_at }) => due_at === null || pending.intents.has(id));
      await scan('timers', ({ id }) => pending.timers.has(id));
      await scan('messages', ({ id, sender }) => pending.messages.has(id) || unfollowed.has(String(sender)));
    },
  };
}
