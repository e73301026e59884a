// format-1.json is a project, its owner's public keyrings and a store, just as format 1 wrote them. It never changes.
import { readFileSync } from 'node:fs';
import { verifyLedger } from '@poly-lang/api';
import { expect, it, vi } from 'vitest';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { withOwnConfiguration } from '../admission/projects.ts';
import { folderWith } from '../cli.ts';
import { eventually, loaded } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';

const { files, keyrings, schema, tables } = JSON.parse(readFileSync('test/formats/format-1.json', 'utf8'));

withOwnConfiguration();

onBothStores('format 1', ({ newStore, dialect }) => {
  it('opens whole: its certificate, instance, body, timer, open intent, actionId, claim and ledger', async () => {
    vi.stubEnv('POLY_KEYRINGS', `${folderWith({ 'keyrings.json': keyrings })}/keyrings.json`);
    const [dir, store, anchor] = [folderWith(files), newStore(), folderWith({})];
    const database = await openDatabase(dir, store);
    await database.transaction('exclusive', async (session) => {
      for (const statement of schema[dialect]) await session.run(statement);
      for (const [table, rows] of Object.entries(tables))
        for (const cells of rows.map(Object.values))
          await session.run(`INSERT INTO ${table} VALUES (${cells.map((_, at) => `$${at + 1}`)})`, cells);
    });
    await database.close();

    const rt = await loaded(dir, { dev: false, store, anchor });
    const { id, created, state } = await rt.create('shop.Desk', { key: 'main' });
    expect([created, String((await rt.read(state.note)).bytes)]).toEqual([false, 'It came broken.']);
    expect(await rt.get(id)).toMatchObject({ timers: [{ key: 'memory' }], intents: [{ data: { order: 'B' } }] });
    const askForA = (actionId) => rt.dispatch(id, 'Ask', { order: 'A', note: null }, { actionId });
    expect(await askForA('first')).toMatchObject({ seq: 1 });

    const paid = [];
    const isFree = async () => !(await rt.get(id)).state.busy;
    rt.handle('refund', ({ order }) => paid.push(order));
    await eventually(isFree).toBe(true);
    expect(await askForA('second')).toMatchObject({ stepKind: 'accepted' });
    await eventually(isFree).toBe(true);
    await rt.close();
    expect(paid).toEqual(['B']);
    expect(await verifyLedger(dir, { store, anchor })).toMatchObject({ verdict: 'CLEAN' });
  });
});
