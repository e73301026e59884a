// The default performer: the payload as JSON, in one POST.
import { isUtf8 } from 'node:buffer';
import type { Json } from '@poly-lang/core';
import type { Answer, Attempt } from './attempt.ts';
import { contentsOf, replaceContents } from './contents.ts';
import { exchange, type Outlet, REQUEST_BYTES_MAX } from './exchange.ts';
import { isTarget } from './targets.ts';

const TOO_LARGE: Answer = { kind: 'refused', reason: 'it was not sent: its bodies are over 16 MiB in all' };

/** A target cannot look a `Content` up, so each goes out as what it names. */
async function payloadOf(attempt: Attempt): Promise<Uint8Array | Answer> {
  const bodies = new Map<string, Json>();
  let sizeBytes = 0;
  for (const content of contentsOf(attempt)) {
    const body = await attempt.readBody(content).catch(() => null);
    if (body === null) return { kind: 'unsent', reason: 'a body of its payload could not be read from the store' };
    if (!body) return { kind: 'refused', reason: 'it was not sent: a body of its payload was erased' };
    const bytes = Buffer.from(body.bytes);
    sizeBytes += bytes.length;
    if (sizeBytes > REQUEST_BYTES_MAX) return TOO_LARGE;
    bodies.set(content, isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') });
  }
  return Buffer.from(JSON.stringify(replaceContents(attempt, (content) => bodies.get(content) ?? null)));
}

function resultOf(body: Uint8Array | null): Json {
  try {
    return body?.length ? JSON.parse(new TextDecoder().decode(body)) : null;
  } catch {
    return null;
  }
}

export async function post(outlet: Outlet, written: string): Promise<Answer> {
  const { attempt, routes, credentials } = outlet;
  const url = new URL(written);
  // A provider's URL is given by poly.json alone.
  const isAllowed = routes.targets.length === 0 || isTarget(routes, url);
  if (!isAllowed) return { kind: 'refused', reason: "it was not sent: its URL is not among the effect's targets" };
  const body = await payloadOf(attempt);
  if ('kind' in body) return body;
  const headers = { 'content-type': 'application/json' };
  const request = { url, method: 'POST', headers, body, credential: credentials[0], key: attempt.key };
  const exchanged = await exchange(outlet, request);
  if (exchanged.kind === 'ok') return { kind: 'ok', result: resultOf(exchanged.response.body) };
  const { response: _, ...answer } = exchanged;
  return answer;
}
