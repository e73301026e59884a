// One build governs a store: the latest admitted that a worker has started on. Its limits, budgets, policies and
// trusted sources hold for instances on older builds too, and for every worker, whichever build that loaded.
import type { BudgetPlan, EffectDescription, EffectLimits } from '@poly-lang/core';
import { scopeOf } from '@poly-lang/gate';
import { type Certified, isByDevKey } from '@poly-lang/trust';
import { RuntimeError } from '../errors.ts';
import type { Context } from '../kernel/context.ts';
import type { Machine, Program } from '../kernel/programs.ts';
import type { Notice } from '../kernel/results.ts';
import { type Governor, writeRules } from '../store/rules.ts';
import type { Work } from '../store/work.ts';

export async function governing({ program, programs }: Context, { session, rules }: Work): Promise<Program> {
  return rules.governor ? programs.get(session, rules.governor.build) : program;
}

export interface Governed {
  readonly limits: EffectLimits | undefined;
  /** The budgets that those limits may name. */
  readonly budgets: readonly BudgetPlan[];
}

function paramsIn({ envelopes, audience, costs }: EffectLimits): string[] {
  return [...envelopes, ...costs.flatMap((cost) => ('param' in cost ? cost.param : [])), audience?.owner ?? []].flat();
}

/** An effect that the governor no longer has, or whose parameters it has renamed, keeps the clauses of its own build. */
export function limitsFor(governor: Program, machine: Machine, effect: EffectDescription): Governed {
  const planIn = (each: Machine | undefined) =>
    each?.plan.effects.find(({ name, kind }) => name === effect.name && kind === effect.kind);
  const plan = planIn(governor.machines.get(machine.plan.name));
  const has = (name: string): boolean => effect.params.some((param) => param.name === name);
  const fits = plan && (governor.build === machine.build || !plan.limits || paramsIn(plan.limits).every(has));
  const { budgets = [] } = governor.build.manifest;
  if (fits) return { limits: plan.limits, budgets };
  // It spends from the same accounts, so it meets the same caps.
  const latest = (own: BudgetPlan): BudgetPlan =>
    budgets.find(({ name, unit }) => name === own.name && unit === own.unit) ?? own;
  return { limits: planIn(machine)?.limits, budgets: machine.build.manifest.budgets?.map(latest) ?? [] };
}

/** A module that the governor no longer has keeps the policies of its own build. */
export function policyBuildFor({ build }: Program, machine: Machine): Certified {
  const scope = scopeOf(machine.plan.name);
  return build === machine.build || build.manifest.machines.some(({ name }) => scopeOf(name) === scope)
    ? build
    : machine.build;
}

/** A development key never takes the place of a person's. */
function succeeds(next: Governor, present: Governor): boolean {
  return present.dev || (!next.dev && next.serial >= present.serial);
}

const asGovernor = ({ digest, serial, certificate }: Certified): Governor => ({
  build: digest,
  serial,
  dev: isByDevKey(certificate),
});

/** The earlier build that still governs, where no worker has started on the one that is loaded. */
export async function outdatedGovernor({ program, look }: Context): Promise<string | undefined> {
  const own = asGovernor(program.build);
  const present = await look(async ({ rules }) => rules.governor);
  return present && present.build !== own.build && succeeds(own, present) ? present.build : undefined;
}

/** A worker does this as it starts. A command that only looks, or takes calls, changes nobody's limits. */
export async function claimGovernance(context: Context, notify: (notice: Notice) => void): Promise<void> {
  const own = asGovernor(context.program.build);
  async function isDue(work: Work): Promise<boolean> {
    const present = work.rules.governor;
    if (!present) return true;
    if (succeeds(own, present)) return (['build', 'serial', 'dev'] as const).some((key) => own[key] !== present[key]);
    if (present.build === own.build) return false;
    // Its signer's key may have been revoked, and then only a person's build can take over.
    const isGood = await governing(context, work).then(Boolean, (error: unknown) => {
      if (error instanceof RuntimeError && error.code !== 'forbidden') throw error;
      return false;
    });
    if (!isGood && !own.dev) return true;
    const message = `Build ${present.build.slice(0, 12)} was admitted after this one, or by a person, so its limits and policies hold in this store. For this build's to hold, put back the latest poly.cert and admit it again.`;
    notify({ level: 'warn', code: 'other-limits', message });
    return false;
  }
  if (!(await context.look(isDue))) return;
  await context.committer.alone('exclusive', {
    name: 'build',
    instances: [],
    run: async (work) => (await isDue(work)) && writeRules(work, { ...work.rules, governor: own }),
  });
}
