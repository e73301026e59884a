import { expect, it, onTestFinished } from 'vitest';
import { loadSigner } from '../../packages/poly-api/src/admission/signer.ts';
import { connect as openProgram } from '../../packages/poly-api/src/running/connect.ts';
import { payloadDigest } from '../../packages/poly-run/src/gate/escalations.ts';
import { poly, REFUND, withOwnConfiguration } from '../admission/projects.ts';
import { signFor } from '../gate/sign.ts';
import { startPayments } from '../run/shop.ts';
import { connect } from './client.ts';
import { deskWithBot, withBudget } from './desk.ts';

withOwnConfiguration();

it('an agent acts under its mandate, is denied outside it, and waits for a person whose approval it cannot sign', async () => {
  const { url, requests } = await startPayments();
  const root = await deskWithBot({ program: withBudget(REFUND.replace('https://payments.example.com/v1', url)) });
  const { call } = await connect(['run', root, '--mcp', '--key', 'bot']);
  const ask = (order, cents) => call('Desk_Ask', { key: 'main', data: { order, cents } });
  const { kernel, close } = await openProgram(root, { worker: false });
  onTestFinished(() => close());
  const sign = async (key, type, body) =>
    kernel.file(
      await signFor(kernel.context, await loadSigner(root, { key }), type, (now) => ({
        ...body,
        expiresAt: now + 3_600_000,
      })),
    );

  const allows = [{ kind: 'payments.refund', values: {}, ceilings: { cents: 4000 } }];
  const mandate = { agent: 'bot', key: null, parent: null, allows };
  await expect(sign('bot', 'mandate', mandate)).rejects.toThrow(/agent/);
  await sign('alice', 'mandate', { ...mandate, agent: 'other' });
  expect((await call('whoami')).text).toContain('You have no mandate');
  await sign('alice', 'mandate', mandate);
  expect((await call('whoami')).text).toMatch(/alice lets you cause:\n {2}payments.refund, cents up to 4000$/);

  const statuses = async () => (await call('show', { key: 'main' })).json.effects.map(({ status }) => status);
  const settles = (...expected) => expect.poll(statuses, { timeout: 30_000 }).toEqual(expected);
  expect(await ask('A', 3000)).toMatchObject({ isError: false, json: { created: true } });
  await settles('ok');

  const denied = await ask('B', 4001);
  expect(denied).toMatchObject({ isError: true, text: expect.stringContaining('allows `cents` only up to 4000') });

  const waiting = await ask('C', 3000);
  expect(waiting).toMatchObject({ isError: false, text: expect.stringContaining('waits for a person') });
  const [effect] = waiting.json.effects;
  expect(effect.reason).toBe('over-budget:refunds');
  expect(JSON.stringify([waiting, await call('show', { key: 'main' })])).not.toMatch(/\b5000\b/);
  const approval = { answer: 'approve', intent: effect.id, payload: payloadDigest(effect), reason: effect.reason };
  await expect(sign('bot', 'approval', approval)).rejects.toThrow(/agent/);
  expect(await statuses()).toEqual(['ok', 'denied', 'escalated']);
  await sign('alice', 'approval', approval);
  await settles('ok', 'denied', 'ok');
  expect(requests.map(({ order }) => order)).toEqual(['A', 'C']);

  expect(poly(['send', 'Desk/main', 'Ask', 'order=D', 'cents=1', '--dir', root]).status).toBe(0);
  expect(await statuses()).toHaveLength(3);
});
