// An intent's end: its outcome, its claim and budgets, and the one step that tells the machine.
import { type Completion, type Json, valueToJson } from '@poly-lang/core';
import { contentsIn } from '../effects/contents.ts';
import { release } from '../gate/budgets.ts';
import { isDecision, markAnswer } from '../gate/marks.ts';
import { countUnjudged, mayBeUncounted } from '../gate/unjudged.ts';
import { record } from '../ledger/events.ts';
import { noteTrouble, whyRejected } from '../operate/troubles.ts';
import type { IntentRow, Outcome, Reservation } from '../store/intent-row.ts';
import type { InstanceRow } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import { releaseClaim } from './claims.ts';
import type { IntentInHand } from './in-hand.ts';
import { isBadRequest, type Offer, readOffer, refuseOversized, unacceptable } from './offer.ts';
import { takeStep } from './step.ts';

function offerFor(
  { work, machine, effect, intent }: IntentInHand,
  { action, args }: Completion,
  result: Json,
): Promise<Offer> {
  const { name, params } = machine.module.description.actions[action];
  const fields = new Map(typeof result === 'object' && result !== null ? Object.entries(result) : []);
  const data = args.map((arg, at) => [
    params[at].name,
    arg.kind === 'constant'
      ? valueToJson(params[at].shape, arg.value)
      : arg.kind === 'param'
        ? intent.data[effect.params[arg.param].name]
        : fields.get(arg.field),
  ]);
  return readOffer(work, machine, name, Object.fromEntries(data));
}

/** Why the machine cannot take this result, if it cannot. */
export async function whyUnusable(inHand: IntentInHand, result: Json): Promise<string | undefined> {
  const completion = inHand.effect.completions.find(({ outcome }) => outcome === 'ok');
  if (!completion?.args.some(({ kind }) => kind === 'result')) return undefined;
  try {
    const { action, parts, missingBodies } = await offerFor(inHand, completion, result);
    const answered = parts.filter((_, at) => completion.args[at]?.kind === 'result');
    refuseOversized(action, answered);
    const stray = unacceptable(answered);
    if (stray) return `\`${stray.name}\` is outside its domain.`;
    const given = JSON.stringify(inHand.intent.data);
    return missingBodies.every((id) => given.includes(id)) ? undefined : 'A `Content` names no stored body.';
  } catch (error) {
    if (isBadRequest(error)) return error.message;
    throw error;
  }
}

/** All of an intent's end but its completion. It needs no build. `counted` is from `countUnjudged`. */
export async function endIntent(
  work: Work,
  instance: InstanceRow,
  intent: IntentRow,
  outcome: Outcome,
  reason?: string,
  counted?: readonly Reservation[],
): Promise<InstanceRow> {
  const reserved = counted ?? intent.reserved;
  work.put('intents', { ...intent, reserved, status: 'completed', outcome, dueAt: null });
  if (outcome === 'failed') {
    await releaseClaim(work, intent);
    await release(work, reserved ?? []);
  }
  if (outcome === 'exhausted' && !intent.resolution) await noteTrouble(work, 'in-doubt', intent, reason ?? outcome);
  return record(work, instance, { type: 'completed', intent: intent.id, outcome, reason, reserved: counted });
}

export async function complete(
  inHand: IntentInHand,
  outcome: Outcome,
  reason?: string,
  result: Json = null,
): Promise<void> {
  const { work, effect, intent } = inHand;
  const counted = mayBeUncounted(work, intent, outcome) ? await countUnjudged(inHand) : undefined;
  inHand.instance = await endIntent(work, inHand.instance, intent, outcome, reason, counted);
  if (intent.retry) return;
  const on = (wanted: Outcome): Completion | undefined => effect.completions.find((each) => each.outcome === wanted);
  const completion = on(outcome) ?? (outcome === 'ok' ? undefined : on('failed'));
  if (!completion) return;
  const origin = { kind: 'completion', intent: intent.id, outcome } as const;
  const offer = await offerFor(inHand, completion, result);
  const { params } = inHand.machine.module.description.actions[completion.action];
  if (outcome === 'ok' && isDecision(effect)) await markAnswer(inHand, contentsIn(params, offer.data));
  const step = await takeStep(inHand, offer, intent.cause, origin);
  if (step.stepKind !== 'accepted')
    await noteTrouble(work, 'rejected-completion', intent, whyRejected({ ...step, action: offer.action }));
}

/** It is `failed` only if no attempt can have reached the target. */
export const giveUp = (inHand: IntentInHand, reason: string): Promise<void> =>
  complete(inHand, inHand.intent.inDoubt ? 'exhausted' : 'failed', reason);
