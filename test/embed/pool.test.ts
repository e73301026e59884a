// The packed library has a copy of pg of its own, so the pools here are another's.
import { join } from 'node:path';
import { load } from '@poly-lang/poly';
import pg from 'pg';
import { expect, it, onTestFinished, vi } from 'vitest';
import { poly } from '../cli.ts';
import { admittedShop, ask, startPayments } from '../run/shop.ts';
import { onPostgres } from '../run/stores.ts';
import { admittedTally, eventsSoFar, newTally } from './programs.ts';

const ODD = `a "b"; DROP schema public, 'é' $1 \\`;

function poolOn(connectionString, options) {
  const pool = new pg.Pool({ connectionString, ...options });
  onTestFinished(() => pool.end());
  return pool;
}

async function loaded(dir, options) {
  const rt = await load(dir, { dev: true, anchor: join(dir, 'anchor'), ...options });
  onTestFinished(() => rt.close());
  return rt;
}

const schemasWithStores = async (pool) =>
  (await pool.query("SELECT schemaname FROM pg_tables WHERE tablename = 'poly_store' ORDER BY 1")).rows.map(
    ({ schemaname }) => schemaname,
  );

onPostgres("a host's pool and a schema", (server) => {
  it('runs on one connection with parsers of its own, and gives it back as it was', async () => {
    const payments = await startPayments();
    const dir = await admittedShop({ url: payments.url });
    const pool = poolOn(server().createDatabase(), {
      max: 1,
      types: { getTypeParser: () => (text) => `parsed ${text}` },
    });
    async function condition() {
      const client = await pool.connect();
      const { rows } = await client.query(
        `SELECT pg_backend_pid(), (SELECT string_agg(name || setting, ',' ORDER BY name) FROM pg_settings) AS settings,
          (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory') AS locks, (SELECT count(*) FROM pg_prepared_statements) AS prepared`,
      );
      const listeners = client.listenerCount('error');
      client.release();
      return { rows, listeners, events: pool.eventNames() };
    }
    const before = await condition();
    const rt = await loaded(dir, { store: pool, schema: ODD });
    const id = await ask(rt, 'A-1');
    await rt.waitFor(id, ({ phase }) => phase === 'Closed');
    expect((await eventsSoFar(rt)).length).toBe((await rt.ledger(id)).length);
    expect(await rt.upgrade()).toMatchObject({ current: 1 });
    await rt.close();
    expect([...payments.acts]).toEqual([['A-1', 1]]);
    expect(await condition()).toEqual(before);
    expect(await schemasWithStores(pool)).toEqual([`parsed ${ODD}`]);
  });

  it('leaves nothing waiting on the pool once it is closed', async () => {
    const pool = poolOn(server().createDatabase(), { max: 1 });
    const rt = await loaded(await admittedTally(), { store: pool, worker: false });
    const mine = await pool.connect();
    try {
      const following = rt.events().next();
      await vi.waitFor(() => expect(pool.waitingCount).toBe(1));
      await rt.close();
      expect(await following).toEqual({ done: true, value: undefined });
    } finally {
      mine.release();
    }
    await expect(rt.inbox()).rejects.toMatchObject({ code: 'closed' });
    await vi.waitFor(() => expect(pool.idleCount).toBe(1));
  });

  it('keeps two schemas apart, with their locks and anchors, and lets the commands reach each', async () => {
    const [dir, url] = [await admittedTally(), server().createDatabase()];
    const pool = poolOn(url);
    const [one, again, other] = await Promise.all(
      [ODD, ODD, 'Other'].map((schema, at) => loaded(dir, { store: at === 1 ? url : pool, schema })),
    );
    const id = await newTally(one, 'k');
    await again.dispatch(id, 'Add');
    expect(await other.create('tally.Tally', { key: 'k' })).toMatchObject({ id, created: true });

    const holder = await pool.connect();
    await holder.query('BEGIN');
    await holder.query('SELECT pg_advisory_xact_lock(1886350457, hashtext($1))', [ODD]);
    const order = [];
    const blocked = one.dispatch(id, 'Add').then(() => order.push('locked'));
    for (let step = 0; step < 5; step++) await other.dispatch(id, 'Add');
    order.push('free');
    await holder.query('COMMIT').finally(() => holder.release());
    await blocked;
    expect(order).toEqual(['free', 'locked']);
    expect([(await one.status()).hold, (await other.status()).hold]).toEqual([null, null]);

    const run = (schema, ...args) =>
      poly([...args, '--dev', '--store', `${url}?schema=${encodeURIComponent(schema)}`], {
        cwd: dir,
        env: { XDG_CONFIG_HOME: dir },
      });
    expect(JSON.parse(run(ODD, 'show', id, '--json').stdout)).toMatchObject({ state: { count: 2 } });
    expect(run('Other', 'ledger', 'verify', '--anchor', 'anchor')).toMatchObject({ status: 0 });
    expect(run('other', 'ls').stderr).toContain('There is no store in');
    expect(await schemasWithStores(pool)).toEqual(['Other', ODD]);
  });

  it('stays in its schema when the host changes a search path, and outlives a connection that is cut', async () => {
    const [dir, url] = [await admittedTally(), server().createDatabase()];
    const pool = poolOn(url, { max: 1 }).on('error', () => {});
    const rt = await loaded(dir, { store: pool, worker: false });
    const id = await newTally(rt);
    await pool.query('CREATE SCHEMA tenant; SET search_path = tenant');
    expect((await rt.dispatch(id, 'Add')).seq).toBe(1);
    const [{ search_path, pid }] = (
      await pool.query("SELECT current_setting('search_path') AS search_path, pg_backend_pid() AS pid")
    ).rows;
    expect(search_path).toBe('tenant');

    const admin = await poolOn(url).connect();
    await admin.query('BEGIN; SELECT * FROM poly_instances FOR UPDATE');
    const cut = rt.dispatch(id, 'Add').catch(({ code }) => code);
    await expect.poll(async () => (await admin.query('SELECT 1 FROM pg_locks WHERE NOT granted')).rowCount).toBe(1);
    await admin.query('SELECT pg_terminate_backend($1)', [pid]);
    expect(await cut).toBe('unavailable');
    await admin.query('COMMIT').finally(() => admin.release());
    expect((await rt.dispatch(id, 'Add')).seq).toBe(2);
  });

  it('says what is wrong with a store or a schema, and makes nothing', async () => {
    const [dir, url] = [await admittedTally(), server().createDatabase()];
    const pool = poolOn(url);
    for (const schema of ['', 'é'.repeat(32), 'a\0b', 7, null])
      await expect(loaded(dir, { store: pool, schema })).rejects.toThrow('1 to 63 bytes');
    for (const [options, message] of [
      [{ store: url, schema: '$user' }, 'keeps the name'],
      [{ store: url, schema: 'pg_temp' }, 'keeps the name'],
      [{ store: `${url}?schema=a`, schema: 'b' }, 'two schemas'],
      [{ schema: 'a' }, 'Only PostgreSQL has schemas'],
      [{ store: new pg.Client(url) }, 'a `Pool` of the pg package'],
      [{ store: poolOn(url, { binary: true }) }, 'without `binary`'],
      [{ store: poolOn(url, { options: '-c search_path=nowhere' }) }, 'Name one with `schema`'],
    ])
      await expect(loaded(dir, options)).rejects.toThrow(message);
    expect(await schemasWithStores(pool)).toEqual([]);
  });
});
