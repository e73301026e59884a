// Between a test's words and the runtime's: what an outcome amounts to, and how a request is recorded.
import { type Json, UsageError } from '@poly-lang/core';
import type { Answer, Delivery, Outgoing } from '@poly-lang/run';
import type { Outcome, RecordedRequest } from './test-runtime.ts';

export type Reply = Exclude<Outcome, 'hold'>;

const WORDS = ['ok', 'refused', 'unsent', 'lost', 'hold'];
const RESPONSE_PARTS = ['status', 'headers', 'json', 'body'];
const [UNSENT, LOST] = ['the test has its target out of reach', 'the test lost its reply'];

export function refuseUnlessOutcome(kind: string, given: unknown, isHosted: boolean): asserts given is Outcome {
  if (typeof given === 'string' && WORDS.includes(given)) return;
  const parts = typeof given === 'object' && given !== null ? Object.keys(given) : [];
  if (parts.join() === 'ok') return;
  const { status, json, body = '' } = Object(given) as Record<string, unknown>;
  const isResponse =
    parts.every((part) => RESPONSE_PARTS.includes(part)) &&
    /^[2-5]\d\d$/.test(JSON.stringify(status) ?? '') &&
    (json === undefined ? typeof body === 'string' || body instanceof Uint8Array : body === '');
  if (isResponse && !isHosted) return;
  const words = WORDS.map((word) => `'${word}'`).join(', ');
  throw new UsageError(
    isResponse
      ? `The host program performs ${kind}, so it has no HTTP status. Give ${words} or { ok: RESULT }.`
      : `An outcome of ${kind} is ${words}, { ok: RESULT }, or { status: 200 to 599, headers, and json or body }.`,
  );
}

/** For a kind of the host program. */
export function answerOf(reply: Reply): Answer {
  if (reply === 'refused') return { kind: 'refused', reason: 'the test refused it' };
  if (reply === 'unsent') return { kind: 'unsent', reason: UNSENT };
  if (reply === 'lost') return { kind: 'in-doubt', reason: LOST };
  const result = typeof reply === 'object' && 'ok' in reply ? reply.ok : null;
  return { kind: 'ok', result: JSON.parse(JSON.stringify(result) ?? 'null') };
}

export function deliveryOf(reply: Reply, { responseBytesMax }: Outgoing): Delivery {
  if (reply === 'unsent') return { kind: 'unsent', reason: UNSENT };
  if (reply === 'lost') return { kind: 'broken', reason: LOST };
  const response =
    typeof reply === 'string'
      ? { status: reply === 'ok' ? 200 : 400, json: {} }
      : 'ok' in reply
        ? { status: 200, json: reply.ok }
        : reply;
  const named = Object.entries(response.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)]);
  const isJson = response.json !== undefined;
  const headers = { ...(isJson && { 'content-type': 'application/json' }), ...Object.fromEntries(named) };
  const body = Buffer.from(isJson ? JSON.stringify(response.json) : (response.body ?? ''));
  return { kind: 'response', status: response.status, headers, body: body.length > responseBytesMax ? null : body };
}

function formOf(fields: URLSearchParams): RecordedRequest['form'] {
  const entries = [...new Set(fields.keys())].map((name) => {
    const values = fields.getAll(name);
    return [name, values.length > 1 || name.endsWith('[]') ? values : values[0]];
  });
  return Object.fromEntries(entries);
}

function parsed(type: string, body: string): Pick<RecordedRequest, 'json' | 'form'> {
  if (/^application\/x-www-form-urlencoded/i.test(type)) return { form: formOf(new URLSearchParams(body)) };
  try {
    return /json/i.test(type) ? { json: JSON.parse(body) as Json } : {};
  } catch {
    return {};
  }
}

export function wirePartsOf({ method, url, headers, body }: Outgoing): Partial<RecordedRequest> {
  const text = body && Buffer.from(body).toString();
  const content = text === undefined ? {} : { body: text, ...parsed(headers['content-type'] ?? '', text) };
  return { method, url: url.href, headers: { ...headers }, ...content };
}
