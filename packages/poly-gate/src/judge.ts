// The gate's one decision: five refusals, and only then the policy.
import type { Check, Facts } from './facts.ts';
import { budget, type Finding, grant, mandate, memory, origin } from './refusals.ts';
import { policyChecks, type Ruled } from './rulings.ts';

export type Decision = { readonly checks: readonly Check[] } & (
  | { readonly type: 'allowed' }
  | { readonly type: 'denied' | 'escalated'; readonly reason: string; readonly message: string }
);

function domain({ isUnchecked }: Facts): Finding[] {
  const message = 'it is irreversible, and its instance took a value that the check never tried';
  return isUnchecked ? [{ outcome: 'escalate', reason: 'outside-check-domain', message }] : [];
}

/** The order is the contract: an earlier denial hides a later one. */
const REFUSALS = Object.entries({ origin, memory, budget, grant, mandate, domain }) as [Check['by'], typeof origin][];

/** Deny beats escalate, so that nobody is asked to approve what could not go anyway. */
export function decisionOf(found: readonly Check[], lifted: readonly string[]): Decision {
  const isLifted = ({ outcome, reason }: Check): boolean => outcome === 'escalate' && lifted.includes(reason as string);
  const checks = found.map((check): Check => (isLifted(check) ? { ...check, outcome: 'lifted' } : check));
  const first =
    checks.find(({ outcome }) => outcome === 'deny') ?? checks.find(({ outcome }) => outcome === 'escalate');
  if (!first) return { type: 'allowed', checks };
  const { outcome, reason, message } = first;
  return { type: outcome === 'deny' ? 'denied' : 'escalated', reason: reason as string, message, checks };
}

/** `askPolicies` is called only if nothing refuses or waits. What it throws is thrown on. */
export function judge(facts: Facts, askPolicies: () => readonly Ruled[]): Decision {
  const checks: Check[] = [];
  for (const [by, refusal] of REFUSALS) {
    const findings = refusal(facts);
    for (const finding of findings) checks.push({ by, ...finding });
    if (findings.some(({ outcome }) => outcome === 'deny')) break;
  }
  const refused = decisionOf(checks, facts.lifted);
  if (refused.type !== 'allowed') return refused;
  const ruled = askPolicies().flatMap(policyChecks);
  return ruled.length === 0 ? refused : decisionOf([...checks, ...ruled], facts.lifted);
}

/** What is looked at again before each later attempt. */
export function judgeAgain(facts: Parameters<typeof grant>[0] & Parameters<typeof mandate>[0]): Decision {
  const checks = [
    ...grant(facts).map((finding): Check => ({ by: 'grant', ...finding })),
    ...mandate(facts).map((finding): Check => ({ by: 'mandate', ...finding })),
  ];
  return decisionOf(checks, []);
}
