// A machine alone and a configuration, seen alike: some instances, each with a state, and steps that emit.
import type { Intent, MachineDescription, Module } from '@poly-lang/core';
import { SELF, type TypedConfiguration } from '@poly-lang/lang';
import { lower, type MachineModule } from '@poly-lang/lower';
import type { State } from '@poly-lang/ref';
import { headingOf } from '../configuration/check.ts';
import type { LocalMove } from '../configuration/moves.ts';
import { prepareModel } from '../configuration/prepare.ts';
import { MachineModel } from '../machine/model.ts';
import type { Emission } from '../properties/emission-lists.ts';
import type { Budget } from '../search/budget.ts';
import type { Model } from '../search/model.ts';

export interface Emitting {
  readonly instance: number;
  readonly emissions: readonly Emission[];
}

export interface Space {
  readonly model: Model;
  readonly instances: readonly { readonly name: string; readonly description: MachineDescription }[];
  /** Of the state that was entered. Null while a message is in transit, since nothing is upgraded then. */
  states(): readonly State[] | null;
  /** Of the step that has just landed. */
  emitting(): Emitting;
}

const emissionsIn = (intents: readonly Intent[]): Emission[] => intents.filter((intent) => intent.kind === 'emit');

export function machineSpace(module: MachineModule, workPerState: number): Space {
  const model = new MachineModel(module, workPerState);
  return {
    model,
    instances: [{ name: SELF, description: module.description }],
    states: () => [model.currentValues()],
    emitting: () => ({ instance: 0, emissions: model.log.intentsLength > 0 ? emissionsIn(model.intents()) : [] }),
  };
}

export async function configurationSpace(
  parsed: Module,
  configuration: TypedConfiguration,
  budget: Budget,
): Promise<Space> {
  const heading = headingOf(configuration);
  const { model } = await prepareModel({ heading, parsed, configuration, lowerMachine: lower, budget });
  const known = new WeakMap<LocalMove, Emitting>();
  function takeAgain(): Emitting {
    const { instance, offer } = model.addressOf(model.offer);
    const { intents } = model.instances[instance].take(model.states[instance], offer);
    return { instance, emissions: emissionsIn(intents.map(([, intent]) => intent)) };
  }
  return {
    model,
    instances: model.instances.map(({ name, module }) => ({ name, description: module.description })),
    states: () => (model.inTransit === 0 ? model.states : null),
    emitting() {
      const emitting = known.get(model.move) ?? takeAgain();
      known.set(model.move, emitting);
      return emitting;
    },
  };
}
