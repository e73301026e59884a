// An intent in hand, and its end: its outcome, its claim and budgets, and the one step that tells the machine.
import { type Completion, type EffectDescription, type Json, valueToJson } from '@poly-lang/core';
import { contentsIn } from '../effects/contents.ts';
import { release } from '../gate/budgets.ts';
import { isDecision, markAnswer } from '../gate/marks.ts';
import { countUnjudged, mayBeUncounted } from '../gate/unjudged.ts';
import { type EventBody, record } from '../ledger/events.ts';
import { noteTrouble, whyRejected } from '../operate/troubles.ts';
import type { InstanceRow, IntentRow, Outcome, Reservation } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import { releaseClaim } from './claims.ts';
import type { Context } from './context.ts';
import { holdOwner, isBadRequest } from './deliveries.ts';
import { type Offer, readOffer, refuseOversized, unacceptable } from './offer.ts';
import { type Held, takeStep } from './step.ts';

export interface HeldIntent extends Held {
  readonly effect: EffectDescription;
  intent: IntentRow;
}

export async function holdIntent(context: Context, work: Work, intent: IntentRow): Promise<HeldIntent> {
  const held = await holdOwner(context, work, intent.instance);
  const effect = held.machine.module.description.effects.find(({ name }) => name === intent.effect);
  if (!effect) throw new Error(`the build of ${intent.instance} has no effect ${intent.effect}`);
  return { ...held, effect, intent };
}

export function change(held: HeldIntent, changes: Partial<IntentRow>, event?: EventBody): void {
  held.intent = { ...held.intent, ...changes };
  held.work.put('intents', held.intent);
  if (event) held.instance = record(held.work, held.instance, event);
}

function offerFor(
  { work, machine, effect, intent }: HeldIntent,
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
export async function whyUnusable(held: HeldIntent, result: Json): Promise<string | undefined> {
  const completion = held.effect.completions.find(({ outcome }) => outcome === 'ok');
  if (!completion?.args.some(({ kind }) => kind === 'result')) return undefined;
  try {
    const { action, parts, missingBodies } = await offerFor(held, completion, result);
    const answered = parts.filter((_, at) => completion.args[at]?.kind === 'result');
    refuseOversized(action, answered);
    const stray = unacceptable(answered);
    if (stray) return `\`${stray.name}\` is outside its domain.`;
    const given = JSON.stringify(held.intent.data);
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
  held: HeldIntent,
  outcome: Outcome,
  reason?: string,
  result: Json = null,
): Promise<void> {
  const { work, effect, intent } = held;
  const counted = mayBeUncounted(work, intent, outcome) ? await countUnjudged(held) : undefined;
  held.instance = await endIntent(work, held.instance, intent, outcome, reason, counted);
  if (intent.retry) return;
  const on = (wanted: Outcome): Completion | undefined => effect.completions.find((each) => each.outcome === wanted);
  const completion = on(outcome) ?? (outcome === 'ok' ? undefined : on('failed'));
  if (!completion) return;
  const origin = { kind: 'completion', intent: intent.id, outcome } as const;
  const offer = await offerFor(held, completion, result);
  const { params } = held.machine.module.description.actions[completion.action];
  if (outcome === 'ok' && isDecision(effect)) await markAnswer(held, contentsIn(params, offer.data));
  const step = await takeStep(held, offer, intent.cause, origin);
  if (step.stepKind !== 'accepted')
    await noteTrouble(work, 'rejected-completion', intent, whyRejected({ ...step, action: offer.action }));
}

/** It is `failed` only if no attempt can have reached the target. */
export const giveUp = (held: HeldIntent, reason: string): Promise<void> =>
  complete(held, held.intent.inDoubt ? 'exhausted' : 'failed', reason);
