// A person's word that a restored store may send again.
import { Failure, type Json, type JsonObject } from '@poly-lang/core';
import { digestOf } from '@poly-lang/trust';
import { claimId } from '../kernel/claims.ts';
import type { Context } from '../kernel/context.ts';
import { holdOwner } from '../kernel/deliveries.ts';
import { record } from '../ledger/events.ts';
import { writeRules } from '../store/committer.ts';
import { pagesOf } from '../store/read.ts';
import type { IntentRow, Rules } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import type { KeptAnchor } from './anchor-folder.ts';
import { anchorsOf, lagsBehind } from './guard.ts';

/** What a target's own records show that it did. */
export interface Sent {
  readonly kind: string;
  readonly data: JsonObject;
}

/** What the person signs. It names the store's epoch, so it serves once. */
export interface Reconciliation {
  readonly store: string;
  readonly epoch: string;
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
    return hold && { store: work.rules.id, epoch: work.rules.epoch, behind: hold.reason, sent: digestOf(sent) };
  });
}

/** In the lost history it may have been sent, as soon as it was proposed. */
async function doubt(context: Context, work: Work, intent: IntentRow, recordId: string): Promise<boolean> {
  const { machine, instance } = await holdOwner(context, work, intent.instance);
  const effect = machine.module.description.effects.find(({ name }) => name === intent.effect);
  if (effect?.class !== 'irreversible' || intent.duplicateOf !== null) return false;
  const firstAttemptAt = intent.firstAttemptAt ?? intent.createdAt;
  const attempts = intent.status === 'attempting' ? intent.attempts : intent.attempts + 1;
  await work.get('intents', intent.id);
  work.put('intents', { ...intent, inDoubt: true, attempts, firstAttemptAt });
  record(work, instance, { type: 'reconciled', intent: intent.id, record: recordId });
  return true;
}

async function claimSent(work: Work, sent: readonly Sent[], holder: string): Promise<number> {
  let claimed = 0;
  for (const [at, { kind, data }] of sent.entries()) {
    const id = claimId(work.rules, kind, data);
    if (id === null) {
      throw new Failure(
        `Entry ${at + 1} of what was sent claims nothing: ${JSON.stringify(kind)} has no \`once per\`, or the data lacks its parameters. Mend or remove it.`,
      );
    }
    const row = await work.get('claims', id);
    if (row?.holder) continue;
    work.put('claims', { id, holder, releases: row?.releases ?? 0 });
    claimed++;
  }
  return claimed;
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
    if (!hold || signed.store !== rules.id || signed.epoch !== rules.epoch || signed.sent !== digestOf(sent))
      throw new Failure('The store has changed since this reconciliation was signed. Run `poly reconcile` again.');
    const id = digestOf(envelope);
    work.put('records', { id, type: 'resolution', envelope, storedAt: work.now });
    const inDoubt: string[] = [];
    for await (const page of pagesOf(work.session, 'intents', 'due_at IS NOT NULL'))
      for (const intent of page) if (await doubt(context, work, intent, id)) inDoubt.push(intent.id);
    const claimed = await claimSent(work, sent, `of the lost history (record ${id})`);
    const reconciled = [...new Set([...rules.reconciled, rules.epoch, ...hold.epochs])];
    await writeRules(work, { ...rules, epoch: context.randomId(), reconciled, hold: null });
    return { behind: hold.reason, inDoubt, claimed };
  }
  return context.committer.alone('exclusive', { name: 'reconcile', instances: [], run });
}
