import { record } from '../ledger/events.ts';
import type { Move } from '../store/committer.ts';
import type { Work } from '../store/work.ts';
import type { Context } from './context.ts';
import { ownerInHand } from './in-hand.ts';
import { isBadRequest, readOffer } from './offer.ts';
import { takeStep } from './step.ts';

/** A row that some worker should look at. */
export interface Due {
  readonly table: 'intents' | 'timers' | 'messages';
  readonly id: string;
  readonly instance: string;
}

export function fireTimer(context: Context, { id, instance }: Due): Move<void> {
  async function run(work: Work): Promise<void> {
    const timer = await work.get('timers', id);
    if (!timer || timer.deadline > work.now) return;
    const { key, index, deadline, action, data, cause } = timer;
    const inHand = await ownerInHand(context, work, instance);
    work.remove('timers', id);
    await takeStep(inHand, await readOffer(work, inHand.machine, action, data), cause, {
      kind: 'timer',
      key,
      index,
      deadline,
    });
  }
  return { name: 'timer', instances: [instance], reads: [['timers', id]], run };
}

export function deliverMessage(context: Context, { id, instance }: Due): Move<void> {
  async function run(work: Work): Promise<void> {
    const message = await work.get('messages', id);
    if (!message) return;
    const { sender, action, data, cause } = message;
    work.remove('messages', id);
    const receiver = await work.get('instances', instance);
    if (receiver?.abandoned)
      return void record(work, receiver, { type: 'undelivered', message: id, sender, action, abandoned: true });
    const inHand = await ownerInHand(context, work, instance);
    // The sender may run another build than the receiver.
    const offer = await readOffer(work, inHand.machine, action, data).catch((error: unknown) => {
      if (!isBadRequest(error)) throw error;
    });
    if (offer) await takeStep(inHand, offer, cause, { kind: 'message', message: id, sender });
    else record(work, inHand.instance, { type: 'undelivered', message: id, sender, action });
  }
  return { name: 'message', instances: [instance], reads: [['messages', id]], run };
}

/** So that a row whose move fails does not keep the others waiting. */
export function postpone({ table, id, instance }: Due, byMs: number): Move<void> {
  async function run(work: Work): Promise<void> {
    const row = await work.get(table, id);
    if (row && row.dueAt !== null && row.dueAt <= work.now) work.put(table, { ...row, dueAt: work.now + byMs });
  }
  return { name: 'lease', instances: [instance], run };
}
