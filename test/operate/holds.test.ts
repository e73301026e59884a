import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { withOwnConfiguration } from '../admission/projects.ts';
import { SECRETS } from '../run/billing.ts';
import { eventually } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { billingWith, eventsOf, isRefund, night, startWorker, succeeds } from './night.ts';

withOwnConfiguration();

onBothStores('holds', ({ newStore }) => {
  it('a pause holds one kind on every worker, uses no attempt, starves no other kind, and is told of', async () => {
    const store = newStore();
    const { rt, dir, payments, poly, cancel, notices, statusIs, refundRequests, verifies } = await night(
      store,
      billingWith({ attempts: 1 }),
    );
    expect(await poly('pause', '--kind', 'payments.refnud')).toMatchObject({
      stderr: expect.stringContaining('payments.refund'),
    });
    expect(await poly('pause', '--kind', 'payments.refund', '--reason', 'audit')).toMatchObject(succeeds('Paused'));
    const other = await startWorker(dir, store);
    // More than a worker takes in one round.
    const keys = Array.from({ length: 140 }, (_, at) => `sub_${at}`);
    await Promise.all(keys.map((key) => cancel(key, 1)));
    await eventually(
      async () => (await rt.list({ limit: 1000 })).instances.filter(({ state }) => state.phase === 'Refunding').length,
    ).toBe(140);
    expect(await poly('ls', '--attention')).toMatchObject(succeeds('payments.refund is paused by dev (audit)'));
    expect(JSON.parse(await other.get('/health'))).toMatchObject({
      status: 'held',
      message: 'payments.refund is paused by a person.',
    });
    expect((await other.get('/metrics')).split('\n')).toEqual(
      expect.arrayContaining([
        'poly_kind_held{kind="payments.refund",cause="paused"} 1',
        'poly_intents_in_doubt 0',
        'poly_completions_rejected 0',
        expect.stringMatching(/^poly_instances_idle \d+$/),
      ]),
    );
    expect(refundRequests()).toEqual([]);

    expect(await poly('resume')).toMatchObject(succeeds('Resumed'));
    await statusIs({ intents: 0, holds: [], inDoubt: 0 });
    expect([refundRequests().length, payments.refunds.length]).toEqual([140, 140]);
    await eventually(() => notices.map(({ code }) => code)).toEqual(['paused', 'resumed']);
    await other.stop();
    await verifies();
  });

  it('a 401 holds its kind, and an effect with one attempt goes when the secret changes, or on a resume', async () => {
    const program = billingWith({ attempts: 1, idempotence: '' });
    const { rt, payments, poly, cancel, reach, notices, statusIs, refundRequests, verifies } = await night(
      newStore(),
      program,
    );
    payments.beforeActing = async (request) => {
      if (isRefund(request)) payments.secret = 'sk_test_second';
    };
    await cancel('ann');
    await statusIs({ holds: [{ kind: 'payments.refund', cause: 'unauthorized' }] });
    expect(await poly('ls', '--attention')).toMatchObject(succeeds('until the secret of payments changes'));
    await sleep(600);
    expect(refundRequests()).toHaveLength(1);
    vi.stubEnv('PAYMENTS_KEY', 'sk_test_mistyped');
    await eventually(() => refundRequests().length).toBe(2);
    await statusIs({ holds: [{ cause: 'unauthorized' }] });
    vi.stubEnv('PAYMENTS_KEY', 'sk_test_second');
    await reach('ann', 'Waiting');

    payments.beforeActing = async (request) => (isRefund(request) ? 401 : undefined);
    await cancel('bob');
    await statusIs({ holds: [{ cause: 'unauthorized' }] });
    payments.beforeActing = async () => undefined;
    expect(await poly('resume', '--kind', 'payments.refund')).toMatchObject(succeeds('Resumed'));
    await reach('bob', 'Waiting');
    const answers = (await eventsOf(rt, 'ann', 'answer')).map(({ answer }) => answer);
    expect([answers, payments.refunds.length]).toEqual([['ok', 'unauthorized', 'unauthorized', 'ok'], 2]);
    expect(notices).toContainEqual(expect.objectContaining({ code: 'unauthorized', level: 'error' }));
    expect(JSON.stringify([notices, await rt.status()])).not.toContain(SECRETS.secret);
    await verifies();
  });

  it("a key's window runs on while its kind is held", async () => {
    const program = billingWith({ timeout: '1s', idempotence: 'idempotent header "Idempotency-Key" window 3s' });
    const { rt, payments, cancel, statusIs, refundRequests } = await night(newStore(), program);
    payments.beforeActing = async (request) => isRefund(request) && (refundRequests().length === 1 ? 503 : 401);
    await cancel('ann');
    await statusIs({ inDoubt: 1, intents: 0 });
    expect((await eventsOf(rt, 'ann', 'completed'))[1]).toMatchObject({ reason: "its key's window has run out" });
  });
});
