// One `poly run`, admitted by a person, with people, an agent and an issuer calling it.
import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { SignJWT } from 'jose';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { call } from './client.ts';
import { makeProject, SECRET, until } from './project.ts';

const ISSUER = 'https://login.example.com';
const issuerKeys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const SETTINGS = {
  callers: { agent: ['mail.Box.Keep'] },
  sources: { inbox: { trusted: true, keys: ['bot'] } },
  issuers: { [ISSUER]: { audience: 'desk', caller: 'person', keys: [issuerKeys.publicKey.export({ format: 'jwk' })] } },
};
const issued = (claims) =>
  new SignJWT({ iss: ISSUER, aud: 'desk', ...claims })
    .setExpirationTime('10m')
    .setProtectedHeader({ alg: 'ES256' })
    .sign(issuerKeys.privateKey);

const endings = [];
const tokens = {};
let [project, server, ada, bot, manager] = [];

beforeAll(async () => {
  project = await makeProject((ending) => endings.push(ending), SETTINGS);
  await project.succeed('init --name ada');
  await project.succeed('keys add bot --agent');
  await project.succeed('admit');
  [server, tokens.ada, tokens.bot, tokens.manager] = await Promise.all([
    project.serve(),
    project.succeed('token'),
    project.succeed('token --key bot'),
    issued({ sub: 'bot', role: 'Manager' }),
  ]);
  [ada, bot, manager] = [tokens.ada, tokens.bot, tokens.manager].map(server.as);
});
afterAll(() => Promise.all(endings.map((ending) => ending())));

const create = async (machine, key) => `/v1/instances/${(await ada.post('/v1/instances', { machine, key })).json.id}`;
const newDesk = () => create('refunds.Desk');
const error = (status, code, words) => ({ status, json: { error: { code, message: expect.stringContaining(words) } } });

it('the log opens with the URL, on loopback, and warns of a kind that only a host program performs', async () => {
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  await until(() =>
    expect(server.log()).toContainEqual(
      expect.objectContaining({ code: 'host-kind', message: expect.stringContaining('mail.file') }),
    ),
  );
});

it("a large refund needs a second person, whose claims are an issuer's, and a rejection is a result", async () => {
  const desk = await newDesk();
  expect((await ada.post(`${desk}/actions/Ask`, { data: { order: 'big', cents: 20_000 } })).json).toMatchObject({
    stepKind: 'accepted',
    state: { phase: 'Review', askedBy: 'ada' },
  });
  expect(await ada.post(`${desk}/actions/Approve`)).toMatchObject({
    status: 200,
    json: { seq: 2, stepKind: 'rejected', rejectReason: 'claims-unverified' },
  });
  expect((await manager.post(`${desk}/actions/Approve`)).json.state).toMatchObject({ approvedBy: 'bot' });
  await until(async () => expect((await ada.get(desk)).json.state.phase).toBe('Idle'));
  expect(project.payments).toMatchObject([
    { data: { order: 'big', cents: 20_000 }, headers: { authorization: `Bearer ${SECRET}` } },
  ]);
  const { events } = (await ada.get(`${desk}/events`)).json;
  expect(events[3]).toMatchObject({ cause: { name: `${ISSUER}#bot` }, claims: { id: 'bot', role: 'Manager' } });
});

it('an actionId, in the body or the header, takes one step', async () => {
  const path = `${await newDesk()}/actions/Ask`;
  const data = { order: 'twice', cents: 20_000 };
  const first = await ada.post(path, { data, actionId: 'r-1' });
  for (const key of ['r-1', '"r-1"'])
    expect((await ada.post(path, { data }, { 'Idempotency-Key': key })).json).toEqual(first.json);
  expect(await ada.post(path, { data: { ...data, cents: 1 }, actionId: 'r-1' })).toMatchObject(
    error(409, 'conflict', 'r-1'),
  );
  expect(await ada.post(path, { data, actionId: 'r-1' }, { 'Idempotency-Key': 'r-2' })).toMatchObject(
    error(400, 'bad-request', 'differ'),
  );
});

const DATA = '{"order":"A","cents":1}';

