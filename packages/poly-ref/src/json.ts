// Values as JSON. Reading gives `undefined` for JSON that is not of the type, because null is the value `none`.
import type { ActionDescription, Json, JsonObject, Place, Shape, Value } from '@poly-lang/core';
import type { Offer } from './reference.ts';
import {
  CERTAIN,
  type Compound,
  constructed,
  constructorOf,
  find,
  payloadOf,
  type ShapeOf,
  withoutMinusZero,
} from './values.ts';

/** `Object.fromEntries` makes own keys, even of `__proto__`. */
export function placesToJson(places: readonly Place[], values: Compound): JsonObject {
  return Object.fromEntries(places.map(({ name, shape }, i) => [name, toJson(shape, values[i])]));
}

function toJson(shape: Shape, value: Value): Json {
  switch (shape.kind) {
    case 'conf':
      return (value as number) / CERTAIN;
    case 'record':
      return placesToJson(shape.fields, value as Compound);
    case 'map':
      if (shape.keys !== null) return placesToJson(keyedPlaces(shape.keys, shape.entry), value as Compound);
      return (value as Compound).map((entry) => toJson(shape.entry, entry));
    case 'union': {
      const { name, fields } = shape.constructors[constructorOf(value)];
      return fields.length === 0 ? name : Object.fromEntries([[name, placesToJson(fields, payloadOf(value))]]);
    }
    default:
      return value;
  }
}

function keyedPlaces(keys: readonly string[], shape: Shape): Place[] {
  return keys.map((name) => ({ name, shape }));
}

function isObject(json: Json | undefined): json is JsonObject {
  return typeof json === 'object' && json !== null && !Array.isArray(json);
}

function allRead(values: readonly (Value | undefined)[]): Compound | undefined {
  return values.every((value) => value !== undefined) ? values : undefined;
}

/** From an object with at least these keys. */
function pickPlaces(places: readonly Place[], json: Json | undefined): Compound | undefined {
  if (!isObject(json)) return undefined;
  return allRead(
    places.map(({ name, shape }) => (Object.hasOwn(json, name) ? fromJson(shape, json[name]) : undefined)),
  );
}

/** From an object with exactly these keys. */
export function placesFromJson(places: readonly Place[], json: Json): Compound | undefined {
  return isObject(json) && Object.keys(json).length === places.length ? pickPlaces(places, json) : undefined;
}

export function fromJson(shape: Shape, json: Json): Value | undefined {
  switch (shape.kind) {
    case 'bool':
      return typeof json === 'boolean' ? json : undefined;
    case 'string':
      return typeof json === 'string' ? json : undefined;
    case 'identity':
      return json === null || (typeof json === 'string' && json !== '') ? json : undefined;
    case 'int': {
      if (typeof json !== 'number' || !Number.isSafeInteger(json)) return undefined;
      const { bounds } = shape;
      return bounds === null || (bounds.min <= json && json <= bounds.max) ? withoutMinusZero(json) : undefined;
    }
    case 'conf': {
      if (typeof json !== 'number' || json < 0 || json > 1) return undefined;
      const thousandths = Math.round(json * CERTAIN);
      return thousandths / CERTAIN === json ? withoutMinusZero(thousandths) : undefined;
    }
    case 'record':
      return placesFromJson(shape.fields, json);
    case 'map':
      if (shape.keys !== null) return placesFromJson(keyedPlaces(shape.keys, shape.entry), json);
      if (!Array.isArray(json) || json.length !== shape.size) return undefined;
      return allRead(Array.from(json, (entry: Json) => fromJson(shape.entry, entry)));
    case 'union':
      return unionFromJson(shape, json);
  }
}

function unionFromJson(shape: ShapeOf<'union'>, json: Json): Value | undefined {
  if (typeof json === 'string') {
    const position = find(shape.constructors, json);
    return position >= 0 && shape.constructors[position].fields.length === 0
      ? constructed(shape, position, [])
      : undefined;
  }
  if (!isObject(json) || Object.keys(json).length !== 1) return undefined;
  const [[name, fields]] = Object.entries(json);
  const position = find(shape.constructors, name);
  if (position < 0 || shape.constructors[position].fields.length === 0) return undefined;
  const payload = placesFromJson(shape.constructors[position].fields, fields);
  return payload && constructed(shape, position, payload);
}

export function offerFromJson(
  actions: readonly ActionDescription[],
  name: string,
  dataJson: Json,
  claimsJson: Json | undefined,
): Offer | null {
  const action = find(actions, name);
  if (action < 0) return null;
  const { params, claims } = actions[action];
  const data = placesFromJson(params, dataJson);
  return data === undefined ? null : { action, data, claims: (claims && pickPlaces(claims, claimsJson)) ?? null };
}
