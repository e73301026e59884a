// Requests that poly.json describes: what is refused at the build, and what reaches a target.
import { admit, build } from '@poly-lang/api';
import { describe, expect, it } from 'vitest';
import { project, read, statementOf, withOwnConfiguration } from '../admission/projects.ts';
import { answering, attemptAt, performerWith, type Respond, startTarget } from './effects-bench.ts';
import { admitted, eventually, loaded } from './shop.ts';

withOwnConfiguration();

const KEYED = 'class irreversible idempotent header "Request-Key" window 1h';

const program = ({ url = 'https://pay.example.com', clauses = KEYED, target = `"${url}/v1"` } = {}) => `module pay
opaque Order
opaque Receipt
type Line = { sku: Order, count: 0..2 }
service machine Till {
  state { busy: bool = false, receipt: Receipt = none }
  action Ask(order: Order)
  action Done(id: Receipt)
  action Failed()
  effect refund(order: Order, lines: map<0..1, Line>, note: Content) {
    kind "pay.refund" labels { egress:external } ${clauses} targets { egress: ${target} }
    ok(r) -> Done(id: r.receipt) failed -> Failed()
  }
  on Ask {
    require !busy else reject "busy"
    busy' = true
    emit refund(order: order, lines: [{ sku: order, count: 2 }, { sku: none, count: 0 }], note: none)
  }
  on Done { busy' = false receipt' = id }
  on Failed { busy' = false }
}`;

const projectWith = (http, options) =>
  project(program(options), {
    effects: { 'pay.refund': { http } },
    credentials: { bank: { env: 'BANK_KEY', header: 'X-Bank' } },
  });

async function manifestWith(http, options) {
  const root = projectWith(http, options);
  expect(await build(root, { threads: 1 })).toMatchObject({ built: true });
  return JSON.parse(read(root, 'build/manifest.json'));
}

const requestWith = async (http, options) =>
  (await manifestWith(http, options)).machines[0].effects[0].performer.request;

const nature = (method) => ({ clauses: `class irreversible idempotent by nature "http.${method}"` });

