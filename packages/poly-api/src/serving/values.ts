// States and data, as a program would write them.
import { type Json, type JsonObject, type Place, showValue } from '@poly-lang/core';
import { valueFromJson } from '@poly-lang/lower';
import { tableLines } from '@poly-lang/pins/text';
import type { InstanceSummary, Kernel, Machine } from '@poly-lang/run';

/** On the build that the instance runs. */
export async function machineOf({ context }: Kernel, { build, machine }: InstanceSummary): Promise<Machine> {
  return (await context.programs.get(context.database.reader, build)).machines.get(machine) as Machine;
}

function shown({ shape }: Place, json: Json): string {
  const value = valueFromJson(shape, json);
  return value === undefined ? JSON.stringify(json) : showValue(shape, value);
}

export const fieldTexts = (places: readonly Place[], json: JsonObject): [name: string, text: string][] =>
  places.map((place) => [place.name, shown(place, json[place.name])]);

export const callText = (name: string, params: readonly Place[], data: JsonObject): string =>
  `${name}(${fieldTexts(params, data)
    .map((pair) => pair.join(': '))
    .join(', ')})`;

export const stateLines = ({ module }: Machine, state: JsonObject): string[] =>
  tableLines(fieldTexts(module.description.fields, state), '  ');

export const paramsOf = ({ module }: Machine, action: string): readonly Place[] =>
  module.description.actions.find(({ name }) => name === action)?.params ?? [];

/** A deadline may be further off than a `Date` can hold. */
export const timeText = (ms: number): string => new Date(ms).toJSON()?.replace(/\.\d+Z$/, 'Z') ?? 'the far future';
