// Where the gate's decisions on one module are in the ledger, in the order that they were made. The ledger is read a
// page at a time, and only a few numbers are kept of each decision.
import { scopeOf } from '@poly-lang/gate';
import type { LedgerEvent } from '../ledger/events.ts';
import { eventPages, readable } from '../ledger/snapshot.ts';
import type { Session } from '../store/database.ts';

export type DecisionEvent = Extract<LedgerEvent, { type: 'allowed' | 'denied' | 'escalated' }>;

interface Owner {
  readonly instance: string;
  readonly machine: string;
  readonly build: string;
}

export interface PastDecision {
  readonly owner: Owner;
  /** The positions of the emitting step, and of the decision. */
  readonly step: number;
  readonly position: number;
  readonly at: number;
  /** Its place among those that monitors saw. An allow comes after the others of its turn, since it ends that. */
  readonly rank: number | undefined;
  readonly lifted: readonly string[];
}

const NOTHING_LIFTED: readonly string[] = [];

/** Workers' times may be a little out of order, and turns are not. */
function inOrder(decisions: PastDecision[]): PastDecision[] {
  decisions.sort((a, b) => a.at - b.at);
  const ranked = decisions.filter(({ rank }) => rank !== undefined).sort((a, b) => Number(a.rank) - Number(b.rank));
  let next = 0;
  return decisions.map((decision) => (decision.rank === undefined ? decision : ranked[next++]));
}

export async function pastDecisions(session: Session, scope: string): Promise<PastDecision[]> {
  const decisions: PastDecision[] = [];
  const undecided = new Map<string, Pick<PastDecision, 'step' | 'lifted'>>();
  let owner: Owner | undefined;

  function follow(event: LedgerEvent, of: Owner): void {
    if (event.type === 'upgraded') owner = { ...of, build: event.build };
    if (event.type === 'step')
      for (const each of event.intents ?? [])
        if (each.intent === 'emit') undecided.set(each.id, { step: event.position, lifted: NOTHING_LIFTED });
    const open = 'intent' in event && event.intent !== undefined ? undecided.get(event.intent) : undefined;
    if (!open) return;
    if (event.type === 'approved') undecided.set(event.intent, { ...open, lifted: [...open.lifted, event.reason] });
    if (event.type === 'allowed' || event.type === 'completed') undecided.delete(event.intent);
    // A denial with no checks is a person's, or a deadline's.
    if (event.type !== 'allowed' && event.type !== 'escalated' && !(event.type === 'denied' && event.checks)) return;
    const turn = event.policies?.turn;
    const rank = turn === undefined ? turn : 2 * turn + Number(event.type === 'allowed');
    decisions.push({ owner: of, step: open.step, position: event.position, at: event.at, rank, lifted: open.lifted });
  }

  for await (const page of eventPages(session)) {
    for (const { instance, position, body } of page) {
      if (position > 1 && owner?.instance !== instance) continue;
      const event = readable<LedgerEvent>(body, `Event ${position} of ${instance}`);
      if (event.type === 'created') {
        undecided.clear();
        owner = scopeOf(event.machine) === scope ? { instance, machine: event.machine, build: event.build } : undefined;
      } else if (owner) follow(event, owner);
    }
  }
  return inOrder(decisions);
}

/** Gives the event at a position, for the steps and decisions of these. */
export async function eventsOf(
  session: Session,
  decisions: readonly PastDecision[],
): Promise<(owner: Owner, position: number) => LedgerEvent> {
  const places = decisions.map(
    (_, at) => `(instance = $${3 * at + 1} AND position IN ($${3 * at + 2}, $${3 * at + 3}))`,
  );
  const rows = await session.all<{ instance: string; position: number; body: string }>(
    `SELECT instance, position, body FROM poly_events WHERE ${places.join(' OR ')}`,
    decisions.flatMap(({ owner, step, position }) => [owner.instance, step, position]),
  );
  const bodies = new Map(rows.map(({ instance, position, body }) => [`${instance} ${position}`, body]));
  return ({ instance }, position) =>
    readable(bodies.get(`${instance} ${position}`) ?? '', `Event ${position} of ${instance}`);
}
