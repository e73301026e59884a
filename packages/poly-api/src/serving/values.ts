// States and data, as a program would write them.
import { Failure, type Json, type JsonObject, type MachineDescription, type Place, showValue } from '@poly-lang/core';
import { valueFromJson } from '@poly-lang/lower';
import { tableLines } from '@poly-lang/pins/text';
import { type InstanceSummary, isUntrusted, type Kernel, type Machine } from '@poly-lang/run';

export { timeText } from '@poly-lang/serve/words';

/** On the build that the instance runs. */
export async function machineOf({ context }: Kernel, { build, machine }: InstanceSummary): Promise<Machine> {
  return (await context.programs.get(context.database.reader, build)).machines.get(machine) as Machine;
}

/** The failure, where the build is no longer trusted. What the store holds of the instance can be shown all the same. */
export function machineToShow(kernel: Kernel, instance: InstanceSummary): Promise<Machine | Failure> {
  return machineOf(kernel, instance).catch((error: unknown) => {
    if (isUntrusted(error)) return error;
    throw error;
  });
}

export const descriptionOf = (machine: Machine | Failure): MachineDescription | undefined =>
  machine instanceof Failure ? undefined : machine.module.description;

function shown({ shape }: Place, json: Json): string {
  const value = valueFromJson(shape, json);
  return value === undefined ? JSON.stringify(json) : showValue(shape, value);
}

/** Without their places, values are shown as JSON. */
export function fieldTexts(places: readonly Place[] | undefined, json: JsonObject): [name: string, text: string][] {
  if (!places) return Object.entries(json).map(([name, value]) => [name, JSON.stringify(value)]);
  return places.map((place) => [place.name, shown(place, json[place.name])]);
}

export const callText = (name: string, params: readonly Place[] | undefined, data: JsonObject): string =>
  `${name}(${fieldTexts(params, data)
    .map((pair) => pair.join(': '))
    .join(', ')})`;

export const stateLines = (machine: Machine | Failure, state: JsonObject): string[] =>
  tableLines(fieldTexts(descriptionOf(machine)?.fields, state), '  ');

export const paramsOf = ({ module }: Machine, action: string): readonly Place[] =>
  module.description.actions.find(({ name }) => name === action)?.params ?? [];
