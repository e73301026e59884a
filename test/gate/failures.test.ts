import { RuntimeError } from '@poly-lang/run';
import { expect, it } from 'vitest';
import { decide, termsOf } from '../../packages/poly-run/src/gate/decide.ts';
import { intentInHand } from '../../packages/poly-run/src/kernel/in-hand.ts';
import { changeRows } from '../run/shop.ts';
import { onBothStores, onPostgres } from '../run/stores.ts';
import { admittedDesk, agent, MINUTE, openDesk, policyOf } from './desk.ts';

const MONITOR = policyOf(`obligation one-wire "A card payment comes between any two wires." machine {
  states Open, Wired initial Open
  from * when effect.payload.rail == Wire -> Wired
  from Wired when effect.payload.rail == Card -> Open
  deny in Wired when effect.payload.rail == Wire reason "the last one was a wire"
  end Open }`);

/** Its `fuse.left`th statement in a transaction fails. */
function failing(database, fuse) {
  const blow = (session) =>
    Object.fromEntries(
      Object.entries(session).map(([name, call]) => [
        name,
        async (...given) => {
          if (--fuse.left === 0) throw new RuntimeError('unavailable', 'the store is broken');
          return call(...given);
        },
      ]),
    );
  return { ...database, transaction: (mode, work) => database.transaction(mode, (session) => work(blow(session))) };
}

onBothStores('a failure is never an allow', ({ newStore }) => {
  it('a store that breaks at any statement of a decision lets nothing through, and leaks nothing', async () => {
    const fuse = { left: -1 };
    const desk = await openDesk(await admittedDesk({ policy: MONITOR }), newStore(), {
      wrapDatabase: (database) => failing(database, fuse),
    });
    await desk.grant();
    let statements = 0;
    for (let hasBlown = true; hasBlown; ) {
      // A new record, so that the standing ones are read from the store again.
      await desk.revoke(await desk.mandate({ expiresAt: desk.world.now + 1000 }));
      const [refused, good] = [
        await desk.propose({ caller: agent('helper'), amount: 7 }),
        await desk.propose({ amount: 1 }),
      ];
      fuse.left = ++statements;
      await desk.kernel.worker.round().catch(() => {});
      [hasBlown, fuse.left] = [fuse.left <= 0, -1];
      await desk.kernel.worker.landed();
      await desk.settle(60_000);
      expect([await desk.fate(refused), await desk.fate(good)]).toEqual(['denied: no-mandate', 'allowed']);
    }
    expect(statements).toBeGreaterThan(10);
    expect(desk.world.sent.map(({ amount }) => amount)).toEqual(Array(statements).fill(1));
    expect([(await desk.budgets())[0].caps[0].accounts[0].used, await desk.verify()]).toEqual([
      `${statements}`,
      'CLEAN',
    ]);
  });

  it('an engine error holds the intent, which no approval lifts, until the engine works or its time is up', async () => {
    const desk = await openDesk(await admittedDesk({ settings: { escalation: { timeout: '5m' } } }), newStore());
    await desk.grant();
    const breakEngine = () => {
      desk.world.onAsk = () => {
        throw new Error('out of memory');
      };
    };
    breakEngine();
    const first = await desk.propose();
    for (const wait of [0, 5000]) await desk.settle(wait);
    expect([await desk.fate(first), await desk.inbox(), (await desk.budgets())[0].caps[0].accounts]).toEqual([
      'held',
      [],
      [],
    ]);
    expect(desk.world.notices).toMatchObject([{ code: 'policy-failed', message: /out of memory/ }]);
    desk.world.onAsk = () => {};
    await desk.settle(5000);
    expect(await desk.fate(first)).toBe('allowed');

    breakEngine();
    const second = await desk.propose();
    await desk.settle();
    await desk.settle(5 * MINUTE);
    expect([await desk.fate(second), desk.world.sent.length, await desk.verify()]).toEqual([
      'denied: policy-failed',
      1,
      'CLEAN',
    ]);
  });

  it('a lost body, an edited grant and keyrings that cannot be read allow nothing', async () => {
    const [dir, store] = [await admittedDesk(), newStore()];
    const desk = await openDesk(dir, store);
    await desk.grant({ scopes: ['read'] });
    await changeRows(dir, store, `UPDATE poly_records SET body = replace(body, '"sig":"', '"sig":"AAAA')`);
    expect(await desk.ask()).toBe('denied: no-grant');

    await desk.grant();
    const note = await desk.body();
    const bereft = await desk.propose({ note });
    await changeRows(dir, store, `DELETE FROM poly_bodies WHERE id = '${note}'`);
    await desk.settle();
    expect(await desk.fate(bereft)).toBe('denied: content-missing');

    Object.defineProperty(desk.world, 'keyrings', {
      get() {
        throw new Error('the keyrings are damaged');
      },
    });
    expect([await desk.ask(), desk.world.sent]).toEqual(['undecided', []]);
  });
});

onPostgres('racing workers', (server) => {
  async function race(options, requests) {
    const [dir, store] = [await admittedDesk(options), server().createDatabase()];
    const desk = await openDesk(dir, store);
    const desks = [desk];
    while (desks.length < 4) desks.push(await openDesk(dir, store, { world: desk.world }));
    await desk.grant();
    const to = await desk.body();
    const intents = await Promise.all(requests.map((request, at) => desks[at % 4].propose({ ...request, to })));
    // Left to themselves, all four would pick the same rows, and the instances' locks would put them in a queue.
    await Promise.all(
      desks.map(async ({ kernel: { context } }, worker) => {
        for (const intent of intents.filter((_, at) => at % 4 === worker))
          await context.committer.commit(decision(context, intent));
      }),
    );
    await Promise.all(desks.map((each) => each.settle()));
    return { ...desk, fates: await Promise.all(intents.map(desk.fate)) };
  }
  const decision = (context, { id, instance }) => ({
    name: 'attempt',
    instances: [instance],
    async run(work) {
      const inHand = await intentInHand(context, work, await work.get('intents', id));
      await decide(inHand, await termsOf(inHand));
    },
  });

  it('100 intents on four workers never overspend a budget by one cent', async () => {
    const amounts = Array.from({ length: 100 }, (_, at) => 7 + ((at * 37) % 41));
    const { fates, world, budgets, verify } = await race(
      {},
      amounts.map((amount) => ({ amount })),
    );
    const paid = world.sent.reduce((total, { amount }) => total + amount, 0);
    expect(paid).toBeLessThanOrEqual(1000);
    const refused = amounts.filter((_, at) => fates[at] === 'denied: over-budget:refunds');
    expect([refused.length + world.sent.length, paid + Math.min(...refused) > 1000]).toEqual([100, true]);
    expect(world.asked, 'some decisions lost a race, and were made again').toBeGreaterThan(world.sent.length);
    expect([(await budgets())[0].caps[0].accounts[0].spent, await verify()]).toEqual([`${paid}`, 'CLEAN']);
  });

  it('a monitor has one state for them all', async () => {
    const { world, verify } = await race(
      { policy: MONITOR, caps: 'cap cents 1000 per run' },
      Array(40).fill({ rail: 'Wire' }),
    );
    expect([world.sent.length, await verify()]).toEqual([1, 'CLEAN']);
  });
});
