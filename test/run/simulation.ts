// The real kernel, store and performer in a world that dice run: a clock, a network, and a target that forgets keys.
import { setImmediate as turn } from 'node:timers/promises';
import { createPerformer, openKernel } from '@poly-lang/run';
import { openProject } from '../../packages/poly-api/src/admission/open.ts';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { openAnchorFolder } from '../../packages/poly-run/src/restore/anchor-folder.ts';

const HOST = { kind: 'host', name: 'host' };
const MINUTE_MS = 60_000;
/** No request takes real time here, so the timeout is met only by the dice. */
export const SIMULATED = { url: 'http://127.0.0.1:1', retry: 'attempts 6, base 2s, timeout 1m', window: '10m' };

function createWorld(dice, remembersMs) {
  const world = { trueMs: 0, skewMs: Date.UTC(2030, 0), acts: new Map(), faults: new Map(), pending: [] };
  const keys = new Map();
  function act({ url, headers, body }) {
    const [key, { order }] = [headers['idempotency-key'], JSON.parse(Buffer.from(body))];
    if (url.pathname === '/refunds' && world.trueMs - keys.get(key) < remembersMs) return;
    keys.set(key, world.trueMs);
    world.acts.set(order, (world.acts.get(order) ?? 0) + 1);
  }
  const reply = (status, headers = {}) => ({ kind: 'response', status, headers, body: Buffer.from('{}') });
  const FATES = {
    ok: () => reply(200),
    'lost reply': () => ({ kind: 'broken', reason: 'reset' }),
    'error after acting': () => reply(500),
    'lost request': () => ({ kind: 'broken', reason: 'reset' }),
    'too many': () => reply(429, { 'retry-after': '30' }),
    unavailable: () => reply(503),
    refused: () => reply(402),
    unreachable: () => ({ kind: 'unsent', reason: 'refused' }),
  };
  world.note = (fault) => world.faults.set(fault, (world.faults.get(fault) ?? 0) + 1);

  /** A request waits, as in a paused worker, until the dice let it leave. Its reply then waits too, as from a slow target. */
  world.transport = {
    send: (request) =>
      new Promise((resolve) => {
        world.pending.push(() => {
          if (!request.maySend()) {
            world.note('paused too long');
            return resolve({ kind: 'unsent', reason: 'too late' });
          }
          const fate = dice.pick(['ok', 'ok', ...Object.keys(FATES)]);
          world.note(fate);
          if (['ok', 'lost reply', 'error after acting'].includes(fate)) act(request);
          world.pending.push(() => resolve(FATES[fate]()));
        });
      }),
  };
  world.clock = { now: () => world.trueMs + world.skewMs, elapsed: () => world.trueMs };
  return world;
}

export async function simulate(dice, { dir, store, anchor, remembersMs = 10 * MINUTE_MS }) {
  const world = createWorld(dice, remembersMs);
  const { build, openBuild, keyrings, root } = openProject(dir, { dev: true });
  const [acks, times] = [[], []];
  const randomId = () => Array.from({ length: 32 }, () => dice.between(0, 15).toString(16)).join('');
  // The anchor's disk takes no time, so that the dice alone decide the order of things.
  const folder = await openAnchorFolder(anchor);
  const anchors = new Map();
  const place = {
    key: folder.key,
    read: async () => [],
    write: async (written) => anchors.set(written.worker, written) && '',
    remove: async () => {},
  };
  const kernels = [];
  for (let worker = 0; worker < 3; worker++) {
    const perform = createPerformer({ transport: world.transport, root, hostHandlers: new Map() });
    const parts = { build, openBuild, keyrings, clock: world.clock, randomId, onEvent: ({ at }) => times.push(at) };
    kernels.push(
      await openKernel({
        ...parts,
        database: await openDatabase(root, store),
        worker: { anchor: place, perform, hostKinds: () => [] },
      }),
    );
  }
  async function quiet() {
    await turn();
    for (const { context } of kernels) await context.committer.drain();
  }
  const { id: clerk } = await kernels[0].create(HOST, { machine: 'shop.Clerk' });

  async function ask() {
    const [kernel, number, actionId] = [dice.pick(kernels), dice.between(0, 11), `ask-${acks.length}`];
    const { id } = await kernel.create(HOST, { machine: 'shop.Case' });
    const data = { order: `order-${number}`, byWire: number % 4 === 0, clerk };
    acks.push({ id, actionId, seq: (await kernel.dispatch(HOST, { id, action: 'Ask', data, actionId })).seq });
  }
  const release = () => world.pending.splice(dice.between(0, world.pending.length - 1), 1)[0]();
  function pass(ms) {
    world.trueMs += ms;
  }
  function jump() {
    const ms = dice.pick([-600, -60, -3, 3, 60]) * dice.pick([1000, MINUTE_MS]);
    world.note(ms < 0 ? 'clock back' : 'clock forward');
    world.skewMs += ms;
  }

  for (let move = 0; move < 150; move++) {
    await dice.weighted(
      [12, ask],
      [30, () => dice.pick(kernels).worker.round()],
      [world.pending.length > 0 && 40, release],
      [15, () => pass(dice.between(1, 6000))],
      [3, () => pass(dice.between(1, 15) * MINUTE_MS)],
      [3, jump],
      [2, () => dice.pick(kernels).worker.seal()],
    );
    await quiet();
  }
  const isBusy = async () => {
    const { intents, timers, messages } = await kernels[0].status();
    return intents + timers + messages + world.pending.length > 0;
  };
  for (let rounds = 0; await isBusy(); rounds++) {
    if (rounds > 1000) throw new Error('the simulation does not settle');
    await kernels[0].worker.round();
    for (await quiet(); world.pending.length > 0; await quiet()) release();
    pass(20_000);
  }
  for (const kernel of kernels) await kernel.close(0);
  for (const written of anchors.values()) await folder.write(written);
  return { acks, acts: world.acts, faults: world.faults, times };
}
