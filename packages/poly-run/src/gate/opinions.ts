// One decision of the gate, part by part. The ledger keeps only what spoke, so what was silent is filled in here.
import type { Json, ObligationPlan, PolicyPlan, PolicyProposal, RulePlan, RuleRuling } from '@poly-lang/core';
import { type Check, obligationReason } from '@poly-lang/gate';
import { declaredOf, inputsOf } from '@poly-lang/gate/policy-context';
import type { Consulted } from '../ledger/events.ts';
import type { Opinion } from './results.ts';

/** In the order of asking, each with why it may have nothing to say. */
const SILENCES = {
  origin: 'the effect declares no `envelope`',
  memory: 'the effect declares no `audience` and no `freshness`',
  budget: 'the effect is charged to no budget',
  grant: 'the effect `uses` no credential',
  mandate: 'no agent caused it',
} as const;

export function refusalOpinions(checks: readonly Check[]): Opinion[] {
  const opinions: Opinion[] = [];
  let denier: string | undefined;
  for (const [by, silence] of Object.entries(SILENCES) as [Check['by'], string][]) {
    const said = checks.filter((check) => check.by === by);
    if (denier) opinions.push({ by, outcome: 'not-asked', message: `${denier} had denied it` });
    else opinions.push(...(said.length > 0 ? said : [{ by, outcome: 'not-applicable', message: silence } as const]));
    if (said.some(({ outcome }) => outcome === 'deny')) denier = by;
  }
  return [...opinions, ...checks.filter(({ by }) => by === 'domain')];
}

export const policySilence = (isAllowed: boolean): Opinion =>
  isAllowed
    ? { by: 'policy', outcome: 'not-applicable', message: 'no policy governed the module' }
    : { by: 'policy', outcome: 'not-asked', message: 'a policy is asked only when nothing above denies or waits' };

/** What each name that a policy may read stood for. One that was unknown is left out. */
export function readingsOf(plan: PolicyPlan, proposal: PolicyProposal): Map<string, Json> {
  const known = inputsOf(plan, proposal);
  const readings = new Map<string, Json>(Object.entries({ ...declaredOf(proposal), ...known }));
  for (const { name, from, field } of plan.inputs)
    if (Object.hasOwn(known, name)) readings.set(name, proposal[from]?.[field] ?? null);
  return readings;
}

export const sawOf = ({ reads }: ObligationPlan, readings: ReadonlyMap<string, Json>): NonNullable<Opinion['saw']> =>
  reads.map((name) => (readings.has(name) ? { name, value: readings.get(name) } : { name }));

function ruleOpinion({ text }: RulePlan, ruling: RuleRuling | undefined): Pick<Opinion, 'outcome' | 'message'> {
  if (!ruling) return { outcome: 'not-applicable', message: `its \`when\` is false: ${text}` };
  const { when, require } = ruling;
  const outcome = ruling.outcome === 'nothing' ? 'pass' : ruling.outcome;
  if (when === 'unknown') return { outcome, message: `it may apply, since its \`when\` reads an unknown: ${text}` };
  const how = require === 'unknown' ? 'cannot be shown to be kept' : require ? 'is kept' : 'is not kept';
  return { outcome, message: `it ${how}: ${text}` };
}

export function policyOpinions(
  plan: PolicyPlan,
  { rules, monitors }: Consulted['rulings'][number],
  checks: readonly Check[],
  proposal: PolicyProposal,
): Opinion[] {
  const readings = readingsOf(plan, proposal);
  function opinionOf(obligation: ObligationPlan, said: Pick<Opinion, 'outcome' | 'message'>): Opinion {
    // Only the check knows whether a person had lifted it.
    const check = checks.find(({ reason }) => reason === obligationReason(plan, obligation.name));
    return {
      ...{ by: 'policy', rule: `${plan.name}/${obligation.name}`, ...said },
      ...(check && { outcome: check.outcome, reason: check.reason }),
      saw: sawOf(obligation, readings),
    };
  }
  const rulingOf = ({ name }: RulePlan) => rules.find((ruling) => ruling.name === name);
  return [
    ...plan.rules.map((rule) => opinionOf(rule, ruleOpinion(rule, rulingOf(rule)))),
    ...monitors.map(({ state, next, denial }, at) => {
      const move = next === state ? 'and stays there' : `and an allow moves it to ${next}`;
      const message = denial === null ? `it is in ${state}, ${move}` : `it is in ${state}: ${denial}`;
      return opinionOf(plan.monitors[at], { outcome: denial === null ? 'pass' : 'deny', message });
    }),
  ];
}
