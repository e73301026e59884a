// What a state and its timers become in another build. No value is ever converted: it is kept, or the instance stays.
import {
  canonicalJson,
  type Json,
  type JsonObject,
  type Place,
  partsOf,
  type Shape,
  type Value,
  zipPlaces,
} from '@poly-lang/core';
import { placesFromJson, valueFromJson } from '@poly-lang/lower';
import { initialState } from '../kernel/evaluate.ts';
import { outsideDomain, unacceptable } from '../kernel/offer.ts';
import type { Machine } from '../kernel/programs.ts';
import type { InstanceRow, TimerRow } from '../store/rows.ts';

/** What each scalar in a value is. The same JSON must not become an id of another sort, or an amount of another unit. */
function sortsIn(shape: Shape, value: Value, path: string): string[] {
  if (shape.kind === 'identity') return value === null ? [] : [`${path} ${shape.type}`];
  if (shape.kind === 'int') return [`${path} ${shape.quantity ?? 'int'}`];
  return [
    `${path} ${shape.kind}`,
    ...partsOf(shape, value).flatMap((part) => sortsIn(part.shape, part.value, path + part.name)),
  ];
}

function meansTheSame(before: Shape, after: Shape, json: Json): boolean {
  const [old, now] = [before, after].map((shape) => {
    const value = valueFromJson(shape, json);
    return value === undefined ? undefined : sortsIn(shape, value, '').sort().join();
  });
  return old !== undefined && old === now;
}

const named = (places: readonly Place[], name: string): Place | undefined =>
  places.find((place) => place.name === name);

/** An added field takes its initial value, and a removed one is dropped. */
export function carryState(
  from: Machine,
  to: Machine,
  { id, state }: Pick<InstanceRow, 'id' | 'state'>,
): { readonly state: JsonObject } | { readonly reason: string } {
  const [before, after] = [from, to].map(({ module }) => module.description.fields);
  const retyped = after.find(({ name, shape }) => {
    const old = named(before, name);
    return old && !meansTheSame(old.shape, shape, state[name]);
  });
  if (retyped) return { reason: `the value of \`${retyped.name}\` is not of that field's new type` };
  const added = after.find(({ name }) => !named(before, name));
  const removed = before.filter(({ name }) => !named(after, name));
  const blank = added && removed.length > 0 ? initialState(from.module, id) : undefined;
  const lost = blank && removed.find(({ name }) => canonicalJson(state[name]) !== canonicalJson(blank[name]));
  if (added && lost)
    return {
      reason: `\`${lost.name}\` is removed and \`${added.name}\` is added, and if that is a renaming its value would be lost`,
    };
  const initial = added ? initialState(to.module, id) : {};
  return { state: Object.fromEntries(after.map(({ name }) => [name, (named(before, name) ? state : initial)[name]])) };
}

/** Why the new build could not have armed this timer, if it could not. */
export function whyInvalid(from: Machine, to: Machine, { key, index, action, data }: TimerRow): string | undefined {
  const { description, intentForms } = to.module;
  const isArmed = intentForms.some(
    (form) =>
      form.kind === 'after' &&
      form.timer.name === key &&
      description.actions[form.action].name === action &&
      (index === undefined || !form.timer.index
        ? index === undefined && !form.timer.index
        : valueFromJson(form.timer.index, index) !== undefined),
  );
  const [before, after] = [from, to].map(({ module }) =>
    module.description.actions.find(({ name }) => name === action),
  );
  if (!isArmed || !before || !after?.handled)
    return `the new build arms no timer \`${key}\` like its pending one, for ${action}`;
  const values = placesFromJson(after.params, data);
  const parts = zipPlaces(values ? after.params : [], values ?? []);
  const fits =
    values &&
    !unacceptable(parts) &&
    outsideDomain(parts).length === 0 &&
    after.params.every(({ name, shape }) =>
      meansTheSame(named(before.params, name)?.shape ?? shape, shape, data[name]),
    );
  return fits ? undefined : `the data of its pending timer \`${key}\` does not fit the new ${action}`;
}
