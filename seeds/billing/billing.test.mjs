// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

const subscription = { machine: 'billing.Subscription', key: 'sub_1' };

/** A subscription is cancelled after ten days, and the refund's requests meet these outcomes. */
async function cancelled(t, ...outcomes) {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  rt.script('payments.stop', { ok: { proration: { unused_amount: 2000 } } });
  rt.script('payments.refund', ...outcomes);
  await rt.dispatch({ ...subscription, create: true }, 'Start', { payment: 'ch_1' });
  await rt.advance('10d');
  await rt.dispatch(subscription, 'Cancel');
  await rt.settle();
  const webhook = (id) => rt.dispatch(subscription, 'Webhook', { succeeded: true }, { actionId: id });
  return { rt, webhook, phase: async () => (await rt.get(subscription)).state.phase };
}

test('the unused part is refunded, under one key when a reply is lost', async (t) => {
  const { rt, webhook, phase } = await cancelled(t, 'lost', 'ok');
  await rt.restart();
  await rt.advance('1m');
  await webhook('evt_1');
  assert.equal(await phase(), 'Refunded');

  const [stop, refund, again] = rt.requests();
  assert.equal(`${stop.method} ${stop.url}`, 'DELETE https://payments.example.com/v1/subscriptions/sub_1?prorate=true');
  assert.deepEqual(refund.form, { charge: 'ch_1', amount: '2000', 'metadata[subscription]': 'sub_1' });
  assert.equal(refund.headers.authorization, 'Bearer test-secret-payments');
  assert.equal(again.headers['idempotency-key'], refund.key);
});

test('a webhook that comes before the reply is kept', async (t) => {
  const { rt, webhook, phase } = await cancelled(t, 'hold');
  await webhook('evt_1');
  assert.equal(await phase(), 'Refunding');
  await rt.reply('payments.refund', 'ok');
  assert.equal(await phase(), 'Refunded');
});

test('a webhook that comes twice takes one step', async (t) => {
  const { webhook } = await cancelled(t, 'ok');
  const first = await webhook('evt_1');
  assert.deepEqual([first.stepKind, (await webhook('evt_1')).seq], ['accepted', first.seq]);
});

test('a webhook that never comes is noticed after three days', async (t) => {
  const { rt, phase } = await cancelled(t, 'ok');
  await rt.advance('71h');
  assert.equal(await phase(), 'Waiting');
  await rt.advance('1h');
  assert.equal(await phase(), 'Unconfirmed');
});

test('a subscription that nobody cancels ends with its period, and nothing is sent', async (t) => {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  await rt.dispatch({ ...subscription, create: true }, 'Start', { payment: 'ch_1' });
  await rt.advance('719h');
  assert.equal((await rt.get(subscription)).state.phase, 'Active');
  await rt.advance('1h');
  assert.equal((await rt.get(subscription)).state.phase, 'Ended');
  assert.equal((await rt.dispatch(subscription, 'Cancel')).stepKind, 'rejected');
  assert.deepEqual(rt.requests(), []);
});

test('a support agent cancels only within its mandate', async (t) => {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  await rt.mandate('support', [{ kind: 'payments.stop' }, { kind: 'payments.refund', ceilings: { cents: 5000 } }]);
  rt.script('payments.refund', 'ok');
  for (const unused of [5000, 5001]) {
    const own = { ...subscription, key: `sub_${unused}` };
    rt.script('payments.stop', { ok: { proration: { unused_amount: unused } } });
    await rt.dispatch({ ...own, create: true }, 'Start', { payment: `ch_${unused}` });
    await rt.asAgent('support').dispatch(own, 'Cancel');
    await rt.settle();
    assert.equal((await rt.get(own)).state.phase, unused === 5000 ? 'Waiting' : 'NeedsHelp');
  }
  assert.deepEqual(
    rt.requests('payments.refund').map(({ form }) => form.amount),
    ['5000'],
  );
});
