import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { verifyLedger } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { withOwnConfiguration } from '../admission/projects.ts';
import { changeRows, eventually } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { billingWith, eventsOf, isRefund, isRefused, machine, night, refundOf, succeeds } from './night.ts';

withOwnConfiguration();

const reason = 'I asked the payment API';
const WHY = ['--reason', reason];
const failRefunds = async (request) => (isRefund(request) ? 503 : undefined);

onBothStores('repairs', ({ newStore }) => {
  it('lists what is in doubt until it is resolved, which settles its claim and budget and leaves the state', async () => {
    const store = newStore();
    const { rt, payments, poly, cancel, attention, statusIs, refundAgain, verifies, dir } = await night(store);
    payments.beforeActing = failRefunds;
    await cancel('ann', 2000);
    await statusIs({ inDoubt: 1 });
    await cancel('bob', 3000);
    await statusIs({ inDoubt: 2 });
    payments.beforeActing = async () => undefined;
    const [ann, bob] = [await refundOf(rt, 'ann'), await refundOf(rt, 'bob')];
    const before = await rt.get({ machine, key: 'bob' });
    expect(await poly('ls', '--attention')).toMatchObject(succeeds(`poly resolve ${bob} --did-not-happen`));
    expect(await refundAgain('cy', 'ch_cy', 1)).toMatchObject({ reason: 'denied: over-budget:refunds' });

    expect(await poly('resolve', ann, '--happened')).toMatchObject({ stderr: expect.stringContaining('Say why') });
    expect(await poly('resolve', ann.slice(0, 10), '--happened', ...WHY)).toMatchObject(succeeds('kept'));
    expect(await poly('resolve', bob, '--did-not-happen', ...WHY)).toMatchObject(succeeds('released'));
    const operator = await rt.withKey();
    await expect(operator.resolve(bob, { happened: true, reason })).rejects.toThrow('resolved already');
    expect(await attention()).toMatchObject({ inDoubt: 0, items: [] });
    expect(await rt.get({ machine, key: 'bob' })).toMatchObject({ state: before.state, seq: before.seq });
    expect(await refundAgain('ann2', 'ch_ann', 1)).toMatchObject({ outcome: 'duplicate' });
    expect(await refundAgain('bob2', 'ch_bob', 3000)).toMatchObject({ outcome: 'ok' });
    expect(await refundAgain('cy2', 'ch_cy', 1)).toMatchObject({ reason: 'denied: over-budget:refunds' });
    expect(await poly('ledger', 'show', 'Subscription/bob')).toMatchObject(
      succeeds(`did not happen, says dev: ${reason}`),
    );
    expect(await poly('why', ann)).toMatchObject(succeeds(`dev resolved that it happened, noting "${reason}"`));
    await verifies();

    await changeRows(dir, store, 'DELETE FROM poly_records');
    const { findings } = await verifyLedger(dir, { dev: true, store, anchor: join(dir, '.anchor') });
    expect(findings.filter(({ message }) => message.includes('no person signed this `resolved`'))).toHaveLength(2);
  });

  it('retries with the same key, once for each record, and does not tell the machine twice', async () => {
    const { rt, payments, poly, cancel, statusIs, refundRequests, verifies, dir } = await night(newStore());
    payments.beforeReply = async (_, request) => (isRefund(request) ? 'lose' : undefined);
    await cancel('ann');
    await statusIs({ inDoubt: 1 });
    const [intent, { seq }] = [await refundOf(rt, 'ann'), await rt.get({ machine, key: 'ann' })];
    const signed = async (name) => {
      await poly('retry', intent, ...WHY, '--out', name);
      return JSON.parse(readFileSync(join(dir, name), 'utf8'));
    };
    const [first, spare] = await Promise.all([signed('first.json'), signed('spare.json')]);
    await rt.file(first);
    await statusIs({ inDoubt: 1, intents: 0 });
    expect(refundRequests()).toHaveLength(3);
    await expect(rt.file(first)).rejects.toThrow('counts once');
    await expect(rt.file(spare)).rejects.toThrow('attempted again meanwhile');

    payments.beforeReply = async () => undefined;
    expect(await poly('retry', intent, ...WHY)).toMatchObject(succeeds('same key'));
    await statusIs({ inDoubt: 0, intents: 0 });
    expect(new Set(refundRequests().map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
    expect([refundRequests().length, payments.refunds.length]).toEqual([4, 1]);
    expect(await rt.get({ machine, key: 'ann' })).toMatchObject({ seq });
    await expect((await rt.withKey()).retry(intent, { reason })).rejects.toThrow('ended as `ok`');
    await verifies();
  });

  it.each([
    ['is not idempotent', { attempts: 1, idempotence: '' }],
    [
      "past its key's window",
      { attempts: 1, timeout: '1500ms', idempotence: 'idempotent header "Idempotency-Key" window 2s' },
    ],
  ])('refuses a retry that could run twice: %s', async (why, clauses) => {
    const { rt, payments, poly, cancel, statusIs } = await night(newStore(), billingWith(clauses));
    payments.beforeActing = failRefunds;
    await cancel('ann');
    await statusIs({ inDoubt: 1 });
    if (clauses.idempotence) await sleep(1800);
    expect(await poly('retry', await refundOf(rt, 'ann'), ...WHY)).toMatchObject(isRefused(why));
  });

  it('waits for a live attempt, and resolves an open intent by its one completion', async () => {
    const program = billingWith().replace('base 10ms', 'base 10m');
    const { rt, payments, cancel, refundRequests, verifies } = await night(newStore(), program);
    const answers = [];
    payments.beforeActing = (request) => isRefund(request) && new Promise((answer) => answers.push(answer));
    await cancel('ann');
    await eventually(() => answers.length).toBe(1);
    const [intent, operator] = [await refundOf(rt, 'ann'), await rt.withKey()];
    await expect(operator.resolve(intent, { happened: false, reason })).rejects.toThrow('is being attempted');
    await expect(operator.abandon('Subscription/ann', { reason })).rejects.toThrow('is being attempted');
    answers[0](503);
    await eventually(async () => (await eventsOf(rt, 'ann', 'answer')).length).toBe(2);
    await operator.resolve(intent, { happened: false, reason });
    expect(await rt.get({ machine, key: 'ann' })).toMatchObject({ state: { phase: 'NeedsHelp' }, seq: 4, intents: [] });
    expect(refundRequests()).toHaveLength(1);
    await verifies();
  });

  it('lists an idle instance until it is abandoned, which ends its intents and timers and takes no step', async () => {
    const program = billingWith().replace('after 3d -> Overdue', 'after 10ms -> Overdue');
    const { rt, poly, ask, cancel, reach, attention, statusIs, refundAgain, verifies } = await night(
      newStore(),
      program,
    );
    await ask('PUT', 'active', { charge: 'ch_active' });
    await cancel('silent');
    await reach('silent', 'Unconfirmed');
    const { id } = await rt.get({ machine, key: 'silent' });
    expect(await attention()).toMatchObject({ idle: 0 });
    expect(await attention('--idle', '1ms')).toMatchObject({
      items: [{ what: 'idle', key: 'silent', commands: [expect.stringContaining(`poly abandon ${id}`)] }],
    });
    expect(await poly('abandon', id.slice(0, 8), ...WHY)).toMatchObject(succeeds('Abandoned'));

    const operator = await rt.withKey();
    await operator.pause({ kind: 'payments.refund' });
    await cancel('open');
    await reach('open', 'Refunding');
    for (const key of ['open', 'active']) await operator.abandon(`Subscription/${key}`, { reason });
    await operator.resume();
    await statusIs({ intents: 0, timers: 0, inDoubt: 0 });
    expect(await attention('--idle', '1ms')).toMatchObject({ items: [] });
    expect(await rt.get({ machine, key: 'open' })).toMatchObject({ state: { phase: 'Refunding' }, seq: 3 });
    expect(await ask('DELETE', 'active')).toMatchObject({
      status: 409,
      json: { error: expect.stringContaining('abandoned') },
    });
    expect(await refundAgain('again', 'ch_open', 1200)).toMatchObject({ outcome: 'ok' });
    await verifies();
  });
});
