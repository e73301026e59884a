import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { load } from '@poly-lang/api';
import pg from 'pg';
import { expect, it, onTestFinished, vi } from 'vitest';
import { call } from '../../seeds/billing/payments.mjs';
import { SIGNATURE_HEADER, sign } from '../../seeds/billing/signature.mjs';
import { poly, withOwnConfiguration } from '../admission/projects.ts';
import { folderWith } from '../cli.ts';
import { admittedBilling, BILLING, SECRETS, serveBilling, standIn } from './billing.ts';
import { settled } from './shop.ts';
import { onBothStores, onPostgres } from './stores.ts';

withOwnConfiguration();

const machine = 'billing.Subscription';
const HEARD = { status: 200, json: { heard: true } };
const PASSED_OVER = { status: 200, json: { heard: false } };
const HASTY = BILLING.replace('once per charge', '$& retry { attempts 2, base 10ms }');

async function billing(store, program = HASTY) {
  const payments = await standIn();
  return { payments, ...(await serveBilling(await admittedBilling(payments, program), payments, { store })) };
}

const stepsOf = async (rt, key) =>
  (await rt.ledger({ machine, key })).flatMap(({ type, action, rejectReason }) =>
    type === 'step' ? (rejectReason ?? action) : [],
  );

onPostgres('the billing seed', (server) => {
  it("runs on the service's own pool, in a schema", async () => {
    const [pool, payments] = [new pg.Pool({ connectionString: server().createDatabase() }), await standIn()];
    onTestFinished(() => pool.end());
    const { cancel, reach } = await serveBilling(await admittedBilling(payments), payments, {
      store: pool,
      schema: 'billing',
    });
    await cancel('sub_1');
    await reach('sub_1', 'Waiting');
    expect((await pool.query('SELECT machine FROM billing.poly_instances')).rows).toEqual([{ machine }]);
  });
});

onBothStores('the billing seed', ({ newStore }) => {
  it('takes one step for a webhook that comes twice, whatever its key', async () => {
    const { payments, rt, cancel, reach, ask } = await billing(newStore());
    const key = 'sub/é ?&=%';
    await cancel(key);
    await reach(key, 'Waiting');
    const [refund] = payments.refunds;
    expect(await Promise.all([payments.confirm(refund), payments.confirm(refund)])).toEqual([HEARD, HEARD]);
    expect(await payments.confirm(refund, 'refund.failed')).toEqual(PASSED_OVER);
    expect((await ask('DELETE', key)).status).toBe(200);
    expect(await stepsOf(rt, key)).toEqual(['Start', 'Cancel', 'Stopped', 'Replied', 'Webhook', 'terminal']);
    expect([[...payments.stopped], payments.refunds]).toMatchObject([[key], [{ charge: `ch_${key}`, amount: 1200 }]]);
    await reach(key, 'Refunded');
    await settled(rt);
  });

  it('waits for an outcome, and hands on each change once', async () => {
    const { payments, url, cancel, reach } = await billing(newStore());
    await cancel('sub_1');
    const outcome = call('GET', `${url}/subscriptions/sub_1/outcome`);
    await reach('sub_1', 'Waiting');
    const { changes, cursor } = (await call('GET', `${url}/changes`)).json;
    expect(changes.map(({ action }) => action)).toEqual(['Start', 'Cancel', 'Stopped', 'Replied']);
    await payments.confirm(payments.refunds[0]);
    expect(await outcome).toMatchObject({ status: 200, json: { phase: 'Refunded' } });
    expect((await call('GET', `${url}/changes?after=${encodeURIComponent(cursor)}`)).json.changes).toEqual([
      { subscription: 'sub_1', action: 'Webhook', phase: 'Refunded' },
    ]);
    expect((await call('GET', `${url}/changes?after=nonsense`)).status).toBe(400);
    expect((await call('DELETE', `${url}/subscriptions/sub_1/outcome`)).status).toBe(404);
  });

  it('keeps a webhook that comes before the reply, even if every reply is lost', async () => {
    const { payments, rt, cancel, reach, notices } = await billing(newStore());
    for (const [key, type, fate, phase] of [
      ['early', 'refund.succeeded', undefined, 'Refunded'],
      ['bounced', 'refund.failed', undefined, 'NeedsHelp'],
      ['lost', 'refund.succeeded', 'lose', 'Refunded'],
    ]) {
      payments.beforeReply = (refund, { method }) =>
        method === 'POST' && payments.confirm(refund, type).then(() => fate);
      await cancel(key);
      await reach(key, phase);
      expect(await stepsOf(rt, key)).toEqual(['Start', 'Cancel', 'Stopped', 'Webhook', 'Replied']);
    }
    expect([payments.refunds.length, notices.map(({ code }) => code)]).toEqual([3, ['in-doubt']]);
    await settled(rt);
  });

  it('shows a webhook that never comes, sends nothing again, and still takes a late one', async () => {
    const { payments, cancel, reach } = await billing(newStore(), HASTY.replace('after 3d', 'after 50ms'));
    await cancel('quiet');
    await reach('quiet', 'Unconfirmed');
    expect(payments.requests.map(({ method }) => method)).toEqual(['DELETE', 'POST']);
    expect(await payments.confirm(payments.refunds[0])).toEqual(HEARD);
    await reach('quiet', 'Refunded');
  });
});

