import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { MINE_COMMANDS } from '../../packages/poly-api/src/commands/mine-table.ts';
import { folderWith, PLAIN_ENV, poly } from '../cli.ts';
import { rulesOf } from './in-process.ts';
import { jsonLines, mined, SEEDS, STYLES, times, walks } from './logs.ts';

const ORDERS = [...times(70, ['Order', 'Approve', 'Pay']), ...times(30, ['Order', 'Decline']), ['Order', 'Pay']];
const REFUND = resolve('seeds/refund/refund.poly');
const read = (...path) => readFileSync(join(...path), 'utf8');

it('writes a clean program, its rules, the exceptions and the launches', () => {
  const { cwd, ...result } = mined(ORDERS, '--out', 'new/out');
  expect(result).toMatchObject({ status: 0, verdict: 'CLEAN', cases: 101, events: 272, activities: 4 });
  expect(result.machine).toMatchObject({ learntFrom: 100, replayed: 100, heldOut: 101, fitness: 0.99, precision: 1 });
  const rule = result.rules.find(({ text }) => text === 'Approve before Pay');
  expect(rule).toMatchObject({
    kind: 'before',
    a: 'Approve',
    b: 'Pay',
    support: 71,
    broken: 1,
    brokenBy: ['c100'],
    property: 'Approve-before-Pay',
  });
  expect(result.launches).toMatchObject(
    ['rule-miner', 'flow-miner'].map((tool) => ({ tool, ended: 'completed', variables: [] })),
  );
  const out = join(cwd, 'new/out');
  expect(JSON.parse(read(out, 'rules.json'))).toMatchObject({ format: 'poly-rules', version: 1, rules: result.rules });
  expect(JSON.parse(read(out, 'launches.json')).launches).toEqual(result.launches);
  expect(JSON.parse(read(out, 'exceptions.jsonl'))).toEqual({
    case: 'c100',
    breaks: [rule.id],
    departure: { step: 2, line: 272, activity: 'Pay', reason: 'out-of-order' },
  });
  expect(poly(['check', out])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('holds    Approve-before-Pay'),
  });
  expect(poly(['mine', 'log.jsonl', '--against', out], { cwd })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('c100 (step 2, line 272)'),
  });
});

it('never overwrites, and writes nothing unasked', () => {
  const cwd = folderWith({ log: jsonLines(ORDERS), 'out/rules.json': 'mine' });
  expect(poly(['mine', 'log', '--out', 'out'], { cwd })).toMatchObject({
    status: 4,
    stderr: expect.stringContaining('already has rules.json'),
  });
  expect(poly(['mine', 'log', '--out', 'log'], { cwd })).toMatchObject({
    status: 4,
    stderr: expect.stringContaining('it is a file'),
  });
  expect(poly(['mine', '-'], { cwd, input: jsonLines(ORDERS) })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Nothing was written'),
  });
  expect([readdirSync(cwd, { recursive: true }).length, read(cwd, 'out/rules.json')]).toEqual([3, 'mine']);
});

it.each([0, 29])('%i cases are UNDERPOWERED', (count) => {
  const result = mined(ORDERS.slice(0, count), '--out', 'out');
  expect(result).toMatchObject({ status: 2, verdict: 'UNDERPOWERED', cases: count, rules: [], launches: [] });
  expect(existsSync(join(result.cwd, 'out'))).toBe(false);
});

it.each([
  [['missing.csv'], 4, 'there is no such file'],
  [['.'], 4, 'it is a folder'],
  [['log', '--dates', 'us'], 64, 'one of dmy, mdy, ymd'],
  [['log', '--confidence', '1'], 64, '--exact'],
  [['log', '--machine', 'M'], 64, '--against'],
  [['log', '--set', 'N=1'], 64, '--against'],
  [['log', '--against', REFUND, '--set', 'N=1'], 64, 'no constant `N`'],
  [['log', '--against', REFUND, '--machine', 'M'], 64, 'use one of: refunds.Desk'],
])('poly mine %j says what is wrong', (args, status, message) => {
  const cwd = folderWith({ log: jsonLines(ORDERS) });
  expect(poly(['mine', ...args], { cwd })).toEqual({ status, stdout: '', stderr: expect.stringContaining(message) });
});

it('does not run a miner that was changed, and keeps the record of that', () => {
  const cwd = folderWith({ log: jsonLines(ORDERS) });
  for (const part of ['dist', 'pins', 'package.json']) cpSync(part, join(cwd, 'poly', part), { recursive: true });
  appendFileSync(join(cwd, 'poly/dist/tools/flow-miner.mjs'), ' ');
  const run = () =>
    spawnSync(process.execPath, ['poly/dist/poly.js', 'mine', 'log', '--out', 'out', '--json'], {
      cwd,
      env: PLAIN_ENV,
      encoding: 'utf8',
    });
  const { status, stdout } = run();
  const { error, launches } = JSON.parse(stdout);
  expect([status, error, launches.map(({ ended }) => ended)]).toEqual([
    4,
    expect.stringContaining('flow-miner'),
    ['completed', 'pin-mismatch'],
  ]);
  expect(JSON.parse(read(cwd, 'out/launches.json')).launches).toEqual(launches);
  run();
  expect(readdirSync(join(cwd, 'out')).sort()).toEqual(['launches-2.json', 'launches.json']);
});

