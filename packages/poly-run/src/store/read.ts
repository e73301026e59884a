// Reading rows outside a move.
import type { Cell, Session } from './database.ts';
import type { Rows, Table } from './rows.ts';

const PAGE_ROWS = 1000;

/** `rest` is the SQL that follows the table's name. */
export async function selectRows<Name extends Table>(
  session: Session,
  table: Name,
  rest: string,
  params: readonly Cell[] = [],
): Promise<Rows[Name][]> {
  const found = await session.all<{ body: string }>(`SELECT body FROM poly_${table} ${rest}`, params);
  return found.map(({ body }) => JSON.parse(body) as Rows[Name]);
}

export async function readRow<Name extends Table>(
  session: Session,
  table: Name,
  id: string,
): Promise<Rows[Name] | undefined> {
  return (await selectRows(session, table, 'WHERE id = $1', [id]))[0];
}

/** Every row that meets a condition, in order of id, a page at a time. The condition's parameters start at `$2`. */
export async function* pagesOf<Name extends Table>(
  session: Session,
  table: Name,
  condition = 'TRUE',
  params: readonly Cell[] = [],
): AsyncGenerator<Rows[Name][]> {
  const rest = `WHERE id > $1 AND (${condition}) ORDER BY id LIMIT ${PAGE_ROWS}`;
  for (let after = '', isLast = false; !isLast; ) {
    const page = await selectRows(session, table, rest, [after, ...params]);
    isLast = page.length < PAGE_ROWS;
    after = page.at(-1)?.id ?? after;
    if (page.length > 0) yield page;
  }
}
