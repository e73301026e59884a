import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { checkSetup, type HostHandler, Refused } from '@poly-lang/run';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { folderWith } from '../cli.ts';
import {
  answering,
  attemptAt,
  CONTENT,
  listen,
  PAY,
  performerWith,
  type Respond,
  SECRET,
  type Sketch,
  startTarget,
} from './effects-bench.ts';

afterEach(() => vi.unstubAllEnvs());

async function posting(respond: Respond, sketch?: Sketch) {
  const { url, seen } = await startTarget(respond);
  return { answer: await performerWith()(attemptAt(`${url}/v1`, sketch)), seen };
}

const paying = (url: string, sketch: Sketch = {}) =>
  attemptAt(url, { ...sketch, plan: { performer: { kind: 'http', url, credential: 'pay' }, ...sketch.plan } });

it('an effect is one POST of its payload, under its key', async () => {
  const { answer, seen } = await posting(answering(201, {}, '{"id":"re_1"}'));
  expect(answer).toEqual({ kind: 'ok', result: { id: 're_1' } });
  const headers = { 'request-key': 'the-key', 'content-type': 'application/json', 'user-agent': 'poly' };
  expect(seen).toMatchObject([{ method: 'POST', url: '/v1', body: '{"cents":40}', headers }]);
});

describe('what an attempt amounts to', () => {
  it.each([
    ['ok', [200, 202, 204]],
    ['refused', [400, 401, 402, 403, 404, 410, 422, 451]],
    ['in-doubt', [300, 301, 302, 304, 307, 408, 409, 425, 429, 500, 501, 502, 503, 504, 600]],
  ])('%s: HTTP %j', async (kind, statuses) => {
    for (const status of statuses) {
      const { answer, seen } = await posting(answering(status));
      expect([status, answer.kind, seen.length]).toEqual([status, kind, 1]);
    }
  });

  it.each<[string, Respond]>([
    ['is not JSON', (response) => response.end('<html>')],
    ['is too large', (response) => response.end(JSON.stringify('x'.repeat(2 ** 20)))],
    ['breaks off', (response) => response.writeHead(200, { 'content-length': 9 }).write('1', () => response.destroy())],
    ['never ends', (response) => response.write('1')],
  ])('a 200 whose body %s is ok, with no result', async (_, respond) => {
    expect((await posting(respond, { effect: { timeoutMs: 600 } })).answer).toEqual({ kind: 'ok', result: null });
  });

  it.each<[string, Respond]>([
    ['no answer in 600ms', () => {}],
    ['broke: ECONNRESET', (response) => response.destroy()],
    ['broke: HPE_', (response) => response.socket?.end('not HTTP\r\n\r\n')],
    ['broke', answering(101, { upgrade: 'other', connection: 'upgrade' })],
  ])('in doubt: %s', async (reason, respond) => {
    const { answer } = await posting(respond, { effect: { timeoutMs: 600 } });
    expect(answer).toEqual({ kind: 'in-doubt', reason: expect.stringContaining(reason) });
  });

  it.each([
    [{ 'retry-after': '7' }, 7000],
    [{ 'retry-after': 'Wed, 21 Oct 2015 07:28:30 GMT', date: 'Wed, 21 Oct 2015 07:28:00 GMT' }, 30_000],
    [{ 'retry-after': '-1' }, undefined],
    [{ 'retry-after': 'soon' }, undefined],
  ])('%j asks for %s ms', async (headers, retryAfterMs) => {
    const { answer } = await posting(answering(429, headers));
    expect(answer).toEqual({ kind: 'in-doubt', reason: 'HTTP 429', retryAfterMs });
  });

  it('nothing was sent if the connection is refused', async () => {
    const server = createServer();
    const port = await listen(server);
    await new Promise((closed) => server.close(closed));
    expect(await performerWith()(attemptAt(`http://127.0.0.1:${port}/`))).toEqual({
      kind: 'unsent',
      reason: `no connection to 127.0.0.1:${port}: ECONNREFUSED`,
    });
  });

  it('nothing was sent if the TLS handshake fails', async () => {
    const { url, seen } = await startTarget();
    const answer = await performerWith()(attemptAt(url.replace('http:', 'https:')));
    expect([answer.kind, seen]).toEqual(['unsent', []]);
  });

  it.each([0, 1])('nothing is sent once time has run out, after %i askings', async (count) => {
    let asked = 0;
    const { answer, seen } = await posting(answering(200), { attempt: { maySend: () => asked++ < count } });
    expect([answer.kind, seen]).toEqual(['unsent', []]);
  });

  it('a kept connection that breaks is in doubt, and the request is not repeated', async () => {
    const { url, seen } = await startTarget((response) => (seen.length === 1 ? response.end() : response.destroy()));
    const perform = performerWith();
    const kinds = [(await perform(attemptAt(url))).kind, (await perform(attemptAt(url))).kind];
    expect([kinds, seen.length, seen[1].port]).toEqual([['ok', 'in-doubt'], 2, seen[0].port]);
  });

  it('an attempt that no other can follow takes a new connection', async () => {
    const { url, seen } = await startTarget();
    const perform = performerWith();
    for (const number of [1, 2, 5]) await perform(attemptAt(url, { attempt: { number } }));
    expect(seen.map(({ port }) => port === seen[0].port)).toEqual([true, true, false]);
  });
});

