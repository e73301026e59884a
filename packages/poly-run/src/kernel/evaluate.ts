// One step of the lowered module, between JSON states. It touches no store.
import {
  type JsonObject,
  misfit,
  type Part,
  placesToJson,
  type Value,
  type WitnessIntent,
  zipPlaces,
} from '@poly-lang/core';
import {
  ACCEPTED,
  applyWrites,
  createCodec,
  intentToJson,
  type MachineModule,
  newLog,
  offerFromJson,
  paramsOf,
  rowOf,
  type StepLog,
  stateFromJson,
  stateToJson,
  TERMINAL,
  UNHANDLED,
  widthOfAll,
} from '@poly-lang/lower';
import { type Offer, outsideDomain } from './offer.ts';

export type Evaluation =
  | { readonly stepKind: 'unhandled' }
  | { readonly stepKind: 'rejected'; readonly rejectReason: string; readonly misfit?: string }
  | {
      readonly stepKind: 'accepted';
      readonly state: JsonObject;
      readonly terminal: boolean;
      readonly intents: readonly WitnessIntent[];
      /** A part of the offer or the state that is outside what was checked. */
      readonly unchecked?: string;
    };

/** A step is over before another starts, so each module needs one. */
const logs = new WeakMap<MachineModule, StepLog>();

function logOf(module: MachineModule): StepLog {
  const log = logs.get(module) ?? newLog(module);
  logs.set(module, log);
  return log;
}

/** A terminal state rejects even an action that does not exist. */
const rejectsAll = (module: MachineModule, slots: Float64Array): boolean =>
  module.step(slots, -1, slots, 0, 0, logOf(module)) === TERMINAL;

export function initialState(module: MachineModule, self: string): JsonObject {
  const slots = new Float64Array(widthOfAll(module.description.fields));
  module.init(slots);
  return stateToJson(createCodec(module, self), slots);
}

export function isTerminal(module: MachineModule, self: string, state: JsonObject): boolean {
  const slots = stateFromJson(createCodec(module, self), state);
  return slots !== null && rejectsAll(module, slots);
}

export function evaluate(module: MachineModule, self: string, before: JsonObject, offer: Offer): Evaluation {
  // A codec interns every string that it meets, so it lives for one step.
  const codec = createCodec(module, self);
  const slots = stateFromJson(codec, before);
  const typed = offerFromJson(codec, offer, (digest) => !offer.missingBodies.includes(digest));
  if (!slots || !typed)
    throw new Error(`the stored state of ${self} does not fit its machine; run \`poly ledger verify\``);
  const log = logOf(module);
  const outcome = module.step(slots, typed.action, typed.data, 0, typed.facts, log);
  if (outcome === UNHANDLED) return { stepKind: 'unhandled' };
  if (outcome !== ACCEPTED) return { stepKind: 'rejected', rejectReason: module.reasons[outcome] };

  applyWrites(log, slots);
  const { fields } = module.description;
  const values = codec.reader(rowOf(fields))(slots, 0) as Value[];
  const state = zipPlaces(fields, values);
  const intents = codec.formsAndIntents(log);
  const args = intents.flatMap(([form, intent]): Part[] =>
    'args' in intent ? zipPlaces(paramsOf(module, form), intent.args) : [],
  );
  for (const part of [...state, ...args]) {
    const stray = misfit(part, 'type');
    if (stray) return { stepKind: 'rejected', rejectReason: 'poisoned', misfit: stray.name };
  }
  return {
    stepKind: 'accepted',
    state: placesToJson(fields, values),
    terminal: rejectsAll(module, slots),
    intents: intents.map(([form, intent]) => intentToJson(module, form, intent)),
    unchecked: outsideDomain([...offer.parts, ...state]).at(0)?.name,
  };
}
