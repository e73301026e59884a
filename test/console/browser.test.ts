import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { answerCommand } from '@poly-lang/run/gate';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { ruleOf } from '../advice/expenses.ts';
import { agent, allowance, HOST } from '../gate/desk.ts';
import { until } from '../serve/project.ts';
import { HOSTILE, SPELLED, served } from './served.ts';

/** A folder in which to keep a picture of each page, for a person to look at. */
const SHOTS = process.env.POLY_SCREENSHOTS;

describeWith(['chromium'], 'the console in a browser', () => {
  let browser: Browser;
  beforeAll(async () => {
    const executablePath = process.env.PATH.split(delimiter)
      .map((folder) => join(folder, 'chromium'))
      .find(existsSync);
    const args = ['--disable-gpu', '--disable-quic', '--no-proxy-server', '--host-resolver-rules=MAP *.test 127.0.0.1'];
    browser = await chromium.launch({ executablePath, args });
  });
  afterAll(() => browser?.close());

  /** `trouble` gathers every error and dialog, and every request that leaves the console. */
  async function open(link) {
    const context = await browser.newContext({ permissions: ['clipboard-read', 'clipboard-write'] });
    onTestFinished(() => context.close());
    const [page, trouble] = [await context.newPage(), []];
    page.on('console', (message) => trouble.push(message.text()));
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('dialog', (dialog) => trouble.push(dialog.message()));
    page.on('request', (request) => request.url().startsWith(link.split('#')[0]) || trouble.push(request.url()));
    await page.goto(link);
    const texts = (selector) => page.locator(selector).allTextContents();
    const heading = (name) => page.getByRole('heading', { name, exact: true }).waitFor();
    async function look(name) {
      for (const [width, colorScheme] of [
        [360, 'dark'],
        [1200, 'light'],
      ] as const) {
        await page.setViewportSize({ width, height: 700 });
        await page.emulateMedia({ colorScheme });
        expect(await page.evaluate('document.documentElement.scrollWidth'), name).toBe(width);
        if (SHOTS) await page.screenshot({ path: join(SHOTS, `${name}-${width}.png`), fullPage: true });
      }
    }
    const follow = (name) => page.getByRole('link', { name }).first().click();
    /** As when the tab comes to the front, which saves waiting for the next refresh. */
    const wake = () => page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    return { wake, context, page, trouble, texts, heading, look, follow };
  }

  it('shows an escalation as it comes, with text as text, and copies the command by keyboard', async () => {
    const { desk, link } = await served();
    const { page, trouble, texts, heading, look, follow, wake } = await open(link());
    await heading('Nothing waits for a person');
    expect(page.url()).toMatch(/\/console\/#\/inbox$/);
    await look('empty');

    const rule = ruleOf({ kind: 'before', a: '<i>Review</i>', b: 'Ask' });
    const judged = { machine: 'desk.Desk', rule, tie: { a: 'Later', b: 'Ask' }, real: true, replaces: null };
    await desk.file('alice', 'adjudication', judged);
    await desk.grant({ note: HOSTILE });
    await desk.mandate({ allows: [allowance({ values: { reader: [HOSTILE, 'ann'] }, ceilings: { amount: 800 } })] });
    await desk.revoke(await desk.mandate({ agent: 'junior' }));
    await desk.ask({ amount: 120, key: 'small' });
    await desk.ask({ caller: agent('helper'), amount: 700, key: HOSTILE, reader: HOSTILE });
    await page.locator('.waiting').waitFor();
    expect(await page.title()).toBe('(1) Inbox · desk');
    expect((await texts('.values dd')).filter((text) => text === SPELLED)).toHaveLength(1);
    expect(await texts('.notice')).toEqual([expect.stringContaining('A person looks at <b>more</b> than 500.')]);
    expect(await texts('.advice li')).toEqual([expect.stringMatching(/^broken .*<i>Review<\/i>.*198 of 200 cases/)]);

    const [waiting] = await desk.inbox();
    await page.locator('summary').focus();
    for (const key of ['Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
    await page.getByRole('status').getByText('Copied').waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(
      `${answerCommand(waiting)} --dir '/srv/ann'\\''s desk' --dev`,
    );
    await look('inbox');

    await desk.settle(1000);
    await desk.ask({ amount: 600, key: 'second', reader: 'שלום 12 עולם 34' });
    await wake();
    await page.locator('.waiting').nth(1).waitFor();
    expect(await page.locator('details[open]').count()).toBe(1);
    expect(await texts(':focus')).toEqual(['Copy approve']);
    const lefts = await page
      .locator('.waiting:last-of-type dd bdi')
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().left));
    expect([lefts.length, lefts[0] < lefts[1]]).toEqual([2, true]);

    desk.world.answer = () => ({ kind: 'in-doubt', reason: HOSTILE });
    await desk.approve({ id: waiting.intent }, { note: HOSTILE });
    await follow('desk.Desk');
    await heading('desk.Desk');
    for (let attempt = 0; attempt < 4; attempt++) await desk.settle(10_000);
    await wake();
    await page.getByText('completed exhausted').waitFor();
    expect(await texts('.timeline .title')).toContainEqual(expect.stringContaining('approved by alice'));
    await look('timeline');
    for (const [name, title, shown] of [
      ['Why', 'Intent', SPELLED],
      ['Attention', 'Attention', 'In doubt'],
      ['Budgets', 'Budgets', '820 of 1000'],
      ['Authority', 'Grants and mandates', SPELLED],
      ['Instances', 'Instances', SPELLED],
    ]) {
      await follow(name);
      await heading(title);
      const text = await page.locator('main').textContent();
      expect(text).toContain(shown);
      expect(text).not.toMatch(/[\p{C}\u00a0]/u);
      expect(await page.locator('img').count()).toBe(0);
      await look(name.toLowerCase());
    }
    expect(trouble).toEqual([]);
  });

  it('finds an instance by key, marks its state, and says when the server has gone', async () => {
    const { desk, link, server } = await served();
    const { id } = await desk.kernel.create(HOST, { machine: 'others.Order', key: 'A 1&2/#é' });
    const counter = await desk.kernel.create(HOST, { machine: 'others.Counter', state: { count: 0 } });
    for (let step = 0; step < 20; step++) await desk.kernel.dispatch(HOST, { id: counter.id, action: 'Up' });
    const { page, trouble, texts, look, follow, wake } = await open(link());
    await follow('Instances');
    await page.getByLabel('Key or id').fill('A 1&2/#é');
    await page.keyboard.press('Enter');
    await page.getByRole('link', { name: 'Show all' }).waitFor();
    await follow('others.');
    await until(async () => expect(await texts('.current .box')).toEqual(['Draft']));
    await desk.kernel.dispatch(HOST, { id, action: 'Submit' });
    await wake();
    await until(async () => expect(await texts('.current .box')).toEqual(['Review']));
    expect(await texts('.current .leaving text')).toEqual(['Approve', 'SendBack', 'Reject']);
    await look('order');
    await page.evaluate(`location.hash = '/instances/${counter.id}'`);
    await until(async () => expect(await texts('.current .box')).toEqual(['20']));
    expect(await texts('.box')).toHaveLength(9);
    await look('counter');
    expect(trouble).toEqual([]);
    await server.close(0);
    await wake();
    await page.getByText('may be out of date').waitFor();
  });

  it('gives another site nothing, even in a browser that has been let in', async () => {
    const { desk, url, link } = await served();
    await desk.grant({ note: 'private' });
    const heard = [];
    const other = createServer((request, response) => {
      heard.push(request.headers.cookie);
      response.setHeader('content-type', 'text/html').end('<title>Another site</title>');
    });
    await once(other.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => other.close().closeAllConnections());
    const used = link();
    const { context, heading } = await open(used);
    await heading('Inbox');
    const page = await context.newPage();
    await page.goto(`${url}/console/#/authority`);
    await page.getByText('private').waitFor();

    await page.goto(`http://127.0.0.1:${(other.address() as { port: number }).port}/`);
    const tried = await page.evaluate(`(async (root) => {
      const read = (options) => fetch(root + 'view/authority', options).then((reply) => reply.text(), () => 'blocked');
      const embed = (tag, src) => new Promise((resolve) => document.body.append(Object.assign(
        document.createElement(tag), { src, onload: () => resolve('loaded'), onerror: () => resolve('blocked') })));
      await embed('iframe', root + '#/authority');
      return [await read({ credentials: 'include' }), await read({ mode: 'no-cors' }),
        await read({ headers: { 'Poly-Console': 'guess' } }), await embed('script', root + 'view/authority'), localStorage.length];
    })('${url}/console/')`);
    expect(tried).toEqual(['blocked', 'blocked', 'blocked', 'blocked', 0]);
    expect(page.frames()[1].url()).toMatch(/^chrome-error:/);
    expect(new Set(heard)).toEqual(new Set([undefined]));

    const rebound = await page.goto(`${url.replace('127.0.0.1', 'rebound.test')}/console/`);
    expect(rebound.status()).toBe(403);
    const stranger = await open(used);
    await stranger.heading('Open the newest link');
    await stranger.look('locked');
  });
});
