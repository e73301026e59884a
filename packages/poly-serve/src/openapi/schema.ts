// JSON Schema for a program's types. It takes exactly what the codec takes.
import type { JsonObject, Place, Shape } from '@poly-lang/core';

export type Schema = JsonObject;

/** With these keys and no others. */
export const closed = (properties: Readonly<Record<string, Schema>>, required = Object.keys(properties)): Schema => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

export const anyOf = (schemas: readonly Schema[]): Schema => (schemas.length === 1 ? schemas[0] : { anyOf: schemas });

export const schemaOfPlaces = (places: readonly Place[]): Schema =>
  closed(Object.fromEntries(places.map(({ name, shape }) => [name, schemaOfShape(shape)])));

export function schemaOfShape(shape: Shape): Schema {
  switch (shape.kind) {
    case 'bool':
      return { type: 'boolean' };
    case 'string':
      return { type: 'string' };
    case 'identity':
      return { type: ['string', 'null'], minLength: 1, description: `${shape.type}, or null for none` };
    case 'int': {
      const { min, max } = shape.bounds ?? { min: Number.MIN_SAFE_INTEGER, max: Number.MAX_SAFE_INTEGER };
      return { type: 'integer', minimum: min, maximum: max };
    }
    case 'conf':
      // Not `multipleOf`, which validators work out in floating point.
      return { type: 'number', minimum: 0, maximum: 1, description: 'With at most three decimals' };
    case 'record':
      return schemaOfPlaces(shape.fields);
    case 'map':
      if (shape.keys) return schemaOfPlaces(shape.keys.map((name) => ({ name, shape: shape.entry })));
      return { type: 'array', items: schemaOfShape(shape.entry), minItems: shape.size, maxItems: shape.size };
    case 'union': {
      const plain = shape.constructors.filter(({ fields }) => fields.length === 0).map(({ name }) => name);
      const carrying = shape.constructors.filter(({ fields }) => fields.length > 0);
      return anyOf([
        ...(plain.length > 0 ? [{ type: 'string', enum: plain }] : []),
        ...carrying.map(({ name, fields }) => closed({ [name]: schemaOfPlaces(fields) })),
      ]);
    }
  }
}