it.each([
  ['ill-typed data', 'Ask', '{"data":{"order":"A","cents":"1"}}', 400, 'data.cents must be a whole number'],
  ['an unknown action', 'Aks', '{}', 400, 'did you mean `Ask`'],
  ['a completion', 'Settled', '{"data":{"order":"A"}}', 403, 'only the runtime'],
  ['claims', 'Ask', `{"data":${DATA},"claims":{"id":"x"}}`, 400, 'claims come from the token'],
  ['data outside its place', 'Ask', DATA, 400, 'it takes data, actionId'],
  ['a misspelt actionId', 'Ask', `{"data":${DATA},"actionid":"x"}`, 400, 'did you mean `actionId`'],
  ['an actionId in the query', 'Ask?actionId=x', `{"data":${DATA}}`, 400, 'The query has no place'],
  ['a repeated key', 'Ask', '{"data":{"order":"A","cents":1,"cents":2}}', 400, 'twice'],
  ['half a character', 'Ask', '{"data":{"order":"\\ud800","cents":1}}', 400, 'half of a character'],
  ['broken JSON', 'Ask', '{"data":', 400, 'not valid JSON'],
  ['a list', 'Ask', '[]', 400, 'must be a JSON object'],
  ['bytes that are no UTF-8', 'Ask', Buffer.from([0x22, 0xff, 0x22]), 400, 'UTF-8'],
  ['a broken path', '%E0%A4', '{}', 400, 'percent-encoded'],
  ['deep nesting', 'Ask', `{"data":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 400, 'nested more than 64'],
  ['long data', 'Ask', `{"data":{"order":"${'x'.repeat(70_000)}","cents":1}}`, 413, 'over 65,536 characters'],
  ['a huge body', 'Ask', ' '.repeat(4_000_000), 413, 'at most 524,288 bytes'],
])('%s gets a clear 4xx and changes nothing', async (_, action, body, status, words) => {
  const desk = await newDesk();
  expect(await ada.post(`${desk}/actions/${action}`, body)).toMatchObject(error(status, expect.any(String), words));
  expect((await ada.get(`${desk}/events`)).json.events).toMatchObject([{ type: 'created' }]);
});

it.each([
  ['GET', '/nowhere', 404, 'not-found', '/openapi.json'],
  ['GET', '/v1/instances/nobody', 404, 'not-found', 'no instance "nobody"'],
  ['DELETE', '/v1/instances', 405, 'method-not-allowed', 'POST or GET'],
  ['GET', '/v1/instances?limit=ten', 400, 'bad-request', 'whole number'],
  ['GET', '/v1/instances?limit=1001', 400, 'bad-request', 'from 1 to 1000'],
  ['POST', '/v1/instances', 400, 'bad-request', 'needs `machine`'],
])('%s %s is refused', async (method, path, ...refusal) => {
  expect(await call(server.url, method, path, { token: tokens.ada })).toMatchObject(error(...refusal));
});

it('every route under /v1 needs a good token', async () => {
  const { paths } = (await server.as().get('/openapi.json')).json;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    path.startsWith('/v1/')
      ? Object.keys(methods).map((method) => [method.toUpperCase(), path.replace('{id}', '0')])
      : [],
  );
  expect(routes.length).toBeGreaterThan(10);
  for (const token of [undefined, `${tokens.ada.slice(0, -8)}AAAAAAAA`]) {
    for (const [method, path] of routes) {
      expect(await call(server.url, method, path, { token })).toMatchObject({
        ...error(401, 'unauthenticated', 'token'),
        headers: { 'www-authenticate': 'Bearer' },
      });
    }
  }
});

it("an agent reaches only the machines that it has an action of, and neither it nor an issuer's subject lists", async () => {
  const [desk, box] = [await newDesk(), await create('mail.Box')];
  const replies = await Promise.all([
    bot.get(box),
    manager.get(desk),
    bot.get(desk),
    bot.post('/v1/instances', { machine: 'refunds.Desk' }),
    bot.post(`${desk}/actions/Decline`),
    bot.post(`${box}/actions/Ask`, { data: { urgent: true } }),
    ...[bot, manager].flatMap(({ get }) => [get('/v1/instances'), get(`${box}/events`)]),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([200, 200, ...Array(8).fill(403)]);
});

it("a source is named only by its key, and not by a subject of that key's name", async () => {
  expect(await manager.post('/v1/bodies?source=inbox', 'x')).toMatchObject(error(403, 'forbidden', `${ISSUER}#bot`));
  const { id } = (await bot.post('/v1/bodies?source=inbox', Buffer.from([0, 255]))).json;
  const kept = await bot.post(`${await create('mail.Box')}/actions/Keep`, { data: { letter: id } });
  expect(kept.json).toMatchObject({ stepKind: 'accepted', state: { held: id } });
});

it('a dispatch by key makes its instance only when asked, and not for a call that is refused', async () => {
  const [path, key] = ['/v1/machines/refunds.Desk/actions/Decline', '../e\u0301'];
  expect(await ada.post(path, { key })).toMatchObject(error(404, 'not-found', 'No refunds.Desk has the key'));
  expect(await ada.post(path, { create: true })).toMatchObject(error(400, 'bad-request', '`key`'));
  expect(await ada.post(path, { key, create: 'no' })).toMatchObject(error(400, 'bad-request', '`create`'));
  expect(await bot.post(path, { key, create: true })).toMatchObject(error(403, 'forbidden', 'may not create'));
  const idle = (caller) => caller.post('/v1/machines/mail.Box/actions/Idle', { key, create: true });
  expect(await idle(bot)).toMatchObject(error(403, 'forbidden', 'mail.Box.Idle'));
  expect((await idle(ada)).json).toMatchObject({ created: true, seq: 1 });
  const { json } = await ada.post(path, { key, create: true });
  expect([json.created, `/v1/instances/${json.id}`]).toEqual([true, await create('refunds.Desk', key)]);
});

it('pages of instances and of events join up', async () => {
  const desk = await newDesk();
  await Promise.all([newDesk(), newDesk(), ...[1, 2, 3].map(() => ada.post(`${desk}/actions/Decline`))]);
  for (const [path, key] of [
    ['/v1/instances?machine=refunds.Desk&', 'instances'],
    [`${desk}/events?`, 'events'],
  ]) {
    const pages = [(await ada.get(`${path}limit=2`)).json];
    while (pages.at(-1).next !== null) pages.push((await ada.get(`${path}limit=2&after=${pages.at(-1).next}`)).json);
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.flatMap((page) => page[key])).toEqual((await ada.get(path)).json[key]);
  }
});

