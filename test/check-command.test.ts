import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, it } from 'vitest';
import { CHECK_SCRIPT, COMMAND_BUNDLE } from '../tools/bundle.ts';
import { describeWith } from '../tools/test/outside-programs.ts';
import { folderWith, PLAIN_ENV, POLY, poly } from './cli.ts';

const read = (path) => readFileSync(path, 'utf8');
const CLEAN = read('seeds/refund/refund.poly');
const BROKEN = CLEAN.replace('    once per order\n', '').replaceAll('Desk', 'Κατάστημα');
const ENDLESS =
  "module t service machine M { state { n: 0..9000000000 = 0 } action Up() on Up { n' = n + 1 } invariant small: n < 3 }";
const ESCAPE = '\x1b';

const checkJson = (files, args = []) =>
  JSON.parse(poly(['check', '--json', ...args], { cwd: folderWith(files) }).stdout);

describe('paths', () => {
  it('default to the current folder and all below it, less dependencies and hidden files', () => {
    const { checked } = checkJson({
      'b.poly': CLEAN,
      'a dir/é.poly': CLEAN,
      'node_modules/x.poly': '?',
      '.git/x.poly': '?',
      '._b.poly': '\0',
    });
    expect(checked.map(({ file }) => file)).toEqual([join('a dir', 'é.poly'), 'b.poly']);
  });

  it('name each file once, and links to folders are not followed', () => {
    const cwd = folderWith({ 'a.poly': CLEAN });
    symlinkSync('.', join(cwd, 'loop'));
    expect(JSON.parse(poly(['check', '--json', '.', 'a.poly', 'loop/a.poly'], { cwd }).stdout).checked).toHaveLength(1);
  });

  it('one bad file refuses the run, and the others are still checked', () => {
    expect(checkJson({ 'a.poly': 'module', 'b.poly': CLEAN })).toMatchObject({
      verdict: 'REFUSED',
      checked: [{ file: 'b.poly' }],
    });
  });

  it('a program is not passed without the policy beside it', () => {
    const result = checkJson({ 'a.poly': CLEAN, 'a.policy.poly': 'module p policy p { scope "refund" }' }, ['a.poly']);
    expect(result).toMatchObject({ verdict: 'REFUSED', diagnostics: [{ code: 'PL1001', file: 'a.policy.poly' }] });
  });
});

describe('a file as other editors save it', () => {
  const utf16 = (text) => Buffer.from(text, 'utf16le');
  it.each([
    ['with a BOM', `\ufeff${BROKEN}`],
    ['with CRLF', BROKEN.replaceAll('\n', '\r\n')],
    ['with CR', BROKEN.replaceAll('\n', '\r')],
    ['with tabs', BROKEN.replaceAll(/^ +/gm, (spaces) => '\t'.repeat(spaces.length))],
    ['with no-break spaces', BROKEN.replaceAll(' ', '\u00a0')],
    ['decomposed', BROKEN.normalize('NFD')],
    ['in UTF-16', utf16(`\ufeff${BROKEN.replaceAll('\n', '\r\n')}`)],
    ['in big-endian UTF-16', utf16(`\ufeff${BROKEN}`).swap16()],
    ['in UTF-16 with no mark', utf16(BROKEN)],
  ])('%s gives the same result', (_, content) => {
    const clean = checkJson({ 'a.poly': BROKEN });
    expect(clean.verdict).toBe('FINDINGS');
    expect(checkJson({ 'a.poly': content })).toEqual(clean);
  });
});

