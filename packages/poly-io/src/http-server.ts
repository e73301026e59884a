// The socket side of `poly run`. Whatever a client can make it hold or wait for has a bound in `ServerLimits`.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { type ErrorCode, type HttpReply, type HttpRequest, type Refusal, refusalReply } from '@poly-lang/core';
import { readBody } from './server/body.ts';
import { SERVER_LIMITS, type ServerLimits } from './server/limits.ts';
import { BUSY, listenFailure, rawReply, refusalOfClientError, STOPPING, tooLarge } from './server/refusals.ts';

/** Longer than a usual proxy keeps an idle connection, so that it is never the server that closes one under a request. */
const KEEP_ALIVE_MS = 65_000;

export interface ServerOptions {
  readonly host: string;
  /** 0 takes any. */
  readonly port: number;
  /** Must not reject. */
  readonly handle: (request: HttpRequest) => Promise<HttpReply>;
  /** Told of what never reached `handle`. */
  readonly onTurnedAway?: (reason: ErrorCode | 'connections' | 'pipelining') => void;
  readonly limits?: Partial<ServerLimits>;
}

export interface HttpServer {
  readonly url: string;
  readonly isLoopback: boolean;
  /** Takes no more requests, and gives those that it has taken this long to be answered. */
  close(graceMs: number): Promise<void>;
}

interface Connection {
  unanswered: number;
  /** Requests on one connection are taken one at a time, in order. */
  last: Promise<void>;
  /** Whether part of a reply is on the wire, so that nothing else may be written. */
  isReplying: boolean;
}

const closeOf = (stream: IncomingMessage | ServerResponse, socket: Duplex): Promise<void> =>
  new Promise((resolve) => {
    if (socket.destroyed) return resolve();
    function done(): void {
      socket.off('close', done);
      resolve();
    }
    stream.once('close', done);
    socket.once('close', done);
  });

export async function listen({ host, port, handle, onTurnedAway, ...options }: ServerOptions): Promise<HttpServer> {
  const limits = { ...SERVER_LIMITS, ...options.limits };
  const connections = new WeakMap<Duplex, Connection>();
  const inFlight = new Set<Promise<void>>();
  let [working, heldBytes, isStopping] = [0, 0, false];

  async function send(
    request: IncomingMessage,
    response: ServerResponse,
    reply: HttpReply,
    isBodyComing: boolean,
  ): Promise<void> {
    const { socket } = request;
    const body = Buffer.from(reply.body);
    const connection = connectionOf(socket);
    const deadline = setTimeout(() => socket.destroy(), limits.replyTimeoutMs);
    connection.isReplying = true;
    response.writeHead(reply.status, {
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      ...reply.headers,
      'content-length': body.length,
      ...(isStopping && { connection: 'close' }),
    });
    if (isBodyComing && !request.complete) {
      // To close on a client that is still sending would reset the connection, and it might never read the reply.
      response.write(body);
      await closeOf(request.resume(), socket);
      response.end();
    } else response.end(body);
    await closeOf(response, socket);
    clearTimeout(deadline);
    connection.isReplying = false;
  }

  async function work(request: IncomingMessage, response: ServerResponse, awaitsContinue: boolean): Promise<void> {
    let [ownBytes, isBodyComing] = [0, !awaitsContinue];
    function hold(bytes: number): boolean {
      ownBytes += bytes;
      heldBytes += bytes;
      return heldBytes <= limits.heldBytesMax;
    }
    async function read(bytesMax: number): Promise<Uint8Array | Refusal> {
      if (Number(request.headers['content-length']) > bytesMax) return tooLarge(bytesMax);
      if (awaitsContinue) response.writeContinue();
      isBodyComing = true;
      return readBody(request, bytesMax, hold);
    }
    try {
      const { method = '', url: target = '', headersDistinct: headers } = request;
      working++;
      // Its place is free before its reply is taken, so that strangers who dawdle keep no caller out.
      const reply = await handle({ method, target, headers, readBody: read }).finally(() => working--);
      hold(reply.body.length - ownBytes);
      await send(request, response, reply, isBodyComing);
    } finally {
      heldBytes -= ownBytes;
    }
  }

  async function answer(request: IncomingMessage, response: ServerResponse, awaitsContinue: boolean): Promise<void> {
    if (request.socket.destroyed) return;
    const isFull = working >= limits.inFlightMax || heldBytes >= limits.heldBytesMax;
    if (isStopping || isFull) {
      const refusal = isStopping ? STOPPING : BUSY;
      onTurnedAway?.(refusal.code);
      return send(request, response, refusalReply(refusal), !awaitsContinue);
    }
    const flight = work(request, response, awaitsContinue).finally(() => inFlight.delete(flight));
    inFlight.add(flight);
    await flight;
  }

  function connectionOf(socket: Duplex): Connection {
    const connection = connections.get(socket) ?? { unanswered: 0, last: Promise.resolve(), isReplying: false };
    connections.set(socket, connection);
    return connection;
  }

  function enqueue(request: IncomingMessage, response: ServerResponse, awaitsContinue: boolean): void {
    const { socket } = request;
    if (socket.destroyed) return;
    const connection = connectionOf(socket);
    // Node parses all that has arrived, whether or not it is answered, so nothing gentler bounds the queue.
    if (++connection.unanswered > limits.pipelinedMax) {
      onTurnedAway?.('pipelining');
      socket.destroy();
      return;
    }
    connection.last = connection.last
      .then(() => answer(request, response, awaitsContinue))
      .catch(() => void socket.destroy())
      .finally(() => connection.unanswered--);
  }

  function onClientError(error: NodeJS.ErrnoException, socket: Duplex): void {
    const refusal = refusalOfClientError(error, limits);
    if (refusal && socket.writable && !connectionOf(socket).isReplying) {
      onTurnedAway?.(refusal.code);
      socket.write(rawReply(refusal));
    }
    socket.destroy();
  }

  const server = createServer({
    maxHeaderSize: limits.headerBytesMax,
    headersTimeout: limits.headersTimeoutMs,
    requestTimeout: limits.requestTimeoutMs,
    connectionsCheckingInterval: Math.ceil(limits.headersTimeoutMs / 10),
    keepAliveTimeout: KEEP_ALIVE_MS,
    // Node would answer a missing Host, or a strange Expect, by itself and outside the bound on pipelining.
    requireHostHeader: false,
  })
    .on('checkExpectation', (request, response) => enqueue(request, response, false))
    .on('request', (request, response) => enqueue(request, response, false))
    .on('checkContinue', (request, response) => enqueue(request, response, true))
    .on('clientError', onClientError)
    .on('drop', () => onTurnedAway?.('connections'));
  server.maxConnections = limits.connectionsMax;
  await new Promise<void>((resolve, reject) => {
    // It stays on, so that a later failure to accept, as with no file descriptor left, does not end the process.
    server.on('error', (error) => reject(listenFailure(error, host, port)));
    server.listen(port, host, resolve);
  });

  const { address, port: taken } = server.address() as AddressInfo;
  return {
    url: `http://${address.includes(':') ? `[${address}]` : address}:${taken}`,
    isLoopback: address === '::1' || /^(::ffff:)?127\./.test(address),
    async close(graceMs) {
      isStopping = true;
      const closed = new Promise((resolve) => server.close(resolve));
      let deadline: NodeJS.Timeout | undefined;
      await Promise.race([
        Promise.allSettled(inFlight),
        new Promise((resolve) => {
          deadline = setTimeout(resolve, graceMs);
        }),
      ]);
      clearTimeout(deadline);
      server.closeAllConnections();
      await closed;
    },
  };
}
