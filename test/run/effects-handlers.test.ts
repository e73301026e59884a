import { monitorEventLoopDelay } from 'node:perf_hooks';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { compileHandler } from '../../packages/poly-api/src/admission/handlers.ts';
import {
  answering,
  attemptAt,
  CONTENT,
  openBench,
  PAY,
  type Respond,
  SECRET,
  type Sketch,
  startTarget,
} from './effects-bench.ts';

const { perform, close } = openBench();
beforeAll(() => void vi.stubEnv('POLY_TEST_PAY_KEY', SECRET));
afterAll(close);

/** `body` is that of the handler, and starts on line 2. */
function handlerAt(url: string, body: string, sketch: Sketch = {}) {
  const text = `const url: string = '${url}'; export default async (data, context) => { const { request } = context;\n${body} }`;
  return attemptAt(url, {
    ...sketch,
    files: { 'refund.js': compileHandler('refund.ts', text) },
    plan: { performer: { kind: 'handler', file: 'refund.js', credentials: ['pay'] }, ...sketch.plan },
  });
}

async function running(body: string, respond?: Respond, sketch?: Sketch) {
  const { url, seen } = await startTarget(respond);
  return { answer: await perform(handlerAt(`${url}/v1`, body, sketch)), seen };
}

const saying = (kind: string, reason: string) => ({ kind, reason: expect.stringContaining(reason) });
const WRITE = 'await request(url, { json: data });';

