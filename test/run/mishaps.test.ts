// What the kernel does where two troubles meet: a restore and a dead worker, a slow store and a short lease.
import { once } from 'node:events';
import { copyFileSync, writeFileSync } from 'node:fs';
import { connect as connectTo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { accept, admit, verifyLedger } from '@poly-lang/api';
import { expect, it, onTestFinished } from 'vitest';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { folderWith, poly } from '../cli.ts';
import {
  admitted,
  admittedShop,
  ask,
  changeRows,
  eventually,
  loaded,
  phaseOf,
  settled,
  shopSource,
  startPayments,
} from './shop.ts';
import { onBothStores, onPostgres } from './stores.ts';

const newFile = () => join(folderWith({}), 'store.db');

const inParts = (options) =>
  shopSource(options)
    .replace('effect refund(order: OrderId)', 'effect refund(order: OrderId, part: 0..1)')
    .replace('emit refund(order: order)', 'emit refund(order: order, part: 0)');

function copyOf(store) {
  const copy = newFile();
  copyFileSync(store, copy);
  return copy;
}

async function shop({ script = undefined, source = shopSource, ...options } = {}) {
  const payments = await startPayments(script);
  const dir = await admitted({ 'shop.poly': source({ ...payments, ...options }) });
  return { ...payments, dir, store: newFile(), anchor: folderWith({}) };
}

async function outcomeOf(rt, order, options = {}) {
  const id = await ask(rt, order, options);
  await settled(rt);
  return phaseOf(rt, id);
}

function reconcile({ dir, anchor }, store, list = []) {
  const sent = join(folderWith({}), 'sent.jsonl');
  writeFileSync(sent, list.map((data) => JSON.stringify({ kind: 'payments.refund', data })).join('\n'));
  const flags = ['--dev', '--store', store, '--anchor', anchor, '--reason', 'disk died', '--sent', sent];
  expect(poly(['reconcile', dir, ...flags])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Reconciled'),
  });
}

async function readmit(dir, source) {
  writeFileSync(join(dir, 'shop.poly'), source);
  const { objections } = await admit(dir, { dev: true });
  await accept(dir, { dev: true, ids: objections.map(({ id }) => id), reason: 'the rule has changed' });
  expect(await admit(dir, { dev: true })).toMatchObject({ admitted: true });
}

async function expectClean(rt, { dir, anchor }, store) {
  await rt.close();
  expect(await verifyLedger(dir, { dev: true, store, anchor })).toMatchObject({ verdict: 'CLEAN' });
}

/** Gives a backup from before `history`. */
async function backupBefore({ dir, store, anchor }, history, prepare = async (_rt) => {}) {
  const idle = await loaded(dir, { store, worker: false });
  await prepare(idle);
  await idle.close();
  const backup = copyOf(store);
  const rt = await loaded(dir, { store, anchor });
  await history(rt);
  await settled(rt);
  await rt.close();
  return backup;
}

it('an order that is listed as sent is not sent by the request that was repeated during the hold', async () => {
  const at = await shop();
  const backup = await backupBefore(at, (rt) => ask(rt, 'A'));
  const rt = await loaded(at.dir, { store: backup, anchor: at.anchor });
  const id = await ask(rt, 'A');
  reconcile(at, backup, [{ order: 'A' }]);
  await settled(rt);
  expect([await phaseOf(rt, id), at.requests.length]).toEqual(['Unknown', 1]);
  await expectClean(rt, at, backup);
});

it.each(['before', 'after'])(
  'a payment that a message caused is not repeated by a worker that starts %s reconciling',
  async (when) => {
    const source = (options) =>
      shopSource(options)
        .replace('action Rest()', 'action Rest() action Later(to: Ref<Case>, order: OrderId)')
        .replace(
          'on Rest {',
          'on Later(to, order) { require phase == New else reject "asked" phase\' = Closed send to <- Ask(order: order, byWire: false, clerk: clerk) }\n on Rest {',
        );
    const at = await shop({ source, oncePer: '' });
    const backup = await backupBefore(
      at,
      async () => {},
      async (rt) => {
        const [from, to] = [await rt.create('shop.Case'), await rt.create('shop.Case')];
        await rt.dispatch(from.id, 'Later', { to: to.id, order: 'A' });
      },
    );
    if (when === 'after') reconcile(at, backup);
    const rt = await loaded(at.dir, { store: backup, anchor: at.anchor });
    await eventually(() => rt.status()).toMatchObject({ messages: 0 });
    if (when === 'before') reconcile(at, backup);
    await settled(rt);
    expect(Object.fromEntries(at.acts)).toEqual({ A: 1 });
    await expectClean(rt, at, backup);
  },
);

