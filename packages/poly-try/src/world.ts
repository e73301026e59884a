// The state of a system, and what one move does to it.
import {
  type Intent,
  misfit,
  type Part,
  type Place,
  partsOf,
  showDomain,
  showValue,
  type Value,
  zipPlaces,
} from '@poly-lang/core';
import { paramsOf } from '@poly-lang/lower';
import type { Offer, State, Step } from '@poly-lang/ref';
import { formOf } from './intents.ts';
import type { System } from './system.ts';

export interface Move {
  readonly member: number;
  readonly offer: Offer;
  readonly isDelivery: boolean;
}

export interface Message extends Move {
  /** The position of the step that sent it, or null if the run starts after that. */
  readonly sentAt: number | null;
}

export interface World {
  readonly states: readonly State[];
  /** Oldest first. */
  readonly transit: readonly Message[];
}

export type Mishap =
  | { readonly kind: 'type' | 'domain'; readonly part: Part }
  | { readonly kind: 'nobody'; readonly action: string }
  | { readonly kind: 'unfit'; readonly action: string; readonly part: Part };

export interface Transition {
  readonly move: Move;
  readonly before: World;
  readonly after: World;
  readonly step: Step;
  /** The member's state as the step would leave it. `after` has it too, unless it is outside its type. */
  readonly post: State;
  /** None unless the step took effect. */
  readonly intents: readonly Intent[];
  readonly delivered: Message | undefined;
  readonly mishaps: readonly Mishap[];
}

export const moveKey = ({ member, offer }: Move): string => JSON.stringify([member, offer.action, offer.data]);

export const worldKey = ({ states, transit }: World): string => JSON.stringify([states, transit.map(moveKey).sort()]);

export const stepOf = (system: System, world: World, { member, offer }: Move): Step =>
  system.members[member].reference.step(world.states[member], offer);

export const isAccepted = (system: System, world: World, move: Move): boolean =>
  stepOf(system, world, move).outcome === 'accepted';

export function messageFor({ transit }: World, move: Move): Message | undefined {
  const key = moveKey(move);
  return transit.find((message) => moveKey(message) === key);
}

/** A quantity's domain only lists what the check offers: every amount is inside it. */
function strayIn(part: Part): Part | undefined {
  const { shape, value } = part;
  if (shape.kind === 'int' && shape.quantity !== undefined) return undefined;
  if (shape.kind === 'identity') return value === null && !shape.none ? part : undefined;
  if ('check' in shape && shape.check) return misfit(part, 'domain');
  return partsOf(shape, value)
    .map((inner) => strayIn({ ...inner, name: part.name + inner.name }))
    .find(Boolean);
}

export const outsideDomain = (places: readonly Place[], values: readonly Value[]): Part | undefined =>
  zipPlaces(places, values).map(strayIn).find(Boolean);

function outsideType(system: System, member: number, post: State, intents: readonly Intent[]): Part | undefined {
  const { description, module } = system.members[member];
  const args = intents.flatMap((intent) =>
    'args' in intent ? zipPlaces(paramsOf(module, formOf(module, intent)), intent.args) : [],
  );
  return [...zipPlaces(description.fields, post), ...args].map((part) => misfit(part, 'type')).find(Boolean);
}

function route({ members }: System, intent: Extract<Intent, { kind: 'send' }>, sentAt: number): Message | Mishap {
  const member = members.findIndex(({ name }) => name === intent.target);
  if (member < 0) return { kind: 'nobody', action: intent.action };
  const { actions } = members[member].description;
  const action = actions.findIndex(({ name }) => name === intent.action);
  const part = outsideDomain(actions[action].params, intent.args);
  if (part) return { kind: 'unfit', action: intent.action, part };
  return { member, offer: { action, data: intent.args, claims: null }, isDelivery: true, sentAt };
}

/** As in `n to 7, outside its type 0..3`. */
export function showStray({ name, shape, value }: Part, within: 'type' | 'domain'): string {
  const extent = value === null ? '' : ` ${showDomain(shape, within)}`;
  return `${name} to ${showValue(shape, value)}, outside its ${within === 'type' ? 'type' : '`check` domain'}${extent}`;
}

/** `position` is the step's own in the run. */
export function transition(system: System, before: World, move: Move, position: number): Transition {
  const { reference, description } = system.members[move.member];
  const reused = stepOf(system, before, move);
  const step: Step =
    reused.outcome === 'accepted'
      ? { ...reused, writes: reused.writes.map((write) => ({ ...write })), intents: [...reused.intents] }
      : reused;
  const post = reference.next(before.states[move.member], step);
  const delivered = move.isDelivery ? messageFor(before, move) : undefined;
  const rest = before.transit.filter((message) => message !== delivered);
  const refused = { move, before, after: { ...before, transit: rest }, step, post, intents: [], delivered };
  if (step.outcome !== 'accepted') return { ...refused, mishaps: [] };

  const illTyped = outsideType(system, move.member, post, step.intents);
  const wasInside = !outsideDomain(description.fields, before.states[move.member]);
  const stray = wasInside && outsideDomain(description.fields, post);
  const strayed: Mishap[] = stray ? [{ kind: 'domain', part: stray }] : [];
  if (illTyped) return { ...refused, mishaps: [{ kind: 'type', part: illTyped }, ...strayed] };
  const routed = step.intents.flatMap((intent) =>
    intent.kind === 'send' && system.transit !== null ? route(system, intent, position) : [],
  );
  return {
    ...refused,
    after: {
      states: before.states.with(move.member, post),
      transit: [...rest, ...routed.filter((each) => 'offer' in each)],
    },
    intents: step.intents,
    mishaps: [...strayed, ...routed.filter((each) => 'kind' in each)],
  };
}
