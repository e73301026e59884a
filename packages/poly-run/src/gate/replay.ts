// Which past decisions other policies would change. What the five refusals said, and what people lifted, is kept.
import { Failure, type JsonObject, messageOf, type PolicyPlan, type PolicyProposal } from '@poly-lang/core';
import { type Check, decisionOf, obligationReason, policyChecks } from '@poly-lang/gate';
import type { RecordedIntent, StepEvent } from '../ledger/events.ts';
import type { Session } from '../store/database.ts';
import { readingsOf, sawOf } from './opinions.ts';
import { type DecisionEvent, eventsOf, type PastDecision, pastDecisions } from './past-decisions.ts';
import { openWithCedar, type Policy } from './policies.ts';
import { type Builds, pastProposal } from './proposals.ts';
import type { Opinion } from './results.ts';

const DECISIONS_PER_READ = 50;

export interface Fate {
  /** `held` is a policy that Cedar could not apply. */
  readonly type: DecisionEvent['type'] | 'held';
  readonly reason?: string;
  readonly message?: string;
}

export interface ChangedDecision {
  readonly intent: string;
  readonly instance: string;
  readonly at: number;
  readonly kind: string;
  readonly data: JsonObject;
  readonly was: Fate;
  /** `saw` is what the rule that decides would have read. */
  readonly would: Fate & Pick<Opinion, 'saw'>;
}

export interface Replay {
  /** All of the module's. Each is one of: refused, replayed, moot or unread. */
  readonly decisions: number;
  /** One of the five refusals made it, so no policy would be asked. */
  readonly refused: number;
  readonly replayed: number;
  /** It followed an approval that would not have been asked for. */
  readonly moot: number;
  /** Its build can no longer be opened, and `problems` says why. */
  readonly unread: number;
  readonly problems: readonly string[];
  readonly changed: number;
  /** Allows that the candidate would warn of. */
  readonly warned: number;
  readonly totals: readonly { readonly was: Fate['type']; readonly would: Fate['type']; readonly count: number }[];
  /** The first of them, in the order of deciding. */
  readonly changes: readonly ChangedDecision[];
}

const fateOf = ({ type, reason, message }: Fate): Fate => (type === 'allowed' ? { type } : { type, reason, message });

/** Keeps the monitors' states, so it must be asked in the order of deciding. */
function judgeBy(policies: readonly Policy[]) {
  let states = policies.map(({ plan }) => plan.monitors.map(({ initial }) => initial));
  return (proposal: PolicyProposal, lifted: readonly string[]): Fate & { readonly checks: readonly Check[] } => {
    try {
      const ruled = policies.map(({ plan, ask }, at) => ({ plan, ruling: ask(proposal, states[at]) }));
      const decision = decisionOf(ruled.flatMap(policyChecks), lifted);
      if (decision.type === 'allowed') states = ruled.map(({ ruling }) => ruling.monitors.map(({ next }) => next));
      return decision;
    } catch (error) {
      return { type: 'held', message: messageOf(error), checks: [] };
    }
  };
}

function sawBy(policies: readonly Policy[], { reason }: Fate, proposal: PolicyProposal): Pick<Opinion, 'saw'> {
  for (const { plan } of policies)
    for (const obligation of [...plan.rules, ...plan.monitors])
      if (reason === obligationReason(plan, obligation.name))
        return { saw: sawOf(obligation, readingsOf(plan, proposal)) };
  return {};
}

/** The candidates stand in for all the policies of their one module. It writes nothing. */
export async function replayPolicies(
  { programs, session }: { readonly programs: Builds; readonly session: Session },
  candidates: readonly { readonly plan: PolicyPlan; readonly text: string }[],
  changesMax: number,
): Promise<Replay> {
  const policies: Policy[] = [];
  for (const { plan, text } of candidates) policies.push({ plan, ask: await openWithCedar(plan, text) });
  const judge = judgeBy(policies);
  const counts = { refused: 0, replayed: 0, moot: 0, unread: 0, changed: 0, warned: 0 };
  const [problems, settled] = [new Set<string>(), new Set<string>()];
  const totals = new Map<string, Replay['totals'][number]>();
  const changes: ChangedDecision[] = [];

  async function replay(past: PastDecision, step: StepEvent, event: DecisionEvent): Promise<keyof typeof counts> {
    const { intent, instance, at, checks = [] } = event;
    if (settled.has(intent)) return 'moot';
    if (event.type !== 'allowed' && !event.policies) return 'refused';
    const program = await programs.get(session, past.owner.build).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      problems.add(error.message);
    });
    if (!program) return 'unread';
    const emitted = step.intents?.find((each) => each.intent === 'emit' && each.id === intent);
    const { effect, kind, data } = emitted as Extract<RecordedIntent, { intent: 'emit' }>;
    const proposal = pastProposal(program, past.owner.machine, { effect, kind, data }, step);
    // An approval that had run out, or whose key was revoked, left its reason standing.
    const stood = checks.flatMap(({ outcome, reason }) => (outcome === 'escalate' ? reason : []));
    const would = judge(
      proposal,
      past.lifted.filter((reason) => !stood.includes(reason)),
    );
    if (event.type === 'escalated' && (would.type === 'allowed' || would.type === 'denied')) settled.add(intent);
    if (would.type === 'allowed' && would.checks.some(({ outcome }) => outcome === 'warn')) counts.warned++;
    const was = fateOf(event);
    if (was.type === would.type && was.reason === would.reason) return 'replayed';
    const key = `${was.type} ${would.type}`;
    totals.set(key, { was: was.type, would: would.type, count: (totals.get(key)?.count ?? 0) + 1 });
    if (counts.changed++ < changesMax)
      changes.push({
        intent,
        instance,
        at,
        kind,
        data,
        was,
        would: { ...fateOf(would), ...sawBy(policies, would, proposal) },
      });
    return 'replayed';
  }

  const decisions = await pastDecisions(session, candidates[0].plan.scope);
  for (let from = 0; from < decisions.length; from += DECISIONS_PER_READ) {
    const page = decisions.slice(from, from + DECISIONS_PER_READ);
    const eventAt = await eventsOf(session, page);
    for (const past of page) {
      const [step, event] = [eventAt(past.owner, past.step), eventAt(past.owner, past.position)];
      const sort = await replay(past, step as StepEvent, event as DecisionEvent);
      counts[sort]++;
    }
  }
  return { decisions: decisions.length, ...counts, problems: [...problems], totals: [...totals.values()], changes };
}