it('real requests and replies of every operation conform to the OpenAPI description', async () => {
  const description = (await server.as().get('/openapi.json')).json;
  const ajv = new Ajv({ allowUnionTypes: true }).addVocabulary(Object.keys(description)).addSchema(description, 'api');
  const faults = (json, ...place) => {
    const pointer = ['paths', ...place, 'content', 'application/json', 'schema'].map((part) =>
      encodeURIComponent(String(part).replaceAll('/', '~1')),
    );
    return ajv.validate({ $ref: `api#/${pointer.join('/')}` }, json) ? null : ajv.errorsText();
  };
  const untried = new Set(Object.values(description.paths).flatMap(Object.values));
  async function tryOut(method, path, id, body) {
    const operation = description.paths[path][method];
    const { status, json } = await ada[method](path.replace(/\{(id|intent)\}/, id), body);
    if (typeof body === 'object') expect(faults(body, path, method, 'requestBody')).toBeNull();
    if (json) expect(faults(json, path, method, 'responses', status < 400 ? status : 'default')).toBeNull();
    if (status < 400) untried.delete(operation);
    return json;
  }
  const action = (name) => `/v1/instances/{id}/actions/${name}`;
  const make = () => tryOut('post', '/v1/instances', '', { machine: 'refunds.Desk', key: 'described' });
  const [desk, again] = [await make(), await make()];
  expect([desk.created, again]).toEqual([true, { ...desk, created: false }]);
  const { instances } = await tryOut('post', '/v1/deployments', '', { configuration: 'mail.pair', key: 'k' });
  const box = instances['boxes[0]'];
  const letter = (await tryOut('post', '/v1/bodies', '', 'Dear Sir')).id;
  await tryOut('post', action('Keep'), box, { data: { letter } });
  await tryOut('post', action('Ask'), box, { data: { urgent: true }, actionId: 'a' });
  await tryOut('post', action('Idle'), box, {});
  await tryOut('post', action('Ask'), desk.id, { data: { order: 'described', cents: 20_000 } });
  for (const name of ['Approve', 'Decline']) await tryOut('post', action(name), desk.id, {});
  for (const [machine, name, data] of [
    ['mail.Box', 'Keep', { letter }],
    ['mail.Box', 'Ask', { urgent: false }],
    ['mail.Box', 'Idle'],
    ['refunds.Desk', 'Ask', { order: 'by key', cents: 20_000 }],
    ['refunds.Desk', 'Approve'],
    ['refunds.Desk', 'Decline'],
  ])
    await tryOut('post', `/v1/machines/${machine}/actions/${name}`, '', { key: 'by key', create: true, data });
  const view = await tryOut('get', '/v1/instances/{id}', box);
  expect([view.intents.length, view.timers.length]).toEqual([1, 1]);
  for (const path of ['/v1/instances/{id}/events', '/v1/instances', '/v1/caller', '/health', '/metrics'])
    await tryOut('get', path, box);
  await tryOut('get', '/v1/intents/{intent}/why', view.intents[0].id);
  const signed = await project.poly('mandate bot --kind mail.file --for 1h --out -');
  await tryOut('post', '/v1/records', '', JSON.parse(signed.stdout));
  for (const path of ['/v1/inbox', '/v1/authority']) await tryOut('get', path, '');
  expect(await tryOut('get', '/v1/instances/{id}', 'nobody')).toHaveProperty('error');

  expect([...untried]).toEqual([]);
  expect(ajv.validate({ $ref: 'api#/components/schemas/mail.Box.state' }, view.state)).toBe(true);
  expect(faults({ data: { order: 'A', cents: -1 } }, action('Ask'), 'post', 'requestBody')).toContain('must be >= 0');
});

