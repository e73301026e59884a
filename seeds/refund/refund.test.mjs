// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

async function openDesk(t) {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  const { id } = await rt.create('refunds.Desk');
  const ask = (order, cents) => rt.dispatch(id, 'Ask', { order, cents }, { claims: { id: 'ann' } });
  return { rt, id, ask };
}

test('a refund whose reply is lost is sent again under the same key', async (t) => {
  const { rt, id, ask } = await openDesk(t);
  rt.script('payments.refund', 'lost', 'ok');
  await ask('A-1', 4000);
  await rt.settle();
  await rt.restart();
  await rt.advance('1m');

  const [first, second, ...more] = rt.requests('payments.refund');
  assert.deepEqual([first.json, more], [{ order: 'A-1', cents: 4000 }, []]);
  assert.equal(second.headers['idempotency-key'], first.key);
  assert.equal((await rt.get(id)).state.phase, 'Idle');
});

test('an order that is asked for twice is refunded once', async (t) => {
  const { rt, ask } = await openDesk(t);
  rt.script('payments.refund', 'ok');
  await ask('A-1', 4000);
  await rt.advance('7d');
  assert.equal((await ask('A-1', 4000)).stepKind, 'accepted');
  await rt.settle();
  assert.equal(rt.requests().length, 1);
});

test('a large refund waits for a manager', async (t) => {
  const { rt, id, ask } = await openDesk(t);
  rt.script('payments.refund', 'ok');
  await ask('B-2', 25_000);
  await rt.settle();
  assert.equal(rt.requests().length, 0);

  await rt.dispatch(id, 'Approve', {}, { claims: { id: 'bob', role: 'Manager' } });
  await rt.settle();
  assert.deepEqual(rt.requests()[0].json, { order: 'B-2', cents: 25_000 });
});
