// The moves that are on offer in a world: the inputs with each value of their domains, and the messages in transit.
import { rowsOf } from '@poly-lang/check';
import { type Place, partsOf, type Shape, type Value, zipPlaces } from '@poly-lang/core';
import type { System } from './system.ts';
import { isAccepted, type Move, moveKey, type World } from './world.ts';

type Identity = Extract<Shape, { kind: 'identity' }>;

/** The identities that the check offers, but for `none`. */
function checkedIdentities({ members, standInsOf }: System, shape: Identity): Value[] {
  const { type } = shape;
  if (standInsOf && type.startsWith('Ref<'))
    return members.filter(({ machine }) => `Ref<${machine}>` === type).map(({ name }) => name);
  const standIns = standInsOf?.(type) ?? shape.standIns;
  return rowsOf([{ name: type, shape: { ...shape, standIns, none: false } }]).flat();
}

/** A person may type any name, and what the state then holds must be on offer too. */
function heldIdentities({ members }: System, { states }: World, type: string): Value[] {
  const within = ({ shape, value }: { shape: Shape; value: Value }): Value[] =>
    shape.kind === 'identity' && shape.type === type && value !== null
      ? [value]
      : partsOf(shape, value).flatMap(within);
  return members.flatMap(({ description }, at) => zipPlaces(description.fields, states[at]).flatMap(within));
}

/** Every way to fill the places. */
export function rowsIn(system: System, world: World, places: readonly Place[]): Value[][] {
  const listing = (inner: readonly Place[]): Place[] =>
    inner.map(({ name, shape }) => ({ name, shape: listed(shape) }));
  function listed(shape: Shape): Shape {
    if (shape.kind === 'record') return { ...shape, fields: listing(shape.fields) };
    if (shape.kind === 'map') return { ...shape, entry: listed(shape.entry) };
    if (shape.kind === 'union')
      return { ...shape, constructors: shape.constructors.map((each) => ({ ...each, fields: listing(each.fields) })) };
    if (shape.kind !== 'identity') return shape;
    const names = new Set([...checkedIdentities(system, shape), ...heldIdentities(system, world, shape.type)]);
    const values = [...names, ...(shape.none ? [null] : [])];
    return { kind: 'string', check: { kind: 'values', values, disclosed: false } };
  }
  return rowsOf(listing(places));
}

export function inputMoves(system: System, world: World, { instance, action }: System['inputs'][number]): Move[] {
  const { params, claims } = system.members[instance].description.actions[action];
  const claimed = claims ? rowsIn(system, world, claims) : [null];
  return rowsIn(system, world, params).flatMap((data) =>
    claimed.map((each) => ({ member: instance, offer: { action, data, claims: each }, isDelivery: false })),
  );
}

export function deliveries({ transit }: World): Move[] {
  return [...new Map(transit.map((message) => [moveKey(message), message])).values()];
}

export const isEnabled = (system: System, world: World, input: System['inputs'][number]): boolean =>
  inputMoves(system, world, input).some((move) => isAccepted(system, world, move));

/** In the order of their numbers. A message can be delivered even if it will be rejected. */
export function enabledMoves(system: System, world: World): Move[] {
  const inputs = system.inputs.flatMap((input) => inputMoves(system, world, input));
  return [...deliveries(world), ...inputs.filter((move) => isAccepted(system, world, move))];
}

export const isInput = ({ inputs }: System, member: number, action: number): boolean =>
  inputs.some((input) => input.instance === member && input.action === action);

/** A `Ref` that names no instance. */
export function strangerIn(system: System, { member, offer }: Move): Value | undefined {
  if (system.transit === null) return undefined;
  const within = ({ shape, value }: { shape: Shape; value: Value }): Value[] => {
    if (shape.kind !== 'identity' || !shape.type.startsWith('Ref<')) return partsOf(shape, value).flatMap(within);
    const isKnown = system.members.some(({ name, machine }) => name === value && `Ref<${machine}>` === shape.type);
    return isKnown || value === null ? [] : [value];
  };
  const { params, claims } = system.members[member].description.actions[offer.action];
  return [...zipPlaces(params, offer.data), ...(claims && offer.claims ? zipPlaces(claims, offer.claims) : [])].flatMap(
    within,
  )[0];
}
