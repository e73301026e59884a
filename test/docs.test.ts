import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkSource } from '@poly-lang/api';
import { CODES, LIMITS, showNumber } from '@poly-lang/core';
import { renderManual } from '@poly-lang/report/manual';
import { expect, it } from 'vitest';
import { folderWith, PLAIN_ENV, poly } from './cli.ts';

const read = (path) => readFileSync(path, 'utf8');
const blocks = (path, language) =>
  [...read(path).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'gms'))].map(([, text]) => text);
const SEEDS = readdirSync('seeds');
const PAGES = [
  'README.md',
  ...SEEDS.map((seed) => `seeds/${seed}/README.md`),
  'bench/README.md',
  ...readdirSync('docs').map((name) => `docs/${name}`),
];

it.each(SEEDS)('the README of %s shows what Poly really says, before and after its one-line change', (seed) => {
  const [clean, broken] = blocks(`seeds/${seed}/README.md`, 'text');
  const [removed] = blocks(`seeds/${seed}/README.md`, 'diff');
  const changed = { [`${seed}.poly`]: read(`seeds/${seed}/${seed}.poly`).replace(removed.slice(1), '') };
  expect(poly(['check'], { cwd: `seeds/${seed}` })).toMatchObject({ status: 0, stdout: clean });
  expect(poly(['check'], { cwd: folderWith(changed) })).toMatchObject({ status: 1, stdout: broken });
});

it("the README's program gets the README's answer", () => {
  const [[program], [answer]] = [blocks('README.md', 'poly'), blocks('README.md', 'text')];
  expect(poly(['check'], { cwd: folderWith({ 'card.poly': program }) }).stdout).toBe(answer);
});

it("the language page's example is clean", async () => {
  expect((await checkSource(blocks('docs/language.md', 'poly')[0])).verdict).toBe('CLEAN');
});

it.each(blocks('docs/check.md', 'sh')[0].trim().split('\n'))('%s works', (command) => {
  expect(poly(command.split(' ').slice(3))).toMatchObject({ status: 0, stdout: expect.stringContaining('CLEAN') });
});

it("the library's example works", () => {
  const { stdout } = spawnSync(process.execPath, ['--input-type=module'], {
    input: blocks('docs/check.md', 'js')[0],
    env: PLAIN_ENV,
    encoding: 'utf8',
  });
  expect(stdout).toBe('CLEAN 34\nPL3201\n');
});

it('docs/diagnostics.md is what `node tools/run.js diagnostics` writes', () => {
  expect(read('docs/diagnostics.md')).toBe(renderManual());
});

it('every code and limit is documented', () => {
  const page = read('docs/diagnostics.md');
  const listed = [...page.matchAll(/^### (PL\d+)$/gm)].map(([, code]) => code);
  expect(listed).toEqual(Object.values(CODES).flat());
  expect([...page.matchAll(/\| ([\d,]+) +\|$/gm)].map(([, limit]) => limit)).toEqual(
    Object.values(LIMITS).map(showNumber),
  );
});

it.each(blocks('docs/views.md', 'sh').flatMap((block) => block.trim().split('\n')))('%s works', (command) => {
  const cwd = folderWith({ 'seeds/refund/refund.poly': read('seeds/refund/refund.poly') });
  expect(poly(command.split(' > ')[0].split(' ').slice(3), { cwd })).toMatchObject({ status: 0, stderr: '' });
});

it('the diagram in docs/views.md is what `poly graph` draws', () => {
  expect(poly(['graph', 'seeds/refund']).stdout).toBe(blocks('docs/views.md', 'mermaid')[0]);
});

it.each(PAGES)('the links of %s lead somewhere', (page) => {
  const targets = [...read(page).matchAll(/\]\(([\w./-]+)(?:#[\w-]*)?\)/g)].map(([, target]) =>
    join(dirname(page), target),
  );
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
});

it('the commands that start a project work', () => {
  const cwd = folderWith({});
  const commands = blocks('docs/new.md', 'sh').flatMap((block) => block.trim().split('\n'));
  const wordsOf = (command) => command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
  const statuses = commands.map(
    (command) => poly(wordsOf(command).slice(3), { cwd, env: { XDG_CONFIG_HOME: cwd } }).status,
  );
  expect([statuses, readdirSync(cwd)]).toEqual([
    [0, 0, 0],
    ['desk', 'gym'],
  ]);
});

it("the runtime's example works", () => {
  const cwd = folderWith({ 'example.mjs': blocks('docs/runtime.md', 'js')[0] });
  mkdirSync(join(cwd, 'node_modules/@poly-lang'), { recursive: true });
  symlinkSync(process.cwd(), join(cwd, 'node_modules/@poly-lang/poly'));
  for (const command of blocks('docs/runtime.md', 'sh')[0].trim().split('\n'))
    expect(poly(command.split(' ').slice(3), { cwd, env: { XDG_CONFIG_HOME: cwd } }).status).toBe(0);
  const env = { ...PLAIN_ENV, XDG_CONFIG_HOME: cwd };
  const { stdout, stderr } = spawnSync(process.execPath, ['example.mjs'], { cwd, env, encoding: 'utf8' });
  expect([stdout, stderr]).toEqual(['rejected taken\n', '']);
});
