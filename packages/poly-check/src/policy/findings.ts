// What each broken or untested item of a policy is told as.
import { type PolicyItem, type Problem, showCount } from '@poly-lang/core';
import type { TypedPolicy } from '@poly-lang/lang/policy';
import type { Breach, Situation } from './explore.ts';
import type { Emitted } from './proposals.ts';

const TRAIL_SHOWN_MAX = 8;

const about = ({ name, span, text }: PolicyItem) => ({
  subject: name.text,
  span: { start: span.start, end: text.span.end },
});

function trailTo(situation: Situation): Emitted[] {
  const trail = [];
  for (let { arrival } = situation; arrival; arrival = arrival.from.arrival) trail.push(arrival.by);
  return trail.reverse();
}

function showTrail(trail: readonly Emitted[]): string {
  const kinds = trail.slice(-TRAIL_SHOWN_MAX).map(({ proposal }) => proposal.kind);
  const earlier = trail.length - kinds.length;
  return [...(earlier > 0 ? [showCount(earlier, 'proposal')] : []), ...kinds].join(', then ');
}

export function breachFinding(item: PolicyItem, { emitted, situation, rulings }: Breach): Problem {
  const { kind } = emitted.proposal;
  const saying = (outcome: string): string[] =>
    rulings.flatMap(({ rules }) => rules.flatMap((rule) => (rule.outcome === outcome ? rule.name : [])));
  const [escalating, warning] = [saying('escalate'), saying('warn')];
  const trail = trailTo(situation);
  const monitors = rulings.flatMap((ruling) => ruling.monitors.map(({ name, state }) => `${name} is in ${state}`));
  const fate =
    escalating.length > 0
      ? `${kind} is escalated by ${escalating.join(' and ')}, and a person approves it`
      : `${kind} is allowed${warning.length > 0 ? `, with a warning from ${warning.join(' and ')}` : ''}`;
  const when = trail.length > 0 ? ` once ${monitors.join(' and ')}, after ${showTrail(trail)} from any instance` : '';
  const from = emitted.start ? `. The run starts as ${emitted.start} does` : '';
  return {
    ...about(item),
    code: 'PL6503',
    message: `${item.name.text} is broken: it forbids the last step's ${kind}, and nothing denies that${when}${from}`,
    hint:
      escalating.length > 0
        ? 'an escalation can be approved. Write `else deny`, and `on unknown deny` where an input may be missing.'
        : 'add an obligation that denies it, or have the machine reject the step.',
    witness: { ...emitted.witness(), delivery: [fate] },
  };
}

export function deadEndFinding(item: PolicyItem & { kind: 'monitor' }, situation: Situation, state: string): Problem {
  const trail = trailTo(situation);
  const last = trail.at(-1);
  const ends = item.ends.map(({ text }) => text).join(' or ');
  const where = last ? `after ${showTrail(trail)} it is in ${state}` : `it starts in ${state}`;
  return {
    ...about(item),
    code: 'PL6501',
    message: `${item.name.text} can get stuck: ${where}, and no proposal that is allowed leads from there to ${ends}`,
    hint: `look for a denial of the very proposal that would lead on, or add ${state} to \`end\`.`,
    witness: last && {
      ...last.witness(),
      delivery: [`${last.proposal.kind} is allowed, and ${item.name.text} is in ${state}`],
    },
  };
}

export function vacuity(item: PolicyItem, proposals: number): Problem {
  const what = item.kind === 'monitor' ? 'each of its conditions' : 'its `when`';
  const why = proposals === 0 ? 'no reachable step emits anything' : `${what} is false of every reachable proposal`;
  const hint = 'it is never put to the test. Mend it, or widen the `check` domain that lacks the value which it needs.';
  return { ...about(item), code: 'PL3902', message: `${item.name.text} is vacuous: ${why}`, hint };
}

export const aboutPolicy = ({ decl: { name } }: TypedPolicy) => ({ span: name.span, subject: name.text });
