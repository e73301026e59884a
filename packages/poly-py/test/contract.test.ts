import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith, POLY } from '../../../test/cli.ts';
import { copy } from '../../../tools/files.ts';
import { describeWith } from '../../../tools/test/outside-programs.ts';
import { generateScenarios } from '../../poly-wave/test/generate.ts';
import { damagedFiles, ODD_FILES } from './bad-scenarios.ts';
import { execute, PACKAGE, python } from './python.ts';

const SCENARIOS = resolve('packages/poly-wave/scenarios');
const SEED = Number(process.env.POLY_SEED ?? 1);
const TIMES = process.env.POLY_SOAK ? 10 : 1;

const folderOf = (texts) => folderWith(Object.fromEntries(texts.map((text, at) => [`${at}.json`, text])));
const generated = (count) => folderOf(generateScenarios(SEED, count).map((each) => JSON.stringify(each)));

const inBoth = (args, env = {}) =>
  Promise.all([
    execute(process.execPath, [POLY, 'contract', ...args], { env }),
    python(['-m', 'poly', 'contract', ...args], { env }),
  ]);

/** Where the outputs first part, since a diff of megabytes would take minutes. */
function firstDifference([ours, theirs]) {
  const [a, b] = [ours, theirs].map(({ stdout, stderr, status }) => [...stdout.split('\n'), stderr, `exit ${status}`]);
  const at = a.findIndex((line, index) => line !== b[index]);
  if (at < 0) return undefined;
  return { file: a.slice(0, at).findLast((line) => line.includes('"file"')), typescript: a[at], python: b[at] };
}

async function agreed(args, env = {}) {
  const results = await inBoth(args, env);
  expect(firstDifference(results), results[1].stderr).toBeUndefined();
  return results[1];
}

async function agreedReports(folder, exitCode) {
  const { status, stdout } = await agreed([folder, '--json']);
  expect(status).toBe(exitCode);
  return JSON.parse(stdout).scenarios;
}

describeWith(['python3'], 'the wave protocol in Python and in TypeScript', () => {
  it("sends the same messages in the contract's scenarios, and passes them", async () => {
    expect((await agreedReports(SCENARIOS, 0)).length).toBeGreaterThanOrEqual(40);
  });

  it('sends the same messages in 1,000 generated scenarios', async () => {
    const reports = await agreedReports(generated(1000 * TIMES), 0);
    const types = new Set(reports.flatMap(({ messages }) => messages.map((message) => JSON.parse(message)[2])));
    expect([reports.length, types.size]).toEqual([1000 * TIMES, 8]);
  });

  it.each([
    ['takes turns in another order', 'waves.py', 'graph.ready.popleft()', 'graph.ready.pop()'],
    ['holds true to be 1', 'equality.py', '(int, float)', '(int, float, bool)'],
  ])('is seen to differ when Python %s', async (_, file, right, wrong) => {
    const broken = folderWith({});
    copy(join(PACKAGE, 'src'), broken);
    const path = join(broken, 'poly/wave', file);
    writeFileSync(path, readFileSync(path, 'utf8').replace(right, wrong));
    const difference = firstDifference(await inBoth([SCENARIOS, '--json'], { PYTHONPATH: broken }));
    expect(difference).toMatchObject({ file: expect.stringContaining('.json'), python: expect.stringMatching(/^ +"/) });
  });

  it('writes every number alike', async () => {
    const powers = Array.from({ length: 632 }, (_, at) =>
      [1, -1.2345678901234567].map((m) => Number(`${m}e${at - 323}`)),
    );
    const sequence = [{ emit: 'a', value: powers }];
    await agreedReports(folderOf([JSON.stringify({ scenario: 'numbers', topology: { a: [] }, sequence })]), 0);
  });

  it('says the same of odd files, as JSON and as text in colour, in any locale', async () => {
    const folder = folderWith(ODD_FILES);
    symlinkSync('nowhere', join(folder, 'dangling.json'));
    const reports = await agreedReports(folder, 2);
    expect(reports.find(({ file }) => file === '\uffee.json').error).toContain('not JSON from line 1, column 5');
    expect((await agreed([folder], { LC_ALL: 'C', NO_COLOR: '', FORCE_COLOR: '1' })).stdout).toContain(
      '\x1b[1;31mfailed',
    );
  });

  it('says the same of damaged scenarios', async () => {
    const texts = readdirSync(SCENARIOS).map((name) => readFileSync(join(SCENARIOS, name), 'utf8'));
    const reports = await agreedReports(folderOf(damagedFiles(texts, SEED, 1000 * TIMES)), 2);
    expect(new Set(reports.map(({ status }) => status))).toEqual(new Set(['passed', 'failed', 'refused']));
  });

  it('exits alike on an unmet expectation, on no scenario and on wrong usage', async () => {
    expect((await agreed([folderOf([ODD_FILES['marked.json']])])).status).toBe(1);
    for (const args of [[folderWith({})], ['no such\u001b folder', '--json']])
      expect((await agreed(args)).status).toBe(64);
    for (const args of [[], [SCENARIOS, '--js']])
      expect((await inBoth(args)).map(({ status }) => status)).toEqual([64, 64]);
  });
});
