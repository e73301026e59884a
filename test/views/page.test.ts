import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { COUNTER, DOOR, MARKED, MARKS } from './programs.ts';
import { exampleOf, pageOf } from './run.ts';

describeWith(['chromium'], 'the page in a browser', () => {
  let browser: Browser;
  beforeAll(async () => {
    const executablePath = process.env.PATH.split(delimiter)
      .map((folder) => join(folder, 'chromium'))
      .find(existsSync);
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  });
  afterAll(() => browser?.close());

  /** `trouble` gathers every error, and every request but that for the page. */
  async function open(program, options = [], view = {}) {
    const url = pathToFileURL((await pageOf(program, ...options)).path).href;
    const page = await browser.newPage(view);
    onTestFinished(() => page.close());
    const trouble = [];
    page.on('console', (message) => trouble.push(message.text()));
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('request', (request) => request.url() === url || trouble.push(request.url()));
    await page.goto(url);
    const texts = (selector) => page.locator(selector).allTextContents();
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    return { page, trouble, texts, press, where: () => texts('output, [data-row]') };
  }

  it('steps through a witness by button, key and click, and marks its loop', async () => {
    const { page, trouble, texts, press, where } = await open(DOOR);
    expect(await where()).toEqual(['Start', 'Shut', 'false']);
    await press('Next');
    expect(await where()).toEqual(['Step 1 of 2, in the loop', 'Open', 'false']);
    expect(await texts('.changed th')).toEqual(['phase']);
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('ArrowRight');
    expect(await where()).toEqual(['Step 2 of 2, in the loop', 'Shut', 'false']);
    await page.keyboard.press('Home');
    expect(await where()).toEqual(['Start', 'Shut', 'false']);
    await page.getByRole('button', { name: 'Push(force: 1)' }).click();
    expect(await where()).toEqual(['Step 1 of 2, in the loop', 'Open', 'false']);
    expect(await texts('.note')).toEqual(['The loop: again and again', 'Then back to step 1, for ever']);
    await page.getByRole('link', { name: 'line 19' }).click();
    expect(await page.locator(':target').innerText()).toBe('  on Pull {');
    expect(trouble).toEqual([]);
  });

  it('shows how often each action and check was reached', async () => {
    const { page } = await open(DOOR);
    const rows = await page
      .locator('.reach tbody tr')
      .evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent.trim()).join('|')));
    expect(rows.slice(0, 5)).toEqual([
      'Push|9|2|7',
      'in a terminal state|||3',
      'require phase == Shut else reject "no"|6|3|3',
      'require force > 0 else reject "no"|3|2|1',
      'require force == 2 else reject "no" never reached|0|0|0',
    ]);
  });

  it("draws a configuration's witness as a sequence diagram", async () => {
    const { page, trouble, texts, where } = await open(exampleOf('PL5401').failing);
    expect(await texts('.heads text')).toEqual(['seat', 'buyers[0]', 'buyers[1]']);
    const drawn = await page.evaluate(() => {
      const lifelines = [...document.querySelectorAll('.heads text')];
      const nearest = ({ x }) =>
        lifelines.toSorted((a, b) => Math.abs(a.getAttribute('x') - x) - Math.abs(b.getAttribute('x') - x))[0]
          .textContent;
      return [...document.querySelectorAll('.message path:first-child')].map(
        (line) => `${nearest(line.getPointAtLength(0))} > ${nearest(line.getPointAtLength(line.getTotalLength()))}`,
      );
    });
    expect(drawn.sort()).toEqual(['buyers[0] > seat', 'buyers[1] > seat', 'seat > buyers[0]', 'seat > buyers[1]']);
    await page.locator('.event[data-step="6"] .title').click();
    expect(await texts('li.now .badge')).toEqual(['false here']);
    expect(await where()).toEqual(['Step 6 of 6', 'true', 'true', 'true', 'seat', 'true', 'true', 'seat']);
    expect(trouble).toEqual([]);
  });

  it('draws messages that are still in transit, or sent to none', async () => {
    expect(await (await open(exampleOf('PL5301').failing)).texts('.untaken .title')).toEqual(['Ring', 'Ring']);
    expect(await (await open(exampleOf('PL5404').failing)).texts('.heads text')).toEqual(['bell', 'button', 'none']);
  });

  it("keeps a program's text and its file's name as text", async () => {
    const { trouble, texts, press, where } = await open({ '<i>.poly': MARKED });
    await press('Last');
    expect(JSON.parse((await where())[1])).toBe(MARKS);
    expect(await texts('summary')).toContain('<i>.poly');
    expect([await texts('img, i, #injected'), (await texts('script')).length, trouble]).toEqual([[], 1, []]);
  });

  it('runs no script but its own', async () => {
    const { page, trouble } = await open(DOOR);
    await page.evaluate(() =>
      document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' })),
    );
    expect(await page.title()).toBe('FINDINGS: p.poly');
    await expect.poll(() => trouble.join()).toContain('Content Security Policy');
  });

  it('says what a verdict rests on, what was set, and how a `reachable` state is reached', async () => {
    const program = `module m const TOP = 2 service machine M {
      state { n: 0..TOP = 0 }
      action Add(by: 1..9 check { 1 })
      on Add(by) { require n < TOP else reject "full" n' = n + by }
      reachable fills: n == TOP
      liveness ends: eventually n == TOP under fair { Add }
    }`;
    const { page, texts, press, where } = await open(program, ['--set', 'TOP=3']);
    expect(await texts('h1, header code')).toEqual(['CLEAN', 'TOP = 3']);
    expect(await texts('h4:text("rests on") + ul li')).toEqual([
      expect.stringContaining('Add.by outside { 1 }'),
      expect.stringContaining('Add is offered again'),
    ]);
    await page.getByText('Reached in 3 steps').click();
    await press('Last');
    expect(await where()).toEqual(['Step 3 of 3', '3']);
  });

  it('says that a sample or a stopped search is no proof', async () => {
    const sampled = await open(exampleOf('PL3001').fixed, ['--sample', '5', '--seed', '7']);
    expect((await sampled.texts('body'))[0]).toMatch(/^UNDERPOWERED.*not a proof.*5 random runs with seed 7/);
    const stopped = await open(COUNTER, ['--max-states', '10']);
    expect((await stopped.texts('body'))[0]).toMatch(/^INCONCLUSIVE.*stopped early.*only the 10 states.*not yet false/);
  });

  it('leaves out the middle of a long witness, and still ends in its last state', async () => {
    const { texts, press, where } = await open(COUNTER);
    await press('Last');
    expect([await where(), await texts('.note')]).toEqual([
      ['Step 3,000 of 3,000', '3000'],
      ['… 2,000 more steps; --json shows them'],
    ]);
  });

  it.each(['light', 'dark'])('fits a narrow screen, with enough contrast in %s', async (colorScheme) => {
    const files = { 'a.poly': exampleOf('PL5402').failing, 'b.poly': DOOR, 'c.poly': MARKED };
    const { page } = await open(files, [], { colorScheme, viewport: { width: 340, height: 700 } });
    const { overflow, worst, isDark } = await page.evaluate(() => {
      const luminance = (colour) => {
        const [r, g, b] = colour
          .match(/[\d.]+/g)
          .map((part) => (part > 10 ? ((part / 255 + 0.055) / 1.055) ** 2.4 : part / 3295));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      const ground = (node) => {
        const { backgroundColor } = getComputedStyle(node);
        return backgroundColor.startsWith('rgba') ? ground(node.parentElement) : luminance(backgroundColor);
      };
      const ratios = [...document.body.querySelectorAll('*')].map(
        (node) => luminance(getComputedStyle(node).color) / ground(node),
      );
      return {
        overflow: document.documentElement.scrollWidth - innerWidth,
        worst: Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))),
        isDark: ground(document.body) < 0.5,
      };
    });
    expect([overflow, isDark]).toEqual([0, colorScheme === 'dark']);
    expect(worst).toBeGreaterThan(4.5);
  });
});
