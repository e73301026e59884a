// The walk in docs/upgrade.md, with the page's own fix and report.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { admit } from '@poly-lang/api';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { call, startPayments } from '../../seeds/billing/payments.mjs';
import { startService } from '../../seeds/billing/service.mjs';
import { edit, startAsAlice, withOwnConfiguration } from '../admission/projects.ts';
import { folderWith } from '../cli.ts';
import { onBothStores } from '../run/stores.ts';
import { SECRET, until } from '../serve/project.ts';
import { contentsOf, packageOf, setWritable } from './packages.ts';

withOwnConfiguration();

const PAGE = readFileSync('docs/upgrade.md', 'utf8');
const FIXES = [...PAGE.matchAll(/^```diff\n(.*?)^```$/gms)].map(([, diff]) => diff);
const [, REPORT] = /upgrade --dry-run\n(Would move:\n[^`]*sub_ann.*?)^```$/ms.exec(PAGE);
const THIRTY_DAYS_MS = 30 * 24 * 3600_000;

/** Ids are random, and so is the order that they give. */
const entriesOf = (report) =>
  report
    .replace(/\b[\da-f]{12,}\b/g, 'ID')
    .split('\n\n')
    .map((section) => section.split(/\n(?= {2}ID)/).sort());

async function release(source) {
  expect(await admit(source)).toMatchObject({ admitted: true });
  const made = packageOf(source, { name: 'billing' });
  expect(made).toMatchObject({ status: 0, stderr: '' });
  return made;
}

onBothStores('a second deploy of the billing seed', ({ newStore }) => {
  it('fixes the subscriptions that wait on a timer, and the others finish on a build whose files are gone', async () => {
    const [store, anchor, source] = [await newStore(), folderWith({}), folderWith({})];
    const webhookSecret = 'whsec_test';
    const payments = await startPayments({ secret: SECRET, webhookSecret });
    onTestFinished(payments.close);
    for (const [name, value] of Object.entries({ PAYMENTS_KEY: SECRET, POLY_STORE: store, POLY_ANCHOR: anchor }))
      vi.stubEnv(name, value);
    cpSync('seeds/billing', source, { recursive: true });
    edit(source, 'poly.json', 'http://127.0.0.1:4010', payments.url);
    await startAsAlice();

    async function whileServing({ folder }, more, use) {
      const options = { store, anchor, webhookSecret, environment: 'staging', onNotice() {}, ...more };
      const { rt, url, close } = await startService(folder, options);
      payments.webhookUrl = `${url}/webhook`;
      const get = (key) => rt.get({ machine: 'billing.Subscription', key });
      const reaches = (key, phase) => until(async () => expect((await get(key)).state.phase).toBe(phase));
      const ask = async (method, key, body) =>
        expect((await call(method, `${url}/subscriptions/${key}`, JSON.stringify(body))).status).toBe(200);
      return use({ build: rt.build, get, reaches, ask }).finally(close);
    }

    const first = await release(source);
    const before = await whileServing(first, {}, async ({ get, reaches, ask }) => {
      for (const [key, cents] of Object.entries({ sub_ann: 100, sub_bob: 200, sub_cy: 300, sub_dee: 400 })) {
        payments.unused.set(key, cents);
        await ask('PUT', key, { charge: `ch_${key}` });
      }
      await ask('DELETE', 'sub_cy');
      await reaches('sub_cy', 'Waiting');
      return get('sub_ann');
    });
    expect(before.timers).toMatchObject([{ key: 'period' }]);
    await whileServing(first, { worker: false }, ({ ask }) => ask('DELETE', 'sub_dee'));

    for (const diff of FIXES) edit(source, 'billing.poly', diff.replace(/^\+.*\n|^ /gm, ''), diff.replace(/^./gm, ''));
    const second = await release(source);
    setWritable(first.out, true);
    rmSync(first.out, { recursive: true });

    const untouched = await contentsOf(store);
    const preview = second.command('upgrade', '--dry-run');
    expect(preview).toMatchObject({ status: 0, stderr: '' });
    expect(entriesOf(preview.stdout)).toEqual(entriesOf(REPORT));
    expect(await contentsOf(store)).toEqual(untouched);
    expect(second.command('upgrade').stdout).toMatch(/2 instances moved to build \w+, 2 stayed behind/);

    await whileServing(second, {}, async ({ build, get, reaches, ask }) => {
      expect(build).not.toBe(before.build);
      expect(await get('sub_ann')).toMatchObject({ build, timers: before.timers, state: { lapsed: false } });
      await ask('DELETE', 'sub_bob');
      for (const key of ['sub_bob', 'sub_dee']) await reaches(key, 'Waiting');
      for (const refund of payments.refunds) expect((await payments.confirm(refund)).json).toEqual({ heard: true });
      expect(await get('sub_bob')).toMatchObject({ build, state: { phase: 'Refunded', owed: 200 } });
      for (const key of ['sub_cy', 'sub_dee']) {
        const { build: its, terminal, state } = await get(key);
        expect([its, terminal]).toEqual([before.build, true]);
        expect(state).toEqual({ phase: 'Refunded', charge: `ch_${key}`, heard: 'Succeeded' });
      }
    });
    expect(payments.refunds.map(({ amount }) => amount).sort()).toEqual([200, 300, 400]);

    const database = await openDatabase(source, store);
    await database
      .transaction('shared', (session) => session.run('UPDATE poly_clocks SET ahead = $1', [THIRTY_DAYS_MS]))
      .finally(() => database.close());
    await whileServing(second, {}, async ({ get, reaches }) => {
      await reaches('sub_ann', 'Ended');
      expect((await get('sub_ann')).state.lapsed).toBe(true);
    });
    expect(second.command('ledger', 'verify')).toMatchObject({ status: 0, stderr: '' });
  });
});
