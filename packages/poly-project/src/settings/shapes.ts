// The parts of `poly.json`. Each reader is told where its value is, to say so when it is wrong.
import { Failure, suggestion } from '@poly-lang/core';
import { type Fields, isFields } from '@poly-lang/pins/files';

export type Reader<Value> = (json: unknown, where: string) => Value;

/** Something wrong in `poly.json`. The message is a clause that names the place, and then the fix. */
export class Fault extends Error {}

export function inSettings<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw new Failure(`poly.json: ${error.message}${/[.?]$/.test(error.message) ? '' : '.'}`);
  }
}

export function at(where: string, key: string): string {
  if (/^[a-z]\w*$/i.test(key)) return where ? `${where}.${key}` : key;
  return `${where}[${JSON.stringify(key.slice(0, 200))}]`;
}

export const oneOf = (given: string, known: Iterable<string>, otherwise = 'remove it.'): string =>
  suggestion(given, known, otherwise);

/** The value is never shown: a secret may have been pasted in its place. */
export function mustBe(json: unknown, where: string, form: string): Fault {
  return new Fault(`${where || 'its top level'} ${json === undefined ? 'is missing, and ' : ''}must be ${form}`);
}

export function objectAt(json: unknown, where: string, known: readonly string[]): Fields {
  if (!isFields(json)) throw mustBe(json, where, 'an object');
  const unknown = Object.keys(json).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Fault(`${at(where, unknown)} is not a setting; ${oneOf(unknown, known)}`);
  return json;
}

/** An object whose keys the user chooses. One that is left out is empty. */
export function tableAt<Value>(json: unknown, where: string, read: Reader<Value>): Map<string, Value> {
  if (json === undefined) return new Map();
  if (!isFields(json)) throw mustBe(json, where, 'an object');
  if (Object.hasOwn(json, '')) throw new Fault(`${where} has an empty name. Give it one`);
  return new Map(Object.entries(json).map(([key, value]) => [key, read(value, at(where, key))]));
}

/** One that is left out is empty. */
export function listAt<Value>(json: unknown, where: string, read: Reader<Value>): Value[] {
  if (json === undefined) return [];
  if (!Array.isArray(json)) throw mustBe(json, where, 'a list');
  return json.map((item, index) => read(item, `${where}[${index}]`));
}

export function textAt(
  json: unknown,
  where: string,
  form = /^\S(.*\S)?$/,
  formName = 'text that is not empty, with no space around it',
): string {
  if (typeof json === 'string' && form.test(json)) return json;
  throw mustBe(json, where, formName);
}

export function optional<Value>(json: unknown, where: string, read: Reader<Value>): Value | null {
  return json === undefined ? null : read(json, where);
}

/** Which one of `keys` the object has. */
export function choiceIn<Key extends string>(fields: Fields, where: string, keys: readonly Key[]): Key {
  const given = keys.filter((key) => fields[key] !== undefined);
  if (given.length === 1) return given[0];
  throw new Fault(`${where} must have exactly one of: ${keys.join(', ')}`);
}

export function urlAt(json: unknown, where: string): string {
  const form = 'an http or https URL, with no user, password or #fragment';
  const text = textAt(json, where, /^https?:\/\/[^\s#\\]+$/i, form);
  if (!URL.canParse(text) || new URL(text).username || new URL(text).password) throw mustBe(json, where, form);
  return text;
}
