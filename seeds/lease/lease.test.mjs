// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

async function heldByAnn(t) {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  const { id } = await rt.create('leases.Lease');
  await rt.dispatch(id, 'Acquire', { worker: 'ann', term: 2 });
  const bobAsks = async () => (await rt.dispatch(id, 'Acquire', { worker: 'bob', term: 60 })).stepKind;
  return { rt, id, bobAsks };
}

test('a lease passes on after its term and the grace', async (t) => {
  const { rt, bobAsks } = await heldByAnn(t);
  await rt.advance('6s');
  assert.equal(await bobAsks(), 'rejected');
  await rt.advance('1s');
  assert.equal(await bobAsks(), 'accepted');
});

test('a lease does not pass on during a write', async (t) => {
  const { rt, id, bobAsks } = await heldByAnn(t);
  rt.script('store.write', 'hold');
  await rt.dispatch(id, 'Write', { worker: 'ann' });
  await rt.advance('8s');
  assert.equal(await bobAsks(), 'rejected');

  await rt.reply('store.write', 'ok');
  assert.equal(await bobAsks(), 'accepted');
});
