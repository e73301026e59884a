import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { admit } from '@poly-lang/api';
import { listen } from '@poly-lang/io/server';
import { createMetrics, createService } from '@poly-lang/serve';
import { unlockKey } from '@poly-lang/trust';
import Ajv from 'ajv/dist/2020.js';
import { expect, it, onTestFinished } from 'vitest';
import { keyPath, readKeyFile } from '../../packages/poly-api/src/admission/key-files.ts';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import { seal, unseal } from '../../packages/poly-trust/src/envelope.ts';
import { call } from '../serve/client.ts';
import { fateOf, withOffice } from './office.ts';

const openOffice = withOffice();
const HOUR = { expiresIn: '1h' };

async function busyOffice() {
  const office = openOffice();
  const running = await office.start();
  const alice = await running.rt.withKey({ key: 'alice' });
  await alice.grant('bank', ['refund'], HOUR);
  await alice.mandate('helper', [{ kind: 'bank.pay', ceilings: { amount: 500 } }], HOUR);
  return { ...office, ...running, alice, helper: await running.rt.withKey({ key: 'helper' }) };
}

/** A token is the caller's name: who a token proves is tested with the server. */
async function serve(dir) {
  const { kernel, close } = await connect(dir, { worker: false });
  const authenticate = async (name) => ({ kind: name === 'alice' ? 'person' : 'agent', name, issuer: null });
  const handle = createService({ kernel, authenticate, metrics: createMetrics(), log() {} });
  const server = await listen({ host: '127.0.0.1', port: 0, handle, onTurnedAway() {} });
  onTestFinished(() => server.close(0).then(() => close()));
  const { json: api } = await call(server.url, 'GET', '/openapi.json');
  const ajv = new Ajv({ allowUnionTypes: true }).addVocabulary(Object.keys(api)).addSchema(api, 'api');
  async function get(token, path, schema) {
    const reply = await call(server.url, 'GET', path, { token });
    if (schema)
      expect(ajv.validate({ $ref: `api#/components/schemas/${schema}` }, reply.json), ajv.errorsText()).toBe(true);
    return reply;
  }
  return { get, post: (token, body) => call(server.url, 'POST', '/v1/records', { token, body }) };
}

it("the library refuses an agent's key for a person's record, and an entry that is not what waits", async () => {
  const { dir, rt, ask, rests, alice, helper } = await busyOffice();
  const { intent } = await ask(200);
  for (const attempt of [
    () => helper.approve(intent),
    () => helper.deny(intent),
    () => helper.grant('bank', ['read'], HOUR),
    () => admit(dir, { key: 'helper' }),
  ])
    await expect(attempt()).rejects.toThrow("is an agent's");
  const [entry] = await rt.inbox();
  await expect(alice.approve({ ...entry, payload: '0'.repeat(64) })).rejects.toThrow('another payload');
  await expect(alice.approve({ ...entry, reason: 'stale' })).rejects.toThrow('not for stale');
  expect(await rt.inbox()).toEqual([entry]);
  await alice.approve(entry);
  expect(fateOf(await rests(intent))).toBe('ok');
});

it('the library names what a record gets wrong', async () => {
  const { alice, helper } = await busyOffice();
  await alice.mandate('helper', ['bank.pay'], HOUR);
  for (const [attempt, message] of [
    [() => alice.grant('bank', ['refund']), 'It must end'],
    [() => alice.grant('bank', ['refund'], { expiresAt: 5 }), 'would have ended already'],
    [() => alice.grant('bank', ['refund'], { expiresIn: Number.POSITIVE_INFINITY }), 'after the year 9999'],
    [() => alice.mandate('helpr', ['bank.pay'], HOUR), 'did you mean `helper`'],
    [() => alice.mandate('alice', ['bank.pay'], HOUR), 'is a person'],
    [() => alice.mandate('helper', [{ kind: 'bank.pay', ceilings: { rail: 1 } }], HOUR), 'is not a number'],
    [() => alice.mandate('helper', [{ kind: 'bank.pay', values: { amount: ['5'] } }], HOUR), 'can never be "5"'],
    [() => helper.mandate('junior'), 'Say which to pass on'],
    [() => alice.approve("%' OR 1=1"), 'no intent'],
  ])
    await expect(attempt()).rejects.toThrow(message);
});

