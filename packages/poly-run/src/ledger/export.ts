// The ledger as JSON Lines. docs/ledger.md gives the format, and poly-mine reads it.
import { Failure } from '@poly-lang/core';
import { noSuch } from '../kernel/programs.ts';
import type { Head, LedgerEvent } from './events.ts';
import {
  chainPages,
  type EventRow,
  eventPages,
  numberedPages,
  PAGE_ROWS,
  paged,
  type RootRow,
  readable,
  type Snapshot,
} from './snapshot.ts';

async function* pagesOfMachine({ session }: Snapshot, machine: string): AsyncGenerator<EventRow[]> {
  const sql = `SELECT id FROM poly_instances WHERE id > $1 AND machine = $2 ORDER BY id LIMIT ${PAGE_ROWS}`;
  for await (const page of paged<{ id: string }>((last) => session.all(sql, [last?.id ?? '', machine])))
    for (const { id } of page) yield* chainPages(session, id);
}

/** With or without its module. */
async function storedMachine({ session }: Snapshot, name: string): Promise<string> {
  const rows = await session.all<{ machine: string }>('SELECT DISTINCT machine FROM poly_instances ORDER BY machine');
  const known = rows.map(({ machine }) => machine);
  const found = known.includes(name) ? [name] : known.filter((machine) => machine.endsWith(`.${name}`));
  if (found.length === 1) return found[0];
  throw new Failure(`The store has no instances of a machine ${noSuch(name, known)}`);
}

/** Gives `write` some lines at a time, and returns the counts that the last line is to hold. */
export async function exportLines(
  snapshot: Snapshot,
  wanted: string | undefined,
  write: (lines: readonly object[]) => Promise<void>,
): Promise<{ readonly events: number; readonly roots: number }> {
  const { session, rules } = snapshot;
  const machine = wanted === undefined ? undefined : await storedMachine(snapshot, wanted);
  let [events, roots] = [0, 0];
  await write([{ ledger: 'poly', format: 1, project: rules.project, store: rules.id, machine }]);
  for await (const page of machine === undefined ? eventPages(session) : pagesOfMachine(snapshot, machine)) {
    events += page.length;
    await write(
      page.map(({ instance, position, hash, body }) => ({
        hash,
        event: readable<LedgerEvent>(body, `Event ${position} of ${instance}`),
      })),
    );
  }
  for await (const page of numberedPages<RootRow>(session, 'poly_roots')) {
    roots += page.length;
    await write(
      page.map(({ number, hash, body, heads }) => ({
        hash,
        root: readable(body, `Root ${number}`),
        heads: readable<Head[]>(heads, `Root ${number}`),
      })),
    );
  }
  return { events, roots };
}
