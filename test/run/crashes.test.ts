import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { admit, verifyLedger } from '@poly-lang/api';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BOUNDARIES } from '../../packages/poly-run/src/store/committer.ts';
import { folderWith } from '../cli.ts';
import { SEED } from '../random/settings.ts';
import { auditShop } from './audit.ts';
import { startChild } from './children.ts';
import { admittedShop, changeRows, eventually, loaded, settled, startPayments } from './shop.ts';
import { onBothStores } from './stores.ts';

const KILLS = process.env.POLY_SOAK ? 200 : 5;

/** These are crossed only by an operator's command. */
const OF_COMMANDS = /^(upgrade|reconcile|erase):/;
/** test/gate/crashes.test.ts has these. */
const OF_RECORDS = /^record:/;
/** These wait for a timer of the worker's, so they run beside the others. */
const SLOW = /^(lease|root):/;

onBothStores('crashes', ({ newStore }) => {
  it('a crash at each named boundary loses nothing and repeats nothing', { timeout: 600_000 }, async () => {
    // An attempt has to last for its lease to be renewed.
    const { url, acts } = await startPayments(({ order }) => (order.startsWith('lease') ? sleep(2500) : undefined));
    const [dir, store, anchor, acks] = [await admittedShop({ url }), newStore(), folderWith({}), []];
    const boundaries = BOUNDARIES.filter((name) => !OF_COMMANDS.test(name) && !OF_RECORDS.test(name));
    async function crash(crashAt, place = { store, anchor }, list = acks) {
      const orders = { prefix: `${crashAt}-`, first: 0, count: 3 };
      const { ended } = startChild({ dir, ...place, name: crashAt, orders, callers: 3, crashAt }, list);
      expect(await ended, crashAt).toBe('SIGKILL');
    }
    // A build is stored once, so that boundary comes first. A slow one has its own store, where no other does its work.
    const [first, slow] = [
      boundaries.filter((name) => name.startsWith('build:')),
      boundaries.filter((name) => SLOW.test(name)),
    ];
    const apart = slow.map((name) => ({ name, place: { store: newStore(), anchor: folderWith({}) }, list: [] }));
    const crashedApart = Promise.all(apart.map(({ name, place, list }) => crash(name, place, list)));
    for (const name of new Set([...first, ...boundaries.filter((each) => !slow.includes(each))])) await crash(name);
    await crashedApart;

    const runs = [{ name: '', place: { store, anchor }, list: acks }, ...apart];
    const recovered = await Promise.all(runs.map(({ place }) => loaded(dir, place)));
    for (const rt of recovered) await settled(rt);
    await sleep(2600);
    for (const [at, { name, place, list }] of runs.entries()) {
      const isOwn = ([order]) => (name ? order.startsWith(name) : !SLOW.test(order));
      const outcomes = await auditShop(recovered[at], {
        acks: list,
        acts: new Map([...acts].filter(isOwn)),
        dir,
        ...place,
      });
      expect(outcomes.get('Closed'), name).toBeGreaterThanOrEqual(name ? 2 : 12);
    }
  });

  it("a crash at each boundary of an operator's command leaves it done whole or not at all", async () => {
    const [dir, store, anchor] = [await admittedShop({ url: 'http://127.0.0.1:1' }), newStore(), folderWith({})];
    const first = await loaded(dir, { store, anchor });
    const [{ id }, body] = [await first.create('shop.Clerk'), await first.put('an address', { owner: 'ann' })];
    await first.close();
    await changeRows(dir, store, 'DELETE FROM poly_workers');
    await (await loaded(dir, { store, anchor })).close();
    appendFileSync(`${dir}/shop.poly`, '// A second build.\n');
    await admit(dir, { dev: true });

    const rt = await loaded(dir, { store, worker: false });
    const isDone = {
      upgrade: async () => (await rt.get(id)).build === rt.build,
      reconcile: async () => (await rt.status()).hold === null,
      erase: async () => (await rt.read(body)) === undefined,
    };
    for (const crashAt of BOUNDARIES.filter((name) => OF_COMMANDS.test(name))) {
      expect(await startChild({ dir, store, anchor, crashAt }, []).ended, crashAt).toBe('SIGKILL');
      expect(await isDone[crashAt.split(':')[0]](), crashAt).toBe(crashAt.endsWith('after-commit'));
    }
    expect(await rt.upgrade()).toMatchObject({ moved: [], stayed: [] });
    await (await loaded(dir, { store, anchor })).close();
    expect(await verifyLedger(dir, { dev: true, store, anchor })).toMatchObject({ verdict: 'CLEAN' });
  });

  it(`${KILLS} SIGKILLs at random moments under load lose nothing and repeat nothing`, {
    timeout: 3_000_000,
  }, async () => {
    let count = 0;
    const { url, acts } = await startPayments(() => [undefined, undefined, 503, 'lose', undefined][count++ % 5]);
    const [dir, store, anchor, acks] = [await admittedShop({ url }), newStore(), folderWith({}), []];
    const moments = fc.sample(fc.integer({ min: 0, max: 250 }), { seed: SEED, numRuns: KILLS, unbiased: true });
    for (const [round, ms] of moments.entries()) {
      // Each round asks again for some orders of the last.
      const orders = { prefix: 'order-', first: Math.floor(acks.length * 0.8), count: 1e9 };
      const before = acks.length;
      const { child, ended } = startChild({ dir, store, anchor, name: `round-${round}`, orders, callers: 8 }, acks);
      await eventually(() => acks.length).toBeGreaterThan(before);
      await sleep(ms);
      child.kill('SIGKILL');
      expect(await ended).toBe('SIGKILL');
    }
    const rt = await loaded(dir, { store, anchor });
    await settled(rt);
    const outcomes = await auditShop(rt, { acks, acts, dir, store, anchor });
    expect([outcomes.get('Closed'), outcomes.get('Repeat')].map((seen) => seen > 0)).toEqual([true, true]);
  });
});
