// What the machine would accept now. The admitted module is asked, and nothing is written.
import { type ActionDescription, type JsonObject, type Part, placesToJson, zipPlaces } from '@poly-lang/core';
import { placesFromJson } from '@poly-lang/lower';
import { type Caller, evaluate, type InstanceSummary, type Machine } from '@poly-lang/run';
import { leavesOf, samplesOf } from './samples.ts';

export interface Options {
  readonly enabled: readonly { readonly action: string; readonly example: JsonObject }[];
  /** No data that was tried is accepted, for these reasons. */
  readonly disabled: readonly { readonly action: string; readonly reasons: readonly string[] }[];
}

type Trial = Options['enabled'][number] | Options['disabled'][number];

function principal(value: string): Part {
  return { name: '', shape: { kind: 'identity', type: 'Principal', standIns: 0, self: false, none: false }, value };
}

function tryAction(
  { module }: Machine,
  { id, state }: InstanceSummary,
  caller: Caller,
  { name: action, params, claims: asked }: ActionDescription,
): Trial {
  const { fields } = module.description;
  const claimed = asked && placesFromJson(asked, caller.claims, 'ignored');
  const claimParts = asked && claimed ? zipPlaces(asked, claimed) : [];
  const claims = asked && claimed ? placesToJson(asked, claimed) : undefined;
  const held = zipPlaces(fields, placesFromJson(fields, state) ?? []);
  const reasons = new Set<string>();
  for (const values of samplesOf(params, leavesOf([principal(caller.name), ...claimParts, ...held]))) {
    const data = placesToJson(params, values);
    const parts = [...zipPlaces(params, values), ...claimParts];
    const step = evaluate(module, id, state, { action, data, claims, parts, missingBodies: [] });
    if (step.stepKind === 'accepted') return { action, example: data };
    reasons.add(step.stepKind === 'rejected' ? step.rejectReason : 'unhandled');
  }
  return { action, reasons: [...reasons] };
}

/** `machine` is on the instance's own build, and `callable` is what the loaded poly.json allows. */
export function optionsNow(
  machine: Machine,
  instance: InstanceSummary,
  caller: Caller,
  callable: readonly string[],
): Options {
  const trials = machine.module.description.actions
    .filter(({ name }) => callable.includes(name))
    .map((action) => tryAction(machine, instance, caller, action));
  return {
    enabled: trials.filter((trial) => 'example' in trial),
    disabled: trials.filter((trial) => 'reasons' in trial),
  };
}