describe('the build', () => {
  it('leaves a manifest that describes no request as it was', async () => {
    const { format, machines } = await manifestWith({});
    expect([format, Object.keys(machines[0].effects[0].performer)]).toEqual([1, ['kind', 'url', 'credential']]);
    expect((await manifestWith({ encoding: 'form' })).format).toBe(2);
  });

  it('puts what the URL does not name in the body, or in the query where there is none', async () => {
    const rest = { lines: '{lines}', note: '{note}' };
    const shapeOf = async (...given) => requestWith(...given).then(({ query, body }) => ({ query, body }));
    expect(await shapeOf({ path: '/v1/{order}/{lines.0.count}' })).toEqual({ query: {}, body: rest });
    expect(await shapeOf({ method: 'delete', path: '/v1/{order}' })).toEqual({ query: rest, body: null });
    expect(await shapeOf({ method: 'GET', query: {} }, { clauses: 'class none' })).toEqual({ query: {}, body: null });
    expect(await shapeOf({ method: 'PUT', body: null }, nature('put'))).toEqual({ query: {}, body: null });
  });

  it.each([
    [{ methd: 'PUT' }, 'http.methd is not a setting; did you mean `method`?'],
    [{ method: 'TRACE' }, 'http.method must be GET, HEAD'],
    [{ encoding: 'xml' }, 'http.encoding must be "json" or "form"'],
    [{ path: 'v1/x' }, 'http.path must be all that follows the host'],
    [{ path: '/v1/x?a=1' }, 'A ?query goes under "query"'],
    [{ path: '/v1/{ordr}' }, 'names {ordr}, which the effect `refund` does not have; did you mean `order`?'],
    [{ path: '/v1/{order' }, 'http.path is no template'],
    [{ path: '/v1/{lines}' }, 'puts {lines} in text'],
    [{ path: '/v1/{note}' }, 'puts {note} in text'],
    [{ path: '/refunds/{order}' }, 'the URL must be under https://pay.example.com/v1'],
    [{ path: '/v1{order}' }, "leads outside the effect's targets"],
    [{ path: '//evil.example/v1' }, "leads outside the effect's targets"],
    [{ path: '/v1/%2E%2e/admin' }, 'a segment of its path is `.` or `..`'],
    [{ path: '/v1/{order}' }, 'must be exactly https://a.example/v1', { target: 'exact "https://a.example/v1"' }],
    [{ query: { mode: '{order}' } }, 'query changes what', { target: '"https://a.example/v1?mode=test"' }],
    [{ body: { a: [{ b: '{lines.2}' }] } }, 'http.body.a[0].b names {lines.2}'],
    [{ body: { a: '{@key}' } }, '@instanceKey'],
    [{ body: { '{order}': 1 } }, 'Only a value can be a template'],
    [{ body: { id: 2 ** 60 } }, 'http.body.id is too large a number'],
    [{ body: JSON.parse(`${'['.repeat(99)}${']'.repeat(99)}`) }, 'is nested over 16 deep'],
    [{ body: '{order}', encoding: 'form' }, 'http.body must be an object'],
    [{ method: 'GET', body: {} }, 'Put its fields under "query"', { clauses: 'class none' }],
    [{ result: { reciept: 'id' } }, 'is a field that no `ok(r)` reads; did you mean `receipt`?'],
    [{ result: { receipt: '{id}' } }, 'http.result.receipt must be a place in the response'],
    [{ headers: { Version: 2 } }, 'http.headers.Version must be one line of text, in quotes'],
    [{ headers: { A: 'x\r\nB: y' } }, 'must be one line'],
    [{ headers: { 'A: b': 'x' } }, 'must be one line of ASCII'],
    [{ statuses: { retry: [503] } }, 'cannot list 503: a proxy may send it'],
    [{ statuses: { retry: [202] } }, 'cannot list 202: it says that the target acted'],
    [{ statuses: { retry: [401] } }, 'cannot list 401'],
    [{ statuses: { refused: [429], retry: [429] } }, 'lists 429 twice'],
    [{ headers: { A: 'x', a: 'y' } }, 'is given twice'],
    // From here on, each would let a target act twice, or an attempt with no answer count as failed.
    ...['request_key', 'Idempotency-Key', 'X-HTTP-Method-Override', 'x-bank', 'Authorization', 'Host'].map((name) => [
      { headers: { [name]: 'x' } },
      "is the runtime's to set",
    ]),
    [{ method: 'GET' }, 'a read, which carries no idempotency key, but the effect `refund` is irreversible'],
    [{ method: 'HEAD' }, 'carries no idempotency key', { clauses: 'class irreversible retry { attempts 1 }' }],
    [{ method: 'PATCH' }, 'sends a PATCH, but the effect `refund` is retried because it is a PUT', nature('put')],
    [{ method: 'POST' }, 'Write "method": "DELETE"', nature('delete')],
    ...[408, 500, 503, 504].map((status) => [{ statuses: { refused: [status] } }, 'so it is no answer']),
    [{ statuses: { refused: [202] } }, 'it says that the target acted'],
    [{ statuses: { refused: [302] } }, 'a redirect'],
    [{ statuses: { refused: ['4xx'] } }, 'http.statuses.refused[0] must be one HTTP status'],
    [{ statuses: { ok: [429] } }, 'the request was not looked at'],
    [{ statuses: { ok: [404], refused: [404] } }, 'lists 404 twice'],
  ])('refuses %j', async (http, message, options = {}) => {
    const refused = expect(build(projectWith(http, options), { threads: 1 })).rejects;
    await refused.toThrow(message);
    await refused.toThrow('poly.json: effects["pay.refund"].http');
  });
});