it('a refund that is refused needs help, and with nothing unused none is sent', async () => {
  const { payments, cancel, reach } = await billing();
  payments.beforeActing = ({ method }) => method === 'POST' && 402;
  await Promise.all([cancel('refused'), cancel('spent', 0)]);
  await Promise.all([reach('refused', 'NeedsHelp'), reach('spent', 'Ended')]);
  expect([payments.requests.length, payments.refunds]).toEqual([3, []]);
});

it('a webhook counts only with a fresh signature of its very bytes, and makes no instance', async () => {
  const { payments, rt, cancel, reach } = await billing();
  await cancel('sub');
  await reach('sub', 'Waiting');
  const body = JSON.stringify({ id: 'evt', type: 'refund.succeeded', data: payments.refunds[0] });
  const post = (header, text = body) =>
    call('POST', payments.webhookUrl, text, header && { [SIGNATURE_HEADER]: header });
  const signed = (text, time) => sign(SECRETS.webhookSecret, text, time);
  const now = Math.floor(Date.now() / 1000);
  const [old, early] = [signed(body, now - 400), signed(body, now + 400)];
  for (const header of [
    undefined,
    sign('other', body),
    signed(`${body} `),
    old,
    early,
    old.replace(/\d+/, now),
    `t=${now},v1=00`,
  ])
    expect((await post(header)).status).toBe(401);
  for (const text of ['null', body.replace('"sub"', '"stranger"'), body.replace('succeeded', 'updated')])
    expect(await post(signed(text), text)).toEqual(PASSED_OVER);
  expect((await rt.list()).instances).toMatchObject([{ seq: 4, state: { phase: 'Waiting' } }]);
  expect(await post(signed(body).replace(',', `,v1=${'0'.repeat(64)},`))).toEqual(HEARD);
});

it('one certificate serves staging and production, and a secret that is changed between attempts is used', async () => {
  const [staging, production] = [await standIn(), await standIn()];
  const dir = await admittedBilling(staging, HASTY.replaceAll('https://payments.example.com', production.url));
  vi.stubEnv('PAYMENTS_KEY', undefined);
  await expect(load(dir, { dev: true, environment: 'production' })).rejects.toThrow(
    'The credential payments has no secret: the variable PAYMENTS_KEY is not set.',
  );
  await expect(load(dir, { dev: true, environment: 'prodution' })).rejects.toThrow('did you mean `production`?');
  for (const [environment, payments] of Object.entries({ staging, production })) {
    const places = { store: join(dir, `.${environment}.db`), anchor: join(dir, `.${environment}`) };
    const { cancel, reach } = await serveBilling(dir, payments, { environment, ...places });
    payments.beforeActing = ({ method }) => {
      if (method !== 'POST' || payments.secret === 'sk_new_1234') return undefined;
      payments.secret = 'sk_new_1234';
      vi.stubEnv('PAYMENTS_KEY', payments.secret);
      return 503;
    };
    await cancel(environment);
    await reach(environment, 'Waiting');
  }
  const chargesOf = ({ refunds, requests }) => [requests.length, ...refunds.map(({ charge }) => charge)];
  expect([staging, production].map(chargesOf)).toEqual([
    [3, 'ch_staging'],
    [3, 'ch_production'],
  ]);
});

it('in a new project that has Poly installed, the demo ends with the count that the README shows', async () => {
  const [cwd, scratch] = [folderWith({ 'package.json': '{ "type": "commonjs" }' }), folderWith({})];
  mkdirSync(join(cwd, 'node_modules/@poly-lang'), { recursive: true });
  symlinkSync(resolve('.'), join(cwd, 'node_modules/@poly-lang/poly'));
  poly(['new', 'shop', '--seed', 'billing'], { cwd });
  const env = { ...process.env, TMPDIR: scratch };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['shop/demo.js'], { cwd, env });
  const [, count] = /```console\n(.*?)```/s.exec(readFileSync('seeds/billing/README.md', 'utf8'));
  expect([stdout.slice(-count.length), stderr]).toEqual([count, '']);
  expect([readdirSync(scratch), readdirSync(join(cwd, 'shop'))]).toEqual([[], readdirSync('seeds/billing')]);
});
