import fc from 'fast-check';
import { expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { thrown } from '../random/dice.ts';
import { SEED, TIMEOUT_MS, trials } from '../random/settings.ts';
import { auditShop } from './audit.ts';
import { admittedShop, loaded } from './shop.ts';
import { SIMULATED, simulate } from './simulation.ts';
import { onBothStores } from './stores.ts';

const DICE = thrown((dice) => dice);

onBothStores('a simulation', ({ newStore, dialect }) => {
  it('of lost replies, 429 and 5xx, slow targets, clock jumps and paused workers keeps every promise', {
    timeout: TIMEOUT_MS,
  }, async () => {
    const dir = await admittedShop(SIMULATED);
    const met = new Set();
    async function holds(dice) {
      const places = { dir, store: newStore(), anchor: folderWith({}) };
      const { acks, acts, faults, times } = await simulate(dice, places);
      expect(times, "the store's time never goes back").toEqual(times.toSorted((a, b) => a - b));
      const rt = await loaded(dir, { store: places.store, worker: false });
      const outcomes = await auditShop(rt, { acks, acts, ...places });
      for (const each of [...faults.keys(), ...outcomes.keys()]) met.add(each);
    }
    await fc.assert(fc.asyncProperty(DICE, holds), { ...trials(dialect === 'sqlite' ? 15 : 5), endOnFailure: true });
    expect([...met]).toEqual(
      expect.arrayContaining([
        ...['lost reply', 'too many', 'error after acting', 'clock back', 'clock forward', 'paused too long'],
        ...['Closed', 'Declined', 'Unknown', 'Repeat'],
      ]),
    );
  });
});

it('a seed replays, and a target that forgets its keys too soon is caught paying twice', async () => {
  const dir = await admittedShop(SIMULATED);
  async function runs() {
    const results = [];
    for (const dice of fc.sample(DICE, { seed: SEED, numRuns: 3 })) {
      const folder = folderWith({});
      results.push(await simulate(dice, { dir, store: `${folder}/store.db`, anchor: folder, remembersMs: 1000 }));
    }
    return results;
  }
  const first = await runs();
  expect(await runs()).toEqual(first);
  expect(Math.max(...first.flatMap(({ acts }) => [...acts.values()]))).toBeGreaterThan(1);
});
