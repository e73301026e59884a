// All that a handler can do to the world, and the record of what it did. An attempt is judged by that record.
import { messageOf } from '@poly-lang/core';
import { digestOf, sha256 } from '@poly-lang/trust';
import type { SentSecrets } from '../attempt.ts';
import { contextOf } from '../contents.ts';
import { type Exchanged, exchange, isWrite, type Outlet, type Request } from '../exchange.ts';
import type { PutOptions } from '../handler-types.ts';
import type { Parcel } from './protocol.ts';
import { Breach, objectOf, readRequest } from './requests.ts';

export interface Conduct {
  /** Writes that are under way, or that were neither definitely refused nor unsent. */
  liveWrites: number;
  writesUnderWay: number;
  retryAfterMs: number | undefined;
  /** Its last request was answered 401. */
  unauthorized?: SentSecrets;
}

export interface Capability {
  readonly conduct: Readonly<Conduct>;
  /** Throws `Breach`. Nothing happens until the result is called, and that never rejects. */
  grant(call: Parcel): { readonly isWrite: boolean; readonly carryOut: () => Promise<Parcel> };
}

const parcel = (reply: object, bytes?: Uint8Array | null): Parcel => ({
  json: JSON.stringify(reply),
  // A small Buffer is a view of memory that it shares with others, all of which would be sent to the thread.
  bytes: bytes ? new Uint8Array(bytes) : undefined,
});

const failure = (error: unknown): Parcel => parcel({ error: { name: 'Error', message: messageOf(error) } });

function replyFor(request: Request, exchanged: Exchanged): Parcel {
  const { response } = exchanged;
  const text = new TextDecoder().decode(response?.body ?? undefined);
  const value = response && { status: response.status, headers: response.headers, text };
  const failed = (name: string, message: string): Parcel => parcel({ value, error: { name, message } }, response?.body);
  if (exchanged.kind !== 'ok')
    return failed(exchanged.kind === 'refused' ? 'Refused' : 'RequestError', exchanged.reason);
  // A write has succeeded even so. A read has not.
  if (response?.body === null && !isWrite(request.method))
    return failed('RequestError', 'the response broke off, or is over 1 MiB');
  return parcel({ value }, response?.body);
}

export function createCapability(outlet: Outlet, code: string): Capability {
  const context = contextOf(outlet.attempt);
  const conduct: Conduct = { liveWrites: 0, writesUnderWay: 0, retryAfterMs: undefined };
  const writeByKey = new Map<string, string>();

  /** A target would answer the second with the first one's reply, and never carry it out. */
  function refuseSharedKey({ key, method, url, body }: Request): void {
    const write = digestOf([method, url.href, body ? sha256(body) : null]);
    if ((writeByKey.get(key) ?? write) !== write)
      throw new Breach("made two different writes under one key; name each further one, as in `step: 'notify'`");
    writeByKey.set(key, write);
  }

  async function send(request: Request): Promise<Parcel> {
    const weight = isWrite(request.method) ? 1 : 0;
    conduct.liveWrites += weight;
    conduct.writesUnderWay += weight;
    const exchanged = await exchange(outlet, request);
    conduct.writesUnderWay -= weight;
    if (exchanged.kind === 'refused' || exchanged.kind === 'unsent') conduct.liveWrites -= weight;
    if (exchanged.kind === 'in-doubt') conduct.retryAfterMs = exchanged.retryAfterMs ?? conduct.retryAfterMs;
    conduct.unauthorized = exchanged.kind === 'refused' ? exchanged.unauthorized : undefined;
    return replyFor(request, exchanged);
  }

  function grant({ json, bytes }: Parcel): ReturnType<Capability['grant']> {
    const { name, url, options, content, text } = objectOf('a call', JSON.parse(json));
    const granted = (work: () => Promise<Parcel>, writes = false): ReturnType<Capability['grant']> => ({
      isWrite: writes,
      carryOut: () => work().catch(failure),
    });
    switch (name) {
      case 'read':
        return granted(async () => parcel({ value: await context.read(content as string) }));
      case 'readBytes':
        return granted(async () => parcel({}, await context.readBytes(content as string)));
      case 'put': {
        const putOptions: PutOptions = objectOf('options', options);
        return granted(async () => parcel({ value: await context.put(bytes ?? (text as string), putOptions) }));
      }
      case 'request': {
        const request = readRequest(outlet, code, url, options, bytes ?? text);
        if (isWrite(request.method) && outlet.attempt.effect.idempotence?.kind === 'header') refuseSharedKey(request);
        return granted(() => send(request), isWrite(request.method));
      }
      default:
        throw new Breach('made a call that cannot be read');
    }
  }

  return { conduct, grant };
}
