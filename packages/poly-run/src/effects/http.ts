// The performer that needs no code: the request that `poly.json` describes, or else the payload as JSON in one POST.
import { isUtf8 } from 'node:buffer';
import type { Json, JsonObject, Performer } from '@poly-lang/core';
import type { Answer, Attempt } from './attempt.ts';
import { contentsOf, replaceContents } from './contents.ts';
import { describedRequest, describedResult } from './described.ts';
import { exchange, type Outlet, REQUEST_BYTES_MAX, type Request } from './exchange.ts';
import { isTarget } from './targets.ts';
import { type FACTS, Unsendable } from './template.ts';

type HttpPerformer = Extract<Performer, { kind: 'http' }>;

/** A target cannot look a `Content` up, so each goes out as what it names. Undefined if the store failed. */
async function payloadOf(attempt: Attempt): Promise<JsonObject | undefined> {
  const bodies = new Map<string, Json>();
  let sizeBytes = 0;
  for (const content of contentsOf(attempt)) {
    const body = await attempt.readBody(content).catch(() => null);
    if (body === null) return undefined;
    if (!body) throw new Unsendable('a body of its payload was erased');
    const bytes = Buffer.from(body.bytes);
    sizeBytes += bytes.length;
    if (sizeBytes > REQUEST_BYTES_MAX) throw new Unsendable('its bodies are over 16 MiB in all');
    bodies.set(content, isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') });
  }
  return replaceContents(attempt, (content) => bodies.get(content) ?? null);
}

function resultOf(body: Uint8Array | null): Json {
  try {
    return body?.length ? JSON.parse(new TextDecoder().decode(body)) : null;
  } catch {
    return null;
  }
}

function factsOf(attempt: Attempt): Record<(typeof FACTS)[number], Json> {
  return {
    '@instance': attempt.instance,
    '@instanceKey': attempt.instanceKey,
    '@machine': attempt.machine,
    '@intent': attempt.intent,
    '@idempotencyKey': attempt.key,
  };
}

function requestOf({ attempt, routes, credentials }: Outlet, performer: HttpPerformer, payload: JsonObject): Request {
  const request = performer.request
    ? describedRequest(performer.request, performer.url, { ...payload, ...factsOf(attempt) })
    : {
        url: new URL(performer.url),
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: Buffer.from(JSON.stringify(payload)),
      };
  // A provider's URL is given by poly.json alone.
  if (routes.targets.length > 0 && !isTarget(routes, request.url))
    throw new Unsendable("its URL is not among the effect's targets");
  return { ...request, credential: credentials[0], key: attempt.key };
}

export async function askTarget(outlet: Outlet, performer: HttpPerformer): Promise<Answer> {
  let request: Request;
  try {
    const payload = await payloadOf(outlet.attempt);
    if (!payload) return { kind: 'unsent', reason: 'a body of its payload could not be read from the store' };
    request = requestOf(outlet, performer, payload);
  } catch (error) {
    if (!(error instanceof Unsendable)) throw error;
    return { kind: 'refused', reason: `it was not sent: ${error.message}` };
  }
  const exchanged = await exchange(outlet, request);
  if (exchanged.kind === 'ok') {
    const response = resultOf(exchanged.response.body);
    return { kind: 'ok', result: performer.request ? describedResult(performer.request, response) : response };
  }
  const { response: _, ...answer } = exchanged;
  return answer;
}
