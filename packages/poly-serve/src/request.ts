// The parts of a request, read strictly: a misspelt name is an error, since to ignore `actionid` could pay twice.
import { didYouMean, type HttpRequest } from '@poly-lang/core';
import { parseJson } from './json.ts';
import { quoted, Refused } from './refused.ts';

/** Room for the most data that a step takes, with every character escaped. */
export const JSON_BYTES_MAX = 512 * 2 ** 10;

const UTF8 = new TextDecoder('utf-8', { fatal: true });

export function headerOf({ headers }: HttpRequest, name: string): string | undefined {
  const [value, ...more] = headers[name.toLowerCase()] ?? [];
  if (more.length > 0) throw new Refused('bad-request', `The header ${name} is given twice. Keep one.`);
  return value;
}

export async function bytesOf(request: HttpRequest, bytesMax: number): Promise<Uint8Array> {
  if ((headerOf(request, 'Content-Encoding') ?? 'identity') !== 'identity')
    throw new Refused('bad-request', 'The server reads no Content-Encoding. Send the body uncompressed.');
  const body = await request.readBody(bytesMax);
  if ('code' in body) throw new Refused(body.code, body.message);
  return body;
}

function refuseUnknown(what: string, given: Iterable<string>, known: readonly string[]): void {
  const stray = [...given].find((name) => !known.includes(name));
  if (stray === undefined) return;
  const takes = `it takes ${known.length > 0 ? known.join(', ') : 'nothing'}.`;
  const advice =
    stray === 'claims'
      ? 'claims come from the token, and never from a request.'
      : (didYouMean(stray.slice(0, 100), known) ?? takes);
  throw new Refused('bad-request', `${what} has no place for ${quoted(stray)}; ${advice}`);
}

function textOf(bytes: Uint8Array): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new Refused('bad-request', 'The body is not UTF-8. Send JSON in UTF-8.');
  }
}

/** An empty body is `{}`. The type of content is not looked at: no cookie authenticates, so no form can forge a call. */
export async function fieldsOf<Name extends string>(
  request: HttpRequest,
  names: readonly Name[],
): Promise<Partial<Record<Name, unknown>>> {
  const text = textOf(await bytesOf(request, JSON_BYTES_MAX));
  const json = text === '' ? {} : parseJson(text, 'The body');
  if (typeof json !== 'object' || json === null || Array.isArray(json))
    throw new Refused('bad-request', `The body must be a JSON object; it takes ${names.join(', ')}.`);
  refuseUnknown('The body', Object.keys(json), names);
  return json;
}

export function optionalText(name: string, given: unknown): string | undefined {
  if (given === undefined || typeof given === 'string') return given;
  throw new Refused('bad-request', `\`${name}\` must be a string, or left out.`);
}

export function requiredText(name: string, given: unknown): string {
  if (typeof given === 'string') return given;
  throw new Refused('bad-request', `The body needs \`${name}\`, as a string.`);
}

export type Query = Readonly<Record<string, string | undefined>>;

export function parseQuery(text: string, names: readonly string[]): Query {
  const params = new URLSearchParams(text);
  refuseUnknown('The query', params.keys(), names);
  const repeated = names.find((name) => params.getAll(name).length > 1);
  if (repeated) throw new Refused('bad-request', `The query gives \`${repeated}\` twice. Keep one.`);
  return Object.fromEntries(params);
}

export function wholeNumber(query: Query, name: string): number | undefined {
  const given = query[name];
  if (given === undefined) return undefined;
  if (/^\d{1,15}$/.test(given)) return Number(given);
  throw new Refused('bad-request', `\`${name}\` must be a whole number, not ${quoted(given)}.`);
}
