// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

async function cancelled(t, daysLeft) {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  rt.handle('billing.prorate', ({ paid, daysLeft }) => ({ cents: Math.floor((paid * daysLeft) / 366) }));
  rt.script('payments.refund', 'ok');
  const { id } = await rt.create('plans.Plan');
  await rt.dispatch(id, 'Start', { price: 12_000 });
  await rt.dispatch(id, 'Cancel', { daysLeft });
  await rt.settle();
  return { phase: (await rt.get(id)).state.phase, refunds: rt.requests('payments.refund').map(({ json }) => json) };
}

test('the unused days are refunded', async (t) => {
  assert.deepEqual(await cancelled(t, 183), { phase: 'Refunded', refunds: [{ cents: 6000 }] });
});

test('a sum that is not worth sending ends the plan', async (t) => {
  assert.deepEqual(await cancelled(t, 1), { phase: 'Ended', refunds: [] });
});
