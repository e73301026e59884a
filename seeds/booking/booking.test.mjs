// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

test('a hold that runs out frees the seat for the other guest', async (t) => {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  const { instances } = await rt.deploy('bookings.last-seat');
  const [slow, quick] = [instances['guests[0]'], instances['guests[1]']];
  const stateOf = async (id) => (await rt.get(id)).state;

  await rt.dispatch(slow, 'Choose');
  await rt.advance('9m');
  assert.deepEqual(await stateOf(instances.seat), { status: 'Held', holder: slow });

  await rt.advance('1m');
  await rt.dispatch(quick, 'Choose');
  await rt.settle();
  await rt.dispatch(slow, 'Confirm');
  await rt.dispatch(quick, 'Confirm');
  await rt.settle();
  assert.equal((await stateOf(slow)).progress, 'TurnedAway');
  assert.equal((await stateOf(quick)).progress, 'Booked');
});
