// From what a policy's rules and monitors say to checks. A rule that says nothing makes none.
import type { PolicyPlan, PolicyRuling } from '@poly-lang/core';
import type { Check } from './facts.ts';

export interface Ruled {
  readonly plan: PolicyPlan;
  readonly ruling: PolicyRuling;
}

export const obligationReason = ({ name }: Pick<PolicyPlan, 'name'>, obligation: string): string =>
  `policy:${name}/${obligation}`;

export function policyChecks({ plan, ruling: { rules, monitors } }: Ruled): Check[] {
  const checks: Check[] = [];
  for (const [at, { name, when, require, outcome }] of rules.entries()) {
    if (outcome === 'nothing') continue;
    const how = when === 'unknown' ? 'may apply' : require === 'unknown' ? 'cannot be shown to be kept' : 'is not kept';
    const message = `${name} ${how}: ${plan.rules[at].text}`;
    checks.push({ by: 'policy', outcome, reason: obligationReason(plan, name), message });
  }
  for (const { name, state, denial } of monitors) {
    if (denial === null) continue;
    const message = `${name} is in ${state}: ${denial}`;
    checks.push({ by: 'policy', outcome: 'deny', reason: obligationReason(plan, name), message });
  }
  return checks;
}