it('in a flood each request is taken once or told to come back, and memory stays level', async () => {
  const desk = await newDesk();
  const agent = new Agent({ keepAlive: true, maxSockets: 400, maxFreeSockets: 400 });
  const flood = async (count, token, path, body) =>
    (
      await Promise.all(Array.from({ length: count }, () => call(server.url, 'POST', path, { token, body, agent })))
    ).map(({ status }) => status);
  const residentBytes = async () =>
    Number(/^process_resident_memory_bytes (\d+)/m.exec((await ada.get('/metrics')).text)[1]);
  const statuses = await flood(600, tokens.ada, `${desk}/actions/Decline`);
  expect(statuses.filter((status) => status !== 200 && status !== 503)).toEqual([]);
  expect((await ada.get(desk)).json.seq).toBe(statuses.filter((status) => status === 200).length);

  const before = await residentBytes();
  const refused = await flood(80, undefined, '/v1/bodies', Buffer.alloc(4 * 2 ** 20));
  expect(new Set(refused)).toEqual(new Set([401]));
  expect((await residentBytes()) - before).toBeLessThan(160 * 2 ** 20);
  agent.destroy();
});

it("metrics count steps and requests, and no label holds a caller's text", async () => {
  const { text } = await server.as().get('/metrics');
  expect(text).toMatch(/^poly_store_up 1$/m);
  expect(text).toMatch(/^poly_steps_total\{action="Settled",origin="completion",kind="accepted"\} 1$/m);
  expect(text).toMatch(/^poly_intents_completed_total\{outcome="ok"\} 1$/m);
  expect(text).toMatch(/^poly_http_requests_total\{method="other",route="other",status="404"\} 1$/m);
  expect(text).not.toMatch(/nowhere|nobody|Aks|DELETE/);
  expect(text.split('\n').filter((line) => !/^(# .*|\w+(\{.*\})? [\d.e-]+|)$/.test(line))).toEqual([]);
});

it('a revoked key is refused at its next use, by the server and by the commands', async () => {
  expect((await bot.get('/v1/caller')).json).toEqual({
    kind: 'agent',
    name: 'bot',
    issuer: null,
    claims: { id: 'bot' },
  });
  await project.succeed('keys revoke bot');
  expect(await bot.get('/v1/caller')).toMatchObject(error(401, 'unauthenticated', 'revoked'));
  for (const result of await Promise.all(
    ['token --key bot', 'create Box --key bot'].map((words) => project.poly(words)),
  ))
    expect(result).toMatchObject({ status: 4, stderr: expect.stringContaining('revoked') });
});

it('no credential is in the log or the store, even one sent in the wrong place', async () => {
  await Promise.all([`/${tokens.ada}`, `/v1/instances/${tokens.ada}`, `/v1/caller?token=${tokens.ada}`].map(ada.get));
  expect(await server.stop('SIGINT')).toEqual({ status: 0, stderr: '' });
  const state = join(project.dir, '.poly');
  const stored = readdirSync(state).flatMap((name) =>
    name.startsWith('store.db') ? readFileSync(join(state, name), 'latin1') : [],
  );
  const kept = [...server.lines, ...stored].join('\n');
  expect([stored.join().includes('"described"'), server.log().at(-1).event]).toEqual([true, 'stopped']);
  for (const secret of [SECRET, ...Object.values(tokens).flatMap((token) => token.split('.'))])
    expect(kept.includes(secret)).toBe(false);
});
