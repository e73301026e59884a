import { type Json, type JsonObject, placesToJson, showPlaces, type Witness } from '@poly-lang/core';
import type { State } from '@poly-lang/ref';
import type { Hop } from '../search/run.ts';
import type { Search } from '../search/search.ts';
import { type Telling, tell, witnessStep } from '../witness/witness.ts';
import type { Prepared } from './prepare.ts';

/** `loop` is where a liveness loop starts in the run. */
export function configurationWitness(
  { configuration, model }: Prepared,
  search: Search,
  run: readonly Hop[],
  loop?: number,
): Witness {
  const { instances, inputs } = model;
  const fieldsOf = (at: number) => instances[at].module.description.fields;
  /** For each message, the steps that sent the copies now in transit. The oldest is taken to arrive first. */
  const senders = new Map<number, number[]>();

  function statesToJson(states: readonly State[]): JsonObject {
    const json = new Map<string, Json>();
    for (const [at, { group }] of configuration.instances.entries()) {
      const state = placesToJson(fieldsOf(at), states[at]);
      if (group === null) json.set(instances[at].name, state);
      else json.set(group, [...((json.get(group) ?? []) as Json[]), state]);
    }
    return Object.fromEntries(json);
  }

  const telling: Telling = {
    width: instances.reduce((sum, { width }) => sum + width, 0),
    start(state) {
      search.enter(state);
      const texts = instances.map(({ name }, at) => `${name}: { ${showPlaces(fieldsOf(at), model.states[at])} }`);
      return { initial: statesToJson(model.states), initialText: texts.join(', ') };
    },
    step({ state, offer }, _, position) {
      search.enter(state);
      const { instance, offer: given } = model.addressOf(offer);
      const { name } = instances[instance];
      const taken = instances[instance].take(model.states[instance], given);
      const step = witnessStep(taken);
      const isDelivery = offer >= inputs.length;
      const sentAt = senders.get(offer - inputs.length)?.shift() ?? null;
      model.take(offer);
      for (const message of model.move.sent) senders.set(message, [...(senders.get(message) ?? []), position]);
      return {
        instance: name,
        ...(isDelivery && { sentAt }),
        ...step,
        state: statesToJson(model.states.with(instance, taken.after)),
        text: { ...step.text, offer: `${name}${isDelivery ? ' <- ' : '.'}${step.text.offer}` },
      };
    },
  };
  return tell(telling, run, loop);
}
