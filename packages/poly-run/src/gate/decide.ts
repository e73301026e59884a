// The one place where an intent is judged. The decision, its reservation and its monitors' move commit together.

import type { EffectLimits } from '@poly-lang/core';
import { judge, judgeAgain, NO_LIMITS } from '@poly-lang/gate';
import { adviseAtGate, isAdvised } from '../advice/consult.ts';
import { contentsIn } from '../effects/contents.ts';
import { giveUp } from '../kernel/completion.ts';
import { change, type IntentInHand } from '../kernel/in-hand.ts';
import type { Program } from '../kernel/programs.ts';
import type { EventBody } from '../ledger/events.ts';
import type { Read } from '../store/committer.ts';
import { billFor, type Cost, costsOf, reserve } from './budgets.ts';
import { authorityOf, bodiesOf, liftedOf } from './facts.ts';
import { governing, limitsFor, policyBuildFor } from './governor.ts';
import { consult, PolicyFailure } from './policies.ts';

const HELD_RETRY_MS = 5000;

export async function deny(
  inHand: IntentInHand,
  denial: Omit<Extract<EventBody, { type: 'denied' }>, 'type' | 'intent'>,
): Promise<void> {
  change(
    inHand,
    { status: 'allowed', escalation: undefined, held: undefined },
    { ...denial, type: 'denied', intent: inHand.intent.id },
  );
  await giveUp(inHand, `denied: ${denial.reason}`);
}

/** It is asked again and again, and denied when an escalation would be. */
function holdBack(inHand: IntentInHand, message: string, limitMs: number): Promise<void> | void {
  const { work, intent } = inHand;
  const since = intent.held?.since ?? work.now;
  if (work.now >= since + limitMs) return deny(inHand, { reason: 'policy-failed', message });
  const event = intent.held?.message === message ? undefined : ({ type: 'held', intent: intent.id, message } as const);
  change(inHand, { held: { since, message }, dueAt: work.now + HELD_RETRY_MS }, event);
}

/** What the builds ask of an intent. It holds for one transaction. */
export interface Terms {
  readonly governor: Program;
  readonly limits: EffectLimits | undefined;
  readonly costs: readonly Cost[];
}

export async function termsOf(inHand: IntentInHand): Promise<Terms> {
  const governor = await governing(inHand.context, inHand.work);
  const governed = limitsFor(governor, inHand.machine, inHand.effect);
  return { governor, limits: governed.limits, costs: costsOf(governed, inHand) };
}

/** The rows that deciding will read, so that a group fetches them together. */
export function readsToDecide({ effect, intent }: IntentInHand, { limits, costs }: Terms): Read[] {
  if (!limits) return [];
  return [
    ...contentsIn(effect.params, intent.data).map((id) => ['bodies', id] as const),
    ...costs.flatMap(({ caps }) => caps.map(({ id }) => ['accounts', id] as const)),
  ];
}

export async function decide(inHand: IntentInHand, terms: Terms): Promise<void> {
  if (isAdvised(inHand.work, inHand.instance)) await adviseAtGate(inHand);
  const { work, machine, effect, instance, intent } = inHand;
  const { governor, limits = NO_LIMITS, costs } = terms;
  const { manifest } = governor.build;
  const policyBuild = policyBuildFor(governor, machine);
  const isUnchecked = instance.marked && effect.class === 'irreversible';
  // Most effects of most programs concern no refusal and no policy, and pay for none.
  if (!terms.limits && !policyBuild.manifest.policies && intent.cause.kind !== 'agent' && !isUnchecked)
    return change(inHand, { status: 'allowed' }, { type: 'allowed', intent: intent.id });

  const bill = await billFor(work, costs);
  const consultation = await consult(inHand, policyBuild);
  const facts = {
    now: work.now,
    kind: intent.kind,
    data: intent.data,
    limits,
    bodies: await bodiesOf(inHand, limits, manifest),
    charges: bill.charges,
    ...(await authorityOf(inHand, limits)),
    isUnchecked,
    lifted: await liftedOf(inHand),
  };
  let decision: ReturnType<typeof judge>;
  try {
    decision = judge(facts, consultation.ask);
  } catch (error) {
    if (!(error instanceof PolicyFailure)) throw error;
    return holdBack(inHand, `the policy could not be applied: ${error.message}`, manifest.escalationMs);
  }
  const { checks } = decision;
  const policies = consultation.conclude(decision.type === 'allowed');
  if (decision.type === 'allowed') {
    const reserved = bill.accounts.size > 0 ? reserve(work, bill) : undefined;
    const event = { type: 'allowed', intent: intent.id, checks, policies, reserved } as const;
    return change(inHand, { status: 'allowed', reserved, step: undefined, held: undefined }, event);
  }
  const { type, reason, message } = decision;
  if (type === 'denied') return deny(inHand, { reason, message, checks, policies });
  const escalation = { reason, message, since: work.now, deadline: work.now + manifest.escalationMs };
  change(
    inHand,
    { status: 'escalated', escalation, held: undefined, dueAt: escalation.deadline },
    { type, intent: intent.id, reason, message, checks, policies },
  );
}

/** Before each attempt but one that is made with the allow itself. */
export async function decideAgain(inHand: IntentInHand): Promise<void> {
  const { context, work, machine, effect, intent } = inHand;
  const { limits = NO_LIMITS } = limitsFor(await governing(context, work), machine, effect);
  const authority = await authorityOf(inHand, limits);
  const decision = judgeAgain({ now: work.now, kind: intent.kind, data: intent.data, limits, ...authority });
  if (decision.type === 'allowed') return;
  const { reason, message, checks } = decision;
  await deny(inHand, { reason, message, checks });
}
