import { verifyLedger } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { withOwnConfiguration } from '../admission/projects.ts';
import { admitted, loaded } from './shop.ts';
import { onBothStores } from './stores.ts';

withOwnConfiguration();

const TALLY = `module tally
service machine Tally {
  state { total: 0..99 = 0 }
  action Add(n: 0..1)
  on Add { require n > 0 && total < 99 else reject "nothing" total' = min(total + n, 99) }
}`;
const machine = 'tally.Tally';

onBothStores('a dispatch by key', ({ newStore }) => {
  it('makes the instance only when asked, and only together with a step', async () => {
    const rt = await loaded(await admitted({ 'tally.poly': TALLY }), { store: newStore(), worker: false });
    const address = { machine, key: '../é\0' };
    const creating = { ...address, create: true };
    for (const [given, action, data, code, words] of [
      [address, 'Add', { n: 1 }, 'not-found', 'No tally.Tally has the key'],
      [creating, 'Add', { n: 'one' }, 'bad-request', 'n'],
      [creating, 'Ad', { n: 1 }, 'bad-request', 'Add'],
      [{ ...creating, machine: 'tally.Taly' }, 'Add', { n: 1 }, 'not-found', 'did you mean `tally.Tally`?'],
      ...[undefined, '', 7].map((key) => [{ ...creating, key }, 'Add', { n: 1 }, 'bad-request', '`key` must be']),
      [{ ...address, craete: true }, 'Add', { n: 1 }, 'bad-request', 'did you mean `create`?'],
      [{ ...address, create: 'false' }, 'Add', { n: 1 }, 'bad-request', '`create: true`'],
    ])
      await expect(rt.dispatch(given, action, data)).rejects.toMatchObject({
        code,
        message: expect.stringContaining(words),
      });
    await expect(rt.get(address)).rejects.toThrow('No tally.Tally has the key');
    expect((await rt.list()).instances).toEqual([]);

    const first = await rt.dispatch(creating, 'Add', { n: 1 }, { actionId: 'a' });
    const { id } = await rt.create(machine, { key: address.key });
    expect(first).toEqual({ id, created: true, seq: 1, stepKind: 'accepted', state: { total: 1 } });
    expect(await rt.dispatch(creating, 'Add', { n: 1 }, { actionId: 'a' })).toEqual({ ...first, created: false });
    expect(await rt.dispatch(id, 'Add', { n: 1 }, { actionId: 'a' })).toMatchObject({ seq: 1 });
    expect(await rt.dispatch(address, 'Add', { n: 0 })).toMatchObject({ id, seq: 2, rejectReason: 'nothing' });
    expect(await rt.get(address)).toMatchObject({ id, key: address.key });
    expect(await rt.waitFor(address, ({ total }) => total === 1)).toMatchObject({ state: { total: 1 } });
    expect((await rt.ledger(address)).map(({ type }) => type)).toEqual(['created', 'step', 'step']);
  });

  it('from runtimes that race makes each instance once, and loses no step', async () => {
    const [dir, store] = [await admitted({ 'tally.poly': TALLY }), newStore()];
    const runtimes = [];
    for (let count = 0; count < 3; count++) runtimes.push(await loaded(dir, { store }));
    for (let round = 0; round < 10; round++) {
      const keys = ['a', 'b', 'c'].map((name) => `${name}${round}`);
      const add = (rt, key, actionId) => rt.dispatch({ machine, key, create: true }, 'Add', { n: 1 }, { actionId });
      const steps = await Promise.all(
        runtimes.flatMap((rt, at) => keys.flatMap((key) => [add(rt, key, 'shared'), add(rt, key, `own ${at}`)])),
      );
      for (const key of keys) {
        const { id, state, seq } = await runtimes[0].get({ machine, key });
        expect([state, seq, steps.filter((step) => step.id === id && step.created).length]).toEqual([
          { total: 4 },
          4,
          1,
        ]);
      }
    }
    await Promise.all(runtimes.map((rt) => rt.close()));
    expect(await verifyLedger(dir, { store, dev: true })).toMatchObject({ verdict: 'CLEAN' });
  });
});
