// Puts an intent to the policies of its module, and keeps their monitors' states.
import { type AskPolicy, messageOf, type PolicyPlan, type PolicyProposal } from '@poly-lang/core';
import { obligationReason, type Ruled, scopeOf } from '@poly-lang/gate';
import { openPolicy } from '@poly-lang/gate/policy';
import { loadEngine } from '@poly-lang/pins/engine';
import type { Certified } from '@poly-lang/trust';
import { derivedId } from '../kernel/ids.ts';
import type { IntentInHand } from '../kernel/in-hand.ts';
import type { Consulted } from '../ledger/events.ts';
import { emittingStep } from '../ledger/intent-events.ts';
import type { MonitorsRow } from '../store/rows.ts';

export type OpenPolicy = (plan: PolicyPlan, cedarText: string) => Promise<AskPolicy>;

export const openWithCedar: OpenPolicy = async (plan, cedarText) =>
  openPolicy(await loadEngine('cedar'), plan, cedarText);

export interface Policy {
  readonly plan: PolicyPlan;
  readonly ask: AskPolicy;
}

/** Gives the policies of a build that govern a module. */
export type Policies = (build: Certified, scope: string) => Promise<readonly Policy[]>;

export function createPolicies(open: OpenPolicy): Policies {
  const opened = new WeakMap<PolicyPlan, AskPolicy>();
  return async ({ manifest, files }, scope) => {
    const policies: Policy[] = [];
    for (const plan of manifest.policies ?? []) {
      if (plan.scope !== scope) continue;
      const ask = opened.get(plan) ?? (await open(plan, Buffer.from(files.get(plan.cedar) ?? []).toString()));
      opened.set(plan, ask);
      policies.push({ plan, ask });
    }
    return policies;
  };
}

const monitorsId = (scope: string): string => derivedId('monitors', scope);

/** No policy could be applied. It is never a reason to allow, and no approval lifts it. */
export class PolicyFailure extends Error {}

export interface Consultation {
  /** Throws `PolicyFailure`. */
  ask(): readonly Ruled[];
  /** What the ledger keeps, if they were asked. For an allow, it also moves the monitors on. */
  conclude(isAllowed: boolean): Consulted | undefined;
}

const NO_CONSULTATION: Consultation = { ask: () => [], conclude: () => undefined };

async function proposalOf({ work, machine, effect, intent }: IntentInHand): Promise<PolicyProposal> {
  const { claims = null, state } = intent.step ?? (await emittingStep(work, intent));
  const { labels = [] } = machine.plan.effects.find(({ name }) => name === effect.name) ?? {};
  return {
    machine: machine.plan.name,
    kind: effect.kind,
    class: effect.class,
    labels,
    payload: intent.data,
    claims,
    state,
  };
}

function statesOf(plan: PolicyPlan, row: MonitorsRow | undefined): string[] {
  return plan.monitors.map(({ name, states, initial }) => {
    const state = row?.states.find(([monitor]) => monitor === obligationReason(plan, name))?.[1] ?? initial;
    if (states.includes(state)) return state;
    throw new Error(
      `the monitor ${name} is in ${state}, a state that it no longer has. Put that state back, or rename the monitor to start it afresh`,
    );
  });
}

/** All of a module's monitors share one row, and every allow writes it, so the allows have one order. */
export async function consult(inHand: IntentInHand, build: Certified): Promise<Consultation> {
  const { context, work, machine } = inHand;
  const scope = scopeOf(machine.plan.name);
  const plans = build.manifest.policies?.filter((plan) => plan.scope === scope) ?? [];
  if (plans.length === 0) return NO_CONSULTATION;
  const policies = await context.policies(build, scope).catch((error: unknown) => ({ error }));
  const id = plans.some(({ monitors }) => monitors.length > 0) ? monitorsId(scope) : null;
  const row = id === null ? undefined : await work.get('monitors', id);
  const proposal = await proposalOf(inHand);
  let ruled: readonly Ruled[] | undefined;
  return {
    ask() {
      try {
        if ('error' in policies) throw policies.error;
        ruled = policies.map(({ plan, ask }) => ({ plan, ruling: ask(proposal, statesOf(plan, row)) }));
        return ruled;
      } catch (error) {
        throw new PolicyFailure(messageOf(error), { cause: error });
      }
    },
    conclude(isAllowed) {
      if (!ruled) return undefined;
      const turn = row?.turn ?? 0;
      if (id !== null && isAllowed) {
        const moved = ruled.flatMap(({ plan, ruling }) =>
          ruling.monitors.map(({ name, next }) => [obligationReason(plan, name), next] as const),
        );
        work.put('monitors', { id, scope, turn: turn + 1, states: [...new Map([...(row?.states ?? []), ...moved])] });
      }
      const rulings = ruled.map(({ plan, ruling: { rules, monitors } }) => ({
        policy: plan.name,
        rules: rules.filter(({ when }) => when !== false),
        monitors,
      }));
      return { build: build.digest, ...(id !== null && { turn }), rulings };
    },
  };
}
