import { expect, it, onTestFinished, vi } from 'vitest';
import { folderWith, poly } from '../cli.ts';
import { admitted, loaded, shopSource, startPayments } from '../run/shop.ts';

it("acts for an agent of the keyrings, within poly.json's list, and sends nothing without a mandate", async () => {
  const [home, payments] = [folderWith({}), await startPayments()];
  const env = { XDG_CONFIG_HOME: home, POLY_PASSPHRASE: 'correct horse battery staple' };
  vi.stubEnv('XDG_CONFIG_HOME', home);
  onTestFinished(() => vi.unstubAllEnvs());
  const dir = await admitted({
    'shop.poly': shopSource({ url: payments.url }),
    'poly.json': JSON.stringify({ format: 1, project: 'shop', callers: { agent: ['shop.Case.Ask'] } }),
  });
  const run = (...args) => expect(poly(args, { cwd: dir, env })).toMatchObject({ status: 0 });
  run('init', '--name', 'ann');
  run('keys', 'add', 'helper', '--agent');
  const rt = await loaded(dir);
  const helper = rt.asAgent('helper');

  const { id } = await helper.create('shop.Case');
  await helper.dispatch(id, 'Ask', { order: 'A-1', byWire: false, clerk: null });
  await rt.waitFor(id, ({ phase }) => phase === 'Declined');
  const events = await rt.ledger(id);
  expect(events[1].cause).toMatchObject({ kind: 'agent', name: 'helper' });
  expect([events.find(({ type }) => type === 'denied').reason, payments.requests]).toEqual([
    expect.stringContaining('mandate'),
    [],
  ]);
  await expect(helper.dispatch((await rt.create('shop.Clerk')).id, 'Note')).rejects.toMatchObject({
    code: 'forbidden',
  });

  expect(() => rt.asAgent(undefined)).toThrow("the name of an agent's key");
  await expect(rt.asAgent('helpr').create('shop.Case')).rejects.toThrow('did you mean `helper`');
  await expect(rt.asAgent('ann').create('shop.Case')).rejects.toThrow("a person's key");
  run('keys', 'revoke', 'helper');
  await expect(helper.create('shop.Case')).rejects.toThrow('revoked');
});
