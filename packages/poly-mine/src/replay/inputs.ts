// Where in a log each parameter and claim of an action is.
import {
  type ActionDescription,
  isEnum,
  type Json,
  misfit,
  type Place,
  placesToJson,
  type Shape,
  type Value,
} from '@poly-lang/core';
import type { Reference } from '@poly-lang/ref';
import { lastPart } from '../read/columns.ts';
import type { Log, TextColumn } from '../read/log.ts';
import { type Column, cursorOver, loosely, marked, parameterName } from '../shared/index.ts';
import { anyValueOf } from './domains.ts';

export const ILL_TYPED: unique symbol = Symbol('ill-typed');

/** Undefined where the log does not say. */
export type Reading = Value | undefined | typeof ILL_TYPED;

export interface Input extends Place {
  readonly isClaim: boolean;
  /** Null when no column has it. */
  readonly read: ((event: number) => Reading) | null;
}

const CLAIMS_SCOPE = /^(?:claims|caller|by|user|actor|person)[._: ]/i;
const DATA_SCOPE = /^(?:data|payload|params)[._: ]/i;
const RANK_OF_PERSON = 2;
const TRUTHS: ReadonlyMap<string, boolean> = new Map([
  ...['true', 'yes', '1'].map((word) => [word, true] as const),
  ...['false', 'no', '0'].map((word) => [word, false] as const),
]);

/** Lower is a better match, and an infinite one is none. */
function rankOf(field: string, { name, shape }: Place, isClaim: boolean): number {
  const [own, other] = isClaim ? [CLAIMS_SCOPE, DATA_SCOPE] : [DATA_SCOPE, /^claims[._: ]/i];
  const wanted = loosely(name);
  const bare = loosely(lastPart(field).replace(/^case:/, ''));
  const tests = [
    marked(parameterName(field), field) === name,
    isClaim ? own.test(field) && loosely(field.replace(own, '')) === wanted : field === name,
    false,
    !other.test(field) && parameterName(field) === name,
    !other.test(field) && (bare === wanted || loosely(field.replace(own, '')) === wanted),
    shape.kind === 'identity' && bare === `${wanted}id`,
  ];
  return tests.includes(true) ? tests.indexOf(true) : Number.POSITIVE_INFINITY;
}

const placesOf = ({ params, claims }: ActionDescription): [Place, boolean][] => [
  ...params.map((place): [Place, boolean] => [place, false]),
  ...(claims ?? []).map((place): [Place, boolean] => [place, true]),
];

/** Gives a test of whether any action could read a field. */
export function fieldsReadBy(references: readonly Reference[]): (field: string) => boolean {
  const places = references.flatMap(({ description }) => description.actions.flatMap(placesOf));
  const known = new Map<string, boolean>();
  return (field) => {
    const isRead =
      known.get(field) ?? places.some(([place, isClaim]) => Number.isFinite(rankOf(field, place, isClaim)));
    known.set(field, isRead);
    return isRead;
  };
}

function jsonOf(text: string, shape: Shape): Json {
  if (shape.kind === 'string' || shape.kind === 'identity') return text;
  if (shape.kind === 'bool') return TRUTHS.get(text.toLowerCase()) ?? text;
  if (shape.kind === 'int' || shape.kind === 'conf') return Number(text);
  if (shape.kind === 'union' && (isEnum(shape) || !text.startsWith('{'))) {
    const names = shape.constructors.map(({ name }) => name);
    return names.includes(text) ? text : (names.find((name) => loosely(name) === loosely(text)) ?? text);
  }
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** poly-ref reads only a whole offer, so the other places get any value. */
function converter(
  reference: Reference,
  action: ActionDescription,
  place: Place,
  isClaim: boolean,
): (json: Json) => Reading {
  const [data, claims] = [action.params, action.claims ?? []].map((places) =>
    placesToJson(
      places,
      places.map(({ shape }) => anyValueOf(shape)),
    ),
  );
  const position = (isClaim ? (action.claims ?? []) : action.params).indexOf(place);
  return (json) => {
    if (place.shape.kind === 'int')
      return Number.isSafeInteger(json) && !misfit({ ...place, value: json as number }, 'type')
        ? (json as number)
        : ILL_TYPED;
    const own = { ...(isClaim ? claims : data), [place.name]: json };
    const offer = reference.offerFromJson(action.name, isClaim ? data : own, isClaim ? own : claims);
    const values = isClaim ? offer?.claims : offer?.data;
    return values ? values[position] : ILL_TYPED;
  };
}

function readerOf(
  column: Column | TextColumn,
  shape: Shape,
  convert: (json: Json) => Reading,
): (event: number) => Reading {
  const valueAt = cursorOver(column);
  const converted: Reading[] = [];
  return (event) => {
    const value = valueAt(event);
    if (Number.isNaN(value)) return undefined;
    if (!('words' in column)) return convert(value);
    converted[value] ??= column.words[value] === '' ? undefined : convert(jsonOf(column.words[value], shape));
    return converted[value];
  };
}

/** The parameters, and then the claims. */
export function inputsOf(action: ActionDescription, reference: Reference, log: Log): Input[] {
  const caller = action.claims?.find(({ shape }) => shape.kind === 'identity' && shape.type === 'Principal');
  return placesOf(action).map(([place, isClaim]): Input => {
    const isNumber = place.shape.kind === 'int' || place.shape.kind === 'conf';
    const columns = [...(isNumber ? log.numbers : []), ...log.texts];
    const ranks = columns.map(({ name }) => rankOf(name, place, isClaim));
    const best = Math.min(...ranks);
    if (place === caller && best > RANK_OF_PERSON && log.people.length > 0)
      return { ...place, isClaim, read: (event) => log.personNames[log.people[event]] };
    if (!Number.isFinite(best)) return { ...place, isClaim, read: null };
    return {
      ...place,
      isClaim,
      read: readerOf(columns[ranks.indexOf(best)], place.shape, converter(reference, action, place, isClaim)),
    };
  });
}
