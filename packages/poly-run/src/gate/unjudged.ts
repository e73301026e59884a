// An intent that the gate never allowed may have been sent all the same, in a history that a restore lost.

import { isNegative } from '@poly-lang/gate';
import type { IntentInHand } from '../kernel/in-hand.ts';
import { unlessUntrusted } from '../kernel/untrusted.ts';
import { eventsOfIntent } from '../ledger/intent-events.ts';
import type { IntentRow, Outcome, Reservation } from '../store/intent-row.ts';
import type { Work } from '../store/work.ts';
import { billFor, costsOf, reserve } from './budgets.ts';
import { governing, limitsFor } from './governor.ts';

/** Reads nothing, and is false for nearly every intent. An `ok` may be a worker's answer from the lost history. */
export function mayBeUncounted({ rules }: Work, { reserved, inDoubt, status }: IntentRow, outcome: Outcome): boolean {
  const isUndecided = status === 'proposed' || status === 'escalated';
  return !reserved && (inDoubt ? rules.reconciled.length > 0 : isUndecided && outcome === 'ok');
}

/** Past the cap, if need be. It is done as the intent ends, so that the gate has judged it without its own cost. */
export async function countUnjudged(inHand: IntentInHand): Promise<Reservation[] | undefined> {
  const { context, work, machine, effect, instance, intent } = inHand;
  if ((await eventsOfIntent(work.session, intent)).some(({ type }) => type === 'allowed')) return undefined;
  const governor = await unlessUntrusted(governing(context, work));
  const governed = limitsFor(governor ?? (await context.programs.get(work.session, instance.build)), machine, effect);
  // No gate allows a cost below zero.
  const costs = costsOf(governed, inHand).filter(({ cost }) => cost !== null && !isNegative(cost));
  const bill = await billFor(work, costs);
  return bill.accounts.size > 0 ? reserve(work, bill) : undefined;
}
