// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

const as = (id, role) => ({ claims: { id, role } });

async function submitted(t) {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  const { id } = await rt.create('approvals.Request');
  await rt.dispatch(id, 'Submit', {}, as('ann', 'Employee'));
  return { rt, id };
}

test('the order goes out only after both signatures', async (t) => {
  const { rt, id } = await submitted(t);
  rt.script('purchasing.order', 'ok');
  await rt.dispatch(id, 'Approve', {}, as('bob', 'Manager'));
  await rt.advance('7d');
  assert.equal(rt.requests().length, 0);

  await rt.dispatch(id, 'Countersign', {}, as('cat', 'Finance'));
  await rt.settle();
  assert.equal(rt.requests('purchasing.order').length, 1);
  assert.equal((await rt.get(id)).state.phase, 'Ordered');
});

test('nobody approves their own request', async (t) => {
  const { rt, id } = await submitted(t);
  const { rejectReason } = await rt.dispatch(id, 'Approve', {}, as('ann', 'Manager'));
  assert.equal(rejectReason, 'own-request');
});
