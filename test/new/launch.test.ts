// The rules of a launch, each shown with a real child process.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { text } from 'node:stream/consumers';
import { launch } from '@poly-lang/pins/launch';
import { describe, expect, it } from 'vitest';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { PLAIN_ENV, POLY } from '../cli.ts';
import { GRADED_CARD, isRunning, replying, until, workplace } from './drafters.ts';

const ANSWER = replying(GRADED_CARD);
const pinned = (path) => ({ path, sha256: createHash('sha256').update(readFileSync(path)).digest('hex') });

const toolAt = (path, more) => ({
  name: 'drafter',
  program: pinned(path),
  interpreter: 'this-node',
  argv: [],
  variables: [],
  setVariables: {},
  timeoutMs: 60_000,
  outputBytesMax: 2 ** 20,
  advice: {},
  ...more,
});

/** Does something between the hashing and the start. */
const spawnAfter =
  (meddle) =>
  (...args) => {
    meddle();
    return spawn(...args);
  };

function expectNoAnswer({ run, lines, at }, ended, message, options = {}) {
  const outcome = run(['new', 'p', 'x'], options);
  expect(outcome).toMatchObject({ status: 4, stderr: expect.stringMatching(message) });
  expect(lines('p/drafting/launches.jsonl')).toMatchObject([{ ended }]);
  expect(existsSync(at('p/shop.poly'))).toBe(false);
  return outcome;
}

it('user text travels on standard input only, and the launch is recorded', () => {
  const { pin, json, calls, at, lines } = workplace();
  pin(ANSWER, '--env', 'ALLOWED,UNSET', '--', '$HOME', '; touch made');
  const words = `$(touch made) \`touch made\` "; --flag ${'long '.repeat(60_000)}end`;
  const { status, launches } = json(['new', 'p', '--from', '-'], { input: words, env: { ALLOWED: 'hush' } });
  expect(status).toBe(0);
  expect(calls()).toMatchObject([{ argv: ['$HOME', '; touch made'], prompt: expect.stringContaining(words) }]);
  expect(existsSync(at('made'))).toBe(false);
  expect(launches).toEqual([
    {
      tool: 'drafter',
      sha256: pinned(at('drafter')).sha256,
      interpreterSha256: pinned(process.execPath).sha256,
      argv: [process.execPath, at('drafter'), '$HOME', '; touch made'],
      variables: ['ALLOWED'],
      durationMs: expect.any(Number),
      ended: 'completed',
      exitCode: 0,
      signal: null,
    },
  ]);
  expect(lines('p/drafting/launches.jsonl')).toEqual([{ format: 1, ...launches[0] }]);
});

it('the child sees only the allowed names, in an empty folder that is then removed', () => {
  const { pin, run, calls, at } = workplace();
  pin(`fs.writeFileSync('litter', ''); ${replying('no', GRADED_CARD)}`, '--env', 'ALLOWED');
  mkdirSync(at('tmp'));
  const env = {
    ALLOWED: 'a',
    SECRET: 's',
    NODE_OPTIONS: '--no-warnings',
    NODE_V8_COVERAGE: at('coverage'),
    TMPDIR: at('tmp'),
  };
  expect(run(['new', 'p', 'x'], { env }).status).toBe(0);
  expect(calls().map(({ env, folder }) => [env, folder])).toEqual(Array(2).fill([{ ALLOWED: 'a' }, []]));
  expect(readdirSync(at('tmp'))).toEqual([]);
});

