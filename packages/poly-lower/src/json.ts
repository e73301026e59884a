// Between JSON and slots, for callers at run time. Values are held to their types here, and to their domains by `step`.
import {
  type Intent,
  type Json,
  type JsonObject,
  type Place,
  partsOf,
  placesToJson,
  type Shape,
  unionValue,
  type Value,
  valueToJson,
  type WitnessIntent,
} from '@poly-lang/core';
import { type Codec, paramsOf } from './codec.ts';
import { type IntentForm, LACKS_CLAIMS, LACKS_CONTENT, type MachineModule } from './module.ts';
import { rowOf, widthOf } from './slots.ts';

const isObject = (json: Json | undefined): json is JsonObject =>
  typeof json === 'object' && json !== null && !Array.isArray(json);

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

function toSlots(codec: Codec, shape: Shape, value: Value): Float64Array {
  const slots = new Float64Array(widthOf(shape));
  codec.write(shape, value, slots, 0);
  return slots;
}

export function stateToJson(codec: Codec, state: Float64Array): JsonObject {
  const { fields } = codec.module.description;
  return placesToJson(fields, codec.reader(rowOf(fields))(state, 0) as Value[]);
}

export function stateFromJson(codec: Codec, json: Json): Float64Array | null {
  const { fields } = codec.module.description;
  const values = placesFromJson(fields, json);
  return values ? toSlots(codec, rowOf(fields), values) : null;
}

function contentsOf(shape: Shape, value: Value): string[] {
  if (shape.kind === 'identity') return shape.type === 'Content' && typeof value === 'string' ? [value] : [];
  return partsOf(shape, value).flatMap((part) => contentsOf(part.shape, part.value));
}

export interface Dispatch {
  readonly action: string;
  readonly data: Json;
  readonly claims?: Json;
}

/** The arguments of `step`, or null when there is no such action or its data is ill-typed. */
export function offerFromJson(
  codec: Codec,
  dispatch: Dispatch,
  isStored: (digest: string) => boolean,
): { action: number; data: Float64Array; facts: number } | null {
  const { actions } = codec.module.description;
  const action = actions.findIndex(({ name }) => name === dispatch.action);
  const data = action < 0 ? undefined : placesFromJson(actions[action].params, dispatch.data);
  if (!data) return null;
  const { params, claims: claimed } = actions[action];
  const claims = claimed ? placesFromJson(claimed, dispatch.claims, 'ignored') : [];
  const [shape, values] = claims
    ? [rowOf([...params, ...(claimed ?? [])]), [...data, ...claims]]
    : [rowOf(params), data];
  const facts =
    (claims ? 0 : LACKS_CLAIMS) | (contentsOf(shape, values).every((digest) => isStored(digest)) ? 0 : LACKS_CONTENT);
  return { action, data: toSlots(codec, shape, values), facts };
}

export function intentToJson(module: MachineModule, form: IntentForm, intent: Intent): WitnessIntent {
  const { effects, actions } = module.description;
  const params: readonly Place[] = paramsOf(module, form);
  const timer = (name: string, [index]: readonly Value[]) =>
    'timer' in form && form.timer.index ? { key: name, index: valueToJson(form.timer.index, index) } : { key: name };
  switch (intent.kind) {
    case 'emit':
      return {
        intent: 'emit',
        effect: effects[intent.effect].name,
        kind: effects[intent.effect].kind,
        data: placesToJson(params, intent.args),
      };
    case 'send':
      return { intent: 'send', to: intent.target, action: intent.action, data: placesToJson(params, intent.args) };
    case 'after': {
      const { delayMs, action, args } = intent;
      return {
        intent: 'after',
        ...timer(intent.timer.name, intent.timer.index),
        delayMs,
        action: actions[action].name,
        data: placesToJson(params, args),
      };
    }
    case 'cancel':
      return { intent: 'cancel', ...timer(intent.timer.name, intent.timer.index) };
  }
}
