import { cpSync, rmSync } from 'node:fs';
import { proposeReconciliation, readAnchors, reconcile } from '@poly-lang/run';
import { expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { admittedDesk, DAY, openDesk } from './desk.ts';

it('a retry does not send what a restore put in doubt, and the gate then denied', async () => {
  const [dir, live, backup] = [await admittedDesk(), folderWith({}), folderWith({})];
  const first = await openDesk(dir, `${live}/store.db`);
  const { world } = first;
  await first.grant();
  const intent = await first.propose({ to: await first.body({ source: 'inbox' }) });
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
  await desk.settle();
  expect(await desk.fate(intent)).toBe('denied: untrusted-origin');

  const retry = { intent: intent.id, attempts: 1, reason: 'once more', expiresAt: world.now + DAY };
  const refusal = await desk.file('alice', 'retry', retry).catch((error) => error.message);
  await desk.settle();
  expect([world.sent.length, refusal]).toEqual([1, expect.stringContaining('was never allowed')]);
});
