import { describe, expect, it } from 'vitest';
import { ruleId } from '../../packages/poly-mine/src/named-rule.ts';
import { lowerBound } from '../../packages/poly-mine/src/shared/index.ts';
import { withoutImplied } from '../../tools/miners/rules/implication.ts';
import { rulesOf } from './in-process.ts';
import { randomFrom, SEEDS, SOAK, STYLES, times, walks } from './logs.ts';
import { MEANINGS, NOISES, orderStatements, planted } from './planted.ts';

const textsOf = async (cases, request) => (await rulesOf(cases, request)).rules.map(({ text }) => text);
const ofKind = async (kind, cases) => (await rulesOf(cases)).rules.filter((rule) => rule.kind === kind);

describe.each(SEEDS)('with 2% noise in walks of $name', ({ reference }) => {
  const styles = Object.entries(STYLES).slice(0, SOAK ? undefined : 2);
  it.each(styles)('every planted rule is found: %s', async (_, style) => {
    for (let seed = 1; seed <= (SOAK ? 5 : 1); seed++) {
      const dice = randomFrom(seed);
      const { cases, rules: wanted } = planted(walks(reference, style, 1000, seed), dice);
      expect(wanted.length).toBeGreaterThan(3);
      for (const [name, noise] of Object.entries(NOISES)) {
        const { rules, dropped } = await rulesOf(noise(cases, dice));
        const found = new Set([...rules, ...dropped.filter(({ reason }) => reason === 'implied')].map(({ id }) => id));
        expect(
          wanted.filter((rule) => !found.has(ruleId(rule))),
          `${name}, seed ${seed}`,
        ).toEqual([]);
      }
    }
  });
});

it('keeps only the links of a chain, and one exclusion for a choice', async () => {
  expect((await textsOf([...times(60, ['A', 'B', 'C']), ...times(40, ['A', 'X', 'Y'])])).sort()).toEqual(
    [
      ...[
        'A before B',
        'B before C',
        'A before X',
        'X before Y',
        'B followed by C',
        'X followed by Y',
        'never both B and X',
      ],
      ...[...'ABCXY'].map((activity) => `${activity} at most once`),
    ].sort(),
  );
});

it('counts the support and the breaches of each rule as its definition does', async () => {
  const dice = randomFrom(3);
  const cases = NOISES['any slip, by event'](walks(SEEDS[0].reference, STYLES['to the end'], 800, 3), dice).filter(
    ({ length }) => length > 0,
  );
  const traces = cases.map((events) => events.map(({ activity }) => activity));
  const { rules, dropped } = await rulesOf(traces);
  expect(new Set([...rules, ...dropped].map(({ kind }) => kind)).size).toBe(5);
  for (const { kind, a, b, support, broken, confidence, text } of [...rules, ...dropped]) {
    const applying = traces.map((trace) => MEANINGS[kind](trace, a, b)).filter(([applies]) => applies);
    expect([support, broken], text).toEqual([applying.length, applying.filter(([, holds]) => !holds).length]);
    expect(confidence).toBeCloseTo(lowerBound(support - broken, support), 3);
  }
});

it("gives Wilson's bound, and ids that never change", () => {
  expect(lowerBound(98, 100)).toBeCloseTo(0.9414, 3);
  expect(ruleId({ kind: 'before', a: 'Approve', b: 'Pay' })).toBe('before-b0c981e0bd9a');
});

it('drops only rules that hold of every short trace that keeps the others', () => {
  const activities = [0, 1, 2, 3];
  const longer = (length) =>
    length === 0 ? [[]] : [[], ...longer(length - 1).flatMap((trace) => activities.map((next) => [next, ...trace]))];
  const [traces, statements, { pick, below }] = [longer(5), orderStatements(activities), randomFrom(4)];
  const keeping = new Map(
    statements.map((rule) => [rule, traces.map((trace) => MEANINGS[rule.kind](trace, rule.a, rule.b)[1])]),
  );
  let dropped = 0;
  for (let round = 0; round < (SOAK ? 5000 : 300); round++) {
    const sample = times(1 + below(4), () => pick([...traces.keys()]));
    const rules = statements.filter((rule) => sample.every((at) => keeping.get(rule)[at]) && below(4) > 0);
    const kept = withoutImplied(rules, activities.length, () => true);
    const allowedBy = (some) => traces.filter((_, at) => some.every((rule) => keeping.get(rule)[at])).length;
    expect(allowedBy(kept)).toBe(allowedBy(rules));
    dropped += rules.length - kept.length;
  }
  expect(dropped).toBeGreaterThan(1000);
});

it('finds nothing in a log of pure chance', async () => {
  const { pick, below } = randomFrom(5);
  const cases = times(2000, () =>
    times(4 + below(8), () => ({ activity: pick([...'ABCDEF']), user: `u${below(25)}` })),
  );
  expect(await textsOf(cases)).toEqual([]);
});

