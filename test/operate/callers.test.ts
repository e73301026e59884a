// What an operator's records do to the work of other callers and instances.
import { verifyLedger } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { admittedDesk, agent, allowance, HOUR, MINUTE, openDesk } from '../gate/desk.ts';
import { admittedShop, ask, loaded, settled, startPayments } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { commandsIn } from './night.ts';

const reason = 'I asked the bank';

onBothStores("an operator's records", ({ newStore }) => {
  it("hold the retry of an agent's effect to the mandate of its own time", async () => {
    const desk = await openDesk(await admittedDesk(), newStore());
    const { world } = desk;
    await desk.grant();
    const mandate = await desk.mandate();
    world.answer = () => ({ kind: 'in-doubt', reason: 'HTTP 503' });
    const intent = await desk.propose({ caller: agent('helper'), amount: 40 });
    for (let attempt = 0; attempt < 3; attempt++) await desk.settle(MINUTE);
    const used = await desk.budgets();
    async function retried() {
      const attempts = world.sent.length;
      await desk.file('alice', 'retry', { intent: intent.id, attempts, reason, expiresAt: world.now + HOUR });
      await desk.settle();
      const { outcome, reason: why } = (await desk.events(intent)).at(-1);
      return [world.sent.length, outcome, why];
    }

    await desk.revoke(mandate);
    expect(await retried()).toEqual([3, 'exhausted', 'denied: no-mandate']);
    await desk.mandate({ allows: [allowance({ ceilings: { amount: 39 } })] });
    expect(await retried()).toEqual([3, 'exhausted', 'denied: outside-mandate']);
    await desk.mandate({ allows: [allowance({ ceilings: { amount: 40 } })] });
    world.answer = () => ({ kind: 'ok', result: null });
    expect(await retried()).toEqual([4, 'ok', undefined]);
    expect([await desk.budgets(), await desk.verify()]).toEqual([used, 'CLEAN']);
  });

  it('leave a message to an abandoned instance undelivered, and its sender undisturbed', async () => {
    const [dir, store, notices] = [await admittedShop(await startPayments()), newStore(), []];
    const rt = await loaded(dir, { store, onNotice: (notice) => notices.push(notice) });
    const { id: clerk } = await rt.create('shop.Clerk');
    await (await rt.withKey()).abandon(clerk, { reason });
    const sender = await ask(rt, 'A', { clerk });
    await rt.waitFor(sender, ({ phase }) => phase === 'Closed');
    await settled(rt);

    expect(await rt.ledger(clerk)).toMatchObject([
      { type: 'created' },
      { type: 'abandoned' },
      { type: 'undelivered', action: 'Note', sender, abandoned: true },
    ]);
    expect(await rt.get(clerk)).toMatchObject({ seq: 0, state: { notes: 0 } });
    expect(notices).toContainEqual(expect.objectContaining({ code: 'step-refused', instance: clerk }));
    await rt.close();
    expect(await verifyLedger(dir, { dev: true, store })).toMatchObject({ findings: [], verdict: 'CLEAN' });
  });
});

it("spells out in `ledger show` what cannot be seen of a caller's text, and keeps its value in JSON", async () => {
  const dir = await admittedShop({ url: 'https://pay.example.com' });
  const [rt, order] = [await loaded(dir, { worker: false }), 'A\u200b\u202e\u2060\u{e0041}\x1b1'];
  const id = await ask(rt, order);
  const poly = commandsIn(dir, ['--dev']);
  const [text, json] = await Promise.all([poly('ledger', 'show', id), poly('ledger', 'show', id, '--json')]);
  expect(text.stdout).toContain(String.raw`payments.refund(order: "A\u200b\u202e\u2060\udb40\udc41\u001b1"`);
  expect(text.stdout).toMatch(/^[\n -~→]*$/);
  expect(JSON.parse(json.stdout).events[1].data.order).toBe(order);
});
