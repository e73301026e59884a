import { type PolicyItem, type Problem, type PropertyStatus, showCount } from '@poly-lang/core';
import type { Governed, TypedPolicy } from '@poly-lang/lang/policy';
import { lower } from '@poly-lang/lower';
import type { LoweredPolicy } from '@poly-lang/lower/cedar';
import type { Environment } from '../environment.ts';
import { Budget } from '../search/budget.ts';
import { attempt, type MachineResult, Refusal, stopIn } from '../subject.ts';
import { deadEnd, type Exploration, explore, newExploration } from './explore.ts';
import { aboutPolicy, breachFinding, deadEndFinding, vacuity } from './findings.ts';
import { type Opener, openHearing, PolicyRefusal } from './hearing.ts';
import { findProposals, type Proposals } from './proposals.ts';
import type { Start } from './starts.ts';

function resultOf(policy: TypedPolicy, position: number, found: Exploration, proposals: Proposals): MachineResult {
  const { list, extent, stop } = proposals;
  const isWhole = !stop && extent === 'whole';
  const problems: Problem[] = [];

  function stuck(item: PolicyItem): Problem | undefined {
    if (item.kind !== 'monitor' || !isWhole) return undefined;
    const monitor = policy.monitors.findIndex((each) => each.item.name.text === item.name.text);
    const situation = deadEnd(found, ({ states }) => item.ends.some(({ text }) => text === states[position][monitor]));
    return situation && deadEndFinding(item, situation, situation.states[position][monitor]);
  }

  const properties = policy.decl.items.map((item): { name: string; status: PropertyStatus } => {
    const breach = found.breaches.get(item);
    const finding = breach ? breachFinding(item, breach) : stuck(item);
    const isVacuous = !stop && extent !== 'sampled' && !found.tested.has(item);
    if (finding) problems.push(finding);
    if (isVacuous) problems.push(vacuity(item, list.length));
    return { name: item.name.text, status: finding ? 'broken' : isVacuous ? 'vacuous' : isWhole ? 'holds' : 'unknown' };
  });
  if (stop) {
    const message = `the check of ${policy.decl.name.text} was stopped ${stop.message}, with ${showCount(list.length, 'proposal')} found`;
    problems.push({ ...aboutPolicy(policy), code: 'PL3903', message, hint: stop.hint });
  }
  const { situations, transitions, validated } = found;
  const counts = { states: situations.size, transitions, validated, proposals: list.length };
  const complete = !stop && extent !== 'sampled';
  return {
    problems,
    assumptions: [],
    checked: { name: policy.name, kind: 'policy', ...counts, complete, properties, restsOn: [] },
  };
}

function refusedResult(policy: TypedPolicy, refusal: Refusal): MachineResult {
  const isOwn = refusal instanceof PolicyRefusal && refusal.policy === policy;
  const cause = refusal instanceof PolicyRefusal ? refusal.policy.decl.name.text : 'its program';
  const message = `${policy.decl.name.text} was not checked, because ${cause} is refused`;
  const notRun: Problem = { ...aboutPolicy(policy), code: 'PL3904', message, hint: 'mend that first.' };
  return { problems: [isOwn ? refusal.problem : notRun], assumptions: [], checked: null };
}

/** One result for each policy. `lowered` is in their order. */
export async function checkPolicies(
  subject: Governed,
  starts: readonly Start[],
  lowered: readonly LoweredPolicy[],
  open: Opener,
  environment: Environment,
  lowerMachine: typeof lower = lower,
): Promise<MachineResult[]> {
  const { policies } = subject;
  try {
    const hearings = policies.map((policy, at) => openHearing(subject, policy, lowered[at], open));
    const proposals = await findProposals(subject, starts, environment, lowerMachine);
    const found = newExploration();
    const budget = new Budget(environment.limits, environment.host, () => {
      const { situations, transitions } = found;
      environment.onProgress({ machine: policies[0].name, states: situations.size, transitions, waiting: 0 });
    });
    const stop = stopIn(await attempt(explore(hearings, proposals.list, budget, found)));
    return policies.map((policy, at) => resultOf(policy, at, found, { ...proposals, stop: proposals.stop ?? stop }));
  } catch (error) {
    if (error instanceof Refusal) return policies.map((policy) => refusedResult(policy, error));
    throw error;
  }
}
