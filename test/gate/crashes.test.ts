import { readFileSync } from 'node:fs';
import { verifyLedger } from '@poly-lang/api';
import { readBudgets, readInbox } from '@poly-lang/run/gate';
import { expect, it } from 'vitest';
import { loadSigner } from '../../packages/poly-api/src/admission/signer.ts';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import { selectRows } from '../../packages/poly-run/src/store/read.ts';
import { folderWith } from '../cli.ts';
import { startChild } from '../run/children.ts';
import { eventually } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { admittedDesk, policyOf } from './desk.ts';
import { signFor } from './sign.ts';

const policy = policyOf(
  'obligation large "A person looks." rule { require effect.payload.amount < 100 else escalate }',
);

/** The second record is the approval, and the second attempt and answer are those of later intents. */
const CRASHES = [
  ...['step', 'attempt', 'answer', 'record'].flatMap((move) => [`${move}:before-commit`, `${move}:after-commit`]),
  ...['attempt:before-send', 'attempt:after-send'],
].flatMap((crashAt) =>
  (process.env.POLY_SOAK ? [1, 2] : [crashAt.startsWith('record') ? 2 : 1]).map((times) => ({ crashAt, times })),
);

onBothStores('a crash at the gate', ({ newStore }) => {
  it('at each boundary neither leaks nor doubles a reservation', { timeout: 300_000 }, async () => {
    const dir = await admittedDesk({ policy });
    const signer = await loadSigner(dir, { dev: true });
    const runs = [];
    for (const crash of CRASHES) {
      const run = { ...crash, dir, store: newStore(), anchor: folderWith({}), log: `${folderWith({ log: '' })}/log` };
      expect(await startChild(run, []).ended, crash.crashAt).toBe('SIGKILL');
      runs.push(run);
    }

    async function recover({ crashAt, store, anchor, log }) {
      const { kernel, hostHandlers, close } = await connect(dir, { dev: true, store, anchor });
      const { context } = kernel;
      const paid = new Map(
        readFileSync(log, 'utf8')
          .split('\n')
          .filter(Boolean)
          .map((line) => line.split(' ')),
      );
      hostHandlers.set('bank.pay', ({ amount, rail }, { key }) => {
        if (rail === 'Wire') throw Object.assign(new Error('no wires'), { name: 'Refused' });
        paid.set(key, amount);
      });
      await eventually(async () => {
        for (const { intent, payload, reason, deadline } of await readInbox(context.database.reader))
          await kernel.file(
            await signFor(context, signer, 'approval', () => ({
              answer: 'approve',
              intent,
              payload,
              reason,
              expiresAt: deadline,
            })),
          );
        return (await kernel.status()).intents;
      }).toBe(0);
      const intents = await selectRows(context.database.reader, 'intents', '');
      const [{ caps }] = await context.look((work) => readBudgets(context, work));
      await close();

      const total = (amounts) => amounts.reduce((sum, amount) => sum + Number(amount), 0);
      const inDoubt = intents.filter(({ outcome }) => outcome === 'exhausted').map(({ data }) => data.amount);
      const cards = intents.filter(({ data }) => data.rail === 'Card').map(({ data }) => data.amount);
      expect(total([...paid.values()]), crashAt).toBe(total(cards));
      expect(total(caps[0].accounts.map(({ spent }) => spent)), crashAt).toBe(total([...cards, ...inDoubt]));
      expect(total(caps[0].accounts.map(({ reserved }) => reserved)), crashAt).toBe(0);
      expect(await verifyLedger(dir, { dev: true, store, anchor }), crashAt).toMatchObject({ verdict: 'CLEAN' });
      return total(cards);
    }
    expect(await Promise.all(runs.map(recover))).toContain(101);
  });
});
