// An intent is proposed, then allowed, denied or escalated, then attempted, then completed. An attempt is committed
// before it is made, under a short lease that its worker renews; one whose lease runs out is in doubt.
import { BACKOFF_MAX_MS, type EffectDescription, type EffectPlan } from '@poly-lang/core';
import type { Answer } from '../effects/attempt.ts';
import { decide, decideAgain, deny, readsToDecide, type Terms, termsOf } from '../gate/decide.ts';
import { record } from '../ledger/events.ts';
import { isKindHeld } from '../operate/holds.ts';
import { heedLateOk, isRetryVoid } from '../operate/second-thoughts.ts';
import type { Count, Guard } from '../restore/guard.ts';
import type { Move, Read } from '../store/committer.ts';
import type { IntentRow } from '../store/intent-row.ts';
import type { Work } from '../store/work.ts';
import { complete, giveUp, whyUnusable } from './completion.ts';
import type { Context } from './context.ts';
import type { Due } from './deliveries.ts';
import { change, type IntentInHand, intentInHand } from './in-hand.ts';
import type { Machine } from './programs.ts';

export const LEASE_MS = 5000;

/** Leave to make one attempt. */
export interface Permit {
  readonly intent: IntentRow;
  readonly instanceKey: string | null;
  readonly machine: Machine;
  readonly effect: EffectDescription;
  readonly plan: EffectPlan;
  /** How long after it was recorded a request may still leave. */
  readonly validMs: number;
  /** The count that the anchor must have reached first. */
  readonly anchorAt: Count | null;
}

const planOf = ({ machine, effect }: IntentInHand): EffectPlan =>
  machine.plan.effects[machine.module.description.effects.indexOf(effect)];

/** The time from which its target may have forgotten its key. */
export function windowEnd(inHand: IntentInHand): number {
  const { idempotence } = inHand.effect;
  if (idempotence?.kind !== 'header') return Number.POSITIVE_INFINITY;
  return (inHand.intent.firstAttemptAt ?? inHand.work.now) + idempotence.windowMs - planOf(inHand).marginMs;
}

function whyNoMore(inHand: IntentInHand, at: number): string | undefined {
  if (inHand.intent.isBarred) return 'it may have been sent in a history that a restore lost';
  if (inHand.intent.attempts >= inHand.effect.attempts + (inHand.intent.extraAttempts ?? 0))
    return 'no attempt is left';
  return at >= windowEnd(inHand) ? "its key's window has run out" : undefined;
}

async function takeUp(inHand: IntentInHand, terms: Terms | undefined): Promise<void> {
  const { duplicateOf, status } = inHand.intent;
  if (duplicateOf !== null) return complete(inHand, 'duplicate', `intent ${duplicateOf} holds its claim`);
  return status === 'escalated'
    ? deny(inHand, { reason: 'unanswered', message: 'nobody answered in time' })
    : decide(inHand, terms ?? (await termsOf(inHand)));
}

/** The target did nothing, so the attempt is given back. By the time that it is due again, its kind is held. */
function takeUnauthorized(inHand: IntentInHand, reason: string, attempt: number): void {
  const { work, intent } = inHand;
  change(
    inHand,
    { status: 'allowed', extraAttempts: (intent.extraAttempts ?? 0) + 1, dueAt: work.now },
    { type: 'answer', intent: intent.id, attempt, answer: 'unauthorized', reason },
  );
}

async function takeAnswer(inHand: IntentInHand, answer: Answer, attempt: number): Promise<void> {
  if (answer.kind === 'refused' && answer.unauthorized) return takeUnauthorized(inHand, answer.reason, attempt);
  const { work, effect, intent } = inHand;
  const reason = answer.kind === 'ok' ? undefined : answer.reason;
  const inDoubt = intent.inDoubt || answer.kind === 'in-doubt';
  change(inHand, { inDoubt }, { type: 'answer', intent: intent.id, attempt, answer: answer.kind, reason });
  if (answer.kind === 'ok') {
    const flaw = await whyUnusable(inHand, answer.result);
    return flaw
      ? complete(inHand, 'exhausted', `its result does not fit. ${flaw}`)
      : complete(inHand, 'ok', undefined, answer.result);
  }
  const backoffMs = effect.baseMs * 2 ** Math.min(Math.max(attempt - 1 - (intent.extraAttempts ?? 0), 0), 32);
  const askedMs = (answer.kind !== 'refused' && answer.retryAfterMs) || 0;
  const dueAt = work.now + Math.ceil(Math.min(Math.max(backoffMs, askedMs), BACKOFF_MAX_MS));
  const end = answer.kind === 'refused' ? 'it was refused' : whyNoMore(inHand, dueAt);
  return end ? giveUp(inHand, end) : change(inHand, { status: 'allowed', dueAt });
}

