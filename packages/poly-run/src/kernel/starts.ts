// The states in which an instance may start: its machine's own, or one that a configuration gives it.
import {
  canonicalJson,
  type JsonObject,
  type Place,
  placesToJson,
  type Shape,
  unionParts,
  type Value,
} from '@poly-lang/core';
import { placesFromJson } from '@poly-lang/lower';
import { initialState } from './evaluate.ts';
import type { Machine } from './programs.ts';

function mapRefs(shape: Shape, value: Value, change: (ref: string) => string): Value {
  const row = (places: readonly Place[], values: readonly Value[]): Value[] =>
    values.map((each, at) => mapRefs(places[at].shape, each, change));
  if (shape.kind === 'identity')
    return shape.type.startsWith('Ref<') && typeof value === 'string' ? change(value) : value;
  if (shape.kind === 'record') return row(shape.fields, value as Value[]);
  if (shape.kind === 'map') return (value as Value[]).map((entry) => mapRefs(shape.entry, entry, change));
  if (shape.kind !== 'union' || !Array.isArray(value)) return value;
  const [tag, payload] = unionParts(value);
  return [tag, ...row(shape.constructors[tag].fields, payload)];
}

/** The state must be well typed. */
export function withRefs({ module }: Machine, state: JsonObject, change: (ref: string) => string): JsonObject {
  const { fields } = module.description;
  const values = placesFromJson(fields, state) ?? [];
  return placesToJson(
    fields,
    values.map((value, at) => mapRefs(fields[at].shape, value, change)),
  );
}

/** The same text for two states that differ only in which instances they name. */
function wiringOf(machine: Machine, self: string, state: JsonObject): string {
  const met = new Map([[self, '0']]);
  const number = (ref: string): string => met.get(ref) ?? (met.set(ref, String(met.size)).get(ref) as string);
  return canonicalJson(withRefs(machine, state, number));
}

/** Whether the machine alone, or some configuration of its build, starts an instance like this. */
export function isCheckedStart(machine: Machine, id: string, state: JsonObject): boolean {
  const configured = machine.build.manifest.configurations.flatMap(({ instances }) => instances);
  const starts = [
    { name: id, state: initialState(machine.module, id) },
    ...configured.filter((each) => each.machine === machine.plan.name),
  ];
  return starts.some((start) => wiringOf(machine, start.name, start.state) === wiringOf(machine, id, state));
}
