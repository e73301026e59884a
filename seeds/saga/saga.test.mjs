// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

async function booked(t, outcome) {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  rt.script('payments.charge', outcome);
  const { instances } = await rt.deploy('trips.holiday');
  await rt.dispatch(instances['trips[0]'], 'Book');
  await rt.settle();
  const stateOf = async (name) => (await rt.get(instances[name])).state;
  const [trip, airline, hotel] = await Promise.all(['trips[0]', 'airline', 'hotel'].map(stateOf));
  return { stage: trip.stage, seats: airline.free, rooms: hotel.free };
}

test('a trip that is paid for keeps its seat and its room', async (t) => {
  assert.deepEqual(await booked(t, 'ok'), { stage: 'Booked', seats: 1, rooms: 0 });
});

test('a declined card gives both back', async (t) => {
  assert.deepEqual(await booked(t, { status: 402 }), { stage: 'Cancelled', seats: 2, rooms: 1 });
});
