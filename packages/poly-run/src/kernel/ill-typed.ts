// Says why JSON is not of a type. The codec has already found that it is not.
import { didYouMean, isObject, type Json, type Place, type Shape } from '@poly-lang/core';
import { valueFromJson } from '@poly-lang/lower';

/** Never the value itself, which may be huge or a secret. */
function kindOf(json: unknown): string {
  if (json === null || json === undefined || typeof json === 'number' || typeof json === 'boolean') return String(json);
  if (Array.isArray(json)) return `a list of ${json.length}`;
  return json === '' ? 'an empty string' : typeof json === 'object' ? 'this object' : `this ${typeof json}`;
}

function expected(shape: Shape): string {
  switch (shape.kind) {
    case 'bool':
      return 'true or false';
    case 'string':
      return 'a string';
    case 'identity':
      return `a string that is not empty (${shape.type})`;
    case 'int':
      return `a whole number${shape.bounds ? ` from ${shape.bounds.min} to ${shape.bounds.max}` : ''}`;
    case 'conf':
      return 'a number from 0 to 1, with at most three decimals';
    case 'union':
      return `one of ${shape.constructors.map(({ name, fields }) => (fields.length > 0 ? `{ "${name}": { … } }` : `"${name}"`)).join(', ')}`;
    default:
      return shape.kind === 'map' ? `a list of ${shape.size}` : 'an object';
  }
}

/** Undefined if it is well typed. `path` is what the message calls it. */
function whyNotValue(shape: Shape, json: unknown, path: string): string | undefined {
  if (valueFromJson(shape, json as Json) !== undefined) return undefined;
  if (shape.kind === 'record') return whyNotPlaces(shape.fields, json, path);
  if (shape.kind === 'map' && shape.keys)
    return whyNotPlaces(
      shape.keys.map((name) => ({ name, shape: shape.entry })),
      json,
      path,
    );
  if (shape.kind === 'map' && Array.isArray(json) && json.length === shape.size)
    return Array.from(json, (entry, at) => whyNotValue(shape.entry, entry, `${path}[${at}]`)).find(Boolean);
  if (shape.kind === 'union' && isObject(json) && Object.keys(json).length === 1) {
    const chosen = shape.constructors.find(({ name, fields }) => fields.length > 0 && Object.hasOwn(json, name));
    if (chosen) return whyNotPlaces(chosen.fields, json[chosen.name], `${path}.${chosen.name}`);
  }
  return `${path} must be ${expected(shape)}, not ${kindOf(json)}.`;
}

export function whyNotPlaces(places: readonly Place[], json: unknown, path: string): string | undefined {
  const names = places.map(({ name }) => name);
  const takes = names.length > 0 ? `it takes ${names.join(', ')}.` : 'it takes nothing, as in {}.';
  if (!isObject(json)) return `${path} must be an object, not ${kindOf(json)}; ${takes}`;
  const extra = Object.keys(json)
    .find((key) => !names.includes(key))
    ?.slice(0, 100);
  if (extra !== undefined)
    return `${path} has no place for ${JSON.stringify(extra)}; ${didYouMean(extra, names) ?? takes}`;
  const missing = names.find((name) => !Object.hasOwn(json, name));
  if (missing !== undefined) return `${path}.${missing} is missing; ${takes}`;
  return places.map(({ name, shape }) => whyNotValue(shape, json[name], `${path}.${name}`)).find(Boolean);
}
