import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import { upgradeInstances } from '../../packages/poly-api/src/upgrade/upgrade.ts';
import { upgradeStore } from '../../packages/poly-run/src/upgrade/upgrade.ts';
import { paidOrder, projectOn, SHOP, until } from './ledger-projects.ts';
import { onBothStores } from './stores.ts';

async function release(project, text, file = 'shop.poly') {
  for (const old of ['build', 'poly.cert']) rmSync(join(project.dir, old), { recursive: true });
  writeFileSync(join(project.dir, file), text);
  await project.admit();
}

async function withKernel({ dir, options }, use) {
  const { kernel, close } = await connect(dir, { ...options, worker: false });
  return use(kernel).finally(() => close());
}

/** By instance: `moved`, or why it stayed. */
async function upgrade(project, options) {
  const { moved, stayed } = await withKernel(project, (kernel) => upgradeInstances(kernel, options));
  return Object.fromEntries([...moved.map(({ id }) => [id, 'moved']), ...stayed.map(({ id, code }) => [id, code])]);
}

const capped = (text) => text.replace('cents > 0', 'cents > 0 && cents <= 5000');

onBothStores('an upgrade', ({ newStore }) => {
  it('moves whom the new check covers, and the others finish on their own build after its files are gone', async () => {
    const project = await projectOn(await newStore(), { 'shop.poly': SHOP }, ['pay.charge']);
    const [small, large, done] = await project.running(async (rt) => {
      rt.handle('pay.charge', () => ({}));
      const ids = await Promise.all([paidOrder(rt, 'A', 5000), paidOrder(rt, 'B', 5001), paidOrder(rt, 'C')]);
      await rt.dispatch(ids[0], 'Note', { text: await rt.put('thanks') });
      await rt.dispatch(ids[2], 'Close');
      return ids;
    });
    const busy = await project.running(async (rt) => {
      const { id } = await rt.create('shop.Order');
      await rt.dispatch(id, 'Pay', { order: 'D', cents: 9000 });
      return id;
    });
    const flagged = capped(SHOP)
      .replace('note: Content = none', 'note: Content = none, flagged: bool = false')
      .replace('  on Expire', "  action Flag()\n  on Flag { flagged' = true }\n  on Expire");
    await release(project, flagged);

    const { status, stdout } = await project.command('upgrade', '--dry-run');
    expect(status).toBe(0);
    expect(await project.editing((session) => session.all('SELECT id FROM poly_builds'))).toHaveLength(1);
    expect(stdout).toMatch(
      new RegExp(`Would move:\n  ${small}.*${large}[^\n]*\n    the new build never reaches its state`, 's'),
    );
    expect(stdout).toMatch(/1 instance would move to build \w{12}, 2 would stay behind, 1 finished on an older one/);
    expect(await upgrade(project, { maxStates: 2 })).toEqual({
      [small]: 'limit',
      [large]: 'limit',
      [busy]: 'open-intent',
    });
    expect(await upgrade(project)).toEqual({ [small]: 'moved', [large]: 'state', [busy]: 'open-intent' });

    await project.running(async (rt) => {
      expect(await rt.get(small)).toMatchObject({
        build: rt.build,
        state: { owed: 5000, flagged: false },
        timers: [{ key: 'keep' }],
      });
      expect(await rt.dispatch(small, 'Flag')).toMatchObject({ state: { flagged: true } });
      await expect(rt.dispatch(large, 'Flag')).rejects.toThrow('has no action');
      rt.handle('pay.charge', () => ({}));
      await until(rt, busy, { phase: 'Paid' });
      for (const id of [busy, large]) await rt.dispatch(id, 'Close');
      expect(await rt.get(busy)).toMatchObject({ terminal: true, build: (await rt.get(done)).build });
    });
    expect(await upgrade(project)).toEqual({});
    expect(await project.verify()).toMatchObject({ verdict: 'CLEAN', findings: [] });
  });

  it('converts no value, and keeps only timers that the new build arms', async () => {
    const project = await projectOn(await newStore(), { 'shop.poly': SHOP }, ['pay.charge']);
    const [fresh, paid] = await project.running(async (rt) => {
      rt.handle('pay.charge', () => ({}));
      return [(await rt.create('shop.Order')).id, await paidOrder(rt, 'A')];
    });
    for (const [text, ofFresh, ofPaid] of [
      [SHOP.replaceAll('keep', 'retain'), 'moved', 'timer'],
      [SHOP.replaceAll('Paid', 'Settled'), 'moved', 'field'],
      [SHOP.replaceAll('OrderId', 'CartId'), 'moved', 'field'],
      [SHOP.replaceAll('Cents', 'Dollars'), 'field', 'field'],
      [SHOP.replaceAll('owed', 'due'), 'moved', 'field'],
      [SHOP.replace('owed: Cents = 0, ', '').replace("owed' = cents", ''), 'moved', 'moved'],
      [
        SHOP.replace('state { phase: Phase = Open,', 'state { phase: Phase = Open, tried: bool = false,').replace(
          "owed' =",
          "tried' = true owed' =",
        ),
        'moved',
        'state',
      ],
      [SHOP.replace('machine Order', 'machine Sale'), 'no-machine', 'no-machine'],
    ]) {
      await release(project, text);
      expect(await upgrade(project, { dryRun: true })).toEqual({ [fresh]: ofFresh, [paid]: ofPaid });
    }
  });

  it('reads the history from the ledger, and leaves a marked instance', async () => {
    const mailer = (guard, property) => `module shop
      service machine Mailer {
        state { sent: bool = false, level: int check 0..1 = 0 }
        action Send() action Reset() action Set(to: int check 0..1 disclosed)
        effect mail() { labels { write:store } class reversible }
        on Send { require !sent else reject "sent" sent' = true emit mail() }
        on Reset { ${guard} sent' = false }
        on Set(to) { level' = to }
        ${property}
      }`;
    const project = await projectOn(await newStore(), { 'shop.poly': mailer('', '') }, ['mail']);
    const [once, reset, marked] = await project.running(async (rt) => {
      rt.handle('mail', () => ({}));
      const ids = await Promise.all([1, 2, 3].map(async () => (await rt.create('shop.Mailer')).id));
      for (const id of ids) await rt.dispatch(id, 'Send');
      await rt.dispatch(ids[1], 'Reset');
      for (const to of [5, 0]) await rt.dispatch(ids[2], 'Set', { to });
      for (const id of ids) await until(rt, id, {});
      return ids;
    });
    await release(project, mailer('require !sent else reject "sent"', 'path property one-mail: count("mail") <= 1'));
    expect(await upgrade(project)).toEqual({ [once]: 'moved', [reset]: 'history', [marked]: 'marked' });
  });

  it('does not move an instance that took a step while it was being judged', async () => {
    const project = await projectOn(await newStore(), { 'shop.poly': SHOP }, ['pay.charge']);
    const { id } = await project.running((rt) => rt.create('shop.Order'));
    await release(project, capped(SHOP));
    const { moved, stayed } = await withKernel(project, (kernel) => {
      async function judge(asks) {
        await kernel.dispatch({ kind: 'host', name: 'host' }, { id, action: 'Pay', data: { order: 'A', cents: 9000 } });
        return new Map(asks.map((ask) => [ask, { kind: 'reachable' }]));
      }
      return upgradeStore(kernel.context, judge);
    });
    expect({ moved, stayed }).toMatchObject({ moved: [], stayed: [{ id, code: 'changed' }] });
  });

  it('moves the instances of a deployment together, or not at all', async () => {
    const booking = readFileSync('seeds/booking/booking.poly', 'utf8');
    const project = await projectOn(await newStore(), { 'booking.poly': booking });
    const [held, waiting, byHand] = await project.running(async (rt) => {
      const [first, second] = [await rt.deploy('bookings.last-seat'), await rt.deploy('bookings.last-seat')];
      for (const [guest, progress] of [
        ['guests[1]', 'Holding'],
        ['guests[0]', 'TurnedAway'],
      ]) {
        await rt.dispatch(first.instances[guest], 'Choose');
        await until(rt, first.instances[guest], { progress });
      }
      const guest = await rt.create('bookings.Guest', { state: { seat: first.instances.seat } });
      return [first.instances, second.instances, guest.id];
    });
    await project.running((rt) => rt.dispatch(waiting['guests[0]'], 'Choose'), { worker: false });
    await release(project, booking.replace('after 10m', 'after 15m'), 'booking.poly');
    expect(await upgrade(project)).toEqual({
      [held.seat]: 'moved',
      [held['guests[1]']]: 'moved',
      [byHand]: 'moved',
      [waiting.seat]: 'open-message',
      [waiting['guests[0]']]: 'open-message',
      [waiting['guests[1]']]: 'deployment',
    });
    expect(await project.verify()).toMatchObject({ verdict: 'CLEAN', findings: [] });
  });
});