it("a miner's answer does not grow with the log", async () => {
  const sizeWith = async (copies) => JSON.stringify((await rulesOf(times(copies, ORDERS).flat())).answer).length;
  expect(await sizeWith(200)).toBeLessThan(1.1 * (await sizeWith(2)));
});

it("a log's text reaches the terminal only as text", () => {
  const cwd = folderWith({ log: jsonLines(times(40, ['\u001b[2JWipe', 'Two\nlines'])) });
  for (const flags of [[], ['--against', REFUND]]) {
    const { stdout } = poly(['mine', 'log', ...flags], { cwd });
    expect(stdout).toContain('\\u001b[2JWipe');
    expect(stdout).not.toMatch(/[^\n\P{Cc}]|^lines/mu);
  }
});

describe('--against', () => {
  it.each(SEEDS)('walks of $name replay with all their fields, and with none', ({ file, reference }) => {
    const cases = walks(reference, STYLES['cut at random'], 200, 1);
    const bare = cases.map((events) => events.map(({ activity }) => activity.replace(/\B[A-Z]/g, ' $&').toLowerCase()));
    for (const log of [cases, bare])
      expect(mined(log, '--against', resolve(file))).toMatchObject({
        status: 0,
        verdict: 'CLEAN',
        against: { replayed: 200 },
        exceptions: [],
      });
  });

  it('shows where and why each case departs', () => {
    const ask = (cents, id = 'ann') => ({
      activity: 'Ask',
      data: { order: 'o1', cents },
      claims: { id, role: 'Agent' },
    });
    const approve = (id, role = 'manager') => ({ activity: 'Approve', claims: { id, role } });
    const settled = (order) => ({ activity: 'Settled', data: { order } });
    const { status, verdict, against, exceptions } = mined(
      [
        [ask(10001), approve('bob'), settled('o1')],
        ['Ask', settled('o9')],
        [ask(10001), approve('ann')],
        [ask(10001), approve('bob', 'Agent')],
        [ask(10000), settled('o2')],
        [ask(1.5)],
        ['Ask', 'Shout'],
        [ask(10001), approve('ann'), 'Shout'],
      ],
      '--against',
      REFUND,
    );
    expect([status, verdict, against.replayed]).toEqual([1, 'FINDINGS', 2]);
    expect(exceptions.map(({ departure: { step, reason } }) => `${step} ${reason}`)).toEqual([
      '2 own-request',
      '2 not-a-manager',
      '2 stale-reply',
      '1 ill-typed: cents',
      '2 no-such-action',
      '2 own-request',
    ]);
    expect(against.departures[0]).toEqual({
      activity: 'Approve',
      reason: 'own-request',
      at: { phase: 'Review' },
      expected: ['Approve', 'Decline'],
      cases: ['c2', 'c7'],
    });
  });

  it('takes a program with modules, constants, functions, quantities and a configuration', () => {
    const desk = `module desk use kinds
      const LIMIT = 500
      quantity Cents 0..100000
      def mayPay(role: kinds.Role): bool = role == Boss
      machine Desk {
        state { paid: bool = false }
        terminal paid
        action Pay(cents: Cents, role: kinds.Role)
        on Pay(cents, role) { require cents <= LIMIT || mayPay(role) else reject "needs-boss" paid' = true }
      }
      configuration one { desk: Desk inputs { desk.Pay } bounds { transit 1 } }`;
    const folder = folderWith({ 'desk.poly': desk, 'kinds.poly': 'module kinds enum Role { Clerk, Boss }' });
    const pay = (cents, role) => [{ activity: 'Pay', cents, role }];
    const cases = [pay(377, 'Clerk'), pay(777, 'Boss'), pay(777, 'Clerk'), pay(100001, 'Boss')];
    const reasons = (...flags) =>
      mined(cases, '--against', folder, ...flags).exceptions.map(({ departure }) => departure.reason);
    expect(reasons()).toEqual(['needs-boss', 'ill-typed: cents']);
    expect(reasons('--set', 'LIMIT=800')).toEqual(['ill-typed: cents']);
    expect(poly(['mine', '-', '--against', folder], { input: jsonLines(cases) }).stdout).toContain(
      'accepts Pay there, but not Pay with these values',
    );
  });

  it('is never CLEAN when it could not compare', () => {
    const wide =
      "module m service machine M { state { n: 0..999 = 0 } action Set(a: 0..999, b: 0..999) on Set { n' = a } }";
    const cwd = folderWith({ 'wide.poly': wide, 'bad.poly': 'module m machine {' });
    expect(mined([['Set']], '--against', join(cwd, 'wide.poly'))).toMatchObject({
      status: 2,
      verdict: 'INCONCLUSIVE',
      against: { undecided: ['c0'] },
    });
    expect(mined([['Set']], '--against', join(cwd, 'bad.poly'))).toMatchObject({
      status: 2,
      verdict: 'REFUSED',
      diagnostics: [{ code: 'PL0001' }],
    });
    expect(mined([], '--against', REFUND)).toMatchObject({ status: 2, verdict: 'UNDERPOWERED' });
  });
});

it('the manual names every option and key', () => {
  const page = read('docs/mine.md');
  const { status, cwd: _, ...json } = mined(ORDERS);
  const names = [
    ...MINE_COMMANDS[0].options.map(({ name }) => `--${name}`),
    ...[json, json.machine, json.rules[0]].flatMap(Object.keys),
  ];
  expect(names.filter((name) => !page.includes(`\`${name}`))).toEqual([]);
});
