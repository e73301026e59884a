import { copyFile } from 'node:fs/promises';
import pg from 'pg';
import { expect, it, onTestFinished } from 'vitest';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import { readFeed } from '../../packages/poly-run/src/watch/feed.ts';
import { loaded } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { admittedTally, eventsSoFar, newTally } from './programs.ts';

const names = (events) => events.map(({ instance, position }) => `${instance}:${position}`);

onBothStores('events', ({ dialect, newStore, server }) => {
  async function start() {
    const [dir, store] = [await admittedTally(), newStore()];
    const open = () => loaded(dir, { store, worker: false });
    async function startSealer() {
      const { kernel, close } = await connect(dir, { dev: true, store });
      onTestFinished(() => close(0));
      return kernel;
    }
    return { dir, store, open, startSealer, rt: await open() };
  }

  it('are each seen once and in one order, by readers that come and go while others write and seal', async () => {
    const { rt, open, startSealer } = await start();
    const [runtimes, sealer] = [[rt, await open(), await open()], await startSealer()];
    const ids = await Promise.all(Array.from({ length: 12 }, () => newTally(rt)));
    let isWriting = true;
    async function write(writer, at) {
      for (let step = 0; step < 30; step++) {
        await Promise.all([0, 1].map((more) => writer.dispatch(ids[(at * 4 + step + more) % ids.length], 'Add')));
        if (at === 0 && step % 7 === 6) await sealer.worker.seal();
      }
    }
    async function read(most) {
      const seen = [];
      for (let turn = 0; isWriting; turn++) {
        for await (const event of runtimes[turn % 3].events({ after: seen.at(-1)?.cursor, follow: false }))
          if (seen.push(event) % most === 0) break;
      }
      return [...seen, ...(await eventsSoFar(rt, seen.at(-1)?.cursor))];
    }
    const reading = Promise.all([read(7), read(50)]);
    await Promise.all(runtimes.map(write));
    isWriting = false;

    const [first, second] = await reading;
    expect(first).toHaveLength(12 + 3 * 60);
    expect(second).toEqual(first);
    expect(await eventsSoFar(rt)).toEqual(first);
    for (const id of ids)
      expect(first.filter(({ instance }) => instance === id).map(({ cursor: _, ...event }) => event)).toEqual(
        await rt.ledger(id),
      );
  });

  it('are found under old roots in order of time, and cost as many statements however long the history is', async () => {
    const { rt, startSealer } = await start();
    const sealer = await startSealer();
    const id = await newTally(rt);
    const { database } = sealer.context;
    async function costOfOneMore() {
      const { cursor } = (await eventsSoFar(rt)).at(-1);
      await rt.dispatch(id, 'Add');
      const cost = { statements: 0, rows: 0 };
      const counted = (session) => ({
        ...session,
        async all(sql, params) {
          const rows = await session.all(sql, params);
          Object.assign(cost, { statements: cost.statements + 1, rows: cost.rows + rows.length });
          return rows;
        },
      });
      const transaction = (mode, work) => database.transaction(mode, (session) => work(counted(session)));
      expect(await readFeed({ ...database, reader: counted(database.reader), transaction }, cursor)).toHaveLength(1);
      return cost;
    }
    await sealer.worker.seal();
    const early = await costOfOneMore();
    for (let root = 0; root < 10; root++) {
      for (let commit = 0; commit < 3; commit++) await Promise.all(Array.from({ length: 40 }, () => newTally(rt)));
      await sealer.worker.seal();
    }
    const times = (await eventsSoFar(rt)).map(({ at }) => at);
    expect(times).toHaveLength(1202);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    const late = await costOfOneMore();
    expect(late.statements).toBe(early.statements);
    expect(late.rows).toBe(early.rows);
  });

  it('go on after a restore from a cursor that the backup has, and never from one that it lost', async () => {
    const { rt, dir, store, open } = await start();
    const id = await newTally(rt);
    const [kept] = await eventsSoFar(rt);
    await rt.dispatch(id, 'Add');
    await rt.close();
    const backup = server ? server().createDatabase(store) : newStore();
    if (!server) await copyFile(store, backup);
    const lost = await open();
    await lost.dispatch(id, 'Add');
    const [inBackup, gone] = await eventsSoFar(lost, kept.cursor);

    const restored = await loaded(dir, { store: backup, worker: false });
    const other = await newTally(restored);
    const since = await eventsSoFar(restored, kept.cursor);
    expect(names(since)).toEqual([`${id}:2`, `${other}:1`]);
    expect(since[0].hash).toBe(inBackup.hash);
    // The restored store has given both numbers out again.
    for (const { cursor } of [inBackup, gone])
      await expect(eventsSoFar(restored, cursor)).rejects.toMatchObject({ code: 'conflict' });
    expect(await eventsSoFar(restored)).toEqual([kept, ...since]);
  });

  it("are followed until an abort or a close, and a cursor that is not this store's is refused", async () => {
    const { rt, open, dir } = await start();
    const [other, control] = [await open(), new AbortController()];
    const [following, aborting] = [rt.events(), rt.events({ signal: control.signal })];
    const next = following.next();
    const id = await newTally(other);
    const { value: created } = await next;
    expect([created.instance, (await aborting.next()).value]).toEqual([id, created]);
    const aborted = aborting.next();
    control.abort(new Error('enough'));
    await expect(aborted).rejects.toThrow('enough');

    const stranger = await loaded(dir, { store: newStore(), worker: false });
    await expect(eventsSoFar(stranger, created.cursor)).rejects.toMatchObject({ code: 'conflict' });
    await newTally(stranger);
    await expect(eventsSoFar(stranger, created.cursor)).rejects.toMatchObject({ code: 'conflict' });
    for (const after of [1, '', '1', created, `${created.cursor}'`])
      expect(() => rt.events({ after })).toThrow('`after` must be the `cursor` of an event');

    const [last, unfinished] = [following.next(), rt.events({ follow: false })];
    await rt.close();
    expect(await last).toEqual({ done: true, value: undefined });
    await expect(unfinished.next()).rejects.toMatchObject({ code: 'closed' });
  });

  if (dialect === 'postgres') {
    it('include a commit that was numbered first and came last', async () => {
      const { rt, store, dir } = await start();
      const pool = new pg.Pool({ connectionString: store });
      onTestFinished(() => pool.end());
      let beforeCommit = async () => {};
      const slowPool = {
        totalCount: 0,
        async connect() {
          const client = await pool.connect();
          async function query(config) {
            if (config.text === 'COMMIT') await beforeCommit();
            return client.query(config);
          }
          return Object.create(client, { query: { value: query } });
        },
      };
      const slow = await loaded(dir, { store: slowPool, worker: false });
      const [early, late] = [await newTally(rt), await newTally(rt)];
      const before = await eventsSoFar(rt);
      let between = [];
      beforeCommit = async () => {
        // Two runtimes share a row of poly_clocks once in 64 times, and the second would then wait for the first.
        const runtimes = [rt, await loaded(dir, { store, worker: false }), await loaded(dir, { store, worker: false })];
        await Promise.any(runtimes.map((each, at) => each.create('tally.Tally', { key: `${at}` })));
        between = await eventsSoFar(rt, before.at(-1).cursor);
      };
      await slow.dispatch(early, 'Add');
      await rt.dispatch(late, 'Add');
      const after = await eventsSoFar(rt, between.at(-1).cursor);
      expect(names(between)).not.toContain(`${early}:2`);
      expect(names(after)).toEqual(expect.arrayContaining([`${early}:2`, `${late}:2`]));
    });
  }
});
