import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { accept, admit, load, Refused } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import {
  admitted,
  admittedShop,
  ask,
  eventually,
  loaded,
  phaseOf,
  settled,
  shopSource,
  startPayments,
} from './shop.ts';
import { onBothStores } from './stores.ts';

const PRICER = `module shop
enum Phase { Idle, Asking, Priced, Failed }
service machine Pricer {
  state { phase: Phase = Idle, price: int check 0..5 = 0 }
  action Ask(hint: int check 0..1 disclosed)
  action Priced(price: int check 0..5)
  action Failed()
  effect quote() {
    labels { exec } class irreversible retry { attempts 1 }
    ok(r) -> Priced(price: r.price) failed -> Failed()
  }
  on Ask(hint) { require phase != Asking else reject "busy" phase' = Asking emit quote() }
  on Priced(price) { phase' = Phase.Priced price' = price }
  on Failed { phase' = Phase.Failed }
}`;

const outcomeOf = async (rt, id) => (await rt.ledger(id)).findLast(({ type }) => type === 'completed')?.outcome;

onBothStores('the outbox', ({ newStore }) => {
  async function shop(script, options = {}) {
    const payments = await startPayments(script);
    const [dir, store] = [await admittedShop({ url: payments.url, ...options }), newStore()];
    return { ...payments, dir, store, rt: await loaded(dir, { store }) };
  }

  it('gives each outcome of the table, and only `failed` frees the order', async () => {
    const fates = {
      paid: [],
      retried: [503, 'lose', 429],
      declined: [402],
      unsure: [500, 402],
      spent: [503, 503, 503, 503],
      wire: ['lose'],
    };
    const { rt, acts, requests } = await shop(({ order }) => fates[order].shift(), { retry: 'attempts 4, base 10ms' });
    async function askAll() {
      const ids = await Promise.all(Object.keys(fates).map((order) => ask(rt, order, { byWire: order === 'wire' })));
      await settled(rt);
      return Promise.all(ids.map(async (id) => `${await outcomeOf(rt, id)} ${await phaseOf(rt, id)}`));
    }
    const unknown = 'exhausted Unknown';
    expect(await askAll()).toEqual(['ok Closed', 'ok Closed', 'failed Declined', unknown, unknown, unknown]);
    const repeat = 'duplicate Repeat';
    expect(await askAll()).toEqual([repeat, repeat, 'ok Closed', repeat, repeat, repeat]);
    expect(Object.fromEntries(acts)).toEqual({ paid: 1, retried: 1, declined: 1, wire: 1 });
    const keysOf = (order) => requests.filter((request) => request.order === order).map(({ key }) => key);
    const counts = Object.keys(fates).map((order) => [keysOf(order).length, new Set(keysOf(order)).size]);
    expect(counts).toEqual([
      [1, 1],
      [4, 1],
      [2, 2],
      [2, 1],
      [4, 1],
      [1, 1],
    ]);
  });

  it('makes one refund of two requests for one order, to different instances on different workers', async () => {
    const { dir, store, rt, requests } = await shop();
    const workers = [rt, await loaded(dir, { store })];
    const orders = Array.from({ length: 20 }, (_, at) => `order-${at}`);
    const pairs = await Promise.all(orders.map((order) => Promise.all(workers.map((worker) => ask(worker, order)))));
    await settled(rt);
    for (const ids of pairs)
      expect((await Promise.all(ids.map((id) => phaseOf(rt, id)))).sort()).toEqual(['Closed', 'Repeat']);
    expect(requests.map(({ order }) => order).sort()).toEqual(orders.sort());
  });

  it('leaves an attempt that it stops waiting for in doubt', async () => {
    const { dir, store, rt, requests } = await shop(() => new Promise(() => {}));
    const id = await ask(rt, 'A', { byWire: true });
    await eventually(() => requests.length).toBe(1);
    await rt.close({ graceMs: 10 });
    expect([await phaseOf(await loaded(dir, { store }), id), requests.length]).toEqual(['Unknown', 1]);
  });

  it('waits for a host handler, and takes a result that does not fit for no answer', async () => {
    const rt = await loaded(await admitted({ 'pricer.poly': PRICER }), { store: newStore() });
    const { id } = await rt.create('shop.Pricer');
    await rt.dispatch(id, 'Ask', { hint: 0 });
    expect((await rt.get(id)).intents).toMatchObject([{ kind: 'quote', status: 'proposed' }]);
    const refuse = () => Promise.reject(new Refused('no'));
    const ends = [];
    for (const handler of [() => ({ price: 4 }), () => ({ price: '4' }), () => ({ price: 6 }), () => null, refuse]) {
      rt.handle('quote', handler);
      await rt.dispatch(id, 'Ask', { hint: 0 });
      await settled(rt);
      ends.push(`${await outcomeOf(rt, id)} ${await phaseOf(rt, id)}`);
    }
    expect(ends).toEqual(['ok Priced', ...Array(3).fill('exhausted Failed'), 'failed Failed']);
  });

  it("escalates the irreversible effect of a marked instance, denies it if nobody answers, and denies an agent's", async () => {
    const settings = {
      format: 1,
      project: 'pricer',
      effects: { quote: { host: true } },
      callers: { agent: ['shop.Pricer.Ask'] },
      escalation: { timeout: '300ms' },
    };
    const dir = await admitted({ 'pricer.poly': PRICER, 'poly.json': JSON.stringify(settings) });
    const { kernel, hostHandlers, close } = await connect(dir, { dev: true, store: newStore() });
    const asked = [];
    hostHandlers.set('quote', (data) => asked.push(data));
    const rulings = [];
    for (const [kind, hint] of [
      ['host', 7],
      ['agent', 0],
    ]) {
      const { id } = await kernel.create({ kind, name: 'x' }, { machine: 'shop.Pricer' });
      await kernel.dispatch({ kind, name: 'x' }, { id, action: 'Ask', data: { hint } });
      await settled(kernel);
      rulings.push(
        (await kernel.events(id, {})).flatMap(({ type, reason, intent }) => (intent ? `${type} ${reason}` : [])),
      );
    }
    await close();
    expect([asked, ...rulings]).toEqual([
      [],
      ['escalated outside-check-domain', 'denied unanswered', 'completed denied: unanswered'],
      ['denied no-mandate', 'completed denied: no-mandate'],
    ]);
  });

  it('follows a new `once per` only with an acceptance, and fills in the claims of past intents', async () => {
    const { dir, store, rt, url, acts } = await shop(
      ({ order }) => (order === 'declined' && !acts.has('new') ? 402 : undefined),
      { oncePer: '' },
    );
    for (const order of ['paid', 'declined']) await ask(rt, order);
    await settled(rt);

    writeFileSync(join(dir, 'shop.poly'), shopSource({ url }));
    const { objections } = await admit(dir, { dev: true });
    expect(objections.map(({ id }) => id)).toEqual(['once-per:payments.refund']);
    await accept(dir, { dev: true, ids: ['once-per:payments.refund'], reason: 'orders are refunded once' });
    expect(await admit(dir, { dev: true })).toMatchObject({ admitted: true });
    await loaded(dir, { store });

    // The worker that still runs the old build follows the store's rule too.
    const phases = [];
    for (const order of ['new', 'new', 'paid', 'declined']) {
      const id = await ask(rt, order);
      await settled(rt);
      phases.push(await phaseOf(rt, id));
    }
    expect(phases).toEqual(['Closed', 'Repeat', 'Repeat', 'Closed']);
  });

  it('is not rid of a `once per` by admitting afresh, without the last certificate', async () => {
    const { dir, store, url } = await shop();
    writeFileSync(join(dir, 'shop.poly'), shopSource({ url, oncePer: '' }));
    rmSync(join(dir, 'poly.cert'));
    rmSync(join(dir, 'build'), { recursive: true });
    expect(await admit(dir, { dev: true })).toMatchObject({ admitted: true });
    await expect(load(dir, { dev: true, store })).rejects.toThrow('A person must accept that change');
  });
});
