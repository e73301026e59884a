// The places in a step that a rule can read, and whether a tie fits a machine.
import {
  type ActionDescription,
  isObject,
  type Json,
  type JsonObject,
  type MachineDescription,
  type Place,
  type Shape,
} from '@poly-lang/core';
import type { JudgedRule, Tie } from './judgements.ts';

export const CALLER = 'caller';

/** An accepted step. */
export interface SeenStep {
  readonly seq: number;
  readonly action: string;
  readonly data: JsonObject;
  readonly claims?: JsonObject;
  /** The person or agent who dispatched it, if one did. */
  readonly caller?: string;
}

const within = (path: string, places: readonly Place[]): Place[] =>
  places.flatMap(({ name, shape }) =>
    shape.kind === 'record' ? within(`${path}.${name}`, shape.fields) : [{ name: `${path}.${name}`, shape }],
  );

/** Each is named by its path. */
export const placesIn = ({ claims, params }: ActionDescription): Place[] => [
  ...within('claims', claims ?? []),
  ...within('data', params),
];

const pathsIn = (action: ActionDescription, fits: (shape: Shape) => boolean): string[] =>
  placesIn(action).flatMap(({ name, shape }) => (fits(shape) ? [name] : []));

export const numbersIn = (action: ActionDescription): string[] =>
  pathsIn(action, ({ kind }) => kind === 'int' || kind === 'conf');

export const peopleIn = (action: ActionDescription): string[] => [
  ...pathsIn(action, (shape) => shape.kind === 'string' || (shape.kind === 'identity' && shape.type !== 'Content')),
  CALLER,
];

export function valueAt(step: SeenStep, path: string): Json | undefined {
  return path
    .split('.')
    .reduce<unknown>((json, key) => (isObject(json) && Object.hasOwn(json, key) ? json[key] : undefined), step) as
    | Json
    | undefined;
}

/** Why the rule cannot be read from this machine's steps, if it cannot. */
export function whyUntied(rule: JudgedRule, tie: Tie, { name, actions }: MachineDescription): string | undefined {
  const parts = [
    ['b', 'b' in rule],
    ['value', rule.kind === 'bounds'],
    ['people', rule.kind === 'different-people'],
  ] as const;
  const [part, isNeeded] = parts.find(([key, needed]) => needed !== (tie[key] !== undefined)) ?? [];
  if (part) return `the tie of a \`${rule.kind}\` rule ${isNeeded ? 'needs' : 'takes no'} \`${part}\``;
  if (tie.a === tie.b) return `both of its activities would be the one action ${tie.a}`;
  for (const [at, wanted] of [tie.a, tie.b].entries()) {
    if (wanted === undefined) continue;
    const action = actions.find((each) => each.name === wanted);
    if (!action) return `${name} has no action ${wanted}`;
    if (at === 0 && tie.value !== undefined && !numbersIn(action).includes(tie.value))
      return `${wanted} has no number at ${tie.value}`;
    if (tie.people && !peopleIn(action).includes(tie.people[at])) return `${wanted} has no person at ${tie.people[at]}`;
  }
  return undefined;
}