describe('the pin check', () => {
  it.each([
    [
      'one changed byte',
      (path) => writeFileSync(path, readFileSync(path, 'utf8').replace('shop', 'shoq')),
      /has changed since it was pinned.*pin it again/,
    ],
    ['a missing file', (path) => rmSync(path), /drafter is missing.*pin it again/],
  ])('starts nothing after %s', (_, change, message) => {
    const place = workplace();
    place.pin(ANSWER);
    change(place.at('drafter'));
    expectNoAnswer(place, 'pin-mismatch', message);
    expect(place.calls()).toEqual([]);
  });

  it.each([
    ['renamed over', (at) => renameSync(at('other.js'), at('tool.js'))],
    ['written in place', (at) => writeFileSync(at('tool.js'), readFileSync(at('other.js')))],
  ])('runs the script that it hashed, though another is then %s', async (_, swap) => {
    const { at, read } = workplace({ 'tool.js': 'console.log("pinned")', 'other.js': 'console.log("swapped")' });
    const { stdout } = await launch(toolAt(at('tool.js')), [], { spawn: spawnAfter(() => swap(at)) });
    expect([stdout.toString(), read('tool.js')]).toEqual(['pinned\n', 'console.log("swapped")']);
  });

  it('never leaves a script to its own #! line, or to a shell', async () => {
    const { script, at, calls } = workplace();
    script('');
    const { record } = await launch(toolAt(at('drafter'), { interpreter: null }), [], { spawn });
    expect([record.ended, calls()]).toEqual(['pin-mismatch', []]);
  });
});

describeWith(['sh', 'cat', 'true'], 'the pin check of native programs', () => {
  function native() {
    const place = workplace();
    copyFileSync('/bin/cat', place.at('cat'));
    copyFileSync('/bin/true', place.at('other'));
    return { ...place, tool: toolAt(place.at('cat'), { interpreter: null }) };
  }

  it.runIf(process.platform === 'linux')(
    'runs the program that it hashed, though another is then renamed over it',
    async () => {
      const { at, tool } = native();
      const launched = await launch(tool, ['echoed'], { spawn: spawnAfter(() => renameSync(at('other'), at('cat'))) });
      expect([launched.ok, launched.stdout.toString()]).toEqual([true, 'echoed']);
    },
  );

  it('gives no input to a program that was written to after it was hashed', async () => {
    const { at, tool } = native();
    const launched = await launch(tool, ['secret'], { spawn: spawnAfter(() => appendFileSync(at('cat'), 'x')) });
    expect([launched.record.ended, launched.stdout.length]).toEqual(['pin-mismatch', 0]);
  });

  it('says so when a program may not be run', async () => {
    const { at, tool } = native();
    chmodSync(at('cat'), 0o644);
    expect(await launch(tool, [], { spawn })).toMatchObject({
      message: expect.stringMatching(/could not be started.*EACCES/),
    });
  });

  it("covers a script's interpreter", () => {
    const place = workplace({ 'draft.sh': `#!/bin/sh -e\nprintf %s "${GRADED_CARD.replaceAll('"', '\\"')}"\n` });
    copyFileSync('/bin/sh', place.at('sh'));
    place.run(['pins', 'tool', 'drafter', 'draft.sh', '--interpreter', 'sh']);
    expect(place.run(['new', 'first', 'x']).status).toBe(0);
    appendFileSync(place.at('sh'), 'x');
    expectNoAnswer(place, 'pin-mismatch', /\/sh has changed since it was pinned/);
  });
});

