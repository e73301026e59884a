import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { DOOR, TWO_FILES } from './programs.ts';
import { command, exampleOf, on, pageOf } from './run.ts';

it.each([
  [['--html', 'p.poly'], 'UsageError', 'p.poly names a program'],
  [['--html', 'new.POLY'], 'UsageError', 'names a program'],
  [['--html', 'link.html'], 'UsageError', 'names a program'],
  [['--html', 'poly.json'], 'UsageError', 'exists and is not a page'],
  [['--html', '.'], 'UsageError', 'names a folder'],
  [['--html', '-'], 'UsageError', 'The page is not printed'],
  [['--html', ''], 'UsageError', 'needs a value'],
  [['--html', 'no/out.html'], 'Failure', 'its folder does not exist'],
  [['--html', 'p.poly/out.html'], 'Failure', 'is not a folder'],
  [['--sarif', '--json'], 'UsageError', 'Pass one of them'],
])('%j is refused, and nothing is overwritten', async (options, name, message) => {
  const files = { 'p.poly': DOOR, 'poly.json': '{}' };
  const cwd = folderWith(files);
  symlinkSync('p.poly', join(cwd, 'link.html'));
  await expect(command(['check', ...options], cwd)).rejects.toMatchObject({
    name,
    message: expect.stringContaining(message),
  });
  expect(Object.keys(files).map((file) => readFileSync(join(cwd, file), 'utf8'))).toEqual(Object.values(files));
});

it('replaces an earlier page, whatever its name, with the same bytes', async () => {
  const cwd = folderWith({ 'p.poly': DOOR });
  const written = async () =>
    (await command(['check', '--html', 'report'], cwd)) && readFileSync(join(cwd, 'report'), 'utf8');
  expect(await written()).toBe(await written());
});

it.each(['PL0001', 'PL3001', 'PL3901', 'K17'])('changes nothing of the result of %s', async (code) => {
  const [plain, { exitCode, json, text, markup }] = [
    await on(exampleOf(code).failing, 'check'),
    await pageOf(exampleOf(code).failing),
  ];
  expect({ exitCode, json, text }).toEqual({ ...plain, text: `${plain.text}\n\nThe page is in out.html` });
  expect(markup).toContain(`<h1>${json.verdict}</h1>`);
});

it.each([[['hall.poly']], [['.']], [['./hall.poly', './lamp.poly']]])(
  'the page of %j lists a used file once, and no other',
  async (paths) => {
    const files = { ...TWO_FILES, ...(paths[0] !== '.' && { 'other.poly': DOOR }) };
    const { markup } = await pageOf(files, ...paths);
    expect(markup.match(/(?<=<summary>(?:\.\/)?)\w+\.poly/g)).toEqual(['hall.poly', 'lamp.poly']);
  },
);

it('says "never" of a check only when nothing was left unexplored', async () => {
  const { markup } = await pageOf(exampleOf('PL3901').failing);
  expect(markup).toMatch(/Nothing is counted beyond a step.*not yet false/);
});
