// From the request that `poly.json` describes, and one intent's values, to what leaves. A value stays text wherever it goes.
import type { Json, JsonObject, RequestPlan } from '@poly-lang/core';
import type { Request } from './exchange.ts';
import { HEAD_LENGTH_MAX } from './headers.ts';
import { fillJson, fillText, Unsendable, valueAt } from './template.ts';

function percentEncoded(text: string): string {
  if (/\p{Cs}/u.test(text)) throw new Unsendable('a value has half of a surrogate pair, which UTF-8 cannot carry');
  return encodeURIComponent(text);
}

/** An empty segment names the collection, and an empty header is taken for none. */
function unlessEmpty(text: string, name: string): string {
  if (text === '') throw new Unsendable(`${name} is empty, and a path or a header cannot say so`);
  return text;
}

const inPath = (text: string, name: string): string => percentEncoded(unlessEmpty(text, name));

/** With `%` encoded too, no two values look alike. A server would drop a space at either end. */
const inHeader = (text: string, name: string): string =>
  unlessEmpty(text, name).replace(/[^ -$&-~]+|^ | $/gu, percentEncoded);

function formFields(name: string, json: Json): string[] {
  if (json === null) return [];
  if (typeof json !== 'object') return [`${percentEncoded(name)}=${percentEncoded(String(json))}`];
  const isRepeated = Array.isArray(json) && name.endsWith('[]');
  return Object.entries(json).flatMap(([key, part]) => formFields(isRepeated ? name : `${name}[${key}]`, part));
}

/** Nested values go as `items[0][price]=…`, and a null is left out. */
const formOf = (fields: JsonObject): string =>
  Object.entries(fields)
    .flatMap(([name, json]) => formFields(name, json))
    .join('&');

/** Whether it is among the effect's targets is for the caller to ask. Throws `Unsendable`. */
export function urlFor({ path, query }: Pick<RequestPlan, 'path' | 'query'>, written: string, values: JsonObject): URL {
  const url = new URL(written);
  if (path !== null) {
    const filled = fillText(path, values, inPath);
    // No encoding keeps these from being resolved.
    if (/\/(\.|%2e){1,2}(\/|$)/i.test(filled)) throw new Unsendable('a segment of its path is `.` or `..`');
    url.pathname = filled;
  }
  const added = formOf(fillJson(query, values) as JsonObject);
  if (added !== '') url.search = url.search === '' ? added : `${url.search}&${added}`;
  if (url.href.length > HEAD_LENGTH_MAX) throw new Unsendable('its URL is over 8 KiB');
  return url;
}

function bodyFor({ body, encoding }: RequestPlan, values: JsonObject): { type: string; text: string } | undefined {
  if (body === null) return undefined;
  const filled = fillJson(body, values);
  return encoding === 'json'
    ? { type: 'application/json', text: JSON.stringify(filled) }
    : { type: 'application/x-www-form-urlencoded', text: formOf(filled as JsonObject) };
}

/** Throws `Unsendable`. */
export function describedRequest(
  plan: RequestPlan,
  written: string,
  values: JsonObject,
): Omit<Request, 'credential' | 'key'> {
  const headers = Object.entries(plan.headers).map(([name, template]) => [
    name.toLowerCase(),
    fillText(template, values, inHeader),
  ]);
  if (headers.flat().join('').length > HEAD_LENGTH_MAX) throw new Unsendable('its headers are over 8 KiB');
  const body = bodyFor(plan, values);
  return {
    url: urlFor(plan, written, values),
    method: plan.method,
    headers: { ...(body && { 'content-type': body.type }), ...Object.fromEntries(headers) },
    body: body && Buffer.from(body.text),
    statuses: plan.statuses,
  };
}

/** A field that `result` names comes from there or not at all, and any other by its own name. */
export function describedResult({ result }: RequestPlan, response: Json): Json {
  const named = Object.entries(result).map(([field, keys]) => [field, valueAt(response, keys)] as const);
  if (named.length === 0) return response;
  const fields = new Map([...(typeof response === 'object' ? Object.entries(response ?? {}) : []), ...named]);
  return Object.fromEntries([...fields].filter(([, value]) => value !== undefined)) as JsonObject;
}
