// A run, as data that a person or a program can read.
import {
  type Intent,
  type Place,
  placesToJson,
  showPlaces,
  type Value,
  valueToJson,
  type Witness,
  type WitnessIntent,
  type WitnessStep,
} from '@poly-lang/core';
import { ACCEPTED, type IntentForm, paramsOf, UNHANDLED } from '@poly-lang/lower';
import type { MachineModel } from '../machine/model.ts';
import type { Hop } from '../search/run.ts';
import type { Search } from '../search/search.ts';
import { describeChanges, describeIntent, describeOffer } from './describe.ts';
import { unsolicitedHops } from './solicited.ts';

/** Each step holds a whole state. Past this many values in all, a witness keeps only its last steps. */
const VALUES_MAX = 1_000_000;
const VALUES_PER_STEP = 16;

function intentToJson(model: MachineModel, form: IntentForm, intent: Intent): WitnessIntent {
  const { effects, actions } = model.description;
  const params: readonly Place[] = paramsOf(model.module, form);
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

function stepOf(model: MachineModel, search: Search, { state, offer }: Hop): WitnessStep {
  const { fields, actions } = model.description;
  const { action, data, claims } = model.offers.list[offer];
  search.enter(state);
  const outcome = model.offer(offer);
  const after = model.values(model.after());
  const intents = outcome === ACCEPTED ? model.codec.formsAndIntents(model.log) : [];
  return {
    action: actions[action].name,
    data: placesToJson(actions[action].params, data),
    ...(claims && { claims: placesToJson(actions[action].claims ?? [], claims) }),
    stepKind: outcome === ACCEPTED ? 'accepted' : outcome === UNHANDLED ? 'unhandled' : 'rejected',
    ...(outcome >= 0 && { rejectReason: model.module.reasons[outcome] }),
    state: placesToJson(fields, after),
    intents: intents.map(([form, intent]) => intentToJson(model, form, intent)),
    text: {
      offer: describeOffer(model.description, model.offers.list[offer]),
      changes: describeChanges(model.description, model.values(model.state), after),
      intents: intents.map(([form, intent]) => describeIntent(model.module, form, intent)),
    },
  };
}

/** `loop` is where a liveness loop starts in the run. */
export function witnessOf(model: MachineModel, search: Search, run: readonly Hop[], loop?: number): Witness {
  const room = Math.ceil(VALUES_MAX / (VALUES_PER_STEP + model.state.length));
  const from = Math.max(
    0,
    run.length - room,
    run.findLastIndex(({ skipped }) => skipped),
  );
  const omitted = run.reduce((sum, { skipped = 0 }) => sum + skipped, from);
  const unsolicited = unsolicitedHops(model, search, run);
  search.enter(run[from]?.state ?? 0);
  const [{ fields }, first] = [model.description, model.values(model.state)];
  const steps = run.slice(from).map((hop, at): WitnessStep => {
    const step = stepOf(model, search, hop);
    return unsolicited.has(from + at) ? { ...step, unsolicited: true } : step;
  });
  return {
    initial: placesToJson(fields, first),
    initialText: showPlaces(fields, first),
    ...(omitted > 0 && { omitted }),
    steps,
    ...(loop !== undefined && { loop: Math.max(0, loop - from) }),
  };
}
