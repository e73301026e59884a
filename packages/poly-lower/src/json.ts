// Between JSON and slots, for callers at run time. Values are held to their types here, and to their domains by `step`.
import {
  type Intent,
  type Json,
  type JsonObject,
  type Place,
  partsOf,
  placesFromJson,
  placesToJson,
  type Shape,
  type Value,
  valueFromJson,
  valueToJson,
  type WitnessIntent,
} from '@poly-lang/core';
import { type Codec, paramsOf } from './codec.ts';
import { type IntentForm, LACKS_CLAIMS, LACKS_CONTENT, type MachineModule } from './module.ts';
import { rowOf, widthOf } from './slots.ts';

export { placesFromJson, valueFromJson };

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
