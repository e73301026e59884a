// A configuration's properties speak of its instances together. So those that were deployed together, and wired to
// each other, are judged together and move together.
import { byText } from '@poly-lang/core';
import { PAGE_ROWS, paged, readable } from '../ledger/snapshot.ts';
import type { Session, Stored } from '../store/database.ts';
import type { Created } from './candidates.ts';

export interface Deployment {
  readonly configuration: string;
  /** In order of role. */
  readonly members: { readonly id: string; readonly role: string }[];
}

/** The deployment of each instance that has one. */
export async function readDeployments(session: Session): Promise<Map<string, Deployment>> {
  const sql = `SELECT id, poly_events.body FROM poly_instances JOIN poly_events ON instance = id AND position = 1
    WHERE id > $1 AND poly_events.body LIKE '%"role":{%' ORDER BY id LIMIT ${PAGE_ROWS}`;
  const deployments = new Map<string, Deployment>();
  const wires: [from: string, to: string][] = [];
  for await (const page of paged<Stored>((last) => session.all(sql, [last?.id ?? '']))) {
    for (const { id, body } of page) {
      const { role, state } = readable<Created>(body, `Event 1 of ${id}`);
      if (!role) continue;
      deployments.set(id, { configuration: role.configuration, members: [{ id, role: role.name }] });
      // A configuration's start holds no id but those of its own instances.
      for (const other of JSON.stringify(state).match(/(?<=")[\da-f]{32}(?=")/g) ?? []) wires.push([id, other]);
    }
  }
  for (const ends of wires) {
    const [one, other] = ends.map((id) => deployments.get(id));
    if (!one || !other || one === other) continue;
    one.members.push(...other.members);
    one.members.sort((a, b) => byText(a.role, b.role));
    for (const { id } of other.members) deployments.set(id, one);
  }
  return deployments;
}