describe('a handler', () => {
  it('gets its payload and the facts of its attempt, and nothing of the host', async () => {
    const { answer } = await running(`const { key, attempt, intent, instance } = context;
      return [data, key, attempt, intent, instance, typeof process, typeof fetch, typeof require, typeof std];`);
    const result = [{ cents: 40 }, 'the-key', 1, 'the-intent', 'the-instance', ...Array(4).fill('undefined')];
    expect(answer).toEqual({ kind: 'ok', result });
  });

  it('starts afresh at each attempt', async () => {
    const count = async () => (await running('return (Object.prototype.n = ({}.n ?? 0) + 1);')).answer;
    for (let round = 0; round < 6; round++) expect(await count()).toEqual({ kind: 'ok', result: 1 });
  });

  it('reads and writes, and each write carries the key and the credential', async () => {
    const { answer, seen } = await running(
      `const found = await request(url + '/charges', { query: { q: 'a&b' }, headers: { 'X-Version': 2 } });
       const made = await request(url + '/refunds', { form: { charge: found.json.id, note: 'é =', none: undefined } });
       return [made.status, made.headers['x-id'], made.text, made.bytes.length];`,
      answering(201, { 'X-Id': '7' }, '{"id":"ch_é"}'),
    );
    expect(answer).toEqual({ kind: 'ok', result: [201, '7', '{"id":"ch_é"}', 14] });
    const authorization = `Bearer ${SECRET}`;
    expect(seen).toMatchObject([
      { method: 'GET', url: '/v1/charges?q=a%26b', headers: { authorization, 'x-version': '2' } },
      { method: 'POST', body: 'charge=ch_%C3%A9&note=%C3%A9+%3D', headers: { authorization } },
    ]);
    expect(seen.map(({ headers }) => headers['request-key'])).toEqual([undefined, 'the-key']);
  });

  it('is given its attempt back after a 401, unless it has made another write', async () => {
    const respond: Respond = (response, { url }) => response.writeHead(url === '/v1' ? 401 : 200).end();
    const answerOf = async (body: string) => (await running(body, respond)).answer;
    const unauthorized = { credentials: ['pay'], digest: expect.any(String) };
    const turnedAway = { ...saying('refused', 'HTTP 401'), unauthorized };
    expect(await answerOf(WRITE)).toEqual(turnedAway);
    expect(await answerOf('await request(url);')).toEqual(turnedAway);
    expect(await answerOf(`await request(url + '/ok', { json: 1, step: 'first' }); ${WRITE}`)).toEqual({
      ...turnedAway,
      kind: 'in-doubt',
    });
    // It got past the 401, so that is not why it failed.
    expect(
      await answerOf(`await request(url).catch(() => request(url + '/ok')); context.refuse('no such charge');`),
    ).toEqual({ kind: 'refused', reason: 'no such charge' });
  });

  it('never sees a credential, even one that is echoed', async () => {
    const echo: Respond = (response, { headers }) =>
      response.writeHead(200, { echo: headers.authorization }).end(JSON.stringify(headers.authorization));
    const { answer } = await running(
      `const { text, json, headers, bytes } = await request(url);
       return [text, json, headers.echo, String.fromCharCode(...bytes)].map((seen) => [...seen].reverse().join(''));`,
      echo,
    );
    const [bare, inQuotes] = [']terces[ reraeB', '"]terces[ reraeB"'];
    expect(answer).toEqual({ kind: 'ok', result: [inQuotes, bare, bare, inQuotes] });
  });

  it('chooses among several credentials', async () => {
    vi.stubEnv('POLY_TEST_MAIL_KEY', 'the-mail-secret');
    const mail = { name: 'mail', from: { env: 'POLY_TEST_MAIL_KEY' }, header: 'X-Mail', scheme: null };
    const { answer, seen } = await running(
      "for (const credential of ['mail', null, undefined]) await request(url, { credential });",
      undefined,
      {
        manifest: { credentials: [PAY, mail] },
        plan: { performer: { kind: 'handler', file: 'refund.js', credentials: ['pay', 'mail'] } },
      },
    );
    expect(answer).toEqual(saying('unsent', '"pay" or "mail" or null'));
    expect(seen.map(({ headers }) => headers.authorization ?? headers['x-mail'])).toEqual([
      'the-mail-secret',
      undefined,
    ]);
  });

  it('reads the bodies of its payload and its own, and no others', async () => {
    const bodies = new Map(['mine', 'theirs'].map((id) => [id, Buffer.from(`${id} é\0!`)]));
    const { answer } = await running(
      `const { read, readBytes, put } = context;
       const [text, bytes] = [await put((await read(data.mail)).toUpperCase()), await put(Uint8Array.of(9, 255, 0).subarray(1))];
       return [await read(text), [...(await readBytes(bytes))], await read('theirs').catch(({ message }) => message)];`,
      undefined,
      { effect: { params: [{ name: 'mail', shape: CONTENT }] }, data: { mail: 'mine' }, bodies },
    );
    expect(answer).toEqual({ kind: 'ok', result: ['MINE É\0!', [255, 0], expect.stringContaining('of the payload')] });
  });

  it('can read and put a body of the greatest size', async () => {
    const bodies = new Map([['mine', Buffer.alloc(8 * 2 ** 20, 'a')]]);
    const sketch = { effect: { params: [{ name: 'mail', shape: CONTENT }] }, data: { mail: 'mine' }, bodies };
    const { answer } = await running('return context.put(await context.read(data.mail));', undefined, sketch);
    expect([answer, bodies.get('put-2')?.length]).toEqual([{ kind: 'ok', result: 'put-2' }, 8 * 2 ** 20]);
  });

  it('may use `await` at the top of its file', async () => {
    const files = {
      'refund.js': compileHandler('a.js', 'const n = await 7; const f = () => n; export { f as default };'),
    };
    const plan = { targets: [], performer: { kind: 'handler', file: 'refund.js', credentials: [] } } as const;
    expect(await perform(attemptAt('', { files, plan }))).toEqual({ kind: 'ok', result: 7 });
  });

  it('does not wait behind others that wait', async () => {
    const held: (() => void)[] = [];
    const { url } = await startTarget((response) => {
      if (held.push(() => response.end()) === 4) for (const release of held) release();
    });
    const answers = await Promise.all([1, 2, 3, 4].map(() => perform(handlerAt(url, WRITE))));
    expect(answers.map(({ kind }) => kind)).toEqual(['ok', 'ok', 'ok', 'ok']);
  });
});

