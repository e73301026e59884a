// Reads the body of a signed record by its form: a test for each key.
import { Failure, isObject, type Json, type JsonObject } from '@poly-lang/core';

export interface Signed {
  /** The id of the one store in which it counts, so that what was signed for staging is nothing in production. */
  readonly store: string;
  readonly signedAt: number;
  readonly nonce: string;
  readonly note?: string;
}

export type Test = (json: Json | undefined) => boolean;
export type Form<Body> = { readonly [Key in keyof Omit<Body, keyof Signed>]-?: Test };

const TIME_MAX = 253_402_300_799_999;

export const isText: Test = (json) => typeof json === 'string' && json !== '';
export const isTime: Test = (json) => Number.isInteger(json) && (json as number) >= 0 && (json as number) <= TIME_MAX;
export const isId: Test = (json) => typeof json === 'string' && /^[\da-f]{64}$/.test(json);
export const orNull =
  (test: Test): Test =>
  (json) =>
    json === null || test(json);
export const listOf =
  (test: Test): Test =>
  (json) =>
    Array.isArray(json) && json.length > 0 && json.every(test);
export const tableOf =
  (test: Test): Test =>
  (json) =>
    isObject(json) && Object.values(json).every(test);

export const isBoolean: Test = (json) => typeof json === 'boolean';
export const isCount: Test = (json) => Number.isSafeInteger(json) && (json as number) >= 0;
export const optional =
  (test: Test): Test =>
  (json) =>
    json === undefined || test(json);
export const among =
  (...texts: readonly string[]): Test =>
  (json) =>
    texts.includes(json as string);

const SIGNED = {
  store: isText,
  signedAt: isTime,
  nonce: isText,
  note: (json) => json === undefined || isText(json),
} satisfies Record<string, Test>;

/** A key that this Poly does not know may be a limit, so it is never passed over. */
function misfitIn(json: JsonObject, form: Readonly<Record<string, Test>>): string | undefined {
  const keys = [...Object.keys(form), ...Object.keys(json)];
  return keys.find((key) => !Object.hasOwn(form, key) || !form[key](json[key]));
}

export const objectOf =
  (form: Readonly<Record<string, Test>>): Test =>
  (json) =>
    isObject(json) && misfitIn(json, form) === undefined;

/** The reader throws `Failure`. */
export function readerOf<Body>(noun: string, form: Form<Body>): (body: JsonObject) => Body {
  return (body) => {
    const key = misfitIn(body, { ...SIGNED, ...form });
    if (key === undefined) return body as Body;
    throw new Failure(
      `The ${noun}'s ${JSON.stringify(key.slice(0, 100))} is missing, wrong or unknown to this Poly. Sign it again.`,
    );
  };
}