it('a payment API gets its own names, and the machine gets the field of the reply that it reads', async () => {
  const { url, seen } = await startTarget(answering(409, {}, '{ "receipt": "no", "data": [{ "id": "re_1" }] }'));
  const http = {
    method: 'PATCH',
    path: '/v1/orders/{order}/refunds',
    query: { 'expand[]': ['a', 'b'] },
    encoding: 'form',
    headers: { 'Api-Version': '2', 'X-For': '{@machine} {@instanceKey}' },
    body: { items: '{lines}', why: '{{{order}}}', metadata: { key: '{@instanceKey}', id: '{@instance}' } },
    result: { receipt: 'data.0.id' },
    statuses: { ok: [409] },
  };
  const settings = { format: 1, project: 'pay', effects: { 'pay.refund': { http } } };
  const dir = await admitted({ 'pay.poly': program({ url }), 'poly.json': JSON.stringify(settings) });
  const rt = await loaded(dir);
  const { id } = await rt.dispatch({ machine: 'pay.Till', key: 'till 1', create: true }, 'Ask', { order: 'A/1' });
  await eventually(async () => (await rt.get(id)).state).toEqual({ busy: false, receipt: 're_1' });
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    'api-version': '2',
    'x-for': 'pay.Till till 1',
  };
  expect(seen).toMatchObject([
    { method: 'PATCH', url: '/v1/orders/A%2F1/refunds?expand%5B%5D=a&expand%5B%5D=b', headers },
  ]);
  expect(seen[0].headers['request-key']).toMatch(/^\w{32}$/);
  expect([...new URLSearchParams(seen[0].body)]).toEqual([
    ['items[0][sku]', 'A/1'],
    ['items[0][count]', '2'],
    ['items[1][count]', '0'],
    ['why', '{A/1}'],
    ['metadata[key]', 'till 1'],
    ['metadata[id]', id],
  ]);
  expect(statementOf(dir).predicate.assumptions).toContainEqual(
    expect.objectContaining({
      kind: 'status',
      message: 'the target of "pay.refund" answers HTTP 409 only when it is done',
    }),
  );
});

it.each([
  ['put', {}, { method: 'PUT', query: {}, body: { order: '{order}' } }],
  ['put', { path: '/v1/{order}' }, { method: 'PUT', body: { lines: '{lines}' } }],
  ['delete', {}, { method: 'DELETE', query: { order: '{order}' }, body: null }],
])('gives an effect that is a %s by nature that method, with the entry %j', async (method, http, request) => {
  expect(await requestWith(http, nature(method))).toMatchObject(request);
});

it('sends a PUT by nature as a PUT, though poly.json says nothing of it', async () => {
  const { url, seen } = await startTarget(answering(200, {}, '{"receipt":"r1"}'));
  const rt = await loaded(await admitted({ 'pay.poly': program({ url, ...nature('put') }) }));
  const { id } = await rt.create('pay.Till');
  await rt.dispatch(id, 'Ask', { order: 'A' });
  await rt.waitFor(id, ({ receipt }) => receipt === 'r1');
  expect(seen).toMatchObject([{ method: 'PUT', url: '/v1', headers: { 'content-type': 'application/json' } }]);
  expect(JSON.parse(seen[0].body)).toMatchObject({ order: 'A', note: null });
});

it('certifies what a status is taken to mean', async () => {
  const put = projectWith({ statuses: { retry: [429] } }, nature('put'));
  expect((await admit(put, { dev: true, threads: 1 })).notes).toEqual([]);
  expect(statementOf(put).predicate.assumptions).toMatchObject([
    { kind: 'K18' },
    { kind: 'status', message: expect.stringContaining('HTTP 429 only when it has not acted') },
  ]);
});

