// Domains: how many stand-ins each identity type gets, where `none` belongs, the points of a Conf, the stretches
// of a quantity, and whether a value that arrives at run time is inside.
import type { MachineDescription, Place, Shape, Value } from '@poly-lang/core';
import { withStretches } from './quantities.ts';
import type { Scope } from './scope.ts';
import { CERTAIN, type Compound, constructorOf, equal, mapPlaces, payloadOf } from './values.ts';

function isRef(type: string): boolean {
  return type.startsWith('Ref<');
}

/** How many values of an identity type these places can hold at once. */
function capacity(places: readonly Place[], type: string): number {
  const of = (shape: Shape): number => {
    switch (shape.kind) {
      case 'identity':
        return shape.type === type ? 1 : 0;
      case 'map':
        return shape.size * of(shape.entry);
      case 'record':
        return capacity(shape.fields, type);
      case 'union':
        return Math.max(0, ...shape.constructors.map(({ fields }) => capacity(fields, type)));
      default:
        return 0;
    }
  };
  return places.reduce((total, { shape }) => total + of(shape), 0);
}

function isWatched({ properties, effects }: MachineDescription, type: string): boolean {
  return properties.some((property) => {
    if (property.kind !== 'path') return false;
    const kinds = property.rules.flatMap((rule) =>
      rule.kind === 'count' ? rule.effectKind : [rule.earlier, rule.later],
    );
    const params = effects.filter(({ kind }) => kinds.includes(kind)).flatMap((effect) => effect.params);
    return params.some((param) => param.name === property.per && capacity([param], type) > 0);
  });
}

function standInCount(machine: MachineDescription, type: string): number {
  const held = capacity(machine.fields, type);
  const carried = Math.max(0, ...machine.actions.map((a) => capacity([...a.params, ...(a.claims ?? [])], type)));
  const unwatched = isRef(type) ? held + carried : Math.max(2, held + Math.max(1, carried));
  return unwatched + (isWatched(machine, type) ? 1 : 0);
}

function confPoints(thresholds: readonly number[]): number[] {
  const points = new Set([0, CERTAIN, ...thresholds.flatMap((t) => [t - 1, t, t + 1])]);
  return [...points].filter((point) => point >= 0 && point <= CERTAIN).sort((a, b) => a - b);
}

/** Fills in what types.ts left blank. */
export function withDomains(
  machine: MachineDescription,
  selfType: string,
  { thresholds, starts }: Scope,
): MachineDescription {
  const counts = new Map<string, number>();
  const fill = (places: readonly Place[], hasNone: (type: string) => boolean): Place[] => {
    const filled = (shape: Shape): Shape => {
      switch (shape.kind) {
        case 'identity': {
          const { type } = shape;
          const standIns = counts.get(type) ?? standInCount(machine, type);
          counts.set(type, standIns);
          return { kind: 'identity', type, standIns, self: type === selfType, none: hasNone(type) };
        }
        case 'conf':
          return { kind: 'conf', points: confPoints(thresholds.get(shape) ?? []) };
        case 'int':
          return withStretches(shape, starts);
        case 'map':
          return { ...shape, entry: filled(shape.entry) };
        case 'record':
          return { ...shape, fields: mapPlaces(shape.fields, filled) };
        case 'union':
          return {
            ...shape,
            constructors: shape.constructors.map((c) => ({ ...c, fields: mapPlaces(c.fields, filled) })),
          };
        default:
          return shape;
      }
    };
    return mapPlaces(places, filled);
  };
  return {
    ...machine,
    fields: fill(machine.fields, () => true),
    effects: machine.effects.map((effect) => ({ ...effect, params: fill(effect.params, () => true) })),
    actions: machine.actions.map((action) => ({
      ...action,
      params: fill(action.params, (type) => type === 'Content' || isRef(type)),
      claims: action.claims && fill(action.claims, () => false),
    })),
  };
}

/** A test of well-typed values. Null when none of them can fail, so that a step pays nothing for it. */
export type Test = ((value: Value) => boolean) | null;

/** Applies `testOf` to each direct part of a compound value. */
function partsTest(shape: Shape, testOf: (part: Shape) => Test): Test {
  switch (shape.kind) {
    case 'map': {
      const test = testOf(shape.entry);
      return test && ((value) => (value as Compound).every(test));
    }
    case 'record':
      return placesTest(shape.fields, testOf);
    case 'union': {
      const tests = shape.constructors.map(({ fields }) => placesTest(fields, testOf));
      if (tests.every((test) => test === null)) return null;
      return (value) => tests[constructorOf(value)]?.(payloadOf(value)) ?? true;
    }
    default:
      return null;
  }
}

export function placesTest(places: readonly Place[], testOf: (shape: Shape) => Test): Test {
  const tests = places.map(({ shape }) => testOf(shape));
  if (tests.every((test) => test === null)) return null;
  return (values) => {
    for (let i = 0; i < tests.length; i++) if (tests[i]?.((values as Compound)[i]) === false) return false;
    return true;
  };
}

/** Whether a value is inside its domain, or is `disclosed` where it is not. */
export function domainTest(shape: Shape): Test {
  if (shape.kind === 'identity') return shape.none ? null : (value) => value !== null;
  const check = 'check' in shape ? shape.check : null;
  if (check === null) return partsTest(shape, domainTest);
  if (check.disclosed) return null;
  if (check.kind === 'range') return (value) => check.min <= (value as number) && (value as number) <= check.max;
  return (value) => {
    for (const listed of check.values) if (equal(listed, value)) return true;
    return false;
  };
}

/** Whether every `Content` in a value is `none` or names a stored body. */
export function storedTest(shape: Shape, isStored: (digest: string) => boolean): Test {
  if (shape.kind !== 'identity') return partsTest(shape, (part) => storedTest(part, isStored));
  return shape.type === 'Content' ? (value) => value === null || isStored(value as string) : null;
}
