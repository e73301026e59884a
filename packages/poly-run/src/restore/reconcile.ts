// A person's word that a restored store may send again.
import { Failure, type Json } from '@poly-lang/core';
import { digestOf } from '@poly-lang/trust';
import { claimId, keepClaim, lostHistory } from '../kernel/claims.ts';
import type { Context } from '../kernel/context.ts';
import { type Due, deliverMessage, fireTimer } from '../kernel/deliveries.ts';
import { ownerInHand } from '../kernel/in-hand.ts';
import { record } from '../ledger/events.ts';
import type { IntentRow } from '../store/intent-row.ts';
import { pagesOf } from '../store/read.ts';
import type { Sent } from '../store/rows.ts';
import { type Rules, writeRules } from '../store/rules.ts';
import type { Work } from '../store/work.ts';
import type { KeptAnchor } from './anchor-folder.ts';
import { anchorsOf, lagsBehind } from './guard.ts';

/** A machine may send to itself for ever. */
const MESSAGE_HOPS_MAX = 16;

/** What the person signs. It names the store's epoch, so it serves once. */
export interface Reconciliation {
  readonly store: string;
  readonly epoch: string;
  /** The other histories whose anchors it passes over. */
  readonly epochs: readonly string[];
  readonly behind: string;
  /** A digest of the list of what was sent. */
  readonly sent: string;
}

export interface Reconciled {
  readonly behind: string;
  /** The open irreversible intents, each now counted as attempted and in doubt. */
  readonly inDoubt: readonly string[];
  readonly claimed: number;
}

const holdOn = (context: Context, work: Work, anchors: readonly KeptAnchor[]): Promise<Rules['hold']> =>
  lagsBehind(
    work,
    anchorsOf(anchors, work.rules, context.database).map(({ statement }) => statement),
  );

/** Null if the store is not behind. */
export function proposeReconciliation(
  context: Context,
  anchors: readonly KeptAnchor[],
  sent: readonly Sent[],
): Promise<Reconciliation | null> {
  return context.look(async (work) => {
    const hold = await holdOn(context, work, anchors);
    const { id, epoch } = work.rules;
    return (
      hold && {
        store: id,
        epoch,
        epochs: hold.epochs.filter((each) => each !== epoch),
        behind: hold.reason,
        sent: digestOf(sent),
      }
    );
  });
}

/**
 * Takes the steps of the timers and messages that are due, since the lost history probably took them too. Gives the
 * intents that they propose, which would otherwise be sent as new once the hold is lifted.
 */
async function catchUp(context: Context, work: Work): Promise<string[]> {
  const proposed: string[] = [];
  let due: Due[] = [];
  for (const table of ['messages', 'timers'] as const) {
    const rows = await work.session.all<Omit<Due, 'table'>>(
      `SELECT id, instance FROM poly_${table} WHERE due_at <= $1 ORDER BY due_at, id`,
      [work.now],
    );
    for (const row of rows) due.push({ ...row, table });
  }
  for (let hops = 0; hops < MESSAGE_HOPS_MAX && due.length > 0; hops++) {
    const before = work.links.length;
    for (const each of due) await (each.table === 'timers' ? fireTimer : deliverMessage)(context, each).run(work);
    due = [];
    for (const { event } of work.links.slice(before))
      for (const intent of (event.type === 'step' && event.intents) || []) {
        if (intent.intent === 'emit') proposed.push(intent.id);
        if (intent.intent === 'send' && intent.id)
          due.push({ table: 'messages', id: intent.id, instance: String(intent.to) });
      }
  }
  return proposed;
}

/** In the lost history it may have been sent, as soon as it was proposed. `listed` are the claims of what was. */
async function doubt(
  context: Context,
  work: Work,
  intent: IntentRow,
  recordId: string,
  listed: ReadonlySet<string | null>,
): Promise<boolean> {
  const { machine, instance } = await ownerInHand(context, work, intent.instance);
  const effect = machine.module.description.effects.find(({ name }) => name === intent.effect);
  // Its key may not be the one that was sent, and that one's window may have run out.
  const isListed = listed.has(claimId(work.rules, intent.kind, intent.data));
  if ((effect?.class !== 'irreversible' && !isListed) || intent.duplicateOf !== null) return false;
  const hasNewKey = intent.isReplay && intent.claim === null && effect?.idempotence?.kind === 'header';
  const firstAttemptAt = intent.firstAttemptAt ?? intent.createdAt;
  const attempts = intent.status === 'attempting' ? intent.attempts : intent.attempts + 1;
  await work.get('intents', intent.id);
  work.put('intents', {
    ...intent,
    inDoubt: true,
    attempts,
    firstAttemptAt,
    ...((isListed || hasNewKey) && { isBarred: true }),
  });
  record(work, instance, { type: 'reconciled', intent: intent.id, record: recordId });
  return true;
}

function claimOf(rules: Rules, { kind, data }: Sent, at: number): string {
  const id = claimId(rules, kind, data);
  if (id !== null) return id;
  throw new Failure(
    `Entry ${at + 1} of what was sent claims nothing: ${JSON.stringify(kind)} has no \`once per\`, or the data lacks its parameters. Mend or remove it.`,
  );
}

/** `envelope` is a person's signature over `signed`, which the caller has verified. */
export function reconcile(
  context: Context,
  anchors: readonly KeptAnchor[],
  {
    signed,
    envelope,
    sent,
  }: { readonly signed: Reconciliation; readonly envelope: Json; readonly sent: readonly Sent[] },
): Promise<Reconciled> {
  async function run(work: Work): Promise<Reconciled> {
    const { rules } = work;
    const hold = await holdOn(context, work, anchors);
    const isSigned = (epoch: string): boolean => epoch === signed.epoch || signed.epochs.includes(epoch);
    const isSame = signed.store === rules.id && signed.epoch === rules.epoch && signed.sent === digestOf(sent);
    if (!hold || !isSame || !hold.epochs.every(isSigned))
      throw new Failure('The store has changed since this reconciliation was signed. Run `poly reconcile` again.');
    const id = digestOf(envelope);
    work.put('records', { id, type: 'resolution', envelope, sent, storedAt: work.now });
    const listed = new Set(sent.map((each, at) => claimOf(rules, each, at)));
    await work.prefetch('claims', [...listed]);
    let claimed = 0;
    for (const claim of listed) if (await keepClaim(work, claim, lostHistory(id))) claimed++;
    const inDoubt: string[] = [];
    async function judge(intent: IntentRow): Promise<void> {
      if (await doubt(context, work, intent, id, listed)) inDoubt.push(intent.id);
    }
    for await (const page of pagesOf(work.session, 'intents', 'due_at IS NOT NULL'))
      for (const intent of page) await judge(intent);
    for (const proposed of await catchUp(context, work)) {
      const intent = await work.get('intents', proposed);
      if (intent) await judge({ ...intent, isReplay: true });
    }
    const reconciled = [...new Set([...rules.reconciled, rules.epoch, ...hold.epochs])];
    await writeRules(work, { ...rules, epoch: context.randomId(), reconciled, hold: null });
    return { behind: hold.reason, inDoubt, claimed };
  }
  return context.committer.alone('exclusive', { name: 'reconcile', instances: [], run });
}
