// The console as the real `poly run` serves it.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { onBothStores } from '../run/stores.ts';
import { call } from '../serve/client.ts';
import { makeProject, until } from '../serve/project.ts';
import { enter, reader } from './served.ts';

it('lets one browser in for each link, and takes no token for a pass and no pass for a token', async () => {
  const project = await makeProject(onTestFinished);
  const server = await project.serve('--dev');
  const { url } = server;
  const [token] = await Promise.all(['token --dev', 'create Desk/main --dev'].map((words) => project.succeed(words)));
  const link = server.log()[0].console;
  const code = link.split('#code=')[1];
  const view = (headers) => call(url, 'GET', '/console/view/instances', { headers });
  expect(link.replace(/[\w-]{43}$/, '')).toBe(`${url}/console/#code=`);
  expect((await enter(url, link, { 'sec-fetch-site': 'same-site' })).status).toBe(403);
  expect((await enter(url, link, { host: 'rebound.test' })).status).toBe(403);
  expect((await view({ 'poly-console': code })).status).toBe(401);

  const { pass } = (await enter(url, link)).json;
  expect((await view({ 'poly-console': pass })).text).toContain('&quot;main&quot;');
  expect((await enter(url, link)).status).toBe(401);
  for (const headers of [{}, { authorization: `Bearer ${token}` }, { 'poly-console': token }, { cookie: pass }])
    expect(await view(headers)).toMatchObject({ status: 401, text: expect.not.stringContaining('&quot;main') });
  for (const host of ['rebound.test', '127.0.0.1.rebound.test', 'localhost.rebound.test'])
    expect((await view({ 'poly-console': pass, host })).status).toBe(403);
  expect((await server.as(pass).get('/v1/instances')).status).toBe(401);
  expect((await call(url, 'POST', '/console/view/inbox', { headers: { 'poly-console': pass } })).status).toBe(405);

  const next = await until(() => server.log().find(({ event }) => event === 'console-entered').console);
  const read = await reader(url, next);
  const [place] = /\/instances\/\w+/.exec((await read('/instances')).text);
  await until(async () => expect((await read(place)).text).toContain('class="node current"'));
  expect((await project.poly('pause --dev --reason <audit>')).status).toBe(0);
  expect((await read('/budgets')).text).toContain('Every kind is paused by dev (&lt;audit&gt;)');
  expect(server.lines.join()).not.toContain(pass);
});

it('keeps the link out of a log that is no terminal, and answers to the name of its proxy', async () => {
  const project = await makeProject(onTestFinished);
  await project.succeed('init --name ada');
  await project.succeed('admit');
  const server = await project.serve('--console-url', 'https://ops.example.com/poly');
  const { console: address, consoleFile } = server.log()[0];
  expect([address, statSync(consoleFile).mode & 0o777]).toEqual(['https://ops.example.com/poly/console/', 0o600]);
  const link = readFileSync(consoleFile, 'utf8').trim();
  const read = await reader(server.url, link);
  expect((await read('/inbox', { host: 'ops.example.com' })).status).toBe(200);
  expect((await read('/inbox', { host: 'other.example.com' })).status).toBe(403);
  expect(readFileSync(consoleFile, 'utf8').trim()).not.toBe(link);
  await server.stop('SIGTERM');
  expect([existsSync(consoleFile), server.lines.join().includes('#code')]).toEqual([false, false]);

  const off = await project.serve('--no-console');
  expect([off.log()[0].console, (await call(off.url, 'GET', '/console/')).status]).toEqual([null, 404]);
});

const POLICY = `module refunds.rules
policy limits { scope "refunds"
  obligation large "A person looks." rule { require effect.payload.cents <= 100 else escalate }
}`;

describeWith(['sh'], 'typed into a shell', () => {
  onBothStores("the console's command", ({ newStore }) => {
    it('approves as it is shown, and holds no URL of a store', async () => {
      const [project, store] = await Promise.all([makeProject(onTestFinished), newStore()]);
      project.write('refund.policy.poly', POLICY);
      const server = await project.serve('--dev', '--store', store);
      const read = await reader(server.url, server.log()[0].console);
      await project.succeed(['send', 'Desk/main', 'Ask', 'order=A', 'cents=500', '--dev', '--store', store]);
      const [, shown] = await until(async () => {
        const { text } = await read('/inbox');
        expect([text.includes('poly approve'), text.includes('://')]).toEqual([true, false]);
        return />poly (approve \w[^<]*)/.exec(text) ?? expect.unreachable();
      });
      const typed = shown.replaceAll('&#39;', "'").replaceAll('&quot;', '"');
      const env = { PATH: process.env.PATH, POLY_STORE: store };
      const words = execFileSync('sh', ['-c', `printf '%s\\n' ${typed}`], { env, encoding: 'utf8' });
      expect(await project.poly(words.trimEnd().split('\n'))).toMatchObject({ status: 0 });
      await until(() => expect(project.payments).toMatchObject([{ data: { cents: 500 } }]));
    });
  });
});
