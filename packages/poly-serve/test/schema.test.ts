import { valueFromJson } from '@poly-lang/lower';
import Ajv from 'ajv/dist/2020.js';
import { expect, it } from 'vitest';
import { schemaOfShape } from '../src/openapi/schema.ts';

const DIGIT = { kind: 'int', bounds: { min: 0, max: 9 }, check: null };
const fields = [{ name: 'a', shape: DIGIT }];
const SHAPES = [
  DIGIT,
  { kind: 'int', bounds: null, check: null },
  { kind: 'bool' },
  { kind: 'string' },
  { kind: 'conf' },
  { kind: 'identity', type: 'Order' },
  { kind: 'record', fields },
  { kind: 'map', size: 2, keys: null, entry: DIGIT },
  { kind: 'map', size: 1, keys: ['a'], entry: DIGIT },
  { kind: 'union', constructors: [{ name: 'Off', fields: [] }] },
  {
    kind: 'union',
    constructors: [
      { name: 'Off', fields: [] },
      { name: 'On', fields },
    ],
  },
];
const SAMPLES =
  JSON.parse(`[null, true, 0, 9, 10, -1, 0.5, 1e16, "", "Off", "On", [], [1], [1, 2], [1, 10], [1, 2, 3], {},
  {"a": 1}, {"a": 10}, {"a": 1, "b": 1}, {"On": {"a": 1}}, {"On": {}}, {"Off": {}}, {"On": {"a": 1}, "Off": {}}]`);

it.each(SHAPES)('the schema of a $kind takes what the runtime takes, and nothing else', (shape) => {
  const fits = new Ajv({ allowUnionTypes: true }).compile(schemaOfShape(shape));
  const taken = SAMPLES.filter((json) => valueFromJson(shape, json) !== undefined);
  expect(taken).not.toEqual([]);
  expect(SAMPLES.filter((json) => fits(json))).toEqual(taken);
});