it('needs enough cases for its confidence, and can be asked for exact rules', async () => {
  const cases = [...times(100, ['A', 'B']), ['B'], ...times(10, ['A', 'C'])];
  expect(await textsOf(cases)).toContain('A before B');
  expect(await textsOf(cases)).not.toContain('A before C');
  expect(await textsOf(cases, { confidence: 0.75 })).toContain('A before C');
  expect(await textsOf(cases, { exact: true })).not.toContain('A before B');
});

it('sets a bound below a few far values, and does not cut a long tail', async () => {
  const { random } = randomFrom(6);
  const valued = (value) => times(2000, (at) => [{ activity: 'Pay', amount: value(at) }]);
  expect(
    await ofKind(
      'bounds',
      valued((at) => (at % 50 === 7 ? 520 + at : at % 97 === 0 ? -900 : 1 + (at % 499))),
    ),
  ).toMatchObject([{ min: 1, max: 499, broken: 61 }]);
  expect(
    await ofKind(
      'bounds',
      valued(() => Math.round(-1000 * Math.log(random()))),
    ),
  ).toMatchObject([{ broken: 0 }]);
});

it('finds different people in two teams, and in two columns', async () => {
  const { below } = randomFrom(7);
  const cases = times(500, (at) => [
    { activity: 'Ask', requester: `clerk ${at % 40}` },
    { activity: 'Approve', approver: at % 50 === 0 ? `clerk ${at % 40}` : `boss ${below(3)}` },
  ]);
  expect(await ofKind('different-people', cases)).toMatchObject([{ a: 'Ask', b: 'Approve', support: 500, broken: 10 }]);
});

const reasonsIn = async (cases, request) =>
  Object.fromEntries((await rulesOf(cases, request)).dropped.map(({ text, reason }) => [text, reason]));

it('lists as unproven each kind of rule that too few cases show', async () => {
  const rare = (at) => [{ activity: 'Ask', user: 'ann', amount: at }, { activity: 'Sign', user: 'bob' }, 'Pay'];
  const cases = [...times(30, ['Open']), ...times(8, rare), ...times(6, ['Drop']), ['Pay']];
  const texts = [
    ...[
      'Sign before Pay',
      'Ask followed by Sign',
      'Pay at most once',
      'never both Drop and Pay',
      'Ask never after Pay',
    ],
    ...['amount of Ask is from 0 to 7', 'Ask and Sign by different people'],
  ];
  expect(await reasonsIn(cases)).toMatchObject(Object.fromEntries(texts.map((text) => [text, 'unproven'])));
  expect(await reasonsIn(cases)).not.toHaveProperty(['Pay before Ask']);
  expect(await reasonsIn(cases, { exact: true })).not.toHaveProperty(['Sign before Pay']);
});

it('lists an order between two steps that never meet as implied', async () => {
  const cases = [...times(50, ['Open', 'Pay']), ...times(50, ['Open', 'Cancel'])];
  expect(await reasonsIn(cases)).toMatchObject({ 'Pay never after Cancel': 'implied' });
});

it('bounds a value in a short log when both ends recur', async () => {
  const cases = times(30, (at) => [{ activity: 'Rate', stars: 1 + (at % 5) }]);
  expect(await ofKind('bounds', cases)).toMatchObject([{ min: 1, max: 5 }]);
});

it('puts different people down to chance only when they meet about as often as it gives', async () => {
  const handovers = (team, meetings) =>
    times(120, (at) => [
      { activity: 'Ask', user: `u${at % team}` },
      { activity: 'Sign', user: `u${(at + (at < meetings ? 0 : 1)) % team}` },
    ]);
  expect(await reasonsIn(handovers(40, 3))).toMatchObject({ 'Ask and Sign by different people': 'chance' });
  expect(await ofKind('different-people', handovers(40, 1))).toMatchObject([{ broken: 1 }]);
  expect(await ofKind('different-people', handovers(10, 2))).toMatchObject([{ broken: 2 }]);
});

it.each([100, 2000])('bounds values from a short list, in %i cases', async (count) => {
  const prices = [10, 20, 50, 100, 250, 500];
  const cases = times(count, (at) => [{ activity: 'Pay', amount: at % 50 === 7 ? 510 + (at % 397) : prices[at % 6] }]);
  expect(await ofKind('bounds', cases)).toMatchObject([{ min: 10, max: 500, broken: count / 50 }]);
});

it.each([1, 2, 3])('far values do not move the bound of a bell: seed %i', async (seed) => {
  const { below } = randomFrom(seed);
  const paying = (amount) => [{ activity: 'Pay', amount }];
  const usual = times(2000, () => paying(below(167) + below(167) + below(167)));
  const [{ min, max, broken }] = await ofKind('bounds', usual);
  const far = times(40, () => paying(5000 + below(9000)));
  expect(await ofKind('bounds', [...usual, ...far])).toMatchObject([{ min, max, broken: broken + 40 }]);
});