describe("a handler's attempt is judged by what left", () => {
  const [REFUSE, THROW] = ["context.refuse('too late');", 'null.x;'];
  it.each([
    [REFUSE, 200, 'refused', 'too late', 0],
    [THROW, 200, 'unsent', 'its handler threw at refund.js:2: TypeError', 0],
    ["throw 'oh';", 200, 'unsent', 'its handler threw: "oh"', 0],
    [`await request(url); ${THROW}`, 200, 'unsent', 'TypeError', 1],
    ['await request(url);', 503, 'unsent', 'HTTP 503', 1],
    [WRITE, 402, 'refused', 'HTTP 402', 1],
    [WRITE, 503, 'in-doubt', 'HTTP 503', 1],
    [WRITE + THROW, 200, 'in-doubt', 'TypeError', 1],
    [WRITE + REFUSE, 200, 'in-doubt', 'too late, after a write', 1],
    [`try { ${WRITE} } catch { ${REFUSE} }`, 409, 'in-doubt', 'too late, after a write', 1],
    [
      `try { ${WRITE} } catch (error) { context.refuse('was ' + error.response.status); }`,
      422,
      'refused',
      'was 422',
      1,
    ],
    ['request(url, { json: data });', 200, 'unsent', '`await` each request', 0],
    ['await new Promise(() => {});', 200, 'unsent', 'nothing will settle', 0],
  ])('%s, with HTTP %i, is %s', async (body, status, kind, reason, count) => {
    const { answer, seen } = await running(body, answering(status));
    expect([answer, seen.length]).toEqual([saying(kind, reason), count]);
  });

  it.each([
    ['await request(url);', 'unsent'],
    [WRITE, 'in-doubt'],
  ])('%s, never answered, is %s', async (body, kind) => {
    const { answer } = await running(body, () => {}, { effect: { timeoutMs: 1500 } });
    expect(answer).toEqual(saying(kind, 'no answer in 1500ms'));
  });

  it('a refusal while a write is under way is in doubt', async () => {
    const respond: Respond = (response, { method }) => method === 'GET' && response.end();
    const { answer } = await running(`request(url, { json: data }); await request(url); ${REFUSE}`, respond);
    expect(answer).toEqual(saying('in-doubt', 'after a write'));
  });

  it('a Retry-After is passed on', async () => {
    const { answer } = await running(WRITE, answering(429, { 'retry-after': '3' }));
    expect(answer).toEqual({ kind: 'in-doubt', reason: 'HTTP 429', retryAfterMs: 3000 });
  });

  it('time is asked for again before each request', async () => {
    const { url, seen } = await startTarget();
    const attempt = { maySend: () => seen.length === 0 };
    const answer = await perform(handlerAt(url, `await request(url); ${WRITE}`, { attempt }));
    expect([answer, seen.length]).toEqual([saying('unsent', 'time ran out'), 1]);
  });

  it('a reason is short, and one line', async () => {
    const { answer } = await running("context.refuse('a\\n'.repeat(1e5));");
    expect(answer).toEqual({ kind: 'refused', reason: `${'a\\u000a'.repeat(99)}a…` });
  });
});

