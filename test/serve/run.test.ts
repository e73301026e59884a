import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { onBothStores } from '../run/stores.ts';
import { open, statusesIn } from './client.ts';
import { makeProject, until } from './project.ts';

const failure = (words, status = 4) => ({ status, stdout: '', stderr: expect.stringContaining(words) });

onBothStores('poly run', ({ newStore, server: database }) => {
  it('makes a refund, beside the commands, and finishes a request that it took before it stops', async () => {
    const [project, store] = await Promise.all([makeProject(onTestFinished), newStore()]);
    const flags = ['--dev', '--store', store];
    await project.succeed('admit --dev');
    expect(await project.poly(['ls', ...flags])).toMatchObject(failure('There is no store'));
    const [server, token] = await Promise.all([project.serve(...flags), project.succeed('token --dev')]);
    const { get, post } = server.as(token);
    const { id } = (await post('/v1/instances', { machine: 'refunds.Desk', key: 'main' })).json;
    const untilIdle = (seq) =>
      until(async () =>
        expect((await get(`/v1/instances/${id}`)).json).toMatchObject({ seq, state: { phase: 'Idle' } }),
      );
    await post(`/v1/instances/${id}/actions/Ask`, { data: { order: 'A', cents: 40 } });
    await untilIdle(2);
    const sent = JSON.parse(
      await project.succeed(['send', 'Desk/main', 'Ask', 'order=B', 'cents=5', '--json', ...flags]),
    );
    expect(sent).toMatchObject({ id, created: false, seq: 3, stepKind: 'accepted' });
    await untilIdle(4);
    expect(project.payments.map(({ data }) => data.order)).toEqual(['A', 'B']);
    expect((await get('/health')).json.status).toBe('ok');

    const { socket, heard } = await open(server.url);
    const reply = heard();
    const headers = `Host: x\r\nAuthorization: Bearer ${token}\r\nExpect: 100-continue\r\nContent-Length: 2`;
    socket.write(`POST /v1/instances/${id}/actions/Decline HTTP/1.1\r\n${headers}\r\n\r\n`);
    await until(() => expect(socket.bytesRead).toBeGreaterThan(0));
    const stopped = server.stop('SIGTERM');
    await until(() => expect(server.log().at(-1).event).toBe('stopping'));
    socket.write('{}');
    expect([statusesIn(await reply), await stopped]).toEqual([[100, 200], { status: 0, stderr: '' }]);
    expect(JSON.parse(await project.succeed(['show', id, '--json', ...flags]))).toMatchObject({
      seq: 5,
      waiting: null,
    });

    if (!database) return;
    const again = (await project.serve(...flags)).as(token);
    await database().stop();
    await until(async () =>
      expect(await again.get('/health')).toMatchObject({ status: 503, json: { status: 'down' } }),
    );
    expect((await again.get('/metrics')).text).toMatch(/^poly_store_up 0$/m);
    expect(await again.post(`/v1/instances/${id}/actions/Decline`)).toMatchObject({
      status: 503,
      json: { error: { code: 'unavailable' } },
    });
  });
});

it('--dev admits what is new or changed, shows what cannot be admitted, and is needed for what it signed', async () => {
  const project = await makeProject(onTestFinished);
  const run = (words) => project.poly(`run --environment test ${words}`);
  expect(await run('--port 0')).toMatchObject(failure('is not admitted'));
  const first = await project.serve('--dev');
  const certificate = project.read('poly.cert');
  expect(
    await Promise.all([run('--port 0'), run(`--dev --port ${new URL(first.url).port}`), run('--port 65536')]),
  ).toMatchObject([failure('only with `--dev`'), failure('is in use'), failure('`--port` takes', 64)]);
  expect(project.read('poly.cert')).toBe(certificate);

  project.write('refund.poly', project.read('refund.poly').replace('desk-busy', 'busy'));
  const second = await project.serve('--dev');
  expect(second.log()[0].build).not.toBe(first.log()[0].build);
  project.write('refund.poly', project.read('refund.poly').replace('    once per order\n', ''));
  expect(await run('--dev --port 0')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^PL4001.*NOT ADMITTED/s),
  });
});

it("a person's certificate is not replaced by --dev, and its server takes no development key", async () => {
  const project = await makeProject(onTestFinished);
  await project.succeed('init --dev');
  await project.succeed('init --name ada');
  await project.succeed('admit');
  const certificate = project.read('poly.cert');
  expect(await project.poly('create Desk --key .poly/dev.key')).toMatchObject(failure('only with `--dev`'));
  expect(readdirSync(join(project.dir, '.poly'))).not.toContain('store.db');
  const [server, token] = await Promise.all([project.serve(), project.succeed('token --dev')]);
  expect(await server.as(token).get('/v1/caller')).toMatchObject({
    status: 401,
    text: expect.stringContaining('`--dev`'),
  });

  project.write('mail.poly', `${project.read('mail.poly')}// changed\n`);
  expect(await project.poly('run --dev --port 0 --environment test')).toMatchObject(
    failure('does not replace the poly.cert that ada signed'),
  );
  expect([project.read('poly.cert'), existsSync(join(project.dir, '.poly/store.db'))]).toEqual([certificate, true]);
});
