import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { expect, it } from 'vitest';
import { GRADED_CARD, replying, workplace } from './drafters.ts';

const PIN = 'config/poly/drafter.json';
const HOSTED = JSON.parse(readFileSync('pins/profiles/claude-code.json', 'utf8'));

it('a pin is made without running anything, shown, checked and removed', () => {
  const { pin, run, json, at, calls } = workplace();
  pin(replying(GRADED_CARD), '--env', 'HOME,MY_MODEL', '--timeout', '90s', '--', '--model', 'a b');
  expect(statSync(at(PIN)).mode & 0o777).toBe(0o600);
  expect(json(['pins', 'tool', 'drafter'])).toMatchObject({
    status: 0,
    pin: {
      profile: 'plain',
      argv: ['--model', 'a b'],
      variables: ['HOME', 'MY_MODEL'],
      timeoutMs: 90_000,
      interpreter: { path: process.execPath },
    },
  });
  expect(json(['pins', 'verify', 'tools'])).toMatchObject({
    status: 0,
    parts: [{ summary: expect.stringContaining('your drafter') }],
  });
  appendFileSync(at('drafter'), ' ');
  for (const command of ['tool drafter', 'verify tools'])
    expect(run(['pins', ...command.split(' ')])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('has changed'),
    });
  expect(run(['pins', 'tool', 'drafter', '--remove']).status).toBe(0);
  expect(run(['pins', 'tool', 'drafter'])).toMatchObject({ status: 2, stdout: expect.stringContaining('No drafter') });
  expect(calls()).toEqual([]);
});

it('a project can neither supply a pin nor change a profile', () => {
  const { pin, run, json, at, calls, read } = workplace({ 'pins/profiles/plain.json': '{}', plain: '{}' });
  pin(replying(GRADED_CARD), '--profile', 'plain');
  for (const folder of ['poly', 'p/.poly', '.config/poly']) {
    mkdirSync(at(folder), { recursive: true });
    writeFileSync(at(`${folder}/drafter.json`), read(PIN));
  }
  for (const [dir, XDG_CONFIG_HOME] of [
    ['p', 'config'],
    ['q', '.'],
    ['r', ''],
  ])
    expect(json(['new', dir, 'x'], { env: { XDG_CONFIG_HOME, HOME: at('home') } })).toMatchObject({ drafted: false });
  expect(calls()).toEqual([]);
  run(['pins', 'tool', 'drafter', 'drafter'], { env: { XDG_CONFIG_HOME: undefined, HOME: at('home') } });
  expect(existsSync(at('home/.config/poly/drafter.json'))).toBe(true);
});

it.each([
  ['{ "format": 1, "prog', 'it is not JSON'],
  ['{ "format": 2 }', 'needs a newer Poly'],
  ['{ "format": 1, "interpreter": null, "program": { "path": "drafter" } }', 'program.path must be a full path'],
])('the damaged pin %s is not taken for none', (text, reason) => {
  const { run, at } = workplace({ [PIN]: text });
  expect(run(['new', 'p', 'x'])).toMatchObject({ status: 4, stderr: expect.stringContaining(reason) });
  expect(existsSync(at('p'))).toBe(false);
});