describe('a handler gets nowhere', () => {
  it('if it loops, and the service goes on meanwhile', async () => {
    const loops = [
      'for (;;) try { for (;;); } catch {}',
      'for (;;) await 0;',
      "/^(a+)+$/.test('a'.repeat(99) + '!');",
      'Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1);',
      'for (;;) { const end = Date.now() + 300; while (Date.now() < end); await context.put(""); }',
    ];
    const delay = monitorEventLoopDelay();
    delay.enable();
    const runs = await Promise.all(loops.map((loop) => running(loop + WRITE)));
    delay.disable();
    expect(runs).toEqual(loops.map(() => ({ answer: saying('unsent', 'computed for over 2s'), seen: [] })));
    expect(delay.max / 1e6).toBeLessThan(1500);
    expect((await running(WRITE)).answer.kind).toBe('ok');
  });

  it.each([
    'const all = []; for (;;) all.push(new Uint8Array(2 ** 16).fill(1));',
    "const [all, text] = [[], 'x'.repeat(2 ** 15)]; for (;;) all.push({ text: text.slice(1) });",
    'try { new ArrayBuffer(2 ** 26); } catch {}',
  ])('if it eats memory: %s', async (body) => {
    expect(await running(body + WRITE)).toEqual({ answer: saying('unsent', 'over 64 MiB of memory'), seen: [] });
  });

  it('though it may use 48 MiB, at every attempt', async () => {
    for (let round = 0; round < 3; round++)
      expect((await running('globalThis.kept = new Uint8Array(48 * 2 ** 20).fill(1);')).answer.kind).toBe('ok');
  });

  it.each([
    'const f = () => f() + 1; f();',
    "JSON.parse('['.repeat(1e6));",
    "eval('('.repeat(1e6));",
    'let a = []; for (let n = 0; n < 1e5; n++) a = [a]; String(a);',
  ])('if it overflows its stack: %s', async (body) => {
    expect(await running(body + WRITE)).toEqual({ answer: saying('unsent', 'stack'), seen: [] });
  });

  it('if it makes calls without end', async () => {
    const { answer, seen } = await running('for (;;) await request(url);');
    expect([answer, seen.length]).toEqual([saying('unsent', 'over 64 calls'), 64]);
  });

  it('if it imports by a trick', async () => {
    const { answer } = await running('await eval("imp" + "ort(\'node:fs\')");');
    expect(answer).toEqual(saying('unsent', 'could not load module'));
  });

  it('if it reaches for another URL, even where it catches the error', async () => {
    const other = await startTarget();
    const urls = [
      `'${other.url}/v1'`,
      "url + '/../admin'",
      "url + '2'",
      `url.slice(0, -3) + '@${other.url.slice(7)}/v1'`,
    ];
    for (const url of urls) {
      const run = await running(`try { await request(${url}, { json: data }); } catch {} return 1;`);
      expect(run).toEqual({ answer: saying('unsent', "outside the effect's targets"), seen: [] });
    }
    expect(other.seen).toEqual([]);
  });

  it('if its effect has no egress label', async () => {
    const run = await running(WRITE, undefined, { plan: { labels: ['exec'] } });
    expect(run).toEqual({ answer: saying('unsent', 'no `egress:` label'), seen: [] });
  });

  it.each([
    ['await request(url);', 302, 'unsent'],
    ['await request(url);', 303, 'unsent'],
    [WRITE, 307, 'in-doubt'],
  ])('if it is redirected out of its targets: %s with %i', async (body, status, kind) => {
    const other = await startTarget();
    const { answer, seen } = await running(body, answering(status, { location: `${other.url}/v1` }));
    expect([answer, seen.length, other.seen]).toEqual([saying(kind, "out of the effect's targets"), 1, []]);
  });

  it.each([
    ...[
      'Request-Key',
      'REQUEST_KEY',
      ' request-key',
      'Idempotency-Key',
      'x-idempotency-key',
      'Authorization',
      'Cookie',
    ],
    ...['hOsT', 'X-Forwarded-Host', 'X-HTTP-Method-Override', 'Content-Length', 'Transfer-Encoding', 'Range'],
  ])('if it sets the header %j', async (name) => {
    const run = await running(`await request(url, { json: data, headers: { '${name}': 'mine' } });`);
    expect(run).toEqual({ answer: saying('unsent', "not a handler's to set"), seen: [] });
  });

  it.each([
    ["{ headers: { note: 'a\\r\\nRequest-Key: mine' } }", 'not one line of ASCII'],
    ["{ headers: { note: ['a', 'b'] } }", 'is not a string'],
    ["{ method: 'TRACE' }", 'a method other than'],
    ["{ method: 'GET', json: 1 }", 'gave a GET request a body'],
    ['{ body: data }', 'use `json`'],
    ["{ json: 1, body: 'a' }", 'more than one of'],
    ['{ header: {} }', 'did you mean `headers`?'],
    ["{ credential: 'other' }", 'that poly.json lists for it'],
    ["{ json: 1, step: 'try-' + context.attempt }", 'is not a literal'],
    ['{ body: new Uint8Array(2 ** 24 + 1) }', 'over 16 MiB'],
  ])('with the options %s', async (options, reason) => {
    expect(await running(`await request(url, ${options});`)).toEqual({ answer: saying('unsent', reason), seen: [] });
  });
});

describe('several writes', () => {
  const keysOf = ({ seen }: Awaited<ReturnType<typeof running>>) => seen.map(({ headers }) => headers['request-key']);

  it('one may be repeated, and each other has a step and a key of its own', async () => {
    const run = await running(`${WRITE} ${WRITE} await request(url, { method: 'DELETE', step: 'tidy' });`);
    expect([run.answer.kind, keysOf(run)]).toEqual(['ok', ['the-key', 'the-key', 'the-key-tidy']]);
  });

  it('two that differ never share a key', async () => {
    const run = await running(`${WRITE} await request(url, { json: { cents: 41 } });`);
    expect([run.answer, keysOf(run)]).toEqual([saying('in-doubt', 'two different writes'), ['the-key']]);
  });
});

it('closing stops a handler that is running, and starts no other', async () => {
  const bench = openBench();
  const { url } = await startTarget(async (response) => response.end(await bench.close()));
  expect(await bench.perform(handlerAt(url, `${WRITE} for (;;);`))).toMatchObject({ kind: 'in-doubt' });
  expect(await bench.perform(handlerAt(url, WRITE))).toEqual(saying('unsent', 'stopped'));
});
