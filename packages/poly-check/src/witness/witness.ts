// A run, as data that a person or a program can read.
import { type Intent, placesToJson, showPlaces, type Value, type Witness, type WitnessStep } from '@poly-lang/core';
import { ACCEPTED, type IntentForm, intentToJson, type MachineModule, UNHANDLED } from '@poly-lang/lower';
import type { Offer } from '@poly-lang/ref';
import type { MachineModel } from '../machine/model.ts';
import type { Hop } from '../search/run.ts';
import type { Search } from '../search/search.ts';
import { describeChanges, describeIntent, describeOffer } from './describe.ts';
import { unsolicitedHops } from './solicited.ts';

/** Each step holds a whole state. Past this many values in all, a witness keeps only its last steps. */
const VALUES_MAX = 1_000_000;
const VALUES_PER_STEP = 16;

/** One step of one machine. */
export interface Taken {
  readonly module: MachineModule;
  readonly offer: Offer;
  readonly outcome: number;
  readonly before: readonly Value[];
  readonly after: readonly Value[];
  readonly intents: readonly (readonly [IntentForm, Intent])[];
}

export function witnessStep({ module, offer, outcome, before, after, intents }: Taken): WitnessStep {
  const { description } = module;
  const { name, params, claims } = description.actions[offer.action];
  return {
    action: name,
    data: placesToJson(params, offer.data),
    ...(offer.claims && { claims: placesToJson(claims ?? [], offer.claims) }),
    stepKind: outcome === ACCEPTED ? 'accepted' : outcome === UNHANDLED ? 'unhandled' : 'rejected',
    ...(outcome >= 0 && { rejectReason: module.reasons[outcome] }),
    state: placesToJson(description.fields, after),
    intents: intents.map(([form, intent]) => intentToJson(module, form, intent)),
    text: {
      offer: describeOffer(description, offer),
      changes: describeChanges(description, before, after),
      intents: intents.map(([form, intent]) => describeIntent(module, form, intent)),
    },
  };
}

/** The offers behind each witness, from which a sampled one is shortened. */
export const offersBehind = new WeakMap<Witness, readonly number[]>();

export interface Telling {
  /** How many values a state has. */
  readonly width: number;
  readonly start: (state: number) => Pick<Witness, 'initial' | 'initialText'>;
  /** Called in order, with the hop's position in the run and among the steps that are kept. */
  readonly step: (hop: Hop, inRun: number, kept: number) => WitnessStep;
}

/** `loop` is where a liveness loop starts in the run. */
export function tell({ width, start, step }: Telling, run: readonly Hop[], loop?: number): Witness {
  const room = Math.ceil(VALUES_MAX / (VALUES_PER_STEP + width));
  const from = Math.max(
    0,
    run.length - room,
    run.findLastIndex(({ skipped }) => skipped),
  );
  const omitted = run.reduce((sum, { skipped = 0 }) => sum + skipped, from);
  const witness = {
    ...start(run[from]?.state ?? 0),
    ...(omitted > 0 && { omitted }),
    steps: run.slice(from).map((hop, at) => step(hop, from + at, at)),
    ...(loop !== undefined && { loop: Math.max(0, loop - from) }),
  };
  offersBehind.set(
    witness,
    run.map(({ offer }) => offer),
  );
  return witness;
}

export function witnessOf(model: MachineModel, search: Search, run: readonly Hop[], loop?: number): Witness {
  const { module, description, offers } = model;
  const unsolicited = unsolicitedHops(model, search, run);
  const valuesIn = (state: number): Value[] => {
    search.enter(state);
    return model.values(model.state);
  };
  const telling: Telling = {
    width: model.state.length,
    start(state) {
      const values = valuesIn(state);
      return { initial: placesToJson(description.fields, values), initialText: showPlaces(description.fields, values) };
    },
    step({ state, offer }, inRun) {
      const before = valuesIn(state);
      const outcome = model.offer(offer);
      const intents = outcome === ACCEPTED ? model.codec.formsAndIntents(model.log) : [];
      const step = witnessStep({
        module,
        offer: offers.list[offer],
        outcome,
        before,
        after: model.values(model.after()),
        intents,
      });
      return unsolicited.has(inRun) ? { ...step, unsolicited: true } : step;
    },
  };
  return tell(telling, run, loop);
}
