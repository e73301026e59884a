// A run in the form of a witness, which is how it is shown and how it is saved.
import { describeChanges, describeIntent, describeOffer } from '@poly-lang/check';
import { type Json, type JsonObject, placesToJson, showPlaces, type Witness, type WitnessStep } from '@poly-lang/core';
import { intentToJson } from '@poly-lang/lower';
import { formOf } from './intents.ts';
import { type Moment, momentsTo } from './run.ts';
import type { System } from './system.ts';
import type { Move, World } from './world.ts';

export function actionName({ members }: System, member: number, action: number): string {
  const { name, description } = members[member];
  return (name === null ? '' : `${name}.`) + description.actions[action].name;
}

export function showMove({ members }: System, { member, offer, isDelivery }: Move): string {
  const { name, description } = members[member];
  return (name === null ? '' : isDelivery ? `${name} <- ` : `${name}.`) + describeOffer(description, offer);
}

/** A configuration's has each instance under its name, and a list for a group. */
function worldToJson({ members }: System, { states }: World): JsonObject {
  const each = members.map(({ reference }, at) => reference.stateToJson(states[at]));
  const entries = new Map<string, Json>();
  for (const [at, { name }] of members.entries()) {
    if (name === null) return each[at];
    const [group] = name.split('[');
    entries.set(group, group === name ? each[at] : [...((entries.get(group) as Json[]) ?? []), each[at]]);
  }
  return Object.fromEntries(entries);
}

function showWorld({ members }: System, { states }: World): string {
  const each = members.map(({ name, description }, at) => {
    const fields = showPlaces(description.fields, states[at]);
    return name === null ? fields : `${name}: { ${fields} }`;
  });
  return each.join(', ');
}

export function witnessStep(system: System, taken: NonNullable<Moment['last']>): WitnessStep {
  const { move, before, after, step, post, intents, delivered, isUnsolicited } = taken;
  const { name, description, module } = system.members[move.member];
  const action = description.actions[move.offer.action];
  return {
    ...(name !== null && { instance: name }),
    ...(delivered && { sentAt: delivered.sentAt }),
    action: action.name,
    data: placesToJson(action.params, move.offer.data),
    ...(action.claims && move.offer.claims && { claims: placesToJson(action.claims, move.offer.claims) }),
    stepKind: step.outcome,
    ...(step.outcome === 'rejected' && { rejectReason: step.reason }),
    state: worldToJson(system, after),
    intents: intents.map((intent) => intentToJson(module, formOf(module, intent), intent)),
    ...(isUnsolicited && { unsolicited: true }),
    text: {
      offer: showMove(system, move),
      changes: describeChanges(description, before.states[move.member], post),
      intents: intents.map((intent) => describeIntent(module, formOf(module, intent), intent)),
    },
  };
}

export function witnessOf(system: System, end: Moment): Witness {
  const moments = momentsTo(end);
  return {
    initial: worldToJson(system, moments[0].world),
    initialText: showWorld(system, moments[0].world),
    steps: moments.flatMap(({ last }) => (last ? witnessStep(system, last) : [])),
  };
}
