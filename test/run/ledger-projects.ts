import { join } from 'node:path';
import { admit, load, verifyLedger } from '@poly-lang/api';
import { COMMANDS } from '@poly-lang/api/commands';
import { canonicalJson } from '@poly-lang/core';
import { sha256 } from '@poly-lang/trust';
import { expect, onTestFinished, vi } from 'vitest';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { parseArguments } from '../../packages/poly-cli/src/arguments.ts';
import { folderWith, poly } from '../cli.ts';

export const SHOP = `module shop
quantity Cents 0..1000000
opaque OrderId
enum Phase { Open, Paying, Paid, Closed }

machine Order {
  state { phase: Phase = Open, order: OrderId = none, owed: Cents = 0, note: Content = none }
  terminal phase == Closed
  action Pay(order: OrderId, cents: Cents)
  action Note(text: Content)
  action Charged()
  action Declined()
  action Expire()
  action Close()
  effect charge(order: OrderId, cents: Cents) {
    kind "pay.charge"
    labels { write:store }
    class irreversible
    retry { attempts 3, base 1ms }
    idempotent header "Idempotency-Key" window 24h
    once per order
    ok -> Charged()
    failed -> Declined()
  }
  on Pay(order, cents) {
    require phase == Open else reject "not-open"
    require cents > 0 else reject "nothing-to-pay"
    phase' = Paying
    order' = order
    owed' = cents
    emit charge(order: order, cents: cents)
  }
  on Note(text) { note' = text }
  on Charged {
    require phase == Paying else reject "stale"
    phase' = Paid
    after 30d -> Expire() as keep
  }
  on Declined {
    require phase == Paying else reject "stale"
    phase' = Open
  }
  on Expire { phase' = Closed }
  on Close {
    require phase == Paid else reject "unpaid"
    phase' = Closed
    cancel keep
  }
}
`;

/** An admitted project whose effects of these kinds go to the host program, with all that a test does to its store. */
export async function projectOn(store, files, hostKinds = []) {
  const env = { XDG_CONFIG_HOME: folderWith({}) };
  vi.stubEnv('XDG_CONFIG_HOME', env.XDG_CONFIG_HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
  const effects = Object.fromEntries(hostKinds.map((kind) => [kind, { host: true }]));
  const dir = folderWith({ 'poly.json': JSON.stringify({ format: 1, project: 'shop', effects }), ...files });
  const options = { dev: true, store, anchor: join(dir, '.poly', 'anchor') };
  const project = {
    dir,
    options,
    async admit() {
      const result = await admit(dir, { dev: true });
      expect(result, JSON.stringify(result.objections ?? result)).toMatchObject({ admitted: true });
    },
    /** Closing seals and anchors what was done. */
    async running(use, more = {}) {
      const rt = await load(dir, { ...options, onNotice() {}, ...more });
      return Promise.resolve(use(rt)).finally(() => rt.close());
    },
    async editing(edit) {
      const database = await openDatabase(dir, options.store);
      return database.transaction('shared', edit).finally(() => database.close());
    },
    verify: (more = {}) => verifyLedger(dir, { ...options, ...more }),
    poly: (...args) => poly([...args, '--dev', '--store', options.store], { cwd: dir, env }),
    /** As `poly`, without the cost of a process. */
    async command(...args) {
      const { command, ...given } = parseArguments([...args, '--dev', '--store', options.store], COMMANDS);
      const { exitCode, json, text } = await (await command.load())({
        ...given,
        cwd: dir,
        color: false,
        onProgress() {},
      });
      return { status: exitCode, json, stdout: text() };
    },
  };
  await project.admit();
  return project;
}

export const until = (rt, id, state) =>
  vi.waitFor(async () => expect(await rt.get(id)).toMatchObject({ state, intents: [] }), {
    timeout: 10_000,
    interval: 10,
  });

export async function paidOrder(rt, order, cents = 4200) {
  const { id } = await rt.create('shop.Order', { key: order });
  await rt.dispatch(id, 'Pay', { order, cents }, { actionId: `pay ${order}` });
  await until(rt, id, { phase: 'Paid' });
  return id;
}

export async function changeRow(session, table, id, changes) {
  const [{ body }] = await session.all(`SELECT body FROM poly_${table} WHERE id = $1`, [id]);
  await session.run(`UPDATE poly_${table} SET body = $2 WHERE id = $1`, [
    id,
    JSON.stringify({ ...JSON.parse(body), ...changes }),
  ]);
}

/** As a careful editor would: every later hash and the instance's row are made to fit. Gives the new hashes. */
export async function rewriteChain(session, id, edit) {
  const rows = await session.all('SELECT body FROM poly_events WHERE instance = $1 ORDER BY position', [id]);
  const events = edit(rows.map(({ body }) => JSON.parse(body)));
  await session.run('DELETE FROM poly_events WHERE instance = $1', [id]);
  const hashes = [];
  for (const [at, event] of events.entries()) {
    const body = canonicalJson({ ...event, position: at + 1, prev: hashes.at(-1) ?? null });
    hashes.push(sha256(body));
    await session.run('INSERT INTO poly_events VALUES ($1, $2, $3, $4)', [id, at + 1, hashes[at], body]);
  }
  const [{ state }, seq] = [events.findLast((event) => event.state), events.findLast((event) => event.seq)?.seq ?? 0];
  await changeRow(session, 'instances', id, {
    position: events.length,
    head: hashes.at(-1),
    state,
    seq,
    updatedAt: events.at(-1).at,
  });
  return hashes;
}
