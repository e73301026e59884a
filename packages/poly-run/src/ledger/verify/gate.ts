// Holds approvals, budgets' accounts and monitors to the gate's events.
import { type Approval, difference, obligationReason, sum } from '@poly-lang/gate';
import { payloadDigest } from '../../gate/escalations.ts';
import type { IntentRow } from '../../store/intent-row.ts';
import type { AccountRow, MonitorsRow } from '../../store/rows.ts';
import { parsed, storedPages } from '../snapshot.ts';
import { type Audit, lawful, shown } from './audit.ts';
import type { IntentEvent } from './intents.ts';

export interface GateCheck {
  /** Throws `Flaw`. `intent` is as the event leaves it, and `before` is the outcome that it had. */
  follow(
    intent: Pick<IntentRow, 'id' | 'kind' | 'data' | 'reserved' | 'outcome'>,
    event: IntentEvent,
    before: IntentRow['outcome'],
  ): void;
  finish(): Promise<void>;
}

export function checkGate(audit: Audit, approvals: ReadonlyMap<string, Approval>): GateCheck {
  const used = new Map<string, string>();
  const monitors = new Map<string, { readonly turn: number; readonly state: string }>();
  const spent = new Set<string>();

  function followAnswer(
    intent: Parameters<GateCheck['follow']>[0],
    record: string,
    answer: string,
    reason?: string,
  ): void {
    const signed = approvals.get(record);
    const isSigned =
      signed?.answer === answer && signed.intent === intent.id && signed.payload === payloadDigest(intent);
    lawful(
      isSigned && signed.reason === (reason ?? signed.reason),
      `no person signed this answer to intent ${intent.id}`,
    );
    lawful(!spent.has(record), `the approval ${record.slice(0, 12)} is used twice`);
    spent.add(record);
  }

  async function compare<Row extends object>(table: 'accounts' | 'monitors', found: (row: Row) => void): Promise<void> {
    for await (const page of storedPages(audit.session, table))
      for (const { id, body } of page) found({ ...parsed<Row>(body), id } as Row);
  }

  const differs = (what: string, stored: unknown, given: unknown): void =>
    audit.find({
      kind: 'row',
      message: `${what} is ${shown(stored)} in its row, and the ledger gives ${shown(given)}`,
    });

  return {
    follow(intent, event, before) {
      if (event.type === 'approved') followAnswer(intent, event.record, 'approve', event.reason);
      if (event.type === 'denied' && event.record !== undefined) followAnswer(intent, event.record, 'deny');
      if (event.type === 'completed')
        for (const [id, cost] of event.reserved ?? []) used.set(id, sum(used.get(id) ?? '0', cost));
      const isRelease = intent.outcome === 'failed' && before !== 'failed';
      if (event.type === 'allowed' || isRelease || (before === 'failed' && intent.outcome !== 'failed'))
        for (const [id, cost] of intent.reserved ?? [])
          used.set(id, (isRelease ? difference : sum)(used.get(id) ?? '0', cost));
      if (event.type !== 'allowed' || event.policies?.turn === undefined) return;
      const { turn, rulings } = event.policies;
      for (const { policy, monitors: moved } of rulings) {
        for (const { name, next } of moved) {
          const id = obligationReason({ name: policy }, name);
          if (turn >= (monitors.get(id)?.turn ?? 0)) monitors.set(id, { turn, state: next });
        }
      }
    },
    async finish() {
      // The sums mean nothing if some chain was not followed to its end.
      if (audit.format < 2 || audit.unfollowed.size > 0) return;
      await compare<AccountRow>('accounts', ({ id, used: stored }) => {
        if (stored !== (used.get(id) ?? '0')) differs(`the account ${shown(id)}`, stored, used.get(id) ?? '0');
        used.delete(id);
      });
      for (const [id, given] of used) differs(`the account ${shown(id)}`, null, given);
      const stored = new Map<string, string>();
      await compare<MonitorsRow>('monitors', ({ states }) => {
        for (const each of Array.isArray(states) ? states : []) stored.set(each?.[0], each?.[1]);
      });
      for (const id of new Set([...stored.keys(), ...monitors.keys()]))
        if (stored.get(id) !== monitors.get(id)?.state)
          differs(`the monitor ${shown(id)}`, stored.get(id) ?? null, monitors.get(id)?.state ?? null);
    },
  };
}