async function sending(value, changes, respond?: Respond) {
  const { url, seen } = await startTarget(respond);
  const statuses = { ok: [], refused: [], inDoubt: [], ...changes.statuses };
  const blank = { method: 'POST', path: null, query: {}, headers: {}, encoding: 'json', body: null, result: {} };
  const attempt = attemptAt(`${url}/v1`, {
    plan: {
      performer: { kind: 'http', url: `${url}/v1`, credential: null, request: { ...blank, ...changes, statuses } },
    },
    effect: { params: [{ name: 'x', shape: { kind: 'string', check: null } }] },
    data: { x: value },
  });
  return { answer: await performerWith()(attempt), seen };
}

describe('a value', () => {
  it.each(['a/b', 'a?b=c&d#e', '100%', '%2F', 'a\r\nHost: b', ' é 😀 ', '{x}', '..a', 'a\\b;c+\0', '//evil.example'])(
    '%j stays text in a path, a query, a header and a form',
    async (value) => {
      const request = { path: '/v1/{x}/end', query: { q: '{x}' }, headers: { 'X-For': '{x}' } };
      const { seen } = await sending(value, { ...request, encoding: 'form', body: { f: '{x}' } });
      const [path, query] = seen[0].url.split('?');
      expect(path.split('/').map(decodeURIComponent)).toEqual(['', 'v1', value, 'end']);
      expect([...new URLSearchParams(query), ...new URLSearchParams(seen[0].body)].flat()).toEqual([
        'q',
        value,
        'f',
        value,
      ]);
      expect(decodeURIComponent(seen[0].headers['x-for'])).toBe(value);
    },
  );

  it.each([
    ...['..', '.', '', null, '../admin', 'a/../../b', '%2e%2e', '..;', '\ud800'].map((value) => [
      value,
      { path: '/v1/a/{x}/b' },
    ]),
    ['.', { path: '/v1/a/{x}{x}' }],
    ['', { headers: { 'X-Account': '{x}' } }],
    [null, { body: { a: 'for {x}' } }],
  ])('%j is not sent in %j', async (value, request) => {
    const { answer, seen } = await sending(value, request);
    expect([answer, seen]).toEqual([{ kind: 'refused', reason: expect.stringMatching(/^it was not sent: /) }, []]);
  });

  it('keeps its type in JSON, and a GET has no body and no key', async () => {
    const { seen } = await sending(null, { method: 'DELETE', body: [{ a: '{x}', b: 1.5, c: '{@idempotencyKey}' }] });
    expect(JSON.parse(seen[0].body)).toEqual([{ a: null, b: 1.5, c: 'the-key' }]);
    const [got] = (await sending('a', { method: 'GET', query: { find: { x: '{x}' } } })).seen;
    expect([got.url, got.body, got.headers['request-key']]).toEqual(['/v1?find%5Bx%5D=a', '', undefined]);
  });
});

describe('an answer', () => {
  const statuses = { ok: [404], refused: [409], inDoubt: [202, 400] };
  it.each([
    [404, 'ok'],
    [409, 'refused'],
    [202, 'in-doubt'],
    [400, 'in-doubt'],
    [200, 'ok'],
    [402, 'refused'],
    [429, 'in-doubt'],
    [500, 'in-doubt'],
  ])('of %i is %s, as listed or by default', async (status, kind) => {
    expect((await sending('a', { statuses }, answering(status))).answer.kind).toBe(kind);
  });

  it('that never comes is in doubt, whatever is listed', async () => {
    expect((await sending('a', { statuses }, (response) => response.destroy())).answer.kind).toBe('in-doubt');
  });

  it('that lacks a named field does not fall back on another of its name', async () => {
    const result = { id: ['refund', 'id'], size: ['list', 'length'], dotted: ['a.b'] };
    const { answer } = await sending('a', { result }, answering(200, {}, '{ "id": 1, "list": [], "a.b": 2 }'));
    expect(answer).toEqual({ kind: 'ok', result: { list: [], 'a.b': 2, dotted: 2 } });
  });
});