it('what was listed as sent is still claimed after `once per` has changed', async () => {
  const at = await shop({ source: inParts, oncePer: 'once per order, part' });
  const backup = await backupBefore(at, (rt) => ask(rt, 'A'));
  reconcile(at, backup, [{ order: 'A', part: 0 }]);
  await readmit(at.dir, inParts(at));
  expect(await outcomeOf(await loaded(at.dir, { store: backup, anchor: at.anchor }), 'A')).toBe('Repeat');
});

it('a claim that was taken under an earlier `once per` does not outlive its failed intent', async () => {
  const at = await shop({ source: inParts, script: () => (at.requests.length === 1 ? 402 : undefined) });
  const { dir, store, anchor } = at;
  await ask(await loaded(dir, { store, worker: false }), 'A');
  await readmit(dir, inParts({ ...at, oncePer: 'once per order, part' }));
  await settled(await loaded(dir, { store, anchor }));
  await readmit(dir, inParts(at));
  expect(await outcomeOf(await loaded(dir, { store, anchor }), 'A')).toBe('Closed');
});

it('a running worker whose build lacks a parameter of the new `once per` keeps its own', async () => {
  const at = await shop();
  const old = await loaded(at.dir, { store: at.store });
  await readmit(at.dir, inParts({ ...at, oncePer: 'once per order, part' }));
  await loaded(at.dir, { store: at.store, worker: false });
  expect([await outcomeOf(old, 'A'), await outcomeOf(old, 'A')]).toEqual(['Closed', 'Repeat']);
});

it('a worker that was pointed at a stale copy leaves no hold on the true store', async () => {
  const at = await shop();
  const backup = await backupBefore(at, (rt) => ask(rt, 'A'));
  const mistaken = await loaded(at.dir, { store: backup, anchor: at.anchor });
  expect((await mistaken.status()).hold).not.toBeNull();
  await ask(mistaken, 'B');
  await mistaken.close();
  expect((await (await loaded(at.dir, { store: at.store, anchor: at.anchor })).status()).hold).toBeNull();
});

it('a store that has taken the place of a lost one verifies once it is reconciled', async () => {
  const at = await shop();
  await backupBefore(at, (rt) => ask(rt, 'A'));
  const fresh = newFile();
  await (await loaded(at.dir, { store: fresh, worker: false })).close();
  copyFileSync(fresh, at.store);
  reconcile(at, at.store, [{ order: 'A' }]);
  const rt = await loaded(at.dir, { store: at.store, anchor: at.anchor });
  expect(await outcomeOf(rt, 'A')).toBe('Repeat');
  await expectClean(rt, at, at.store);
});

onBothStores('a running worker', ({ newStore }) => {
  it('sees a restore that only the anchor of a stopped worker shows', async () => {
    const [{ dir, anchor, requests }, store] = [await shop(), newStore()];
    const survivor = await connect(dir, { dev: true, store, anchor });
    onTestFinished(() => survivor.close(0));
    await survivor.kernel.worker.stop(0);
    const other = await loaded(dir, { store, anchor });
    await outcomeOf(other, 'A', { byWire: true });
    await other.close();
    await changeRows(dir, store, `UPDATE poly_workers SET body = replace(body, '"attempts":2', '"attempts":1')`);
    const rt = await loaded(dir, { store, worker: false });
    await ask(rt, 'B', { byWire: true });
    await survivor.kernel.worker.round();
    await survivor.kernel.worker.landed();
    expect([(await rt.status()).hold, requests.length]).toEqual([expect.stringContaining('irreversible attempts'), 1]);
  });

  it('does not give up an attempt of its own whose lease has run out', async () => {
    let answer = (_fate?: undefined) => {};
    const [{ dir, requests }, store] = [
      await shop({
        script: () =>
          new Promise((resolve) => {
            answer = resolve;
          }),
      }),
      newStore(),
    ];
    const rt = await loaded(dir, { store });
    const id = await ask(rt, 'A', { byWire: true });
    await eventually(() => requests.length).toBe(1);
    await changeRows(dir, store, 'UPDATE poly_clocks SET ahead = 60000');
    await sleep(300);
    answer();
    await settled(rt);
    expect(await phaseOf(rt, id)).toBe('Closed');
  });
});