it('over HTTP a record counts only by its signature, for its own project, store, intent and kind', async () => {
  const { dir, poly, rt, ask, rests } = await busyOffice();
  const { get, post } = await serve(dir);
  const [first, second] = [await ask(200), await ask(200)];
  writeFileSync(join(dir, 'seen.json'), (await get('alice', '/v1/inbox', 'Inbox')).text);
  const signed = JSON.parse((await poly(`approve ${first.intent} --seen seen.json --out - --store gone.db`)).stdout);
  expect(await rt.inbox()).toHaveLength(2);

  const { payloadType, payload } = unseal(signed);
  const [alice, helper] = ['alice', 'helper'].map((name) =>
    unlockKey(readKeyFile(keyPath(name)), process.env.POLY_PASSPHRASE),
  );
  const altered = (body) => ({ ...payload, body: { ...payload.body, ...body } });
  const { answer, intent, payload: digest, reason, ...common } = payload.body;
  const grant = { ...payload, body: { ...common, credential: 'bank', scopes: ['read'] } };
  const as = (type) => payloadType.replace('approval', type);
  for (const [envelope, status, message] of [
    [seal(helper, payloadType, payload), 403, "is an agent's"],
    [seal(helper, as('grant'), grant), 403, "is an agent's"],
    [seal(helper, as('acceptance'), payload), 400, 'not a signed record that a store takes'],
    [seal(helper, 'application/vnd.in-toto+json', payload), 400, 'not a signed record that a store takes'],
    [seal(alice, payloadType, { ...payload, project: 'other' }), 403, 'for the project'],
    [seal(alice, payloadType, altered({ store: 'other' })), 403, 'another store'],
    [seal(alice, payloadType, altered({ intent: second.intent })), 409, 'another payload'],
    [{ ...signed, payload: seal(helper, payloadType, altered({ intent: second.intent })).payload }, 403, 'was changed'],
    [{ ...signed, payloadType: as('grant') }, 403, 'was changed'],
  ])
    expect(await post('alice', envelope)).toMatchObject({ status, text: expect.stringContaining(message) });
  expect(await rt.inbox()).toHaveLength(2);
  expect(await post('helper', signed)).toMatchObject({ status: 201, json: { type: 'approval', by: 'alice' } });
  expect(await post('helper', signed)).toMatchObject({ status: 409 });
  expect([await rests(first.intent), await rests(second.intent)].map(({ status }) => status)).toEqual([
    'completed',
    'escalated',
  ]);
});

it('over HTTP an agent sees an outline of its own, and passes on a mandate without the store', async () => {
  const { dir, poly, rt, ask } = await busyOffice();
  const { get, post } = await serve(dir);
  const [own, other] = [await ask(200, rt.asAgent('helper')), await ask(300)];
  const why = (token, { intent }, schema) => get(token, `/v1/intents/${intent}/why`, schema);
  expect((await get('helper', '/v1/inbox', 'Inbox')).json.inbox).toMatchObject([
    { intent: own.intent, message: 'it waits for a person' },
  ]);
  expect((await why('alice', own, 'Explanation')).json).toEqual(own);
  const outline = await why('helper', own, 'Explanation');
  expect(fateOf(outline.json)).toBe('policy:desk.rules.limits/large');
  expect(outline.text).not.toMatch(/A person looks|alice|per day/);
  expect((await why('helper', other)).status).toBe(404);
  expect((await get('', '/v1/inbox')).status).toBe(401);
  expect((await get('', '/metrics')).text).toContain('poly_escalations_waiting 2');
  expect((await get('junior', '/v1/authority')).json).toMatchObject({ grants: [], mandates: [] });

  writeFileSync(join(dir, 'seen.json'), (await get('helper', '/v1/authority', 'Authority')).text);
  const { stdout } = await poly('mandate junior --key helper --ceiling amount=5 --seen seen.json --store gone.db');
  expect(await post('helper', stdout)).toMatchObject({ status: 201, json: { type: 'delegation' } });
  expect(fateOf(await ask(5, rt.asAgent('junior')))).toBe('ok');

  await (await rt.withKey()).mandate('junior', ['bank.pay'], { expiresIn: '1h', note: 'we audit above 90' });
  expect((await get('alice', '/v1/authority')).text).toContain('we audit');
  const told = await get('junior', '/v1/authority', 'Authority');
  expect([told.json.mandates.length, told.text.includes('we audit')]).toEqual([2, false]);
});
