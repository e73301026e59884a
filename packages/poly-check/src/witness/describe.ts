// A step in words.
import {
  type Intent,
  type MachineDescription,
  type Part,
  partsOf,
  sameValue,
  showDuration,
  showPlaces,
  showValue,
  type Value,
  zipPlaces,
} from '@poly-lang/core';
import { type IntentForm, type MachineModule, paramsOf } from '@poly-lang/lower';
import type { Offer } from '@poly-lang/ref';

export function describeOffer({ actions }: MachineDescription, { action, data, claims }: Offer): string {
  const { name, params, claims: claimed } = actions[action];
  return `${name}(${showPlaces(params, data)})${claimed && claims ? ` by { ${showPlaces(claimed, claims)} }` : ''}`;
}

/** Maps and records are told entry by entry. */
function changesIn({ name, shape, value }: Part, after: Value): string[] {
  if (sameValue(value, after)) return [];
  if (shape.kind !== 'map' && shape.kind !== 'record')
    return [`${name}: ${showValue(shape, value)} → ${showValue(shape, after)}`];
  return partsOf(shape, value).flatMap((part, at) =>
    changesIn({ ...part, name: name + part.name }, (after as Value[])[at]),
  );
}

export function describeChanges(
  { fields }: MachineDescription,
  before: readonly Value[],
  after: readonly Value[],
): string[] {
  return zipPlaces(fields, before).flatMap((part, at) => changesIn(part, after[at]));
}

export function describeIntent(module: MachineModule, form: IntentForm, intent: Intent): string {
  const { effects, actions } = module.description;
  const args = 'args' in intent ? `(${showPlaces(paramsOf(module, form), intent.args)})` : '';
  const index =
    'timer' in form && 'timer' in intent && form.timer.index
      ? `[${showValue(form.timer.index, intent.timer.index[0])}]`
      : '';
  switch (intent.kind) {
    case 'emit': {
      const { name, kind } = effects[intent.effect];
      const isShared = effects.some((other) => other.kind === kind && other.name !== name);
      return `emits ${isShared ? `${name} as ` : ''}${kind}${args}`;
    }
    case 'send':
      return `sends ${intent.target ?? 'none'} <- ${intent.action}${args}`;
    case 'after':
      return `arms ${intent.timer.name}${index}: ${actions[intent.action].name}${args} after ${showDuration(intent.delayMs)}`;
    case 'cancel':
      return `cancels ${intent.timer.name}${index}`;
  }
}
