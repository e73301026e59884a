// The machines of a program, run by the reference semantics, and which action each activity of a log is.
import type { Input } from '@poly-lang/check';
import { bareName, Failure, type MachineDescription, UsageError } from '@poly-lang/core';
import { analyze, SELF } from '@poly-lang/lang';
import { prepareReference, type Reference } from '@poly-lang/ref';
import { actionName, loosely, marked } from '../shared/index.ts';

export interface Runnable {
  readonly file: string;
  readonly reference: Reference;
}

/** Null if the source is refused. */
export function machinesIn(source: Input): Runnable[] | null {
  const analysis = analyze(source.text, source);
  if (!analysis.ok) return null;
  return analysis.machines.map(({ description: { name } }) => ({
    file: source.file,
    reference: prepareReference(analysis.parsed, bareName(name), { self: SELF }),
  }));
}

/** For each activity its action, or -1. `send back` and `SEND_BACK` are both `SendBack`. */
export function actionsFor(activities: readonly string[], { actions }: MachineDescription): number[] {
  const exact = new Map(actions.map(({ name }, at) => [name, at]));
  const loose = new Map(actions.map(({ name }, at) => [loosely(name), at]));
  return activities.map((activity) => {
    const name = actionName(activity);
    return (
      exact.get(activity) ?? exact.get(marked(name, activity)) ?? exact.get(name) ?? loose.get(loosely(name)) ?? -1
    );
  });
}

const namesOf = (machines: readonly Runnable[]): string =>
  machines.map(({ reference }) => reference.description.name).join(', ');

export function namedMachines(
  machines: readonly Runnable[],
  program: string,
  wanted: string | undefined,
): readonly Runnable[] {
  if (machines.length === 0) throw new Failure(`${program} declares no machine. Name a program that has one.`);
  const named = machines.filter(
    ({ reference }) => wanted === undefined || `.${reference.description.name}`.endsWith(`.${wanted}`),
  );
  if (named.length > 0) return named;
  throw new UsageError(`${program} has no machine called \`${wanted}\`; use one of: ${namesOf(machines)}.`);
}

/** The one that has the most of the log's activities. */
export function likeliestMachine(machines: readonly Runnable[], activities: readonly string[]): Runnable {
  const known = machines.map(
    ({ reference }) => actionsFor(activities, reference.description).filter((at) => at >= 0).length,
  );
  const best = machines.filter((_, at) => known[at] === Math.max(...known));
  if (best.length === 1) return best[0];
  throw new UsageError(`The log could be of any of ${namesOf(best)}. Name one file, or pass \`--machine NAME\`.`);
}
