// What a check is of: a machine or a configuration. Either can be searched whole, or sampled.
import { type Checked, type Problem, type Span, showCount } from '@poly-lang/core';
import type { TypedMachine } from '@poly-lang/lang';
import { type Conclusions, noConclusions } from './conclusions.ts';
import type { Premise } from './properties/retries.ts';
import { Stopped } from './search/budget.ts';
import type { Model } from './search/model.ts';
import type { Store } from './search/store.ts';
import type { Difference } from './validation/difference.ts';

export interface Heading extends Pick<Checked, 'name' | 'kind' | 'restsOn'> {
  readonly bareName: string;
  readonly span: Span;
  /** Whose properties they are. */
  readonly machine: TypedMachine;
}

export interface Examination extends Pick<Checked, 'states' | 'transitions' | 'validated' | 'sample'> {
  readonly conclusions: Conclusions;
  readonly stop: Stopped | null;
}

export interface Subject {
  readonly model: Model;
  /** Searches all states, or only those `within`. */
  readonly examine: (within?: Store) => Promise<Examination>;
}

export interface MachineResult {
  readonly problems: readonly Problem[];
  readonly assumptions: readonly Premise[];
  /** Null when it was refused, since nothing that it counted can be trusted. */
  readonly checked: Omit<Checked, 'file'> | null;
}

/** Ends a check with nothing but this problem. */
export class Refusal extends Error {
  readonly problem: Problem;
  constructor(problem: Problem) {
    super(problem.message);
    this.problem = problem;
  }
}

export function disagreement(
  heading: Heading,
  { what, lowered, reference }: Difference,
  witness?: Problem['witness'],
): Refusal {
  return new Refusal({
    code: 'PL2501',
    span: heading.span,
    subject: heading.bareName,
    message: `the lowered module and poly-ref disagree on ${what}: the module has ${lowered}, and poly-ref has ${reference}`,
    hint: 'this is a bug in Poly, not in your program. Please report it, with this file.',
    witness,
  });
}

/** Null if the work ran to its end, and otherwise what it threw. */
export function attempt(work: Promise<void>): Promise<unknown> {
  return work.then(
    () => null,
    (error: unknown) => error,
  );
}

/** Anything but a limit is thrown again. */
export function stopIn(thrown: unknown): Stopped | null {
  if (thrown === null || thrown instanceof Stopped) return thrown;
  throw thrown;
}

export function unexamined({ machine }: Heading, stop: Stopped): Examination {
  return { conclusions: noConclusions(machine), states: 0, transitions: 0, validated: 0, stop };
}

export function resultOf(heading: Heading, { conclusions, stop, ...counts }: Examination): MachineResult {
  const { name, kind, restsOn, bareName, span, machine } = heading;
  const { assumptions, statuses, paths } = conclusions;
  const problems = [...conclusions.problems];
  if (stop) {
    const message = `the check of ${bareName} was stopped ${stop.message}, with ${showCount(counts.states, 'state')} found`;
    problems.push({ code: 'PL3903', span, subject: bareName, message, hint: stop.hint });
  }
  const properties = machine.description.properties.map((property, at) => ({
    name: property.name,
    status: statuses[at],
    ...(paths[at] && { witness: paths[at] }),
  }));
  return {
    problems,
    assumptions,
    checked: { name, kind, ...counts, complete: !stop && !counts.sample, properties, restsOn },
  };
}
