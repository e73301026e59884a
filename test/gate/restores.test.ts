import { cpSync, rmSync } from 'node:fs';
import { proposeReconciliation, readAnchors, reconcile } from '@poly-lang/run';
import { expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { admittedDesk, DAY, openDesk } from './desk.ts';

/** A store that was restored and reconciled, with an intent that the gate has yet to judge, and is now in doubt. */
async function restoredWith(requestOf, options) {
  const [dir, live, backup] = [await admittedDesk(options), folderWith({}), folderWith({})];
  const first = await openDesk(dir, `${live}/store.db`);
  const { world } = first;
  await first.grant();
  const intent = await first.propose(await requestOf(first));
  await first.kernel.close(0);
  cpSync(live, backup, { recursive: true });
  const lost = await openDesk(dir, `${live}/store.db`, { world });
  expect(await lost.ask()).toBe('allowed');
  await lost.kernel.close(0);
  rmSync(live, { recursive: true });
  cpSync(backup, live, { recursive: true });

  const command = await openDesk(dir, `${live}/store.db`, { world, worker: undefined });
  const [{ context }, anchors] = [command.kernel, await readAnchors(world.anchor)];
  const signed = await proposeReconciliation(context, anchors, []);
  const envelope = await command.sign('alice', 'resolution', { reconcile: signed, reason: 'restored' });
  expect(await reconcile(context, anchors, { signed, envelope, sent: [] })).toMatchObject({ inDoubt: [intent.id] });
  const desk = await openDesk(dir, `${live}/store.db`, { world });
  const repair = (type, body) => desk.file('alice', type, { reason: 'looked', expiresAt: world.now + DAY, ...body });
  return {
    desk,
    intent,
    repair,
    resolve: (happened) => repair('settlement', { intent: intent.id, attempts: 1, happened }),
    used: async () => (await desk.budgets())[0].caps[0].accounts[0]?.used ?? '0',
  };
}

const untrusted = async (desk) => ({ amount: 700, to: await desk.body({ source: 'inbox' }) });

it('a retry does not send what a restore put in doubt, and the gate then denied', async () => {
  const { desk, intent, repair } = await restoredWith(untrusted);
  await desk.settle();
  expect(await desk.fate(intent)).toBe('denied: untrusted-origin');

  const refusal = await repair('retry', { intent: intent.id, attempts: 1 }).catch((error) => error.message);
  await desk.settle();
  expect([desk.world.sent.length, refusal]).toEqual([1, expect.stringContaining('was never allowed')]);
});

it.each([
  ['denied', true, '700'],
  ['denied', false, '0'],
  ['undecided', true, '700'],
  ['undecided', false, '0'],
  ['abandoned', true, '700'],
  ['abandoned', false, '0'],
])('an intent in doubt that is %s, and whose happening is %s, leaves %s in its budget', async (how, happened, left) => {
  const { desk, intent, repair, resolve, used } = await restoredWith(untrusted);
  if (how === 'denied') await desk.settle();
  if (how === 'abandoned') await repair('abandonment', { instance: intent.instance });
  expect(await used()).toBe(how === 'undecided' ? '0' : '700');
  await resolve(happened);
  expect(await used()).toBe(left);
  expect(await desk.ask({ amount: 400 })).toBe(happened ? 'denied: over-budget:refunds' : 'allowed');
  expect(await desk.verify()).toBe('CLEAN');
});

it('one that waits for a person is counted past the cap if it happened', async () => {
  const { desk, intent, resolve, used } = await restoredWith(() => ({ amount: 1500 }), { exhausted: 'escalate' });
  await desk.settle();
  expect(await desk.fate(intent)).toBe('escalated: over-budget:refunds');
  await resolve(true);
  expect([await used(), await desk.verify()]).toEqual(['1500', 'CLEAN']);
});

it('one that the gate allows is counted once', async () => {
  const { desk, intent, used } = await restoredWith(() => ({ amount: 700 }));
  await desk.settle();
  expect([await desk.fate(intent), await used(), await desk.verify()]).toEqual(['allowed', '700', 'CLEAN']);
});
