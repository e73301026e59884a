// One policy, asked both ways: through Cedar, and by poly-ref. They must give the same ruling.
import { type AskPolicy, type Kleene, messageOf, type PolicyRuling } from '@poly-lang/core';
import type { Governed, TypedPolicy } from '@poly-lang/lang/policy';
import type { LoweredPolicy } from '@poly-lang/lower/cedar';
import { preparePolicy } from '@poly-lang/ref';
import { Refusal } from '../subject.ts';
import { type Difference, differenceIn } from '../validation/difference.ts';
import type { Emitted } from './proposals.ts';

/** Opens a lowered policy as the runtime does. */
export type Opener = (lowered: LoweredPolicy) => AskPolicy;

export interface Hearing {
  readonly policy: TypedPolicy;
  /** Throws `Refusal` where the two differ. */
  readonly ask: (emitted: Emitted, states: readonly string[]) => PolicyRuling;
  /** By poly-ref alone, since neither is lowered by itself: each `never`, and the conditions of each monitor. */
  readonly truths: (emitted: Emitted) => { nevers: readonly Kleene[]; conditions: readonly (readonly Kleene[])[] };
}

/** A disagreement, and whose it is. */
export class PolicyRefusal extends Refusal {
  readonly policy: TypedPolicy;
  constructor(policy: TypedPolicy, { what, lowered, reference }: Difference, emitted?: Emitted) {
    super({
      code: 'PL2501',
      span: policy.decl.name.span,
      subject: policy.decl.name.text,
      message: `the Cedar text and poly-ref disagree on ${what}: Cedar has ${lowered}, and poly-ref has ${reference}`,
      hint: 'this is a bug in Poly, not in your policy. Please report it, with this file and its program.',
      witness: emitted?.witness(),
    });
    this.policy = policy;
  }
}

export function openHearing(subject: Governed, policy: TypedPolicy, lowered: LoweredPolicy, open: Opener): Hearing {
  function by<Result>(side: 'lowered' | 'reference', emitted: Emitted | undefined, work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      const what = emitted ? `the last step's ${emitted.proposal.kind}` : 'the policy';
      const failure = `a failure (${messageOf(error).slice(0, 300)})`;
      throw new PolicyRefusal(
        policy,
        { what, lowered: 'no failure', reference: 'no failure', [side]: failure },
        emitted,
      );
    }
  }
  const cedar = by('lowered', undefined, () => open(lowered));
  const reference = by('reference', undefined, () => preparePolicy(subject.program.parsed, subject.file, policy.decl));
  const monitors = policy.decl.items.filter((item) => item.kind === 'monitor');
  const starts = differenceIn(
    'the monitors, at monitors',
    lowered.plan.monitors.map(({ name, states, initial }) => ({ name, states, initial })),
    monitors.map((each) => ({
      name: each.name.text,
      states: each.states.map(({ text }) => text),
      initial: each.initial.text,
    })),
  );
  if (starts) throw new PolicyRefusal(policy, starts);
  return {
    policy,
    ask(emitted, states) {
      const { proposal } = emitted;
      const ruling = by('lowered', emitted, () => cedar(proposal, states));
      const expected = by('reference', emitted, () => reference.ask(proposal, states));
      const where = states.length > 0 ? ` with the monitors in ${states.join(', ')}` : '';
      const difference = differenceIn(`the last step's ${proposal.kind}${where}, at ruling`, ruling, expected);
      if (difference) throw new PolicyRefusal(policy, difference, emitted);
      return ruling;
    },
    truths: (emitted) =>
      by('reference', emitted, () => ({
        nevers: reference.nevers(emitted.proposal),
        conditions: reference.conditions(emitted.proposal),
      })),
  };
}
