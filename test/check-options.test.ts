import { expect, it } from 'vitest';
import { folderWith, poly } from './cli.ts';

const COUNTER = `module m
const N = 3
const STEP = 1
service machine Counter {
  state { n: 0..N = 0 }
  action Add(by: 1..9 check { 1, 2 })
  action Reset()
  on Add { require n + STEP <= N else reject "full" n' = n + STEP }
  on Reset { n' = 0 }
  reachable fills: n == N
  liveness drains: n == N leads to n == 0 under fair { Reset }
}`;

const check = (...args) => poly(['check', ...args], { cwd: folderWith({ 'm.poly': COUNTER }) });

it('a CLEAN verdict shows the way to a `reachable`, and what it rests on', () => {
  const { status, stdout } = check();
  expect(status).toBe(0);
  expect(stdout).toMatch(/holds {4}fills\n.*start.*\n.*\n.*\n +3 {2}Add\(by: 1\) +n: 2 → 3 +← reached\n/);
  expect(stdout).toContain('limits   Add.by outside { 1, 2 } is rejected at run time');
  expect(stdout).toContain('assumes  Reset is offered again until it is accepted, for drains');
});

it('--set changes constants, and the verdict says so', () => {
  expect(check('--set', 'N=8', '--set', 'STEP=2').stdout).toMatch(/\nCLEAN {2}5 states, .*, with N=8 and STEP=2\n$/);
  expect(JSON.parse(check('--set', 'STEP=2', '--json').stdout)).toMatchObject({
    set: { STEP: '2' },
    diagnostics: [{ code: 'PL3004' }, { code: 'PL3902' }],
  });
});

it('--sample is never CLEAN, and says what it did', () => {
  expect(check('--sample', '20', '--seed', '0')).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/sampled by 20 runs with seed 0.*UNDERPOWERED.*no proof/s),
  });
});

it.each([
  [['--set', 'STPE=2'], 'did you mean `STEP`?'],
  [['--set', 'N'], 'NAME=VALUE'],
  [['--set', 'N=1', '--set', 'N=2'], 'gives N twice'],
  [['--seed', '3'], '`--sample N`'],
  [['--sample', '0'], 'above 0'],
  [['--sample', '1', '--seed', 'x'], 'a whole number'],
])('%j is a usage error', (args, message) => {
  expect(check(...args)).toMatchObject({ status: 64, stderr: expect.stringContaining(message) });
});

it('a CLEAN verdict owns up to a loosened quantity, an awaited timer and a used machine', () => {
  const lib = `module lib quantity Q 0..9 service machine M { state { a: 0..9 = 0 } action Set(n: Q) action Tick()
    on Set { require a == 0 && n > 0 else reject "no" a' = n after 1s -> Tick() as t } on Tick { a' = 0 }
    liveness resets: a > 0 leads to a == 0 under fair { Tick } }`;
  const main = 'module main use lib configuration c { m: lib.M inputs { m.Set, m.Tick } bounds { transit 0 } }';
  const { verdict, checked } = JSON.parse(
    poly(['check', '--json'], { cwd: folderWith({ 'lib.poly': lib, 'main.poly': main }) }).stdout,
  );
  expect([verdict, ...checked.map(({ restsOn }) => restsOn.map(({ kind, subject }) => `${kind} ${subject}`))]).toEqual([
    'CLEAN',
    ['quantity Q', 'arrival Tick'],
    ['quantity lib.Q', 'module lib.M'],
  ]);
});
