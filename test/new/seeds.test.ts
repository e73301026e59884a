import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { workplace } from './drafters.ts';

const SEEDS = readdirSync('seeds');

it('--list shows each seed with what it does', () => {
  const { run, json } = workplace();
  expect(json(['new', '--list']).seeds).toEqual(
    SEEDS.map((name) => ({ name, summary: expect.stringMatching(/^A .*\.$/) })),
  );
  expect(run(['new', '--list']).stdout).toMatch(/^refund +A support desk/m);
  expect(SEEDS).toEqual(expect.arrayContaining(['approval', 'deployment', 'refund', 'subscription']));
});

it.each(SEEDS)('%s makes a project that checks CLEAN, and says what each property is for', (seed) => {
  const { run, json, read } = workplace();
  const report = json(['new', 'a/my project', '--seed', seed]);
  expect(report).toMatchObject({ status: 0, verdict: 'CLEAN', drafted: false, seed, launches: [] });
  expect(report.properties.length).toBeGreaterThanOrEqual(3);
  for (const { purpose } of report.properties) expect(purpose).toMatch(/^[A-Z].*\.$/);
  for (const file of readdirSync(`seeds/${seed}`)) {
    const [copy, original] = [read(`a/my project/${file}`), readFileSync(`seeds/${seed}/${file}`, 'utf8')];
    const ownName = /"my-project-[\da-f]{8}"/.exec(copy)?.[0];
    expect(copy).toBe(file === 'poly.json' ? original.replace(`"${seed}"`, ownName) : original);
  }
  expect(run(['check', 'a/my project']).status).toBe(0);
});

it('nothing is overwritten, whether a folder, a file or a link is in the way', () => {
  const { run, read, at } = workplace({ 'taken/refund.poly': 'mine', file: 'mine' });
  symlinkSync(at('nowhere'), at('link'));
  for (const dir of ['taken', 'file', 'link', 'file/below'])
    expect(run(['new', dir, '--seed', 'refund'])).toMatchObject({
      status: 4,
      stdout: '',
      stderr: expect.stringContaining(dir),
    });
  expect([read('taken/refund.poly'), read('file')]).toEqual(['mine', 'mine']);
  expect([readdirSync(at('taken')), existsSync(at('nowhere'))]).toEqual([['refund.poly'], false]);
});

it('a new repository that holds only the description can take the project', () => {
  const { run, read } = workplace({ 'p/.gitignore': 'x', 'p/README.md': 'refunds, please' });
  expect(run(['new', 'p', '--from', 'p/README.md']).stdout).toContain('Wrote p/README-2.md, p/demo.js, p/refund.poly');
  expect(read('p/README.md')).toBe('refunds, please');
});

it('with no drafter it starts from the nearest seed, says so, and says how to pin one', () => {
  const { run, read } = workplace();
  const { status, stdout } = run(['new', 'p', 'roll out a release behind a canary']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Nothing was drafted, because no drafter is pinned\. This is the deployment seed/);
  expect(stdout).toContain('poly pins tool drafter PATH --profile NAME');
  expect(read('p/drafting/description.txt')).toBe('roll out a release behind a canary\n');
  expect(run(['new', 'q', 'zebras']).stdout).toContain('no seed shares a word with your description');
});

it.each([
  [[], 64, 'Name a folder'],
  [['--seed', 'refund'], 64, 'poly new DIR --seed NAME'],
  [['p', '--seed', 'refnud'], 64, 'did you mean `refund`?'],
  [['p', '--seed', '../pins'], 64, 'the seeds are approval'],
  [['p', 'a', 'refund', 'desk'], 64, 'Put the description in quotes'],
  [['p', 'spec.md'], 64, '--from spec.md'],
  [['p', ' '], 64, 'The description is empty'],
  [['p', 'x', '--from', 'empty'], 64, 'not both'],
  [['p', 'x', '--rounds', '0'], 64, 'a whole number above 0'],
  [['p', '--from', 'empty'], 64, 'empty is empty'],
  [['p', '--from', 'absent'], 4, 'Cannot read the description in absent'],
  [['p', '--from', 'binary'], 4, 'binary is not text'],
  [['p', '--from', 'huge'], 4, 'huge is over 1,048,576 bytes'],
])('poly new %j is refused, and makes nothing', (args, status, message) => {
  const { run, at } = workplace({
    empty: '\n',
    binary: Buffer.from([0x89, 0x50, 0, 0, 1, 2]),
    huge: 'a '.repeat(2 ** 20),
  });
  expect(run(['new', ...args])).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(existsSync(at('p'))).toBe(false);
});
