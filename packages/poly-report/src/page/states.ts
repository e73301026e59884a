// A witness's states as rows of a table.
import { clipped, isObject, type Json, type JsonObject } from '@poly-lang/core';

const VALUE_LENGTH_MAX = 2000;

export interface Row {
  /** The instance, in a configuration. */
  readonly owner: string | null;
  readonly field: string;
  readonly value: string;
}

export const showFields = (fields: JsonObject): string =>
  Object.entries(fields)
    .map(([name, value]) => `${name}: ${show(value)}`)
    .join(', ');

/** Close to how a program writes it. JSON does not tell a constructor from a string, so one that could be a name is bare. */
function show(value: Json): string {
  if (typeof value === 'string')
    return /^(?!(?:none|true|false)$)[\p{ID_Start}_$][\p{ID_Continue}$]*(?:\[\d+\])?$/u.test(value)
      ? value
      : JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(show).join(', ')}]`;
  if (!isObject(value)) return String(value ?? 'none');
  const [[name, payload], ...others] = Object.entries(value);
  const isConstructor = others.length === 0 && isObject(payload) && !/^\p{Ll}/u.test(name);
  return isConstructor ? `${name} ${show(payload)}` : `{ ${showFields(value)} }`;
}

/** Each instance of a configuration's state, with a group spread out. */
export function instancesIn(state: JsonObject): [name: string, fields: JsonObject][] {
  return Object.entries(state).flatMap(([name, value]): [string, JsonObject][] =>
    Array.isArray(value)
      ? value.map((member, at) => [`${name}[${at}]`, member])
      : isObject(value)
        ? [[name, value]]
        : [],
  );
}

/** Every state of one witness has the same rows. */
export function rowsOf(state: JsonObject, isConfiguration: boolean): Row[] {
  const owners: [string | null, JsonObject][] = isConfiguration ? instancesIn(state) : [[null, state]];
  return owners.flatMap(([owner, fields]) =>
    Object.entries(fields).map(([field, value]) => ({ owner, field, value: clipped(show(value), VALUE_LENGTH_MAX) })),
  );
}
