import { jsonReply, refusalReply } from '@poly-lang/core';
import { listen } from '@poly-lang/io/server';
import { expect, it, onTestFinished, vi } from 'vitest';
import { call, open, statusesIn } from './client.ts';

const MIB = 2 ** 20;
const get = (path, more = '') => `GET ${path} HTTP/1.1\r\nHost: x\r\n${more}\r\n`;
const post = (more) => `POST /read HTTP/1.1\r\nHost: x\r\n${more}\r\n`;

/** `/wait` is answered after `release`, `/read` reads a body of up to 1 MiB, and `/large` replies with 16 MiB. */
async function start(limits = {}) {
  const [seen, turnedAway] = [[], []];
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  async function handle({ target, readBody }) {
    seen.push(target);
    if (target === '/wait') await released;
    if (target === '/large') return { status: 200, headers: {}, body: 'x'.repeat(16 * MIB) };
    const body = target === '/read' ? await readBody(MIB) : new Uint8Array();
    return 'code' in body ? refusalReply(body) : jsonReply(200, { target, text: Buffer.from(body).toString() });
  }
  const onTurnedAway = (reason) => turnedAway.push(reason);
  const server = await listen({ host: '127.0.0.1', port: 0, handle, limits, onTurnedAway });
  onTestFinished(() => server.close(0));
  const untilSeen = (count) => vi.waitFor(() => expect(seen).toHaveLength(count), { timeout: 10_000, interval: 5 });
  const untilStatus = (status) =>
    vi.waitFor(async () => expect((await call(server.url, 'GET', '/')).status).toBe(status), { timeout: 10_000 });
  return { ...server, seen, turnedAway, release, untilSeen, untilStatus };
}

const CHUNKED = { 'transfer-encoding': 'chunked' };

it.each([{}, CHUNKED])(
  'a body is read whole up to its limit, and past it the client can read a 413 (%j)',
  async (headers) => {
    const { url } = await start();
    const text = 'abcdefgh'.repeat(MIB / 8);
    expect((await call(url, 'POST', '/read', { headers, body: text })).json.text).toBe(text);
    for (const size of [MIB + 1, 20 * MIB]) {
      expect(await call(url, 'POST', '/read', { headers, body: Buffer.alloc(size) })).toMatchObject({
        status: 413,
        json: { error: { code: 'too-large', message: expect.stringContaining('1,048,576 bytes') } },
      });
    }
  },
);

it('a client that asks before it sends is told to go on only for a body that will be read', async () => {
  const { url } = await start();
  const [small, large] = [await open(url), await open(url)];
  small.socket.write(post('Expect: 100-continue\r\nConnection: close\r\nContent-Length: 2\r\n'));
  const heard = small.heard();
  small.socket.once('data', () => small.socket.write('hi'));
  large.socket.write(post(`Expect: 100-continue\r\nContent-Length: ${2 * MIB}\r\n`));
  expect([statusesIn(await heard), statusesIn(await large.heard())]).toEqual([[100, 200], [413]]);
});

it.each([
  ['what is not HTTP', '\x16\x03\x01 hello\r\n\r\n', 400, 'bad-request'],
  ['two lengths', post('Content-Length: 1\r\nTransfer-Encoding: chunked\r\n'), 400, 'bad-request'],
  ['huge headers', get('/', `X: ${'x'.repeat(20_000)}\r\n`), 431, 'headers-too-large'],
  ['silence', '', 408, 'timeout'],
  ['headers that never end', 'GET / HTTP/1.1\r\nHost', 408, 'timeout'],
  ['a body that never ends', `${post('Content-Length: 9\r\n')}half`, 408, 'timeout'],
])('%s gets a JSON error, and is closed', async (_, text, status, code) => {
  const server = await start({ headersTimeoutMs: 300, requestTimeoutMs: 400, inFlightMax: 1 });
  const { socket, heard } = await open(server.url);
  socket.write(text);
  const reply = await heard();
  expect([statusesIn(reply), JSON.parse(reply.split('\r\n\r\n')[1]).error.code]).toEqual([[status], code]);
  await server.untilStatus(200);
});

