// HTTP out. No byte of a request is written before its connection stands, so a failure until then is known to be harmless.
import * as http from 'node:http';
import * as https from 'node:https';
import type { Delivery, Outgoing, Transport } from '@poly-lang/run';

/** Less than servers commonly keep an idle connection, so that a request seldom meets one that is being closed. */
const IDLE_MS = 2000;

/** Only the code, since a message may quote the request. */
function codeOf(error: unknown): string {
  const { code } = Object(error) as { code?: unknown };
  return typeof code === 'string' && /^\w{1,64}$/.test(code) ? code : 'no cause given';
}

function headersOf({ headers }: http.IncomingMessage): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value].flat().join(', ')]));
}

function deliver(request: http.ClientRequest, outgoing: Outgoing, resolve: (delivery: Delivery) => void): void {
  const { url, body, signal, responseBytesMax } = outgoing;
  let hasLeft = false;
  let head: { readonly status: number; readonly headers: Record<string, string> } | undefined;

  function settle(delivery: Delivery): void {
    signal.removeEventListener('abort', onAbort);
    resolve(delivery);
  }
  function giveUp(reason: string): void {
    settle(head ? { kind: 'response', ...head, body: null } : { kind: hasLeft ? 'broken' : 'unsent', reason });
    request.destroy();
  }
  function onAbort(): void {
    giveUp(hasLeft ? String(signal.reason) : `no connection to ${url.host}: ${signal.reason}`);
  }
  function onError(error: unknown): void {
    giveUp(`${hasLeft ? `the connection to ${url.host} broke` : `no connection to ${url.host}`}: ${codeOf(error)}`);
  }
  function write(): void {
    if (request.destroyed) return;
    hasLeft = outgoing.maySend();
    if (hasLeft) request.end(body);
    else giveUp('its time ran out before it could leave');
  }

  signal.addEventListener('abort', onAbort);
  request.on('error', onError);
  request.on('close', () => head || onError(undefined));
  request.on('socket', (socket) => {
    if (request.reusedSocket) write();
    else socket.once(url.protocol === 'https:' ? 'secureConnect' : 'connect', write);
  });
  request.on('response', (response) => {
    const known = { status: response.statusCode ?? 0, headers: headersOf(response) };
    head = known;
    const chunks: Buffer[] = [];
    let sizeBytes = 0;
    response.on('data', (chunk: Buffer) => {
      sizeBytes += chunk.length;
      if (sizeBytes > responseBytesMax) giveUp('its body is too large');
      else chunks.push(chunk);
    });
    response.on('error', onError);
    response.on('end', () => settle({ kind: 'response', ...known, body: Buffer.concat(chunks) }));
  });
}

export function createTransport(): Transport {
  const agentsOf = ({ Agent }: typeof http | typeof https): Record<'kept' | 'single', http.Agent> => ({
    kept: new Agent({ keepAlive: true, timeout: IDLE_MS }),
    single: new Agent({ keepAlive: false }),
  });
  const [plain, secure] = [agentsOf(http), agentsOf(https)];
  let isClosed = false;

  function open({ url, method, headers, body, needsNewConnection }: Outgoing): http.ClientRequest {
    const [client, agents] = url.protocol === 'https:' ? [https, secure] : [http, plain];
    return client.request(url, {
      method,
      headers: { 'user-agent': 'poly', ...headers, ...(body && { 'content-length': body.length }) },
      agent: needsNewConnection ? agents.single : agents.kept,
    });
  }

  return {
    send: (outgoing) =>
      new Promise((resolve) => {
        if (isClosed || outgoing.signal.aborted)
          return resolve({ kind: 'unsent', reason: 'it was stopped before it could leave' });
        try {
          deliver(open(outgoing), outgoing, resolve);
        } catch (error) {
          resolve({ kind: 'unsent', reason: `its request is not valid HTTP: ${codeOf(error)}` });
        }
      }),
    close(): void {
      isClosed = true;
      for (const agent of [plain, secure].flatMap(Object.values<http.Agent>)) agent.destroy();
    },
  };
}
