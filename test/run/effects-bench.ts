// Attempts made by hand, and servers on loopback that count for themselves.
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { CredentialPlan, EffectDescription, EffectPlan, JsonObject, Manifest } from '@poly-lang/core';
import { createTransport } from '@poly-lang/io/client';
import { type Answer, type Attempt, createPerformer, type PerformerParts } from '@poly-lang/run';
import { onTestFinished } from 'vitest';

export interface Seen {
  readonly method: string;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
  /** The client's, which tells connections apart. */
  readonly port: number;
}

export interface Target {
  readonly url: string;
  readonly seen: Seen[];
}

export type Respond = (response: ServerResponse, seen: Seen) => unknown;

export async function listen(server: Server): Promise<number> {
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

export async function startTarget(respond: Respond = (response) => response.end('{}')): Promise<Target> {
  const seen: Seen[] = [];
  const server = createServer(async (request, response) => {
    const { method = '', url = '', headers, socket } = request;
    const body = Buffer.concat(await request.toArray()).toString();
    const one = { method, url, headers, body, port: socket.remotePort ?? 0 };
    seen.push(one);
    respond(response, one);
  });
  return { url: `http://127.0.0.1:${await listen(server)}`, seen };
}

export const answering =
  (status: number, headers: Record<string, string> = {}, body = ''): Respond =>
  (response) =>
    response.writeHead(status, headers).end(body);

export const SECRET = 'sk_test/4eC39+HqLyjWDarjtT1zdp7dc';
export const PAY: CredentialPlan = {
  name: 'pay',
  from: { env: 'POLY_TEST_PAY_KEY' },
  header: 'Authorization',
  scheme: 'Bearer',
};

export interface Sketch {
  readonly plan?: Partial<EffectPlan>;
  readonly effect?: Partial<EffectDescription>;
  readonly manifest?: Partial<Manifest>;
  readonly attempt?: Partial<Attempt>;
  readonly data?: JsonObject;
  readonly bodies?: Map<string, Uint8Array>;
  readonly files?: Record<string, string>;
}

export function manifestOf(plan: EffectPlan, changes: Partial<Manifest> = {}): Manifest {
  const callable = { person: [], agent: [], host: [] };
  return {
    format: 1,
    project: 'test',
    machines: [{ name: 'm.M', source: 'm.poly', module: 'build/m.js', effects: [plan], callable }],
    configurations: [],
    credentials: [PAY],
    environments: [],
    sources: [],
    issuers: [],
    escalationMs: 1000,
    ...changes,
  };
}

/** The first attempt at a keyed refund, by default a POST to `url`. */
export function attemptAt(url: string, sketch: Sketch = {}): Attempt {
  const { bodies = new Map(), files = {} } = sketch;
  const named = { name: 'refund', kind: 'payments.refund' };
  const plan: EffectPlan = {
    ...named,
    labels: ['egress:external'],
    targets: [{ url, exact: false }],
    marginMs: 0,
    performer: { kind: 'http', url, credential: null },
    ...sketch.plan,
  };
  return {
    build: {
      digest: '',
      certificate: '',
      files: new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])),
      manifest: manifestOf(plan, sketch.manifest),
      oncePerAccepted: [],
    },
    plan,
    effect: {
      ...named,
      class: 'irreversible',
      params: [{ name: 'cents', shape: { kind: 'int', bounds: null, check: null } }],
      attempts: 5,
      baseMs: 500,
      timeoutMs: 30_000,
      idempotence: { kind: 'header', header: 'Request-Key', windowMs: 86_400_000 },
      oncePer: [],
      completions: [],
      ...sketch.effect,
    },
    machine: 'm.M',
    instance: 'the-instance',
    instanceKey: 'the instance/key',
    intent: 'the-intent',
    data: sketch.data ?? { cents: 40 },
    key: 'the-key',
    number: 1,
    signal: new AbortController().signal,
    maySend: () => true,
    readBody: async (id) =>
      bodies.has(id)
        ? { id, source: 'caller', audience: null, owner: null, createdAt: 0, bytes: bodies.get(id) }
        : undefined,
    putBody: async (bytes) => `put-${bodies.set(`put-${bodies.size + 1}`, bytes).size}`,
    ...sketch.attempt,
  };
}

export interface Bench {
  perform(attempt: Attempt): Promise<Answer>;
  close(): Promise<void>;
}

export function openBench(parts: Partial<PerformerParts> = {}): Bench {
  const transport = createTransport();
  const perform = createPerformer({ transport, root: '.', hostHandlers: new Map(), ...parts });
  return { perform, close: () => perform.close().then(transport.close) };
}

/** For one test. */
export function performerWith(parts: Partial<PerformerParts> = {}): Bench['perform'] {
  const { perform, close } = openBench(parts);
  onTestFinished(close);
  return perform;
}

export const CONTENT = { kind: 'identity', type: 'Content', standIns: 2, self: false, none: true } as const;
