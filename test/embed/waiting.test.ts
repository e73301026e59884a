import { getEventListeners } from 'node:events';
import { expect, it } from 'vitest';
import { loaded } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { admittedTally, newTally } from './programs.ts';

onBothStores('waitFor', ({ newStore }) => {
  async function start() {
    const [dir, store] = [await admittedTally(), newStore()];
    const [rt, other] = [await loaded(dir, { store, worker: false }), await loaded(dir, { store, worker: false })];
    return { rt, other, id: await newTally(rt) };
  }

  it("sees the present state, and each of another runtime's steps, even within one commit", async () => {
    const { rt, other, id } = await start();
    expect(await rt.waitFor(id, ({ count }) => count === 0, { timeout: 0 })).toEqual({ seq: 0, state: { count: 0 } });

    const seen = [];
    const { signal } = new AbortController();
    const waits = [
      rt.waitFor(id, ({ count }) => count === 2, { signal }),
      rt.waitFor(id, ({ count }) => seen.push(count) === 1205, { timeout: Number.POSITIVE_INFINITY }),
    ];
    await expect.poll(() => seen).toEqual([0]);
    await Promise.all(Array.from({ length: 1210 }, () => other.dispatch(id, 'Add')));
    expect(await Promise.all(waits)).toEqual([
      { seq: 2, state: { count: 2 } },
      { seq: 1204, state: { count: 4 } },
    ]);
    expect(seen).toEqual(Array.from({ length: 1205 }, (_, at) => at % 100));
    expect(getEventListeners(signal, 'abort')).toEqual([]);
    // What came before the call does not count.
    await expect(rt.waitFor(id, ({ count }) => count === 2, { timeout: '20ms' })).rejects.toMatchObject({
      code: 'timeout',
      message: expect.stringContaining('within 20ms. It is at step 1210'),
    });
  });

  it('ends with the reason: a wrong argument, a throw, an abort or a close', async () => {
    const { rt, id } = await start();
    const [never, reason] = [() => false, new Error('enough')];
    const codeOf = (...args) => rt.waitFor(...args).catch(({ code }) => code);
    expect(await Promise.all([codeOf('f'.repeat(32), never), codeOf('\0', never)])).toEqual(['not-found', 'not-found']);
    for (const wrong of [{ timeout: -1 }, { timeout: 'soon' }, { timeout: null }, { timeOut: 1 }, { signal: {} }])
      expect(await codeOf(id, never, wrong)).toBe('bad-request');
    expect([await codeOf(id, 'Paid'), await codeOf(id, async () => false)]).toEqual(['bad-request', 'bad-request']);
    await expect(rt.waitFor(id, ({ missing }) => missing.part)).rejects.toThrow(TypeError);
    await expect(rt.waitFor(id, never, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);

    const control = new AbortController();
    const [aborted, closed] = [
      rt.waitFor(id, never, { signal: control.signal }),
      codeOf(id, never, { timeout: '30d' }),
    ];
    control.abort(reason);
    await expect(aborted).rejects.toBe(reason);
    await rt.close();
    expect([await closed, await codeOf(id, never)]).toEqual(['closed', 'closed']);
  });
});