describe('a child that ignores SIGTERM is gone, with its grandchildren', () => {
  const STAY = "process.on('SIGTERM', () => {}).on('SIGINT', () => {}); setTimeout(() => {}, 100_000);";

  /** It answers, and starts one grandchild that holds its pipes, one in a session of its own, and an orphaned daemon. */
  function stubborn() {
    const place = workplace();
    const note = `${STAY} require('node:fs').appendFileSync(${JSON.stringify(place.at('pids'))}, process.pid + '\\n');`;
    const start = (code, options) =>
      `require('node:child_process').spawn(process.execPath, ['-e', ${JSON.stringify(code)}], ${JSON.stringify(options)}).unref();`;
    const apart = { detached: true, stdio: 'ignore' };
    const kin = [start(note, { stdio: 'inherit' })];
    if (process.platform === 'linux')
      kin.push(
        start(note, { ...apart, cwd: '/' }),
        `fs.mkdirSync('below');${start(start(note, apart), { ...apart, cwd: 'below' })}`,
      );
    place.pin(`${ANSWER} ${note} ${kin.join('')}`);
    return { ...place, count: kin.length + 1 };
  }

  /** Gives the place once all its processes have started, and how the command ends. */
  async function started(...flags) {
    const place = stubborn();
    const { cwd, env, lines, count } = place;
    const poly = spawn(process.execPath, [POLY, 'new', 'p', 'x', ...flags], { cwd, env: { ...PLAIN_ENV, ...env } });
    const ending = Promise.all([once(poly, 'exit'), text(poly.stderr)]);
    await until(() => lines('pids').length === count);
    return { ...place, poly, ending };
  }

  async function expectGone({ lines, at, count, ending }, ended, message) {
    expect(await ending).toEqual([[4, null], expect.stringMatching(message)]);
    expect(lines('pids').map(isRunning)).toEqual(Array(count).fill(false));
    expect(lines('p/drafting/launches.jsonl')).toMatchObject([{ ended }]);
    expect(existsSync(at('p/shop.poly'))).toBe(false);
  }

  // One test, so that the signals are tried while the time limit runs.
  it('after the time limit, SIGINT, SIGTERM and SIGHUP', async () => {
    const limited = await started('--timeout', '6s');
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      const place = await started();
      place.poly.kill(signal);
      await expectGone(place, 'interrupted', /was interrupted/);
    }
    await expectGone(limited, 'timed-out', /time limit of 6s.*--timeout/);
  });

  it('after the child exits and leaves its output open, which is no answer', () => {
    const place = workplace();
    const kin = `require('node:child_process').spawn(process.execPath, ['-e', ${JSON.stringify(STAY)}], { stdio: 'inherit' })`;
    place.pin(
      `${ANSWER} const kin = ${kin}; kin.unref(); fs.writeFileSync(${JSON.stringify(place.at('pids'))}, kin.pid + '\\n');`,
    );
    expectNoAnswer(place, 'output-left-open', /still held its output/);
    expect(place.lines('pids').map(isRunning)).toEqual([false]);
  });
});

it.each([
  [1, 'standard output'],
  [2, 'standard error'],
])('a flood on stream %i is stopped at the cap, in bounded memory', (stream, name) => {
  const place = workplace({ 'peak.cjs': "process.on('exit', () => console.log(process.resourceUsage().maxRSS));" });
  place.pin(
    `${ANSWER} process.on('SIGTERM', () => {}); for (const piece = Buffer.alloc(65536, 10); ; ) try { fs.writeSync(${stream}, piece); } catch {}`,
  );
  const message = new RegExp(`output cap: it wrote over 4,194,304 bytes to ${name}`);
  const { stdout } = expectNoAnswer(place, 'output-capped', message, { env: { NODE_OPTIONS: '--require ./peak.cjs' } });
  expect(Number(stdout) / 1024).toBeLessThan(150);
  expect(place.calls().map(({ pid }) => isRunning(pid))).toEqual([false]);
});

it.each([
  ['failed', 'process.exitCode = 3;', /exited with code 3.*--env/],
  ['killed', "process.stdout.write('', () => process.kill(process.pid, 'SIGKILL'));", /was killed by SIGKILL/],
])('a whole program from a run that %s is no answer', (ended, ending, message) => {
  const place = workplace();
  place.pin(ANSWER + ending);
  expectNoAnswer(place, ended, message);
});

it.runIf(process.platform === 'linux')('a child that opens a stream by its path is told what to do', () => {
  const place = workplace();
  place.pin("fs.readFileSync('/dev/stdin');");
  expectNoAnswer(place, 'failed', /cannot be opened by a path/);
});

it('input is read only as fast as the child reads it, and a child need not read it all', async () => {
  const { at } = workplace({ 'tool.js': 'setTimeout(() => console.log("done"), 300)' });
  let pieces = 0;
  function* endless() {
    for (const piece = Buffer.alloc(65_536); ; pieces++) yield piece;
  }
  expect(await launch(toolAt(at('tool.js')), endless(), { spawn })).toMatchObject({
    ok: true,
    stdout: Buffer.from('done\n'),
  });
  expect(pieces).toBeLessThan(200);
});
