// The one place where an intent is judged. The decision, its reservation and its monitors' move commit together.
import { judge, judgeAgain } from '@poly-lang/gate';
import { adviseAtGate, isAdvised } from '../advice/consult.ts';
import { contentsIn } from '../effects/contents.ts';
import { giveUp } from '../kernel/completion.ts';
import { change, type IntentInHand } from '../kernel/in-hand.ts';
import type { EventBody } from '../ledger/events.ts';
import type { Read } from '../store/committer.ts';
import { accountId, accountsFor, billFor, reserve } from './budgets.ts';
import { authorityOf, bodiesOf, liftedOf, NO_LIMITS } from './facts.ts';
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

export async function decide(inHand: IntentInHand): Promise<void> {
  if (isAdvised(inHand.work, inHand.instance)) await adviseAtGate(inHand);
  const { context, work, machine, effect, instance, intent } = inHand;
  const governor = await governing(context, work);
  const { manifest } = governor.build;
  const governed = limitsFor(governor, machine, effect);
  const policyBuild = policyBuildFor(governor, machine);
  const isUnchecked = instance.marked && effect.class === 'irreversible';
  // Most effects of most programs concern no refusal and no policy, and pay for none.
  if (!governed.limits && !policyBuild.manifest.policies && intent.cause.kind !== 'agent' && !isUnchecked)
    return change(inHand, { status: 'allowed' }, { type: 'allowed', intent: intent.id });

  const { limits = NO_LIMITS } = governed;
  const bill = await billFor(work, governed, instance, intent.data);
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

/** The rows that deciding will read, so that a group fetches them together. */
export async function readsToDecide({
  context,
  work,
  machine,
  effect,
  instance,
  intent,
}: IntentInHand): Promise<Read[]> {
  const governed = limitsFor(await governing(context, work), machine, effect);
  if (!governed.limits) return [];
  return [
    ...contentsIn(effect.params, intent.data).map((id) => ['bodies', id] as const),
    ...accountsFor(governed, instance, work.now).map((account) => ['accounts', accountId(account)] as const),
  ];
}
