// JSON read through a shape. Values are held to their types here, and not to their domains.
import type { Json, Place, Shape, Value } from './description.ts';
import { isObject } from './json.ts';
import { unionValue } from './shapes.ts';

function allDefined(values: readonly (Value | undefined)[]): readonly Value[] | undefined {
  return values.every((value) => value !== undefined) ? values : undefined;
}

export function placesFromJson(
  places: readonly Place[],
  json: Json | undefined,
  extraKeys: 'refused' | 'ignored' = 'refused',
): readonly Value[] | undefined {
  if (!isObject(json) || (extraKeys === 'refused' && Object.keys(json).length !== places.length)) return undefined;
  return allDefined(
    places.map(({ name, shape }) => (Object.hasOwn(json, name) ? valueFromJson(shape, json[name]) : undefined)),
  );
}

/** Undefined when the JSON is ill-typed. */
export function valueFromJson(shape: Shape, json: Json): Value | undefined {
  switch (shape.kind) {
    case 'bool':
      return typeof json === 'boolean' ? json : undefined;
    case 'string':
      return typeof json === 'string' ? json : undefined;
    case 'identity':
      return json === null || (typeof json === 'string' && json !== '') ? json : undefined;
    case 'int': {
      if (typeof json !== 'number' || !Number.isSafeInteger(json)) return undefined;
      return shape.bounds && (json < shape.bounds.min || json > shape.bounds.max) ? undefined : json + 0;
    }
    case 'conf': {
      if (typeof json !== 'number' || json < 0 || json > 1) return undefined;
      const thousandths = Math.round(json * 1000) + 0;
      return thousandths / 1000 === json ? thousandths : undefined;
    }
    case 'record':
      return placesFromJson(shape.fields, json);
    case 'map':
      if (shape.keys)
        return placesFromJson(
          shape.keys.map((name) => ({ name, shape: shape.entry })),
          json,
        );
      return Array.isArray(json) && json.length === shape.size
        ? allDefined(Array.from(json, (entry) => valueFromJson(shape.entry, entry)))
        : undefined;
    case 'union': {
      const [[name, payloadJson] = [], ...more] = isObject(json) ? Object.entries(json) : [[json, undefined]];
      const tag = shape.constructors.findIndex((each) => each.name === name);
      if (tag < 0 || more.length > 0) return undefined;
      const { fields } = shape.constructors[tag];
      const payload = fields.length > 0 ? placesFromJson(fields, payloadJson) : isObject(json) ? undefined : [];
      return payload && unionValue(shape, tag, payload);
    }
  }
}
