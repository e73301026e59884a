// One side of a benchmark of the runtime, in a process of its own. It prints one number.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const [job, place, store, size] = process.argv.slice(2);
const [CALLERS, WARM_UP_MS, TIMED_MS] = [32, 1000, 3000];
const [EVENTS_PER_INSTANCE, LONE_STEPS] = [10, 1500];

/**
 * Starts the callers, each of which repeats what it is given until that says stop, and gives the steps a second.
 * @param {number} callers
 * @param {(goOn: () => boolean, caller: number) => Promise<unknown> | void} call
 */
async function rate(callers, call) {
  const start = performance.now() + WARM_UP_MS;
  let steps = 0;
  const goOn = () => {
    const ms = performance.now() - start;
    if (ms >= 0 && ms < TIMED_MS) steps++;
    return ms < TIMED_MS;
  };
  await Promise.all(Array.from({ length: callers }, (_, caller) => call(goOn, caller)));
  return (steps * 1000) / TIMED_MS;
}

/**
 * @param {(rt: import('@poly-lang/api').Runtime, add: (id: string) => Promise<void>) => Promise<number>} use
 * @param {import('@poly-lang/api').LoadOptions} [options]
 */
async function withPoly(use, options) {
  /** @type {typeof import('@poly-lang/api')} */
  const { load } = await import(pathToFileURL(resolve('dist/index.js')).href);
  const rt = await load(place, { dev: true, store, anchor: resolve(place, 'anchor'), ...options });
  /** @param {string} id */
  async function add(id) {
    const { stepKind } = await rt.dispatch(id, 'Add', { n: 1 }, { actionId: crypto.randomUUID() });
    if (stepKind !== 'accepted') throw new Error('A step was not accepted.');
  }
  const figure = await use(rt, add);
  await rt.close();
  return figure;
}

/**
 * Each caller asks for a refund of a new amount, and for the next once that has been paid.
 * @param {boolean} isGated
 */
function effects(isGated) {
  /** @type {Map<string, (isPaid: boolean) => void>} */
  const waiting = new Map();
  let [amount, judged] = [0, 0];
  /** @param {import('@poly-lang/api').LedgerEvent} event */
  function onEvent(event) {
    if (event.type === 'allowed' && event.checks?.length === 5 && event.policies) judged++;
    if (event.type === 'completed') waiting.get(event.instance)?.(event.outcome === 'ok');
  }
  return withPoly(
    async (rt) => {
      const caller = isGated ? rt.asAgent('helper') : rt;
      const figure = await rate(CALLERS, async (goOn, number) => {
        const [{ id }, customer] = [await rt.create('bench.Desk'), `customer-${number}`];
        const account = await rt.put('DE02 1203 0000 0000 2020 51', {
          source: 'crm',
          audience: 'customer',
          owner: customer,
        });
        while (goOn()) {
          const paid = new Promise((resume) => waiting.set(id, resume));
          await caller.dispatch(id, 'Ask', { amount: ++amount, rail: 'Card', account, customer });
          if (!(await paid)) throw new Error('A refund was not paid.');
        }
      });
      if (judged !== (isGated ? amount : 0)) throw new Error(`${judged} of ${amount} refunds met the whole gate.`);
      return figure;
    },
    { onEvent },
  );
}

/** @type {Record<string, () => Promise<number>>} */
const JOBS = {
  poly: () =>
    withPoly((rt, add) =>
      rate(CALLERS, async (goOn) => {
        const { id } = await rt.create('bench.Counter');
        while (goOn()) await add(id);
      }),
    ),

  /** Its cheapest durable step: one of a workflow that is already running. */
  async dbos() {
    const { DBOS } = createRequire(resolve(place, 'package.json'))('@dbos-inc/dbos-sdk');
    /** @type {() => boolean} */
    let isRunning;
    const count = DBOS.registerWorkflow(
      async () => {
        for (let total = 0; isRunning(); ) total = await DBOS.runStep(async () => total + 1, { name: 'add' });
      },
      { name: 'count' },
    );
    DBOS.setConfig({
      name: 'bench',
      systemDatabaseUrl: store,
      systemDatabasePoolSize: CALLERS,
      runAdminServer: false,
      enableOTLP: false,
      logLevel: 'error',
    });
    await DBOS.launch();
    const figure = await rate(CALLERS, (goOn) => {
      isRunning = goOn;
      return count();
    });
    await DBOS.shutdown();
    return figure;
  },

  async sqlite() {
    const { DatabaseSync } = await import('@photostructure/sqlite');
    const database = new DatabaseSync(store);
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE steps (n integer)');
    const insert = database.prepare('INSERT INTO steps VALUES (?)');
    return rate(1, (goOn) => {
      while (goOn()) insert.run(1);
    });
  },

  gated: () => effects(true),
  ungated: () => effects(false),

  fill: () =>
    withPoly(async (rt, add) => {
      let next = 0;
      async function fill() {
        for (let at = next++; at < Number(size) / EVENTS_PER_INSTANCE; at = next++) {
          const { id } = await rt.create('bench.Counter', { key: String(at) });
          for (let event = 1; event < EVENTS_PER_INSTANCE; event++) await add(id);
        }
      }
      await Promise.all(Array.from({ length: 256 }, fill));
      return Number(size);
    }),

  /** The mean seconds of a step, taken alone, of an instance anywhere in the store. */
  step: () =>
    withPoly(async (rt, add) => {
      const keys = Array.from({ length: LONE_STEPS }, () =>
        String(Math.floor((Math.random() * Number(size)) / EVENTS_PER_INSTANCE)),
      );
      const found = await Promise.all(keys.map((key) => rt.create('bench.Counter', { key })));
      if (found.some(({ created }) => created)) throw new Error('The store lacks an instance.');
      const start = performance.now();
      for (const { id } of found) await add(id);
      return (performance.now() - start) / 1000 / LONE_STEPS;
    }),

  /** The seconds from the start of the process to its first durable step. */
  start: () =>
    withPoly(async (rt, add) => {
      await add((await rt.create('bench.Counter', { key: '0' })).id);
      return performance.now() / 1000;
    }),
};

console.log(await JOBS[job]());