it.each([
  [['rule-miner', 'drafter'], 64, 'is not a tool that you pin'],
  [['drafter', 'node'], 4, 'PATH is never searched'],
  [['drafter', 'config'], 4, 'is not a file'],
  [['drafter', 'text'], 4, 'has no #! line'],
  [['drafter', 'rare'], 4, 'name it with --interpreter'],
  [['drafter', 'setting'], 4, 'asks more of `env` than a name'],
  [['drafter', 'text', '--interpreter', 'drafter'], 4, 'is not a native program'],
  [['drafter', 'drafter', '--profile', 'plian'], 64, 'did you mean `plain`?'],
  [['drafter', 'drafter', '--profile', 'typo.json'], 4, 'did you mean `timeoutMs`?'],
  [['drafter', 'drafter', '--env', 'NODE_OPTIONS'], 64, 'loads code that is not pinned'],
  [['drafter', 'drafter', '--env', 'KEY=secret'], 64, 'with no value'],
  [['drafter', 'drafter', '--env', 'A', '--env', 'B'], 64, '`--env` is given twice'],
  [['drafter', 'drafter', '--model', 'm'], 64, 'after `--`'],
  [['drafter', '--profile', 'plain'], 64, "needs the drafter's path"],
])('poly pins tool %j is refused, and the pin stays', (args, status, message) => {
  const { pin, run, read } = workplace({
    text: 'echo hi',
    rare: '#!/usr/bin/env no-such-language\n',
    setting: '#!/usr/bin/env -S A=1 node\n',
    'typo.json': '{ "format": 1, "timeoutMS": 5 }',
  });
  pin('');
  const before = read(PIN);
  expect(run(['pins', 'tool', ...args])).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(read(PIN)).toBe(before);
});

it('PATH is not searched for an interpreter, when pinning or when launching', () => {
  const { script, run, at } = workplace({ 'bin/node': 'not Node' });
  chmodSync(at('bin/node'), 0o755);
  script(replying(GRADED_CARD));
  const env = { PATH: at('bin') };
  expect(run(['pins', 'tool', 'drafter', 'drafter', '--env', 'PATH'], { env }).status).toBe(0);
  expect(run(['new', 'p', 'x'], { env }).status).toBe(0);
});

it("a profile of the user's own is copied into the pin", () => {
  const reply = { kind: 'json', text: ['choices', 0, 'text'] };
  const { pin, run, at } = workplace({ 'mine.json': JSON.stringify({ ...HOSTED, argv: [], reply }) });
  pin(replying(JSON.stringify({ choices: [{ text: GRADED_CARD }] })), '--profile', 'mine.json');
  rmSync(at('mine.json'));
  expect(run(['new', 'p', 'x']).status).toBe(0);
});

it('the claude-code profile gives its fixed arguments and variables, and reads the result', () => {
  const { pin, run, calls } = workplace();
  pin(
    replying(JSON.stringify({ subtype: 'success', is_error: false, result: GRADED_CARD })),
    '--profile',
    'claude-code',
  );
  const env = {
    ...Object.fromEntries(HOSTED.variables.map((name) => [name, undefined])),
    HOME: '/home/a',
    SECRET: 's',
  };
  expect(run(['new', 'p', 'x'], { env }).status).toBe(0);
  expect(calls()[0].argv).toEqual(HOSTED.argv);
  expect(calls()[0].env).toEqual({ HOME: '/home/a', DISABLE_AUTOUPDATER: '1' });
});

it.each([
  [
    { subtype: 'success', is_error: true, result: `${GRADED_CARD}API Error: 529` },
    0,
    /reported a failure.*API Error: 529/s,
  ],
  [{ subtype: 'success', is_error: true, result: 'Please log in' }, 1, /reported a failure.*login.*Please log in/s],
  [
    { subtype: 'error_max_turns', is_error: false, errors: ['too many turns'] },
    0,
    /reported a failure.*too many turns/s,
  ],
  [{ subtype: 'success', is_error: false }, 0, /no text at `result`/],
  [GRADED_CARD, 0, /not the JSON that its profile expects/],
])('under it, the reply %j with exit code %i is no answer', (reply, code, message) => {
  const { pin, run, at } = workplace();
  pin(
    `${replying(typeof reply === 'string' ? reply : JSON.stringify(reply))} process.exitCode = ${code};`,
    '--profile',
    'claude-code',
  );
  const env = Object.fromEntries(HOSTED.variables.map((name) => [name, undefined]));
  expect(run(['new', 'p', 'x'], { env })).toMatchObject({ status: 4, stderr: expect.stringMatching(message) });
  expect(existsSync(at('p/shop.poly'))).toBe(false);
});
