// Why an accepted step leads outside what is explored, for a machine alone or an instance.
import { type Intent, type MachineDescription, misfit, type Part, zipPlaces } from '@poly-lang/core';
import { type IntentForm, type MachineModule, paramsOf } from '@poly-lang/lower';

/** The part of a write or an argument that made a step leave. */
export interface Escape {
  readonly from: 'type' | 'domain';
  readonly part: Part;
}

function calleeOf({ effects, actions }: MachineDescription, intent: Exclude<Intent, { kind: 'cancel' }>): string {
  if (intent.kind === 'send') return intent.action;
  return (intent.kind === 'emit' ? effects[intent.effect] : actions[intent.action]).name;
}

/** At most one part outside its type, and one outside its domain. */
export function escapesOf(
  module: MachineModule,
  writes: readonly Part[],
  intents: readonly (readonly [IntentForm, Intent])[],
): Escape[] {
  const args = intents.flatMap(([form, intent]) =>
    'args' in intent
      ? zipPlaces(paramsOf(module, form), intent.args).map((part) => ({
          ...part,
          name: `${calleeOf(module.description, intent)}(${part.name})`,
        }))
      : [],
  );
  const first = (from: Escape['from'], parts: readonly Part[]): Escape[] =>
    parts
      .flatMap((whole) => misfit(whole, from) ?? [])
      .slice(0, 1)
      .map((part) => ({ from, part }));
  const wellTyped = writes.filter((write) => !misfit(write, 'type'));
  return [...first('type', [...writes, ...args]), ...first('domain', wellTyped)];
}
