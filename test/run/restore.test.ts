import { copyFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { load, verifyLedger } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { folderWith, poly } from '../cli.ts';
import { admittedShop, ask, eventually, loaded, phaseOf, settled, startPayments } from './shop.ts';
import { onBothStores } from './stores.ts';

onBothStores('a restore', ({ newStore, server }) => {
  function copyOf(store) {
    if (server) return server().createDatabase(store);
    const copy = newStore();
    copyFileSync(store, copy);
    return copy;
  }

  async function shop() {
    const payments = await startPayments();
    return { ...payments, dir: await admittedShop(payments), store: newStore(), anchor: folderWith({}) };
  }

  it('stops all sending until a person reconciles, and then repeats nothing', async () => {
    const { dir, store, anchor, acts, requests } = await shop();
    const idle = await loaded(dir, { store, worker: false });
    const [wire, refund] = [await ask(idle, 'wired', { byWire: true }), await ask(idle, 'refunded')];
    await idle.close();
    const backup = copyOf(store);
    const lost = await loaded(dir, { store, anchor });
    await ask(lost, 'forgotten', { byWire: true });
    await settled(lost);
    await lost.close();
    const reconcile = (at, ...flags) => poly(['reconcile', dir, '--dev', '--store', at, '--anchor', anchor, ...flags]);
    expect(reconcile(store)).toMatchObject({ status: 0, stdout: expect.stringContaining('not behind') });

    const notices = [];
    const rt = await loaded(dir, { store: backup, anchor, onNotice: ({ code }) => notices.push(code) });
    // The hold is in the store, so a worker with no anchor of its own keeps it too.
    await loaded(dir, { store: backup, anchor: folderWith({}) });
    await sleep(400);
    expect([notices, requests.length, await rt.status()]).toMatchObject([
      ['held'],
      3,
      { intents: 2, hold: expect.stringContaining('3 of the irreversible attempts') },
    ]);
    expect(reconcile(backup)).toMatchObject({ status: 1, stdout: expect.stringContaining('behind its anchor') });

    const sent = join(folderWith({}), 'sent.jsonl');
    writeFileSync(sent, '{"kind": "payments.wire", "data": {"ordr": "forgotten"}}');
    expect(reconcile(backup, '--reason', 'disk died', '--sent', sent)).toMatchObject({
      status: 4,
      stderr: expect.stringContaining('Entry 1'),
    });
    writeFileSync(sent, '\ufeff{"kind": "payments.wire", "data": {"order": "forgotten"}}\r\n\r\n');
    const { stdout } = reconcile(backup, '--reason', 'disk died', '--sent', sent, '--json');
    expect(JSON.parse(stdout)).toMatchObject({ reconciled: true, claimed: 1, inDoubt: { length: 2 } });

    const [again, fresh] = [await ask(rt, 'forgotten', { byWire: true }), await ask(rt, 'new')];
    await settled(rt);
    expect(await Promise.all([wire, refund, again, fresh].map((id) => phaseOf(rt, id)))).toEqual([
      'Unknown',
      'Closed',
      'Repeat',
      'Closed',
    ]);
    expect(Object.fromEntries(acts)).toEqual({ wired: 1, refunded: 1, forgotten: 1, new: 1 });
    await rt.close();
    expect(await (await loaded(dir, { store: backup, anchor })).status()).toMatchObject({ hold: null });
    expect(await verifyLedger(dir, { dev: true, store: backup, anchor })).toMatchObject({ verdict: 'CLEAN' });
  });

  it('under a running worker is seen before its next attempt', async () => {
    const { dir, store, anchor, requests } = await shop();
    const rt = await loaded(dir, { store, anchor });
    await ask(rt, 'first');
    await settled(rt);
    const database = await openDatabase(dir, store);
    await database.transaction('exclusive', (session) => session.run('DELETE FROM poly_workers'));
    await database.close();
    await ask(rt, 'second');
    await eventually(async () => (await rt.status()).hold).toContain('irreversible attempts');
    expect(requests).toHaveLength(1);
  });
});

it('a store that was deleted is behind its anchor, a damaged anchor is refused, and a missing place is told of', async () => {
  const dir = await admittedShop({ url: 'http://127.0.0.1:1' });
  for (let starts = 0; starts < 3; starts++) await (await loaded(dir)).close();
  const anchors = readdirSync(join(dir, '.poly/anchor')).filter((name) => name !== 'runtime.key');
  expect(anchors).toHaveLength(1);
  rmSync(join(dir, '.poly/store.db'));
  const notices = [];
  const rt = await loaded(dir, { onNotice: ({ code }) => notices.push(code) });
  expect([(await rt.status()).hold, notices]).toEqual([
    expect.stringContaining('it is not the store'),
    ['held', 'anchor-not-lasting'],
  ]);
  writeFileSync(join(dir, '.poly/anchor', anchors[0]), '{');
  await expect(load(dir, { dev: true })).rejects.toThrow('is damaged or was edited');
});
