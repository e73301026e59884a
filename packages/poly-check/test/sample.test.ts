import { readFileSync } from 'node:fs';
import { checkSource } from '@poly-lang/api';
import { expect, it } from 'vitest';

/** 100^8 states. */
const dials = (property) => `module big
service machine Dials {
  state { dial: map<0..7, 0..99> = [0, 0, 0, 0, 0, 0, 0, 0] }
  action Up(i: 0..7)
  action Down(i: 0..7)
  effect ring() { labels { exec } }
  on Up(i) {
    require dial[i] < 99 else reject "top"
    dial' = dial with [i] = dial[i] + 1
    if i == 2 && dial[i] == 3 { emit ring() }
  }
  on Down(i) {
    require dial[i] > 0 else reject "bottom"
    dial' = dial with [i] = dial[i] - 1
  }
  ${property}
}`;

it.each([
  ['invariant p: dial[3] < 12 || dial[5] < 4', 'PL3001', 16],
  ['step property p: action == Down && i == 1 implies dial[1] < 9', 'PL3002', 10],
  ['path property p: count("ring") <= 1', 'PL4001', 6],
  ['liveness p: dial[0] == 6 leads to dial[0] == 0', 'PL3301', 6],
])('%s is found broken, with a witness cut down to what matters', async (property, code, length) => {
  const { verdict, diagnostics, checked } = await checkSource(dials(property), { sample: 500 });
  expect([verdict, ...diagnostics.map((each) => [each.code, each.witness.steps.length])]).toEqual([
    'FINDINGS',
    [code, length],
  ]);
  expect(checked).toMatchObject([{ complete: false, properties: [{ status: 'broken' }] }]);
});

it.each([
  'invariant p: dial[0] <= 99',
  'invariant p: dial[0] > 99 implies false',
  'reachable p: dial[0] > 99',
  'liveness p: eventually dial[0] == 99 || dial[0] < 99',
])('%s is left open', async (property) => {
  const { verdict, diagnostics, checked } = await checkSource(dials(property), { sample: 10 });
  expect([verdict, diagnostics]).toEqual(['UNDERPOWERED', []]);
  expect(checked).toMatchObject([{ sample: { runs: 10, seed: 1 }, properties: [{ status: 'unknown' }] }]);
  expect(checked[0].validated).toBe(16 * checked[0].states);
});

it('a sample that has met every state is still not CLEAN', async () => {
  const result = await checkSource(readFileSync('bench/diehard.poly', 'utf8').replace(/^ *invariant.*$/gm, ''), {
    sample: 200,
  });
  expect([result.verdict, result.checked[0].states]).toEqual(['UNDERPOWERED', 16]);
});

it('a seed gives the same runs again, and another gives others', async () => {
  const [first, again, other] = await Promise.all([7, 7, 8].map((seed) => checkSource(dials(''), { sample: 5, seed })));
  expect(again).toEqual(first);
  expect(other.checked[0].states).not.toBe(first.checked[0].states);
});

it('a race among many instances is found, and shortened to its two buyers', async () => {
  const race = readFileSync('test/conformance/configurations/seat-booking-race.poly', 'utf8');
  const { diagnostics } = await checkSource(race.replace('[2]', '[14]').replace(/transit \d+/, 'transit 30'), {
    sample: 100,
  });
  expect(diagnostics.map(({ code, witness }) => [code, witness.steps.length])).toEqual([['PL5401', 6]]);
});

it('a time limit ends a sample', async () => {
  const { verdict, diagnostics } = await checkSource(dials(''), { sample: 1e9, timeoutMs: 300 });
  expect([verdict, diagnostics.map(({ code }) => code)]).toEqual(['INCONCLUSIVE', ['PL3903']]);
});