it('requests beyond those in flight are told to come back, and later are served', async () => {
  const server = await start({ inFlightMax: 2 });
  const waiting = [1, 2].map(() => call(server.url, 'GET', '/wait'));
  await server.untilSeen(2);
  expect(await call(server.url, 'GET', '/')).toMatchObject({
    status: 503,
    headers: { 'retry-after': '1' },
    json: { error: { code: 'busy' } },
  });
  server.release();
  await Promise.all(waiting);
  expect([(await call(server.url, 'GET', '/')).status, server.turnedAway]).toEqual([200, ['busy']]);
});

it('a body that no route asked for takes no place in flight', async () => {
  const server = await start({ inFlightMax: 1 });
  (await open(server.url)).socket.write('POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\nhalf');
  await server.untilSeen(1);
  expect((await call(server.url, 'GET', '/')).status).toBe(200);
});

it('unfinished bodies share one bound, and give their room back when their clients leave', async () => {
  const server = await start({ heldBytesMax: MIB });
  const { socket } = await open(server.url);
  socket.write(post(`Content-Length: ${MIB}\r\n`) + 'x'.repeat(MIB - 1));
  await vi.waitFor(async () =>
    expect((await call(server.url, 'POST', '/read', { body: 'x'.repeat(9) })).status).toBe(503),
  );
  socket.destroy();
  await server.untilStatus(200);
});

it('a reader that takes nothing holds back others only until its time is up', async () => {
  const server = await start({ heldBytesMax: 8 * MIB, replyTimeoutMs: 1500 });
  const { socket, heard } = await open(server.url);
  socket.write(get('/large').repeat(4));
  await server.untilSeen(1);
  await server.untilStatus(503);
  await server.untilStatus(200);
  expect(server.seen.filter((target) => target === '/large')).toHaveLength(1);
  expect((await heard()).length).toBeLessThan(16 * MIB);
});

it('pipelined requests are taken one at a time, in order', async () => {
  const server = await start();
  const { socket, heard } = await open(server.url);
  socket.write(get('/wait') + get('/b') + get('/c', 'Connection: close\r\n'));
  await server.untilSeen(1);
  await call(server.url, 'GET', '/other');
  server.release();
  expect((await heard()).match(/"\/\w+"/g)).toEqual(['"/wait"', '"/b"', '"/c"']);
  expect(server.seen).toEqual(['/wait', '/other', '/b', '/c']);
});

it.each([get('/wait'), 'GET /wait HTTP/1.1\r\n\r\n', get('/wait', 'Expect: more\r\n')])(
  'a connection that pipelines without end is closed (%j)',
  async (text) => {
    const server = await start();
    const { socket, heard } = await open(server.url);
    socket.write(text.repeat(50_000));
    expect([await heard(), server.turnedAway]).toEqual(['', ['pipelining']]);
    expect(server.seen.length).toBeLessThanOrEqual(1);
  },
);

it('a connection beyond the limit is closed as it arrives', async () => {
  const server = await start({ connectionsMax: 2 });
  const [, , third] = [await open(server.url), await open(server.url), await open(server.url)];
  expect([await third.heard(), server.turnedAway]).toEqual(['', ['connections']]);
});

it('a stop answers what was taken, and takes no more', async () => {
  const server = await start();
  const [busy, silent] = [await open(server.url), await open(server.url)];
  busy.socket.write(get('/wait') + get('/late'));
  await server.untilSeen(1);
  const closed = server.close(60_000);
  await expect(call(server.url, 'GET', '/')).rejects.toThrow('ECONNREFUSED');
  server.release();
  await closed;
  expect(await busy.heard()).toMatch(/^HTTP\/1.1 200.*connection: close.*"\/wait"/s);
  expect([await silent.heard(), server.seen]).toEqual(['', ['/wait']]);
});

it('a stop waits no longer than its grace', async () => {
  const server = await start();
  const waiting = call(server.url, 'GET', '/wait').catch((error) => error.code);
  await server.untilSeen(1);
  await server.close(50);
  expect(await waiting).toBe('ECONNRESET');
});

it('a port in use is named, with the fix', async () => {
  const port = Number(new URL((await start()).url).port);
  await expect(listen({ host: '127.0.0.1', port, handle: async () => jsonReply(200, {}) })).rejects.toThrow(
    `Port ${port} of 127.0.0.1 is in use. Stop what uses it, or give another \`--port\``,
  );
});
