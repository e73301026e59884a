import { readFileSync, writeFileSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { verifyLedger } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import { settle } from '../../packages/poly-run/src/kernel/outbox.ts';
import { withOwnConfiguration } from '../admission/projects.ts';
import { serveBilling } from '../run/billing.ts';
import { changeRows, eventually } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { billingWith, commandsIn, eventsOf, isRefund, machine, night, refundOf, succeeds } from './night.ts';

withOwnConfiguration();

const reason = 'I asked the payment API';

/** It rejects the news that a refund was refused, and has no property to say so. */
const DEAF = `${billingWith()
  .replace('require phase == Refunding else', 'require phase == Refunding && !refused else')
  .replace(/ {2}\/\/ A subscription is refunded at most once.*/s, '')}}\n`;

/** What format 2 added. */
const TO_FORMAT_1 = [
  ...['accounts', 'monitors', 'feed', 'feed_progress', 'attention'].map((table) => `DROP TABLE poly_${table}`),
  ...['records_subject', 'instances_live'].map((index) => `DROP INDEX poly_${index}`),
  'ALTER TABLE poly_records DROP COLUMN subject',
  'UPDATE poly_store SET format = 1',
];

onBothStores('a bad night', ({ newStore, server }) => {
  it('lists a rejected completion until a person takes note of it, and what a store of format 1 had in doubt', async () => {
    const store = newStore();
    const program = DEAF.replace('budget refunds cost cents', '');
    const { rt, dir, payments, poly, cancel, statusIs, attention, verifies } = await night(store, program);
    payments.beforeActing = async (request) => isRefund(request) && (request.form.charge === 'ch_ann' ? 402 : 503);
    await Promise.all([cancel('ann'), cancel('bob')]);
    await statusIs({ inDoubt: 1, rejectedCompletions: 1 });
    const [ann, listed] = [await refundOf(rt, 'ann'), await attention()];
    expect(listed.items).toMatchObject([
      { what: 'in-doubt', key: 'bob' },
      { what: 'rejected-completion', commands: [expect.stringContaining(`poly resolve ${ann} --did-not-happen`)] },
    ]);
    await rt.close();
    for (const statement of TO_FORMAT_1) await changeRows(dir, store, statement);
    expect(await attention()).toEqual(listed);

    expect((await poly('resolve', ann, '--happened', '--reason', reason)).stderr).toContain('it ended as `failed`');
    expect(await poly('resolve', ann, '--did-not-happen', '--reason', reason)).toMatchObject(succeeds('Resolved'));
    expect(await attention()).toMatchObject({ inDoubt: 1, rejectedCompletions: 0 });
    await verifies();
    await changeRows(dir, store, 'DELETE FROM poly_attention');
    const { findings } = await verifyLedger(dir, { dev: true, store, anchor: join(dir, '.anchor') });
    expect(findings).toMatchObject([{ kind: 'row', message: expect.stringContaining('item for attention') }]);
  });

  it("takes back a person's `--did-not-happen` when the target's `ok` comes late", async () => {
    const store = newStore();
    const { rt, dir, payments, cancel, statusIs, refundAgain, verifies } = await night(store);
    payments.beforeActing = async (request) => isRefund(request) && 503;
    await cancel('ann', 5000);
    await statusIs({ inDoubt: 1 });
    payments.beforeActing = async () => undefined;
    const [id, { id: instance, seq }] = [await refundOf(rt, 'ann'), await rt.get({ machine, key: 'ann' })];
    const operator = await rt.withKey();
    await operator.resolve(id, { happened: false, reason });

    // As a worker does that wakes from a long pause, with the answer in its hand.
    const { kernel, close } = await connect(dir, { dev: true, store, worker: false });
    const late = settle(kernel.context, { intent: { id, instance, attempts: 1 } }, { kind: 'ok', result: null });
    await kernel.context.committer.commit(late).finally(close);
    await statusIs({ inDoubt: 1 });
    expect(await refundAgain('ann2', 'ch_ann', 1)).toMatchObject({ outcome: 'duplicate' });
    expect(await refundAgain('bob', 'ch_bob', 1)).toMatchObject({ reason: 'denied: over-budget:refunds' });
    await expect(operator.resolve(id, { happened: false, reason })).rejects.toThrow('so it happened');
    await expect(operator.retry(id, { reason })).rejects.toThrow('was answered `ok`');
    await operator.resolve(id, { happened: true, reason });
    expect([(await rt.status()).inDoubt, (await rt.get(instance)).seq]).toEqual([0, seq]);
    await verifies();
  });

  it('holds a retry to the grants of its own time', async () => {
    const program = billingWith()
      .replace('opaque ChargeId', 'credential payments: oauth { scopes { refund, stop } }\nopaque ChargeId')
      .replace('once per charge', 'once per charge uses payments { refund }')
      .replace('by nature "http.delete"', 'by nature "http.delete" uses payments { stop }');
    const { rt, payments, cancel, statusIs, refundRequests, verifies } = await night(newStore(), program);
    const operator = await rt.withKey();
    const grant = await operator.grant('payments', ['refund', 'stop'], { expiresIn: '1h' });
    payments.beforeActing = async (request) => isRefund(request) && 503;
    await cancel('ann');
    await statusIs({ inDoubt: 1 });
    await operator.revoke(grant);
    await operator.retry(await refundOf(rt, 'ann'), { reason });
    await statusIs({ inDoubt: 1, intents: 0 });
    expect([await eventsOf(rt, 'ann', 'denied'), refundRequests().length]).toMatchObject([[{ reason: 'no-grant' }], 2]);
    await verifies();
  });

  it('sends nothing from a restored backup until it is reconciled, and then refunds nobody twice', async () => {
    const store = newStore();
    const { rt, dir, payments, ask } = await night(store);
    payments.unused.set('ann', 1200);
    await ask('PUT', 'ann', { charge: 'ch_ann' });
    await rt.close();
    const backup = server ? server().createDatabase(store) : newStore();
    if (!server) await copyFile(store, backup);
    const lost = await serveBilling(dir, payments, { store });
    await lost.ask('DELETE', 'ann');
    await lost.reach('ann', 'Waiting');
    await lost.rt.close();

    const restored = await serveBilling(dir, payments, { store: backup });
    const poly = commandsIn(dir, ['--dev', '--store', backup]);
    await restored.ask('DELETE', 'ann');
    expect(await poly('ls', '--attention')).toMatchObject(succeeds('held until `poly reconcile`'));
    expect(payments.requests).toHaveLength(2);
    const [sent] = /^ *(\{"kind".*\})$/m.exec(readFileSync('docs/operating.md', 'utf8')).slice(1);
    writeFileSync(join(dir, 'sent.jsonl'), `${sent}\n`);
    const flags = ['--anchor', '.anchor', '--sent', 'sent.jsonl', '--reason', 'the disk died'];
    expect(await poly('reconcile', ...flags)).toMatchObject({
      ...succeeds('1 claim filled in'),
      stderr: expect.stringMatching(/about to[\s\S]*1 effect, from sent.jsonl/),
    });
    await eventually(async () => (await eventsOf(restored.rt, 'ann', 'completed'))[1]).toMatchObject({
      outcome: 'duplicate',
    });
    expect(payments.requests.filter(isRefund)).toHaveLength(1);
  });
});