async function permit(inHand: IntentInHand, guard: Guard): Promise<Permit | undefined> {
  const { work, machine, effect, intent } = inHand;
  const end = whyNoMore(inHand, work.now);
  if (end) return void (await giveUp(inHand, end));
  if (intent.retry && (await isRetryVoid(inHand, intent.retry)))
    return void (await giveUp(inHand, 'the key that signed its retry is revoked'));
  const anchorAt = effect.class === 'irreversible' ? await guard.count(work) : null;
  const attempts = intent.attempts + 1;
  change(
    inHand,
    { status: 'attempting', attempts, firstAttemptAt: intent.firstAttemptAt ?? work.now, dueAt: work.now + LEASE_MS },
    { type: 'attempt', intent: intent.id, attempt: attempts, key: intent.key },
  );
  const validMs = Math.min(effect.timeoutMs, windowEnd(inHand) - work.now);
  return {
    intent: inHand.intent,
    instanceKey: inHand.instance.key,
    machine,
    effect,
    plan: planOf(inHand),
    validMs,
    anchorAt,
  };
}

export const LOST = { kind: 'in-doubt', reason: 'its worker stopped, or was paused' } as const;

/** Out of the way of other kinds, until the hold is lifted or its key's window ends. */
async function park(inHand: IntentInHand): Promise<void> {
  const { work, intent } = inHand;
  const end = intent.status === 'allowed' && whyNoMore(inHand, work.now);
  if (end) return giveUp(inHand, end);
  const isCounting = intent.status === 'allowed' && intent.firstAttemptAt !== null;
  const dueAt = Math.min(isCounting ? windowEnd(inHand) : Number.POSITIVE_INFINITY, Number.MAX_SAFE_INTEGER);
  change(inHand, { isParked: true, dueAt });
}

/** Takes an intent that is due as far as it can go without the outside world. `own` is this worker's attempt at it. */
export function advance(context: Context, guard: Guard, { id, instance }: Due, own?: Permit): Move<Permit | undefined> {
  let terms: Terms | undefined;
  async function run(work: Work): Promise<Permit | undefined> {
    const dueNow = async (): Promise<IntentRow | undefined> => {
      const intent = await work.get('intents', id);
      return intent && intent.dueAt !== null && intent.dueAt <= work.now ? intent : undefined;
    };
    const intent = await dueNow();
    if (!intent || !(await guard.allows(work))) return undefined;
    // Its lease ran out while the store was down or this process was busy, but its answer is not lost.
    if (intent.status === 'attempting' && intent.attempts === own?.intent.attempts)
      return void (await renew(own).run(work));
    const inHand = await intentInHand(context, work, intent);
    const isHeld = isKindHeld(work.rules, intent.kind);
    // Before the gate, so that it is judged by the approvals, grants and keys of the time when it goes.
    if (isHeld && intent.status === 'proposed' && intent.duplicateOf === null) return void (await park(inHand));
    if (intent.status === 'attempting') await takeAnswer(inHand, LOST, intent.attempts);
    else if (intent.status !== 'allowed') await takeUp(inHand, terms);
    if (isHeld) return void ((await dueNow()) && (await park(inHand)));
    if (intent.status !== 'proposed' && (await dueNow())) await decideAgain(inHand);
    return (await dueNow()) && permit(inHand, guard);
  }
  async function thenReads(work: Work): Promise<Read[]> {
    // Those of a transaction that lost a race may be out of date.
    terms = undefined;
    const intent = await work.get('intents', id);
    if (intent?.status !== 'proposed') return [];
    const inHand = await intentInHand(context, work, intent);
    terms = await termsOf(inHand);
    return readsToDecide(inHand, terms);
  }
  // Format 1 has no limits, and a step's speed is not spent on looking for them.
  const isGated = context.program.build.manifest.format > 1;
  return { name: 'attempt', instances: [instance], reads: [['intents', id]], ...(isGated && { thenReads }), run };
}

/** An answer that comes after its attempt was given up can still complete an open intent, if it is `ok`. */
export function settle(context: Context, { intent: { id, instance, attempts } }: Permit, answer: Answer): Move<void> {
  async function run(work: Work): Promise<void> {
    const intent = await work.get('intents', id);
    // The store was restored under the attempt.
    if (!intent) return;
    const isCurrent = intent.status === 'attempting' && intent.attempts === attempts;
    if (isCurrent || (answer.kind === 'ok' && intent.status !== 'completed'))
      return takeAnswer(await intentInHand(context, work, intent), answer, attempts);
    const owner = await work.get('instances', instance);
    const reason = answer.kind === 'ok' ? undefined : answer.reason;
    if (owner)
      record(work, owner, { type: 'answer', intent: id, attempt: attempts, answer: answer.kind, reason, late: true });
    if (answer.kind === 'ok') await heedLateOk(work, intent);
  }
  return { name: 'answer', instances: [instance], reads: [['intents', id]], run };
}

export function renew({ intent: { id, instance, attempts } }: Permit): Move<void> {
  async function run(work: Work): Promise<void> {
    const intent = await work.get('intents', id);
    if (intent?.status === 'attempting' && intent.attempts === attempts)
      work.put('intents', { ...intent, dueAt: work.now + LEASE_MS });
  }
  return { name: 'lease', instances: [instance], reads: [['intents', id]], run };
}
