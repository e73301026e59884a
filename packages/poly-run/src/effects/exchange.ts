// One request of an attempt, followed through its redirects. The default performer and handlers both go out by it.
import type { StatusMeanings } from '@poly-lang/core';
import { digestOf } from '@poly-lang/trust';
import type { Answer, Attempt, SentSecrets } from './attempt.ts';
import { TOO_LATE } from './reasons.ts';
import { scrubbed } from './scrub.ts';
import type { Credential } from './secrets.ts';
import { meaningOf, retryAfterMs } from './statuses.ts';
import { addressOf, type Routes, redirectTarget } from './targets.ts';
import type { Incoming, Transport } from './transport.ts';

export const REQUEST_BYTES_MAX = 16 * 2 ** 20;
const RESPONSE_BYTES_MAX = 2 ** 20;
const REDIRECTS_MAX = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/** An attempt's way out. */
export interface Outlet {
  readonly attempt: Attempt;
  readonly transport: Transport;
  readonly routes: Routes;
  readonly credentials: readonly Credential[];
}

export interface Request {
  /** As the program names it. It is among the targets. */
  readonly url: URL;
  readonly method: string;
  /** By their names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Uint8Array | undefined;
  readonly credential: Credential | undefined;
  /** For the idempotency header, if this is a write and the effect has one. */
  readonly key: string;
  readonly statuses?: StatusMeanings;
}

/** A response holds no secret. */
export type Exchanged =
  | { readonly kind: 'ok'; readonly response: Incoming }
  | (Exclude<Answer, { kind: 'ok' }> & { readonly response?: Incoming });

export const isWrite = (method: string): boolean => method !== 'GET' && method !== 'HEAD';

function headersOf({ effect: { idempotence } }: Attempt, request: Request): Record<string, string> {
  const { method, headers, credential, key } = request;
  return {
    accept: 'application/json, */*;q=0.5',
    ...headers,
    // A compressed echo of a secret would not be found.
    'accept-encoding': 'identity',
    ...(credential && { [credential.header]: credential.value }),
    ...(isWrite(method) && idempotence?.kind === 'header' && { [idempotence.header.toLowerCase()]: key }),
  };
}

/** Whether a later attempt could settle this one, if it were left in doubt. */
const canAffordDoubt = ({ effect, number }: Attempt): boolean =>
  effect.class === 'none' || (effect.idempotence !== null && number < effect.attempts);

function judged(response: Incoming, remark: string, listed?: StatusMeanings): Exchanged {
  const kind = meaningOf(response.status, listed);
  const reason = `HTTP ${response.status}${remark}`;
  if (kind === 'ok') return { kind, response };
  const waitMs = kind === 'refused' ? undefined : retryAfterMs(response);
  return { kind, reason, response, ...(waitMs !== undefined && { retryAfterMs: waitMs }) };
}

export const sentSecrets = (credentials: readonly Credential[]): SentSecrets => ({
  credentials: credentials.map(({ name }) => name),
  digest: digestOf(credentials.map(({ secret }) => secret)),
});

/** Unless `poly.json` gives the status a meaning of its own. */
const isUnauthorized = (status: number, listed?: StatusMeanings): boolean =>
  status === 401 && !(listed && [listed.ok, listed.refused, listed.inDoubt].flat().includes(status));

export async function exchange(outlet: Outlet, request: Request, redirectsLeft = REDIRECTS_MAX): Promise<Exchanged> {
  const { attempt, transport, routes, credentials } = outlet;
  const { url, method, body } = request;
  if (!attempt.maySend()) return TOO_LATE;
  const address = addressOf(routes, url);
  const delivery = await transport.send({
    url: address,
    method,
    headers: headersOf(attempt, request),
    body,
    needsNewConnection: isWrite(method) && !canAffordDoubt(attempt),
    responseBytesMax: RESPONSE_BYTES_MAX,
    signal: attempt.signal,
    maySend: attempt.maySend,
  });
  if (delivery.kind !== 'response')
    return { kind: delivery.kind === 'unsent' ? 'unsent' : 'in-doubt', reason: delivery.reason };
  const response = scrubbed(
    delivery,
    credentials.map(({ secret }) => secret),
  );
  const { status } = response;
  if (isUnauthorized(status, request.statuses))
    return { kind: 'refused', reason: 'HTTP 401', response, unauthorized: sentSecrets(credentials) };
  if (!REDIRECTS.includes(status)) return judged(response, '', request.statuses);

  const next = redirectTarget(routes, address, response.headers.location);
  function follow(to: URL, changes?: Partial<Request>): Promise<Exchanged> {
    const isSameOrigin = to.origin === url.origin && addressOf(routes, to).origin === address.origin;
    const credential = isSameOrigin ? request.credential : undefined;
    return exchange(outlet, { ...request, ...changes, url: to, credential }, redirectsLeft - 1);
  }
  if (isWrite(method) && status === 303) {
    // The target has acted, and names the place of its result. Nothing that happens there undoes that.
    const { 'content-type': _, ...headers } = request.headers;
    const read = { method: 'GET', headers, body: undefined, statuses: undefined };
    const fetched = next && redirectsLeft > 0 && (await follow(next, read));
    return fetched && fetched.kind === 'ok'
      ? fetched
      : { kind: 'ok', response: { ...response, body: new Uint8Array() } };
  }
  if (!next) return judged(response, ", a redirect out of the effect's targets");
  if (isWrite(method) && status < 303) return judged(response, ', a redirect that does not say whether it acted');
  if (redirectsLeft === 0) return judged(response, `, after ${REDIRECTS_MAX} redirects`);
  const followed = await follow(next);
  return followed.kind === 'unsent'
    ? { kind: 'in-doubt', reason: `HTTP ${status}, and then ${followed.reason}` }
    : followed;
}