describe('redirects', () => {
  const redirecting =
    (status: number, location: string, then: Respond = answering(200, {}, '7')): Respond =>
    (response, seen) =>
      (seen.url === '/v1' ? answering(status, { location }) : then)(response, seen);

  it.each([307, 308])('a %i within the targets is followed with the same body and key', async (status) => {
    const { answer, seen } = await posting(redirecting(status, '/v1/moved'));
    expect(answer).toEqual({ kind: 'ok', result: 7 });
    expect(seen[1]).toMatchObject({ method: 'POST', body: '{"cents":40}', headers: { 'request-key': 'the-key' } });
  });

  it.each([
    ['/v1/result', 200, 7, ['POST', 'GET']],
    ['/v1/result', 404, null, ['POST', 'GET']],
    ['/elsewhere', 200, null, ['POST']],
  ])('a 303 to %s, which answers %i, means that the target acted', async (location, status, result, methods) => {
    const { answer, seen } = await posting(redirecting(303, location, answering(status, {}, '7')));
    expect([answer, seen.map(({ method }) => method)]).toEqual([{ kind: 'ok', result }, methods]);
  });

  it.each([
    [302, '/v1/moved', 1],
    [307, '/v1/../admin', 1],
    [307, 'http://[', 1],
    [307, '/v1', 6],
  ])('a %i to %s is in doubt after %i requests', async (status, location, count) => {
    const { answer, seen } = await posting(redirecting(status, location));
    expect([answer.kind, seen.length]).toEqual(['in-doubt', count]);
  });

  it('another origin is reached only if it is a target, and never gets the credential', async () => {
    vi.stubEnv('POLY_TEST_PAY_KEY', SECRET);
    const other = await startTarget();
    const { url } = await startTarget(answering(307, { location: other.url }));
    const perform = performerWith();
    expect([(await perform(paying(url))).kind, other.seen]).toEqual(['in-doubt', []]);
    const targets = [url, other.url].map((each) => ({ url: each, exact: false }));
    expect((await perform(paying(url, { plan: { targets } }))).kind).toBe('ok');
    expect(other.seen.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});

describe('environments', () => {
  async function staged(respond: (production: string) => Respond) {
    const production = await startTarget();
    const staging = await startTarget(respond(production.url));
    const targets = [{ target: `${production.url}/v1`, base: `${staging.url}/mock` }];
    const manifest = { environments: [{ name: 'staging', targets }] };
    return { production, staging, attempt: attemptAt(`${production.url}/v1/refunds`, { manifest }) };
  }

  it('a request, and each redirect, goes to the same place under the base', async () => {
    const { production, staging, attempt } = await staged((url) => (response, seen) => {
      const location = { '/mock/refunds': '/mock/refunds/a', '/mock/refunds/a': `${url}/v1/refunds/b` }[seen.url];
      response.writeHead(location ? 307 : 200, location ? { location } : {}).end();
    });
    expect((await performerWith({ environment: 'staging' })(attempt)).kind).toBe('ok');
    expect(staging.seen.map(({ url }) => url)).toEqual(['/mock/refunds', '/mock/refunds/a', '/mock/refunds/b']);
    expect(production.seen).toEqual([]);
  });

  it('an environment that maps only some targets is refused', async () => {
    const { attempt } = await staged(() => answering(200));
    const { manifest } = attempt.build;
    const half = { name: 'half', targets: [{ target: 'http://127.0.0.1:1/other', base: 'http://127.0.0.1:1' }] };
    const environments = [...manifest.environments, half, { name: 'production', targets: [] }];
    const setup = (environment) => () => checkSetup({ ...manifest, environments }, { root: '.', environment });
    expect(setup('half')).toThrow(/maps some targets and not http:.*\/v1\/refunds/);
    expect(setup('staging')).not.toThrow();
    expect(setup('production')).not.toThrow();
  });

  it('a build that lacks the environment sends nothing anywhere', async () => {
    const { production, staging, attempt } = await staged(() => answering(200));
    expect((await performerWith({ environment: 'newer' })(attempt)).kind).toBe('unsent');
    expect([production.seen, staging.seen]).toEqual([[], []]);
    expect(() => checkSetup(attempt.build.manifest, { root: '.', environment: 'stagign' })).toThrow(
      'poly.json has no environment "stagign"; did you mean `staging`?',
    );
  });
});

describe('credentials', () => {
  it('a secret is read again for each attempt', async () => {
    const { url, seen } = await startTarget();
    const root = folderWith({ key: 'first-secret\n' });
    const credentials = [{ ...PAY, from: { file: 'key' }, header: 'X-Api-Key', scheme: null }];
    const perform = performerWith({ root });
    await perform(paying(url, { manifest: { credentials } }));
    writeFileSync(join(root, 'key'), '\ufeffsecond-secret\r\n');
    await perform(paying(url, { manifest: { credentials } }));
    expect(seen.map(({ headers }) => headers['x-api-key'])).toEqual(['first-secret', 'second-secret']);
  });

  it.each([
    [undefined, 'is not set'],
    [' ', 'is empty'],
    ['one\r\nX-Other: two', 'is not one line of ASCII, of up to 8 KiB'],
  ])('with the secret %j nothing is sent, and the set-up is refused by name', async (secret, flaw) => {
    vi.stubEnv('POLY_TEST_PAY_KEY', secret);
    const { url, seen } = await startTarget();
    const lack = `credential pay has no secret: the variable POLY_TEST_PAY_KEY ${flaw}`;
    expect([await performerWith()(paying(url)), seen]).toEqual([{ kind: 'unsent', reason: `the ${lack}` }, []]);
    expect(() => checkSetup(paying(url).build.manifest, { root: '.' })).toThrow(`The ${lack}.`);
    expect(() => checkSetup(attemptAt(url).build.manifest, { root: '.' })).not.toThrow();
  });

  it.each([SECRET, `ey${'J0eXAiOi.'.repeat(800)}`])(
    'an echoed secret is struck out of the result: %#',
    async (secret) => {
      vi.stubEnv('POLY_TEST_PAY_KEY', secret);
      const escaped = [...secret].map((unit) => `\\u00${unit.charCodeAt(0).toString(16)}`).join('');
      const spellings = [secret, secret.replace('/', '\\/'), escaped, encodeURIComponent(secret)];
      const { url, seen } = await startTarget(answering(200, {}, `["${spellings.join('","')}", "née"]`));
      expect(await performerWith()(paying(url))).toEqual({
        kind: 'ok',
        result: [...spellings.map(() => '[secret]'), 'née'],
      });
      expect(seen[0].headers.authorization).toBe(`Bearer ${secret}`);
    },
  );

  it.each(['', 'a', 'ab'])('so is one in base64, after %j', async (before) => {
    vi.stubEnv('POLY_TEST_PAY_KEY', SECRET);
    const { url } = await startTarget(answering(200, {}, `"${btoa(before + SECRET)}"`));
    const result = expect.stringMatching(/^.{0,4}\[secret\].{0,4}$/);
    expect(await performerWith()(paying(url))).toEqual({ kind: 'ok', result });
  });

  it('a reason quotes nothing of the response', async () => {
    const { answer } = await posting((response) => response.writeHead(401, SECRET).end(SECRET));
    const unauthorized = { credentials: [], digest: expect.stringMatching(/^[\da-f]{64}$/) };
    expect(answer).toEqual({ kind: 'refused', reason: 'HTTP 401', unauthorized });
  });
});

describe('a Content in a payload', () => {
  const fields = [{ name: 'text', shape: CONTENT }];
  const effect = {
    params: [
      { name: 'all', shape: { kind: 'map', size: 3, keys: null, entry: CONTENT } },
      { name: 'one', shape: { kind: 'union', name: 'U', constructors: [{ name: 'Mail', fields }], check: null } },
      { name: 'plain', shape: { kind: 'string', check: null } },
    ],
  } as const;
  const data = { all: ['a', 'b', null], one: { Mail: { text: 'a' } }, plain: 'a' };

  it('goes out as its text, or in base64 if it is not text', async () => {
    const bodies = new Map([
      ['a', Buffer.from('né "x"')],
      ['b', Buffer.from([255, 0])],
    ]);
    const { seen } = await posting(answering(200), { effect, data, bodies });
    const sent = { all: ['né "x"', { base64: '/wA=' }, null], one: { Mail: { text: 'né "x"' } }, plain: 'a' };
    expect(JSON.parse(seen[0].body)).toEqual(sent);
  });

  it('stops the request if it was erased', async () => {
    const { answer, seen } = await posting(answering(200), { effect, data });
    expect([answer, seen]).toEqual([{ kind: 'refused', reason: expect.stringContaining('erased') }, []]);
  });
});

describe('a host handler', () => {
  function hosting(handler: HostHandler | undefined, sketch: Sketch = {}) {
    const perform = performerWith({ hostHandlers: new Map(handler && [['payments.refund', handler]]) });
    return perform(attemptAt('', { ...sketch, plan: { targets: [], performer: { kind: 'host' } } }));
  }
  const throwing = (thrown: unknown) => () => Promise.reject(thrown);

  it.each<[HostHandler | undefined, object]>([
    [({ cents }, { key, attempt }) => [cents, key, attempt], { kind: 'ok', result: [40, 'the-key', 1] }],
    [() => {}, { kind: 'ok', result: null }],
    [() => 1n, { kind: 'ok', result: null }],
    [throwing(new Refused('closed\naccount')), { kind: 'refused', reason: 'closed\\u000aaccount' }],
    [throwing(Object.assign(new Error('no'), { name: 'Refused' })), { kind: 'refused', reason: 'no' }],
    [throwing(new TypeError(SECRET)), { kind: 'in-doubt', reason: 'its host handler threw TypeError' }],
    [throwing(null), { kind: 'in-doubt', reason: 'its host handler threw' }],
    [undefined, { kind: 'unsent', reason: expect.stringContaining('handle("payments.refund", …)') }],
  ])('is answered for: %#', async (handler, answer) => {
    expect(await hosting(handler)).toEqual(answer);
  });

  it('is not called once its time has run out', async () => {
    const handler = vi.fn();
    expect((await hosting(handler, { attempt: { maySend: () => false } })).kind).toBe('unsent');
    expect(handler).not.toHaveBeenCalled();
  });
});
