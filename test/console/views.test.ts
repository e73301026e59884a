import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { admit } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { parseConsoleUrl, serveConsole } from '../../packages/poly-api/src/serving/console.ts';
import { createDoor } from '../../packages/poly-serve/src/console/door.ts';
import { exact } from '../../packages/poly-serve/src/console/text.ts';
import { HOST, openDesk } from '../gate/desk.ts';
import { admitted } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { until } from '../serve/project.ts';
import { projectFiles, reader, serveDesk } from './served.ts';

const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const linkTo = (text, name) => all(text, new RegExp(`href="#([^"]*)">${name}<`, 'g'))[0]?.replaceAll('&amp;', '&');

onBothStores("the console's views", ({ newStore }) => {
  it('page through instances and events, and draw an instance by the build that it runs', async () => {
    const [store, dir] = [await newStore(), await admitted(projectFiles(3))];
    const before = await openDesk(dir, store);
    const old = await before.kernel.create(HOST, { machine: 'others.Counter', key: 'old' });
    for (let step = 0; step < 120; step++)
      await before.kernel.dispatch(HOST, { id: old.id, action: step % 2 === 0 ? 'Up' : 'Down' });
    writeFileSync(join(dir, 'others.poly'), projectFiles(5)['others.poly']);
    expect(await admit(dir, { dev: true })).toMatchObject({ admitted: true });
    const { desk, url, link, log } = await serveDesk(await openDesk(dir, store, { world: before.world }));
    const read = await reader(url, link());
    const made = await Promise.all(
      Array.from({ length: 60 }, () => desk.kernel.create(HOST, { machine: 'others.Counter' })),
    );
    await desk.grant();
    await desk.ask({ amount: 600, to: await desk.kernel.put(HOST, 'the secret bytes', { source: 'crm' }) });

    async function walk(start, onward, pattern) {
      const { text } = await read(start);
      const next = linkTo(text, onward);
      return [...all(text, pattern), ...(next ? await walk(next, onward, pattern) : [])];
    }
    expect(await walk('/instances?machine=others.Counter', 'Next', /id="instance-(\w+)"/g)).toEqual(
      [old, ...made].map(({ id }) => id).sort(),
    );
    expect(await walk(`/instances/${old.id}`, 'Older', /id="event-(\d+)"/g)).toEqual(
      Array.from({ length: 121 }, (_, at) => String(121 - at)),
    );
    for (const key of ['old', '+old+', old.id])
      expect((await read(`/instances?key=${key}`)).text).toContain('another build');
    const boxes = async ({ id }) => all((await read(`/instances/${id}`)).text, /class="(box)"/g).length;
    await until(async () => expect([await boxes(old), await boxes(made[0])]).toEqual([4, 6]));

    const [{ intent, instance }] = await desk.inbox();
    for (const place of [
      '/inbox?page=9',
      `/intents/${intent}`,
      `/instances/${instance}`,
      '/budgets',
      '/authority',
      '/attention',
    ])
      expect(await read(place)).toMatchObject({ status: 200, text: expect.not.stringContaining('secret bytes') });
    const wrong = [
      '/nowhere',
      '/instances/%00',
      '/intents/zz',
      '/instances/%ff',
      '/inbox?page=x',
      '/instances?after=1',
    ];
    expect(await Promise.all(wrong.map(async (place) => (await read(place)).status))).toEqual([
      404, 404, 404, 400, 400, 400,
    ]);
    expect(log).toEqual([]);

    const { build } = await desk.kernel.get(old.id);
    await desk.kernel.context.database.transaction('exclusive', (session) =>
      session.all('DELETE FROM poly_builds WHERE id = $1 RETURNING id', [build]),
    );
    const later = await serveDesk(await openDesk(dir, store, { world: before.world }));
    const { text } = await (await reader(later.url, later.link()))(`/instances/${old.id}`);
    expect(text).toMatch(/There is no diagram.*cannot be used.*id="event-121"/);
  });
});

it.each([
  ['pay\u200bpal\ufe0f', 'pay<mark>\\u200b</mark>pal<mark>\\ufe0f</mark>'],
  ['a\u3164\u2003\ud800  é', 'a<mark>\\u3164\\u2003\\ud800</mark>  é'],
  ['אב גד 1 2', '<bdi>אב גד</bdi> 1 2'],
  ['א\u061cב', '<bdi>א</bdi><mark>\\u061c</mark><bdi>ב</bdi>'],
])('%j is shown as it is', (text, shown) => expect(exact(text).markup).toBe(`<span class="exact">${shown}</span>`));

it('a pass lasts while it is used, and lapses after twelve hours without', () => {
  let now = 0;
  const door = createDoor(() => now);
  const bearing = (secret) => ({ method: 'GET', target: '/', headers: { 'poly-console': [secret] }, readBody: null });
  const request = bearing(door.enter(bearing(door.invite())));
  for (const hours of [11, 22]) {
    now = hours * 3_600_000;
    door.refuseWithoutPass(request);
  }
  now = 35 * 3_600_000;
  expect(() => door.refuseWithoutPass(request)).toThrow('has not been let in');
});

it('is off on an address that other machines can reach', async () => {
  const parts = { root: '.', kernel: null, server: { isLoopback: false }, log: null, signal: null };
  const { announced, handle } = serveConsole({ isOff: false, logsLink: true, storeFlags: '' }, parts as never);
  expect(announced).toEqual({ console: null });
  expect(await handle(null)).toMatchObject({ status: 404, body: expect.stringContaining('--console-url') });
});

it.each(['', 'ops.example.com', 'http://ops.example.com', 'https://a:b@ops.example.com', 'https://ops.example.com/?a'])(
  '%j is no address for the console',
  (given) => expect(() => parseConsoleUrl(given)).toThrow('`--console-url` takes'),
);