describe('bad input', () => {
  it.each([
    ['an empty file', { 'a.poly': '' }, [], 2, 'is empty'],
    ['only a comment', { 'a.poly': '// later\n' }, [], 2, 'is empty'],
    ['a picture', { 'a.poly': Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex') }, [], 2, 'binary'],
    ['zeros', { 'a.poly': Buffer.alloc(64) }, [], 2, 'binary'],
    ['a code page', { 'a.poly': Buffer.from(`\n// café\n${CLEAN}`, 'latin1') }, [], 2, /not UTF-8.*\n.*a\.poly:2:7/],
    ['a huge file', { 'a.poly': CLEAN + ' '.repeat(2 ** 20) }, [], 2, 'PL0902'],
    ['no machine', { 'a.poly': 'module a' }, [], 2, 'PL3904'],
    ['a missing file', { 'refund.poly': CLEAN }, ['refund.poly', 'refnud.poly'], 4, 'Did you mean refund.poly?'],
    ['a folder with no program', { 'notes.txt': '' }, [], 4, 'no .poly file'],
    ['an unknown option', {}, ['--max-state', '5'], 64, 'did you mean `--max-states`?'],
    ['an option with no value', {}, ['--timeout'], 64, 'needs a value'],
    ['a bad count', {}, ['--max-states', '1.5'], 64, 'whole number'],
    ['a bad size', {}, ['--max-memory=lots'], 64, '512M'],
    ['a bad time', {}, ['--timeout', '-1'], 64, '30s'],
  ])('%s gets a clear error', (_, files, args, exitCode, words) => {
    const { status, stdout, stderr } = poly(['check', ...args], { cwd: folderWith(files) });
    expect(status).toBe(exitCode);
    expect(stdout + stderr).toMatch(words);
    expect(stdout + stderr).not.toMatch(/CLEAN|\n\s+at /);
  });

  it('with --json, a failure is one object too', () => {
    expect(checkJson({}, ['gone.poly'])).toEqual({ error: expect.stringContaining('gone.poly') });
  });

  it.each([[[]], [['--json']]])('no text in a program or a path reaches the terminal as a control (%j)', (flags) => {
    const nasty = '"\\u001b[2J\\u009b\\u202e\\n"';
    const finding = `module t service machine M { state { s: string check { ${nasty} } = ${nasty} } /* ${ESCAPE}]0;x\x07 */
      action Go() effect e() { kind ${nasty} } on Go { emit e() } path property p: count(${nasty}) < 1 }`;
    const cwd = folderWith({ [`${ESCAPE}[31m.poly`]: finding, 'b.poly': `module ${ESCAPE}[2J` });
    const { stdout } = poly(['check', ...flags], { cwd });
    expect(stdout).toMatch(/PL4001.*PL0001/s);
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });
});

describe('the command', () => {
  it('has help with examples, and a version', () => {
    expect(poly(['check', '--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/--max-memory.*Examples:\n {2}poly check/s),
    });
    expect(poly(['--version']).stdout).toBe(`poly ${JSON.parse(read('package.json')).version}\n`);
    expect(poly(['chekc'])).toMatchObject({ status: 64, stderr: expect.stringContaining('did you mean `check`?') });
  });

  it.each([
    ['--max-states', '1,000'],
    ['--max-memory', '2M'],
    ['--timeout', '1.5'],
  ])('stops at %s %s', (...flag) => {
    const { status, stdout } = poly(['check', ...flag], {
      cwd: folderWith({ 'a.poly': ENDLESS.replace('n < 3', 'n >= 0') }),
    });
    expect([status, stdout]).toEqual([2, expect.stringMatching(/^PL3903 .*INCONCLUSIVE/s)]);
  });

  it('gives the same result on any number of threads', () => {
    const program = read('bench/twophase-7.poly').replace(
      /\}\s*$/,
      'invariant late: !(forall i in 0..6: rm[i] == Committed) }',
    );
    const [one, three] = ['1', '3'].map((threads) => checkJson({ 'a.poly': program }, ['--threads', threads]));
    expect(one).toMatchObject({ verdict: 'FINDINGS', checked: [{ states: 296_448, validated: 296_448 * 37 }] });
    expect(three).toEqual(one);
  });

  it('is the same check as the library call', async () => {
    const { check, Failure } = await import(pathToFileURL(resolve('dist/index.js')).href);
    const cwd = folderWith({ 'a.poly': BROKEN });
    expect(JSON.parse(JSON.stringify(await check('.', { cwd })))).toEqual(checkJson({ 'a.poly': BROKEN }));
    await expect(check('gone', { cwd })).rejects.toBeInstanceOf(Failure);
  });

  it('loads no code but its own', async () => {
    const loadedBy = async (bundle) => {
      const [{ inputs }] = Object.values((await build({ ...bundle, write: false })).metafile.outputs);
      return Object.keys(inputs)
        .filter((path) => inputs[path].bytesInOutput > 0)
        .join();
    };
    const [command, check] = [await loadedBy(COMMAND_BUNDLE), await loadedBy(CHECK_SCRIPT)];
    expect(command).toMatch(/poly-cli/);
    expect(command).not.toMatch(/poly-(lang|check|pins)|node_modules|table\.ts/);
    expect(check).toMatch(/poly-check/);
    expect(check).not.toMatch(/node_modules|poly-pins\/src\/vendor/);
    expect(check.match(/commands\/(\w+-)?table\.ts/g)).toEqual(['commands/check-table.ts']);
  });
});

describeWith(['script'], 'on a terminal', () => {
  const env = { ...PLAIN_ENV, TERM: 'xterm', NODE: process.execPath, POLY };
  const scriptArgs = ['-qefc', 'exec "$NODE" "$POLY" check', '/dev/null'];

  it('there are colours, unless NO_COLOR is set', () => {
    const run = (more) =>
      spawnSync('script', scriptArgs, { cwd: 'seeds/refund', env: { ...env, ...more }, encoding: 'utf8' }).stdout;
    expect(run({})).toContain(`${ESCAPE}[1;32mCLEAN`);
    expect(run({ NO_COLOR: '1' })).toContain('\nCLEAN  ');
  });

  it('there is a progress line, and Ctrl-C shows what was found', async () => {
    const child = spawn('script', scriptArgs, { cwd: folderWith({ 'a.poly': ENDLESS }), env });
    let output = '';
    let pressed = false;
    child.stdout.on('data', (chunk) => {
      output += chunk;
      if (pressed || !/t\.M: [\d,]+ states/.test(output)) return;
      pressed = true;
      child.stdin.write('\x03');
    });
    const [status] = await once(child, 'close');
    expect([status, output]).toEqual([1, expect.stringMatching(/PL3001.*PL3903.*by an interrupt/s)]);
  });
});
