// Faults for real: a full disk, a server that restarts, a paused process, and workers that race.
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { folderWith } from '../cli.ts';
import { auditShop } from './audit.ts';
import { startChild } from './children.ts';
import { admittedShop, eventually, loaded, settled, startPayments } from './shop.ts';
import { onBothStores, onPostgres } from './stores.ts';

const SCALE = process.env.POLY_SOAK ? 10 : 1;

async function stop({ child, ended }) {
  child.kill('SIGTERM');
  expect(await ended).toBe(0);
}

async function recover(run) {
  const rt = await loaded(run.dir, { store: run.store, anchor: run.anchor });
  await settled(rt);
  expect(await rt.status()).toMatchObject({ hold: null });
  return auditShop(rt, run);
}

async function shopOn(store, script) {
  const { url, acts, requests } = await startPayments(script);
  return { dir: await admittedShop({ url }), store, anchor: folderWith({}), acks: [], acts, requests };
}

const placesOf = ({ dir, store, anchor }) => ({ dir, store, anchor });

onBothStores('faults', ({ newStore }) => {
  it('four workers that race on the same orders pay each once', { timeout: 600_000 }, async () => {
    const run = await shopOn(newStore());
    const orders = { prefix: 'order-', first: 0, count: 60 * SCALE, waitForInput: true };
    const workers = [...'abcd'].map((name) => startChild({ ...placesOf(run), name, orders, callers: 6 }, run.acks));
    await eventually(() => workers.every(({ has }) => has('ready'))).toBe(true);
    for (const { child } of workers) child.stdin.write('go');
    await eventually(() => workers.every(({ has }) => has('done'))).toBe(true);
    await Promise.all(workers.map(stop));
    expect(Object.fromEntries(await recover(run))).toEqual({ Closed: orders.count, Repeat: 3 * orders.count });
    expect(run.acts.size).toBe(orders.count);
  });

  it('a worker that is paused in an attempt is overtaken, and its late answer repeats nothing', async () => {
    let paused = false;
    const run = await shopOn(newStore(), async () => {
      if (paused) return;
      paused = first.child.kill('SIGSTOP');
    });
    const first = startChild(
      { ...placesOf(run), name: 'a', orders: { prefix: 'order-', first: 0, count: 1 } },
      run.acks,
    );
    await eventually(() => paused).toBe(true);
    const rt = await loaded(run.dir, { store: run.store, anchor: run.anchor });
    await settled(rt);
    first.child.kill('SIGCONT');
    await stop(first);
    expect(run.requests.map(({ key }) => key)).toEqual([run.requests[0].key, run.requests[0].key]);
    const events = await rt.ledger(run.acks[0].id);
    expect(events.filter(({ type }) => type === 'answer')).toMatchObject([
      { attempt: 1, answer: 'in-doubt' },
      { attempt: 2, answer: 'ok' },
      { attempt: 1, late: true },
    ]);
    expect(Object.fromEntries(await auditShop(rt, run))).toEqual({ Closed: 1 });
  });
});

onPostgres('faults of the server', (server) => {
  it('a restart under load loses nothing, and the workers go on by themselves', { timeout: 600_000 }, async () => {
    const run = await shopOn(server().createDatabase());
    const orders = { prefix: 'order-', first: 0, count: 1e9 };
    const workers = [...'ab'].map((name) => startChild({ ...placesOf(run), name, orders, callers: 4 }, run.acks));
    await eventually(() => workers.every(({ has }) => has('ready'))).toBe(true);
    for (let restarts = 0; restarts < 2 * SCALE; restarts++) {
      await server().restart();
      const before = run.acks.length;
      const going = () => new Set(run.acks.slice(before + 16).map(({ actionId }) => actionId[0])).size;
      await eventually(going).toBe(2);
    }
    await Promise.all(workers.map(stop));
    expect(workers[0].said.find(({ failed }) => failed).failed).toMatch(/^The store postgres:.* failed: /);
    expect((await recover(run)).get('Closed')).toBeGreaterThan(0);
  });
});

describeWith(['unshare', 'mount'], 'a full disk', () => {
  it('fails calls with a clear error, loses nothing, and is got over once there is space', async () => {
    const run = await shopOn(undefined);
    const disk = folderWith({});
    const mounted = ['unshare', '-rm', 'sh', '-c', 'mount -t tmpfs -o size=24m poly "$0" && exec "$@"', disk];
    const orders = { prefix: 'order-', first: 0, count: 1e9 };
    const places = { dir: run.dir, store: join(disk, 'store.db'), anchor: join(disk, 'anchor') };
    const worker = startChild({ ...places, name: 'a', orders, callers: 4 }, run.acks, mounted);
    await eventually(() => run.acks.length).toBeGreaterThan(10);

    const inside = `/proc/${worker.child.pid}/root${disk}`;
    expect(() => writeFileSync(join(inside, 'ballast'), Buffer.alloc(32 * 2 ** 20))).toThrow('ENOSPC');
    await eventually(() => worker.has('failed')).toBe(true);
    expect(worker.said.find(({ failed }) => failed).failed).toMatch(/disk is full\. See that its disk has space/);
    await sleep(1000);
    const before = run.acks.length;
    rmSync(join(inside, 'ballast'));
    await eventually(() => run.acks.length).toBeGreaterThan(before + 10);

    // The disk goes with the process, so it is copied while that stands still.
    worker.child.kill('SIGSTOP');
    await sleep(200);
    const copy = join(folderWith({}), 'disk');
    mkdirSync(copy);
    cpSync(inside, copy, { recursive: true });
    worker.child.kill('SIGKILL');
    await worker.ended;
    const outcomes = await recover({ ...run, store: join(copy, 'store.db'), anchor: join(copy, 'anchor') });
    expect(outcomes.get('Closed')).toBeGreaterThan(10);
  });
});
