// The keys of an `http` entry that describe its request. Their templates are judged later, against the effect.
import type { HttpMethod, Json, JsonObject, RequestPlan, StatusMeanings } from '@poly-lang/core';
import { type Fields, isFields } from '@poly-lang/pins/files';
import { at, Fault, listAt, mustBe, objectAt, type Reader, tableAt, textAt } from './shapes.ts';

/** With only the keys that were written. */
export type RequestSetting = Partial<RequestPlan>;

const BODY_DEPTH_MAX = 16;

function jsonAt(json: unknown, where: string, depthLeft = BODY_DEPTH_MAX): Json {
  if (typeof json === 'number' && Math.abs(json) > Number.MAX_SAFE_INTEGER)
    throw new Fault(`${where} is too large a number to be sent as it is written. Put it in quotes`);
  if (typeof json !== 'object' || json === null) return json as Json;
  if (depthLeft === 0) throw new Fault(`${where} is nested over ${BODY_DEPTH_MAX} deep. Use a handler`);
  const partAt: Reader<Json> = (part, inner) => jsonAt(part, inner, depthLeft - 1);
  return Array.isArray(json) ? listAt(json, where, partAt) : Object.fromEntries(tableAt(json, where, partAt));
}

function fieldsAt(json: unknown, where: string): JsonObject {
  if (!isFields(json)) throw mustBe(json, where, 'an object, such as { "amount": "{cents}" }');
  return jsonAt(json, where) as JsonObject;
}

function keysAt(json: unknown, where: string): string[] {
  if (Array.isArray(json) && json.length > 0) return listAt(json, where, textAt);
  const form = 'a place in the response, such as "id" or "data.0.amount", or a list of its keys';
  return textAt(json, where, /^[^./{\s][^.]*(\.[^.]+)*$/, form).split('.');
}

/** Why a status cannot be given this meaning, if it cannot. */
function whyNot(meaning: keyof StatusMeanings, status: number): string | undefined {
  if (status >= 300 && status < 400) return 'a redirect is followed or left in doubt by its own rules';
  if (meaning === 'inDoubt') return undefined;
  if (status >= 500 || status === 408) return 'a proxy may send it while the target goes on to act, so it is no answer';
  if (meaning === 'retry' && status === 401) return 'it already holds its kind until the secret is changed';
  if (meaning !== 'ok') return status < 300 ? 'it says that the target acted' : undefined;
  return [401, 407, 425, 429].includes(status) ? 'it says that the request was not looked at' : undefined;
}

function statusesAt(json: unknown, where: string): StatusMeanings {
  const fields = objectAt(json, where, ['ok', 'refused', 'retry', 'inDoubt']);
  const listed = new Set<number>();
  const listOf = (meaning: keyof StatusMeanings): number[] =>
    listAt(fields[meaning], at(where, meaning), (status, inner) => {
      if (typeof status !== 'number' || !Number.isInteger(status) || status < 200 || status > 599)
        throw mustBe(status, inner, 'one HTTP status from 200 to 599, as a number');
      const why = whyNot(meaning, status);
      if (why) throw new Fault(`${at(where, meaning)} cannot list ${status}: ${why}. Remove it`);
      if (listed.has(status)) throw new Fault(`${where} lists ${status} twice. Keep one`);
      listed.add(status);
      return status;
    });
  const [ok, refused, retry, inDoubt] = [listOf('ok'), listOf('refused'), listOf('retry'), listOf('inDoubt')];
  return { ok, refused, inDoubt, ...(retry.length > 0 && { retry }) };
}

const tableOf =
  <Value>(read: Reader<Value>): Reader<Record<string, Value>> =>
  (json, where) =>
    Object.fromEntries(tableAt(json, where, read));

const READERS: { readonly [Key in keyof RequestPlan]: Reader<RequestPlan[Key]> } = {
  method: (json, where) =>
    textAt(
      json,
      where,
      /^(GET|HEAD|POST|PUT|PATCH|DELETE)$/i,
      'GET, HEAD, POST, PUT, PATCH or DELETE',
    ).toUpperCase() as HttpMethod,
  path: (json, where) =>
    textAt(
      json,
      where,
      /^\/[^?#\\\s\p{Cc}]*$/u,
      'all that follows the host, such as "/v1/charges/{charge}/refunds", with no space. A ?query goes under "query"',
    ),
  query: fieldsAt,
  headers: tableOf((json, where) => textAt(json, where, undefined, 'one line of text, in quotes')),
  encoding: (json, where) => textAt(json, where, /^(json|form)$/, '"json" or "form"') as RequestPlan['encoding'],
  body: jsonAt,
  result: tableOf(keysAt),
  statuses: statusesAt,
};

export const REQUEST_KEYS = Object.keys(READERS) as (keyof RequestPlan)[];

/** Undefined if it has none of these keys. */
export function requestAt(fields: Fields, where: string): RequestSetting | undefined {
  const given = REQUEST_KEYS.filter((key) => fields[key] !== undefined);
  if (given.length === 0) return undefined;
  return Object.fromEntries(given.map((key) => [key, READERS[key](fields[key], at(where, key))]));
}
