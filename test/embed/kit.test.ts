import { readdirSync } from 'node:fs';
import { Failure, Refused } from '@poly-lang/poly';
import { loadForTest } from '@poly-lang/poly/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { folderWith } from '../cli.ts';
import { ask, phaseOf, shopSource, startPayments } from '../run/shop.ts';
import { eventsSoFar, newTally, TALLY } from './programs.ts';

const [REFUND, PLACE] = ['payments.refund', 'https://pay.example.com'];
const RETRY = 'attempts 4, base 2s, timeout 10s';

async function kitFor(files, options) {
  const rt = await loadForTest(folderWith(files), options);
  onTestFinished(() => rt.close());
  return rt;
}

const settingsFile = (settings) => ({ 'poly.json': JSON.stringify({ format: 1, project: 'shop', ...settings }) });
const shop = (settings, files, options) =>
  kitFor({ 'shop.poly': shopSource({ url: PLACE, retry: RETRY }), ...settingsFile(settings), ...files }, options);
const secondsOf = (rt, start) => rt.requests().map(({ at }) => (at - start) / 1000);

it('fires retries and timers at their own times, in order', async () => {
  const rt = await shop({}, {}, { now: '2031-05-05T00:00:00Z' });
  const start = Date.UTC(2031, 4, 5);
  rt.script(REFUND, 'lost', 'unsent', { status: 429, headers: { 'Retry-After': '60' } }, 'ok');
  const id = await ask(rt, 'A-1');
  expect(rt.requests()).toEqual([]);
  await rt.advance('5s');
  expect([secondsOf(rt, start), await phaseOf(rt, id)]).toEqual([[0, 2], 'Paying']);
  await rt.advance('7d');
  expect(secondsOf(rt, start)).toEqual([0, 2, 6, 66]);
  expect(new Set(rt.requests().map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
  expect((await eventsSoFar(rt)).at(-1)).toMatchObject({ action: 'Rest', at: start + 66_030 });
  expect(rt.now()).toBe(start + 5000 + 7 * 86_400_000);
});

it.each([
  ['ok', 'Closed', 1],
  [{ ok: { id: 7 } }, 'Closed', 1],
  ['refused', 'Declined', 1],
  ['unsent', 'Declined', 4],
  ['lost', 'Unknown', 4],
  ['hold', 'Unknown', 4],
])('ends %j as %s, over HTTP and in the host program', async (outcome, phase, count) => {
  for (const rt of [await shop(), await shop({ effects: { [REFUND]: { host: true } } })]) {
    rt.script(REFUND, outcome);
    const id = await ask(rt, 'A-1');
    await rt.advance('1h');
    expect([await phaseOf(rt, id), rt.requests(REFUND).length]).toEqual([phase, count]);
  }
});

it('sends nothing for a kind that has no script, says so, and goes on once it has', async () => {
  const payments = await startPayments();
  const rt = await kitFor({ 'shop.poly': shopSource({ url: payments.url }) });
  const id = await ask(rt, 'A-1');
  await expect(rt.advance('1d')).rejects.toThrow(`Nothing answers ${REFUND} (POST ${payments.url}/refunds)`);
  await expect(rt.waitFor(id, () => false)).rejects.toThrow('Nothing answers');
  rt.script(REFUND, 'ok');
  await rt.waitFor(id, ({ phase }) => phase === 'Paid');
  expect([rt.requests().length, payments.requests]).toEqual([1, []]);
});

it('keeps the store, scripts and handlers across a restart, and leaves what was on hold in doubt', async () => {
  const rt = await shop({ effects: { 'payments.wire': { host: true } } });
  rt.script(REFUND, 'hold', 'ok');
  rt.handle('payments.wire', () => Promise.reject(new Refused('no')));
  const { get, dispatch } = rt;
  const id = await ask(rt, 'A-1');
  await rt.settle();
  expect((await get(id)).intents).toMatchObject([{ status: 'attempting', inDoubt: false }]);
  await rt.restart();
  expect((await get(id)).intents).toMatchObject([{ attempts: 1, inDoubt: true }]);
  await expect(rt.reply(REFUND, 'ok')).rejects.toThrow('is on hold');

  const wire = await ask({ ...rt, dispatch }, 'B-2', { byWire: true });
  await rt.advance('1m');
  expect([await phaseOf(rt, id), await phaseOf(rt, wire)]).toEqual(['Closed', 'Declined']);
  expect(rt.requests().map(({ data, attempt }) => [data.order, attempt])).toEqual([
    ['A-1', 1],
    ['B-2', 1],
    ['A-1', 2],
  ]);
});

it('runs a handler for real, in an environment, with a secret that is not the real one', async () => {
  vi.stubEnv('SHOP_KEY', 'the-real-secret');
  onTestFinished(() => vi.unstubAllEnvs());
  const rt = await shop(
    {
      effects: { [REFUND]: { handler: 'refund.js', credentials: ['pay'] } },
      credentials: { pay: { env: 'SHOP_KEY' } },
      environments: { staging: { [PLACE]: 'https://staging.example.com' } },
    },
    {
      'refund.js': `export default async ({ order }, { request }) => {
        const { json } = await request('${PLACE}/refunds/quote', { query: { order } });
        await request('${PLACE}/refunds', { form: { charge: json.charge } });
      };`,
    },
    { environment: 'staging' },
  );
  rt.script(REFUND, ({ method, data }) => (method === 'GET' ? { ok: { charge: `ch ${data.order}` } } : 'hold'));
  const [first, second] = [await ask(rt, 'A&1'), await ask(rt, 'B')];
  await rt.reply(REFUND, { status: 402 });
  const headers = { authorization: 'Bearer test-secret-pay' };
  expect(rt.requests().filter(({ instance }) => instance === first)).toMatchObject([
    { method: 'GET', url: 'https://staging.example.com/refunds/quote?order=A%261', headers },
    { method: 'POST', body: 'charge=ch+A%261', form: { charge: 'ch A&1' }, headers },
  ]);
  rt.script(REFUND, { ok: { charge: 'late' } });
  await rt.advance('1m');
  expect([await phaseOf(rt, first), await phaseOf(rt, second)]).toEqual(['Declined', 'Closed']);
});

it('answers the requests that a handler makes side by side, one by one', async () => {
  const handler = `export default (_, { request }) => Promise.all(['a', 'b'].map((part) => request('${PLACE}/refunds/' + part)));`;
  const rt = await shop({ effects: { [REFUND]: { handler: 'refund.js' } } }, { 'refund.js': handler });
  const id = await ask(rt, 'A-1');
  await expect(rt.settle()).rejects.toThrow('Nothing answers');
  await expect.poll(() => rt.requests().length).toBe(2);
  rt.script(REFUND, 'hold');
  await rt.reply(REFUND, 'ok');
  expect(await phaseOf(rt, id)).toBe('Paying');
  await rt.reply(REFUND, 'ok');
  expect(await phaseOf(rt, id)).toBe('Paid');
});

it('fails the test with what a script throws, and lets a script dispatch before it answers', async () => {
  const rt = await shop();
  const { id: clerk } = await rt.create('shop.Clerk');
  rt.script(
    REFUND,
    ({ json }) => expect(json.order).toBe('another'),
    () => {},
    () => rt.settle(),
    () => rt.dispatch(clerk, 'Note').then(() => 'ok'),
  );
  const id = await ask(rt, 'A-1');
  for (const message of ["expected 'A-1' to be 'another'", 'An outcome of', 'cannot call `settle`'])
    await expect(rt.advance('1m')).rejects.toThrow(message);
  await rt.advance('1m');
  expect([await phaseOf(rt, id), (await rt.get(clerk)).state.notes]).toEqual(['Closed', 1]);
});

it('writes nothing, needs no poly.json, runs a program that has findings, and shares nothing between kits', async () => {
  const home = folderWith({});
  vi.stubEnv('XDG_CONFIG_HOME', home);
  onTestFinished(() => vi.unstubAllEnvs());
  const dir = folderWith({ 'tally.poly': TALLY.replace(/}\s*$/, 'invariant low: count < 1 }') });
  const [one, other] = await Promise.all([loadForTest(dir), loadForTest(dir)]);
  expect((await one.dispatch(await newTally(one), 'Add')).state).toEqual({ count: 1 });
  await one.restart();
  expect([(await one.list()).instances.length, (await other.list()).instances.length]).toEqual([1, 0]);
  await Promise.all([one.close(), other.close()]);
  await expect(one.settle()).rejects.toMatchObject({ code: 'closed' });
  expect([readdirSync(dir), readdirSync(home)]).toEqual([['tally.poly'], []]);
});

it("works under the test runner's own fake timers", async () => {
  const rt = await shop();
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  rt.script(REFUND, 'hold', 'ok');
  const id = await ask(rt, 'A-1');
  await rt.advance('1m');
  expect((await rt.waitFor(id, ({ phase }) => phase === 'Closed')).seq).toBe(3);
});

it('names the mistake in a program, an option or a script', async () => {
  const broken = kitFor({ 'tally.poly': TALLY.replace("count' =", "cuont' =") });
  await expect(broken).rejects.toThrow(/tally\.poly:6.*cuont/s);
  await expect(broken).rejects.toThrow(Failure);
  for (const [options, message] of [
    [{ store: 'a.db' }, 'has no option `store`'],
    [{ now: 'noon' }, '`now` must be'],
    [{ environment: 'live' }, 'no environment "live"'],
    [{ secrets: { pay: 'x' } }, 'no credential `pay`'],
  ])
    await expect(shop({}, {}, options)).rejects.toThrow(message);

  const rt = await shop({ effects: { 'payments.wire': { host: true } } });
  expect(() => rt.script('payments.refnud', 'ok')).toThrow('did you mean `payments.refund`');
  expect(() => rt.requests('refund')).toThrow('no effect of the kind');
  expect(() => rt.script('payments.wire', { status: 200 })).toThrow('has no HTTP status');
  for (const wrong of [[], ['fine'], [['ok']], [{ status: '200' }], [{ status: 200, ok: 1 }], ['ok', null]])
    expect(() => rt.script(REFUND, ...wrong)).toThrow('An outcome of');
  for (const wrong of ['7 days', '7', -1, undefined, Number.POSITIVE_INFINITY])
    await expect(rt.advance(wrong)).rejects.toMatchObject({ code: 'bad-request' });
});

const described = (http) => shop({ effects: { [REFUND]: { http } }, credentials: { bank: { env: 'BANK_KEY' } } });

it('asks again after a status that says the target did not act, and then fails without doubt', async () => {
  const rt = await described({ statuses: { retry: [423, 429] } });
  const start = rt.now();
  rt.script(REFUND, { status: 429, headers: { 'Retry-After': '60' } }, { status: 423 });
  const id = await ask(rt, 'A-1');
  await rt.advance('1h');
  expect([secondsOf(rt, start), await phaseOf(rt, id)]).toEqual([[0, 60, 64, 72], 'Declined']);

  rt.script(REFUND, 'lost', { status: 429 });
  const second = await ask(rt, 'A-2');
  await rt.advance('1h');
  expect(await phaseOf(rt, second)).toBe('Unknown');
});

it('holds a kind at a 401 until a restart brings another secret', async () => {
  const rt = await described({ credential: 'bank' });
  rt.script(REFUND, ({ headers }) => (headers.authorization === 'Bearer the-new-one' ? 'ok' : { status: 401 }));
  const id = await ask(rt, 'A-1');
  await rt.advance('1m');
  await rt.restart();
  await rt.advance('1m');
  expect([await phaseOf(rt, id), rt.requests().length]).toEqual(['Paying', 1]);
  await expect(rt.restart({ secrets: { bnak: 'x' } })).rejects.toThrow('did you mean `bank`');
  await rt.restart({ secrets: { bank: 'the-new-one' } });
  await rt.advance('1s');
  expect([await phaseOf(rt, id), rt.requests().length]).toEqual(['Closed', 2]);
});

it("records every value of a form's list", async () => {
  const rt = await described({ encoding: 'form', body: { 'tags[]': ['a', '{order}'], 'one[]': ['b'], plain: 'c' } });
  rt.script(REFUND, 'ok');
  await ask(rt, 'A-1');
  await rt.settle();
  expect(rt.requests()[0].form).toEqual({ 'tags[]': ['a', 'A-1'], 'one[]': ['b'], plain: 'c' });
});
