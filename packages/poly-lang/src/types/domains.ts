// What the check explores: which types have a finite domain, how large it is, and how many stand-ins each needs.
import type { Bounds, Place, Shape } from '@poly-lang/core';
import { sizeOf } from './intervals.ts';
import { type Member, membersOf, type Type } from './type.ts';

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

export function hasFiniteDomain(type: Type): boolean {
  if ('check' in type && type.check) return true;
  return (
    type.kind !== 'string' && (type.kind !== 'int' || type.bounds !== null) && membersOf(type).every(hasFiniteDomain)
  );
}

export function domainSize(places: readonly Place[]): number {
  return places.reduce((product, { shape }) => product * shapeSize(shape), 1);
}

function shapeSize(shape: Shape): number {
  if ('check' in shape && shape.check)
    return shape.check.kind === 'range' ? sizeOf(shape.check) : shape.check.values.length;
  switch (shape.kind) {
    case 'bool':
      return 2;
    case 'string':
      return Number.POSITIVE_INFINITY;
    case 'int':
      return shape.bounds ? sizeOf(shape.bounds) : Number.POSITIVE_INFINITY;
    case 'conf':
      return shape.points.length;
    case 'identity':
      return shape.standIns + Number(shape.self) + Number(shape.none);
    case 'union':
      return sum(shape.constructors.map(({ fields }) => domainSize(fields)));
    case 'record':
      return domainSize(shape.fields);
    case 'map':
      return shapeSize(shape.entry) ** shape.size;
  }
}

/** How many values of one identity type these members can hold at once. */
function placesFor(identity: string, members: readonly Pick<Member, 'shape'>[]): number {
  return sum(
    members.map(({ shape }) => {
      if (shape.kind === 'identity') return Number(shape.type === identity);
      if (shape.kind === 'map') return shape.size * placesFor(identity, [{ shape: shape.entry }]);
      if (shape.kind === 'record') return placesFor(identity, shape.fields);
      if (shape.kind !== 'union') return 0;
      return shape.constructors.reduce((widest, { fields }) => Math.max(widest, placesFor(identity, fields)), 0);
    }),
  );
}

export interface Holdings {
  readonly machine: string;
  readonly fields: readonly Member[];
  /** Each action's parameters and claims together. */
  readonly carried: readonly (readonly Member[])[];
  readonly watched: readonly Type[];
  /** Left out where only the stand-ins are wanted. */
  readonly stretches?: (quantity: string, range: Bounds) => number[];
}

export type Position = 'state' | 'param' | 'claims';

/** Makes the function that turns members into places: the same types, with this machine's stand-ins and the stretches. */
export function placer({
  machine,
  fields,
  carried,
  watched,
  stretches,
}: Holdings): (members: readonly Member[], position: Position) => Place[] {
  const counts = new Map<string, number>();

  function countStandIns(identity: string): number {
    const held = placesFor(identity, fields);
    const most = carried.reduce((largest, members) => Math.max(largest, placesFor(identity, members)), 0);
    const extra = Number(
      placesFor(
        identity,
        watched.map((shape) => ({ shape })),
      ) > 0,
    );
    return (identity.startsWith('Ref<') ? held + most : Math.max(2, held + Math.max(1, most))) + extra;
  }

  function shapeOf(type: Type, position: Position): Shape {
    switch (type.kind) {
      case 'identity': {
        const standIns = counts.get(type.type) ?? countStandIns(type.type);
        counts.set(type.type, standIns);
        const canBeNone = type.type === 'Content' || type.type.startsWith('Ref<');
        const none = position === 'state' || (position === 'param' && canBeNone);
        return { ...type, standIns, self: type.type === `Ref<${machine}>`, none };
      }
      case 'int':
        if (!type.quantity || !type.bounds || !stretches) return type;
        return { ...type, check: { kind: 'values', values: stretches(type.quantity, type.bounds), disclosed: true } };
      case 'map':
        return { kind: 'map', size: type.size, keys: type.keys, entry: shapeOf(type.entry, position) };
      case 'record':
        return { ...type, fields: places(type.fields, position) };
      case 'union':
        return {
          ...type,
          constructors: type.constructors.map(({ name, fields }) => ({ name, fields: places(fields, position) })),
        };
      default:
        return type;
    }
  }

  function places(members: readonly Member[], position: Position): Place[] {
    return members.map(({ name, shape }) => ({ name, shape: shapeOf(shape, position) }));
  }
  return places;
}

/** Each constant and its neighbours, so that every comparison goes each way that it can. */
export function confPoints(constants: readonly number[]): number[] {
  const points = new Set([0, 1000, ...constants.flatMap((each) => [each - 1, each, each + 1])]);
  return [...points].filter((point) => point >= 0 && point <= 1000).sort((a, b) => a - b);
}