it('`close` with no bound on its grace waits for the answer', async () => {
  const { dir, store, requests } = await shop({ script: () => sleep(200) });
  const rt = await loaded(dir, { store });
  const id = await ask(rt, 'A', { byWire: true });
  await eventually(() => requests.length).toBe(1);
  await rt.close({ graceMs: Number.POSITIVE_INFINITY });
  expect(await phaseOf(await loaded(dir, { store, worker: false }), id)).toBe('Paid');
});

it('a request is taken as it was when it was made, though its object is used again', async () => {
  const rt = await loaded(await admittedShop({ url: 'http://127.0.0.1:1' }), { worker: false });
  const ids = [(await rt.create('shop.Case')).id, (await rt.create('shop.Case')).id];
  const data = { order: '', byWire: false, clerk: null };
  await Promise.all(ids.map((id, at) => rt.dispatch(id, 'Ask', Object.assign(data, { order: `order-${at}` }))));
  const orders = await Promise.all(ids.map(async (id) => (await rt.get(id)).intents[0].data.order));
  expect(orders).toEqual(['order-0', 'order-1']);
});

it('a timer and a completion arrive, though they hold more than a caller may give', async () => {
  const { url } = await startPayments();
  const dir = await admitted({
    'big.poly': `module big
opaque Text
machine Echo {
  state { phase: 0..3 = 0 }
  terminal phase == 3
  action Say(text: Text)
  action Ring(a: Text, b: Text)
  action Done(a: Text, b: Text)
  effect post(a: Text, b: Text) {
    kind "echo.post" labels { egress:external } class irreversible targets { egress: "${url}/posts" }
    retry { attempts 1, timeout 10s } ok -> Done(a: a, b: b) failed -> Done(a: a, b: b)
  }
  on Say(text) { require phase == 0 else reject "said" phase' = 1 after 1ms -> Ring(a: text, b: text) as bell }
  on Ring(a, b) { require phase == 1 else reject "stale" phase' = 2 emit post(a: a, b: b) }
  on Done(a, b) { require phase == 2 else reject "stale" phase' = 3 }
}`,
  });
  const rt = await loaded(dir);
  const { id } = await rt.create('big.Echo');
  await rt.dispatch(id, 'Say', { text: 'x'.repeat(40_000) });
  await expect.poll(() => phaseOf(rt, id), { timeout: 15_000 }).toBe(3);
});

onPostgres('the store', (server) => {
  it('fails its calls and closes, when its connections go silent', async () => {
    const url = new URL(server().createDatabase());
    const [port, sockets] = [Number(url.port), []];
    const relay = createServer((near) => {
      const far = connectTo(port, '127.0.0.1');
      for (const socket of [near, far]) sockets.push(socket.on('error', () => {}));
      near.pipe(far).pipe(near);
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => {
      relay.close();
      for (const socket of sockets) socket.destroy();
    });
    url.port = String(relay.address().port);
    url.searchParams.set('query_timeout', '1000');
    const database = await openDatabase('.', url.href);
    const write = () => database.transaction('shared', (session) => session.all('SELECT 1'));
    await Promise.all([write(), database.reader.all('SELECT 1')]);
    for (const socket of sockets) socket.unpipe().pause();
    for (const call of [write, () => database.reader.all('SELECT 1')]) {
      await expect(call()).rejects.toMatchObject({ code: 'unavailable' });
      await call();
    }
    await database.close();
  });

  it('commits while reads take every connection that they may', async () => {
    const database = await openDatabase('.', server().createDatabase());
    let free = (_nothing?: undefined) => {};
    const freed = new Promise((resolve) => {
      free = resolve;
    });
    const reads = Array.from({ length: 20 }, () => database.transaction('snapshot', () => freed));
    expect(await database.transaction('shared', (session) => session.all('SELECT 1 AS one'))).toEqual([{ one: 1 }]);
    free();
    await Promise.all(reads);
    await database.close();
  });
});
