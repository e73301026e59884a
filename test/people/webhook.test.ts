import { once } from 'node:events';
import { createServer } from 'node:http';
import { build } from '@poly-lang/api';
import { createTransport } from '@poly-lang/io/client';
import { createAnnouncer } from '@poly-lang/run/gate';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../cli.ts';
import { deskFiles, MINUTE, openDesk } from '../gate/desk.ts';
import { admitted, loaded } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { until } from '../serve/project.ts';
import { LARGE } from './office.ts';

const URL = 'https://hooks.example.com/poly';

function filesWith(more) {
  const files = deskFiles({ exhausted: 'escalate', policy: LARGE });
  const settings = {
    credentials: { hook: { file: 'secret' } },
    escalation: { webhook: { url: URL, credential: 'hook' } },
  };
  return {
    ...files,
    secret: 'hush\n',
    'poly.json': JSON.stringify({ ...JSON.parse(files['poly.json']), ...settings, ...more }),
  };
}

/** `hook.status` null never answers. */
async function withHook() {
  const hook = { status: 200, heard: [] };
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    hook.heard.push({ url: request.url, headers: request.headers, text, json: JSON.parse(text) });
    if (hook.status !== null) response.writeHead(hook.status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const environments = { test: { 'https://hooks.example.com': `http://127.0.0.1:${server.address().port}` } };
  return { hook, dir: await admitted(filesWith({ environments })) };
}

function announcerOf({ kernel: { context }, world }, root) {
  const transport = createTransport();
  const notify = (notice) => world.notices.push(notice);
  const announcer = createAnnouncer({ context, transport, root, environment: 'test', notify });
  onTestFinished(() => announcer.stop().then(transport.close));
  return announcer;
}

onBothStores('the webhook', ({ newStore }) => {
  it('is tried with backoff until it answers, once for each escalation', async () => {
    const { hook, dir } = await withHook();
    const desk = await openDesk(dir, await newStore());
    const [one, another] = [announcerOf(desk, dir), announcerOf(desk, dir)];
    async function heardAfter(ms) {
      await desk.settle(ms);
      await Promise.all([one.round(), another.round()]);
      return hook.heard.length;
    }
    await desk.grant();
    const intent = await desk.propose({ amount: 2000 });
    hook.status = 503;
    expect([await heardAfter(0), await heardAfter(999), await heardAfter(1), await heardAfter(1999)]).toEqual([
      1, 1, 2, 2,
    ]);
    expect(desk.world.notices.at(-1)).toMatchObject({
      code: 'webhook-failed',
      message: expect.stringContaining('HTTP 503'),
    });
    hook.status = 204;
    expect([await heardAfter(1), await heardAfter(MINUTE)]).toEqual([3, 3]);
    const [{ json, text }] = hook.heard;
    const [waiting] = await desk.inbox();
    expect(json).toMatchObject({
      ...waiting,
      command: expect.stringContaining(`approve ${intent.id} --payload ${waiting.payload}`),
    });
    for (const each of hook.heard)
      expect(each).toMatchObject({
        url: '/poly',
        text,
        headers: { authorization: 'Bearer hush', 'idempotency-key': json.id },
      });

    await desk.approve(intent);
    hook.status = 500;
    expect(await heardAfter(0)).toBe(4);
    expect(hook.heard[3].json).toMatchObject({
      reason: 'policy:desk.rules.limits/large',
      id: expect.not.stringContaining(json.id),
    });
    await desk.approve(intent, { answer: 'deny' });
    expect([await heardAfter(MINUTE), await desk.verify()]).toEqual([4, 'CLEAN']);
  });

  it('is told again when a try never ends, and keeps no decision waiting', async () => {
    const { hook, dir } = await withHook();
    const store = await newStore();
    const desk = await openDesk(dir, store);
    await desk.grant();
    const intent = await desk.propose({ amount: 200 });
    await desk.settle();
    hook.status = null;
    const stuck = announcerOf(desk, dir);
    stuck.start();
    await until(() => expect(hook.heard).toHaveLength(1));

    hook.status = 200;
    const heir = announcerOf(await openDesk(dir, store, { world: desk.world }), dir);
    expect(await heir.round()).toBe(false);
    await desk.settle(MINUTE);
    expect([await heir.round(), hook.heard[1].text]).toEqual([true, hook.heard[0].text]);
    await desk.approve(intent);
    await desk.settle();
    expect(await desk.fate(intent)).toBe('allowed');
    await stuck.stop();
    expect(await desk.verify()).toBe('CLEAN');
  });
});

it("a loaded runtime announces by itself, and tells no body's bytes", async () => {
  const { hook, dir } = await withHook();
  const rt = await loaded(dir, { environment: 'test' });
  rt.handle('bank.pay', async () => null);
  await (await rt.withKey()).grant('bank', ['refund'], { expiresIn: '1h' });
  const to = await rt.put('private words', { source: 'crm' });
  const data = { amount: 200, rail: 'Card', to, note: null, reader: 'ann' };
  await rt.dispatch({ machine: 'desk.Desk', key: 'a', create: true }, 'Ask', data);
  await until(() => expect(hook.heard).toMatchObject([{ json: { data } }]));
  expect(hook.heard[0].text).not.toContain('private words');
});

it.each([
  [{ escalation: { webhook: { url: 'ftp://x' } } }, 'escalation.webhook.url must be an http or https URL'],
  [{ escalation: { webhook: { url: URL, credential: 'hoook' } } }, 'did you mean `hook`'],
  [
    { credentials: { bank: { env: 'B' } }, escalation: { webhook: { url: URL, credential: 'bank' } } },
    'a credential of its own',
  ],
])('poly.json with %j is refused', async (more, message) => {
  await expect(build(folderWith(filesWith(more)))).rejects.toThrow(message);
});
