// A step's writes: the state, its event, and a row for each intent. They are in one move, so all commit or none.
import type { WitnessIntent } from '@poly-lang/core';
import { adviseAtIssue, isAdvised } from '../advice/consult.ts';
import { type Origin, type RecordedIntent, record } from '../ledger/events.ts';
import type { IntentRow } from '../store/intent-row.ts';
import type { Cause, StepResult } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import { claimId, oncePerOf, takeClaim } from './claims.ts';
import { evaluate } from './evaluate.ts';
import { timerId } from './ids.ts';
import type { InHand } from './in-hand.ts';
import type { Offer } from './offer.ts';
import type { Machine } from './programs.ts';

type Of<Kind> = Extract<WitnessIntent, { intent: Kind }>;

/** A worker that still runs an older build may lack a parameter of the store's rule. It then keeps its own. */
function claimFor({ rules }: Work, { module }: Machine, { effect, kind, data }: Of<'emit'>): string | null {
  if (oncePerOf(rules, kind).length === 0) return null;
  const own = (): readonly string[] => module.description.effects.find(({ name }) => name === effect)?.oncePer ?? [];
  return claimId(rules, kind, data) ?? claimId(rules, kind, data, own());
}

async function propose(
  { context, work, machine, instance }: InHand,
  emit: Of<'emit'>,
  id: string,
  cause: Cause,
  origin: Origin,
  step: IntentRow['step'],
): Promise<void> {
  const { effect, kind, data } = emit;
  const claim = claimFor(work, machine, emit);
  const isHosted = machine.plan.effects.some(({ name, performer }) => name === effect && performer.kind === 'host');
  work.put('intents', {
    id,
    instance: instance.id,
    effect,
    kind,
    data,
    cause,
    ...(claim ? await takeClaim(work, claim, id) : { claim, duplicateOf: null, key: context.randomId() }),
    status: 'proposed',
    outcome: null,
    attempts: 0,
    inDoubt: false,
    createdAt: work.now,
    firstAttemptAt: null,
    dueAt: work.now,
    hostKind: isHosted ? kind : null,
    ...(context.program.build.manifest.policies && { step }),
    ...(work.rules.hold && origin.kind !== 'dispatch' && { isReplay: true }),
  });
}

async function setTimer({ work, instance }: InHand, intent: Of<'after' | 'cancel'>, cause: Cause): Promise<void> {
  const { key, index } = intent;
  const id = timerId(instance.id, intent);
  await work.get('timers', id);
  if (intent.intent === 'cancel') return work.remove('timers', id);
  const deadline = Math.min(work.now + intent.delayMs, Number.MAX_SAFE_INTEGER);
  const { action, data } = intent;
  work.put('timers', { id, instance: instance.id, key, index, action, data, cause, deadline, dueAt: deadline });
}

async function issue(
  inHand: InHand,
  intents: readonly WitnessIntent[],
  cause: Cause,
  origin: Origin,
  step: IntentRow['step'],
): Promise<RecordedIntent[]> {
  const { context, work, instance } = inHand;
  const recorded: RecordedIntent[] = [];
  const stem = intents.length > 0 ? context.randomId().slice(0, 24) : '';
  for (const [at, intent] of intents.entries()) {
    // Workers take what is due in order of id, which is then the order of the text.
    const id = `${stem}-${String(at + 1).padStart(String(intents.length).length, '0')}`;
    if (intent.intent === 'emit') {
      await propose(inHand, intent, id, cause, origin, step);
      recorded.push({ ...intent, id });
    } else if (intent.intent === 'send') {
      const { to, action, data } = intent;
      if (typeof to === 'string')
        work.put('messages', { id, instance: to, sender: instance.id, action, data, cause, dueAt: work.now });
      recorded.push({ ...intent, id: to === null ? null : id });
    } else {
      await setTimer(inHand, intent, cause);
      recorded.push(intent);
    }
  }
  return recorded;
}

export async function takeStep(inHand: InHand, offer: Offer, cause: Cause, origin: Origin): Promise<StepResult> {
  const { work, machine, instance } = inHand;
  const step = evaluate(machine.module, instance.id, instance.state, offer);
  const seq = instance.seq + 1;
  const { action, data, claims } = offer;
  if (step.stepKind !== 'accepted') {
    const refusal = { type: 'step', seq, action, data, claims, cause, origin, ...step } as const;
    inHand.instance = record(work, { ...instance, seq }, refusal);
    if (isAdvised(work, instance)) await adviseAtIssue(inHand, refusal);
    const reason = step.stepKind === 'rejected' && { rejectReason: step.rejectReason };
    return { seq, stepKind: step.stepKind, ...reason, state: instance.state };
  }
  const { stepKind, state, terminal, unchecked } = step;
  const intents = await issue(inHand, step.intents, cause, origin, { claims, state });
  const event = { type: 'step', seq, action, data, claims, cause, origin, stepKind, state, intents } as const;
  inHand.instance = record(work, { ...instance, seq, state, terminal }, event);
  if (unchecked !== undefined && !instance.marked)
    inHand.instance = record(work, { ...inHand.instance, marked: true }, { type: 'marked', part: unchecked });
  if (isAdvised(work, instance)) await adviseAtIssue(inHand, event);
  return { seq, stepKind, state };
}
