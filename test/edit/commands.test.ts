import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { run as fmtCommand } from '../../packages/poly-api/src/commands/fmt.ts';
import { rewrite } from '../../packages/poly-api/src/rewrite.ts';
import { folderWith, poly } from '../cli.ts';
import { blocks } from '../docs/markdown.ts';

const [MESSY, TIDY] = ['module   m // café 😀\nenum E{A}', 'module m // café 😀\n\nenum E { A }\n'];
const read = (...path) => readFileSync(join(...path), 'utf8');
const fmt = (cwd, operands = [], options = {}) => fmtCommand({ cwd, operands, options, color: false });

it('`--check` names the files and writes nothing; without it they are written, once', async () => {
  const cwd = folderWith({ 'a.poly': MESSY, 'sub/b.poly': TIDY });
  const checked = await fmt(cwd, [], { check: true });
  expect([checked.exitCode, read(cwd, 'a.poly')]).toEqual([1, MESSY]);
  expect(checked.text()).toBe('not formatted: a.poly\n1 file to format with `poly fmt`, 1 file already formatted');
  const { ino } = statSync(join(cwd, 'sub/b.poly'));
  expect([(await fmt(cwd)).exitCode, read(cwd, 'a.poly')]).toEqual([0, TIDY]);
  expect([(await fmt(cwd, [], { check: true })).exitCode, statSync(join(cwd, 'sub/b.poly')).ino]).toEqual([0, ino]);
});

const utf16 = (text) => Buffer.from(text, 'utf16le');

it.each([
  ['a byte-order mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['UTF-16 with a mark and CRLF', (text) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16 with no mark', utf16],
  ['big-endian UTF-16', (text) => utf16(`\ufeff${text}`).swap16()],
])('a file keeps %s', async (_, saved) => {
  const cwd = folderWith({ 'a.poly': saved(MESSY) });
  await fmt(cwd);
  expect([readFileSync(join(cwd, 'a.poly')), (await fmt(cwd, [], { check: true })).exitCode]).toEqual([saved(TIDY), 0]);
});

it('what does not parse is reported and left alone, and the rest is formatted', async () => {
  const files = {
    'a.poly': 'module   m enum {',
    'b.poly': Buffer.from('module  m // caf\xe9', 'latin1'),
    'c.poly': MESSY,
  };
  const cwd = folderWith(files);
  const { exitCode, json, text } = await fmt(cwd);
  expect([exitCode, json.files.map(({ status }) => status)]).toEqual([2, ['unparsed', 'unparsed', 'formatted']]);
  expect(text()).toContain('a.poly:1:17');
  expect([read(cwd, 'a.poly'), readFileSync(join(cwd, 'b.poly'))]).toEqual([files['a.poly'], files['b.poly']]);
});

it('follows a link, keeps the mode, leaves no other file, and passes over the policy beside a named program', async () => {
  const cwd = folderWith({ 'real/a.poly': MESSY, 'link.policy.poly': 'policy' });
  chmodSync(join(cwd, 'real/a.poly'), 0o764);
  symlinkSync('real/a.poly', join(cwd, 'link.poly'));
  expect((await fmt(cwd, ['link.poly'])).exitCode).toBe(0);
  expect([lstatSync(join(cwd, 'link.poly')).isSymbolicLink(), read(cwd, 'real/a.poly')]).toEqual([true, TIDY]);
  expect([statSync(join(cwd, 'real/a.poly')).mode & 0o777, readdirSync(join(cwd, 'real'))]).toEqual([
    0o764,
    ['a.poly'],
  ]);
});

it('writes neither over a file that changed meanwhile, nor one too large to be read again', () => {
  const path = join(folderWith({ 'a.poly': 'module edited' }), 'a.poly');
  expect(() => rewrite(path, MESSY, TIDY)).toThrow('changed while');
  expect(() => rewrite(path, 'module edited', TIDY.repeat(40_000))).toThrow('over the limit');
  expect(read(path)).toBe('module edited');
});

it('`poly fmt -` is a filter, which gives back what it cannot format', () => {
  const [before, after] = blocks('docs/fmt.md', 'poly');
  expect(poly(['fmt', '-'], { input: before })).toEqual({ status: 0, stdout: after, stderr: '' });
  expect(poly(['fmt', '-'], { input: 'module  m {\n' })).toEqual({
    status: 2,
    stdout: 'module  m {\n',
    stderr: expect.stringContaining('PL0001'),
  });
});

it('a session and a replay both work through pipes', () => {
  const cwd = folderWith({ 'stock.poly': blocks('docs/try.md', 'poly')[0] });
  const run = JSON.parse(poly(['try', '--json'], { cwd, input: 'take 2\n2\n' }).stdout);
  expect(run).toMatchObject({ code: 'PL3001', errors: [] });
  const { stdout } = poly(['check', 'stock.poly', '--json'], { cwd });
  expect(poly(['try', '--replay', '-'], { cwd, input: stdout }).status).toBe(1);
});

it('the seeds are formatted', async () => {
  const { json } = await fmt('.', ['seeds'], { check: true });
  expect(json.files.filter(({ status }) => status !== 'unchanged')).toEqual([]);
});
