// A lowered machine that is stepped on values, so that two with different tables of strings can be compared.
import type { Intent, Value, WitnessStep } from '@poly-lang/core';
import {
  ACCEPTED,
  applyWrites,
  createCodec,
  type IntentForm,
  type MachineModule,
  newLog,
  rowOf,
  widthOf,
} from '@poly-lang/lower';
import type { Offer, State } from '@poly-lang/ref';
import { witnessStep } from '../witness/witness.ts';

export interface Taken {
  readonly outcome: number;
  readonly next: State;
  readonly intents: readonly (readonly [IntentForm, Intent])[];
}

export interface Stepper {
  enter(state: State): void;
  /** Takes the offer at that position, from the state that was entered. */
  take(offer: number): Taken;
  tell(offer: number): WitnessStep;
}

export function createStepper(module: MachineModule, self: string, offers: readonly Offer[]): Stepper {
  const { description } = module;
  const codec = createCodec(module, self);
  const fields = rowOf(description.fields);
  const read = codec.reader(fields);
  const [slots, after] = [new Float64Array(widthOf(fields)), new Float64Array(widthOf(fields))];
  const log = newLog(module);
  const shapes = description.actions.map(({ params, claims }) => rowOf([...params, ...(claims ?? [])]));
  const encoded = offers.map(({ action, data, claims }) => {
    const row = new Float64Array(widthOf(shapes[action]));
    codec.write(shapes[action], [...data, ...(claims ?? [])], row, 0);
    return row;
  });
  let current: State = [];

  function take(offer: number): Taken {
    const outcome = module.step(slots, offers[offer].action, encoded[offer], 0, 0, log);
    if (outcome !== ACCEPTED) return { outcome, next: current, intents: [] };
    after.set(slots);
    applyWrites(log, after);
    return { outcome, next: read(after, 0) as Value[], intents: codec.formsAndIntents(log) };
  }

  return {
    enter(state) {
      current = state;
      codec.write(fields, state, slots, 0);
    },
    take,
    tell(offer) {
      const { outcome, next, intents } = take(offer);
      return witnessStep({ module, offer: offers[offer], outcome, before: current, after: next, intents });
    },
  };
}
