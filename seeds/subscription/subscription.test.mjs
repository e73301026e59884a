// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

const DAY_MS = 86_400_000;

async function started(t) {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  const { id } = await rt.create('subscriptions.Subscription');
  await rt.dispatch(id, 'Start');
  const start = rt.now();
  return { rt, id, daysOfCharges: () => rt.requests('payments.charge').map(({ at }) => (at - start) / DAY_MS) };
}

test('a card that is declined is tried twice more, and then the subscription ends', async (t) => {
  const { rt, id, daysOfCharges } = await started(t);
  rt.script('payments.charge', 'ok', { status: 402 });
  await rt.advance('365d');
  assert.deepEqual(daysOfCharges(), [14, 44, 47, 53]);
  assert.equal((await rt.get(id)).state.phase, 'Ended');
});

test('a customer who cancels during a charge is not charged again', async (t) => {
  const { rt, id, daysOfCharges } = await started(t);
  rt.script('payments.charge', 'hold');
  await rt.advance('14d');
  await rt.dispatch(id, 'Cancel');
  await rt.reply('payments.charge', 'ok');
  await rt.advance('365d');
  assert.deepEqual(daysOfCharges(), [14]);
  assert.equal((await rt.get(id)).state.phase, 'Ended');
});
