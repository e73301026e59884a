import { checkSource } from '@poly-lang/api';
import { describe, expect, it } from 'vitest';
import { machinesIn } from '../../packages/poly-mine/src/replay/machines.ts';
import { replay } from '../../packages/poly-mine/src/replay/replay.ts';
import { breaches } from '../../packages/poly-mine/src/shared/index.ts';
import { precisionOf } from '../../tools/miners/flow/precision.ts';
import { flowOf, read } from './in-process.ts';
import { jsonLines, MACHINES, randomFrom, SEEDS, SOAK, STYLES, times, walks } from './logs.ts';
import { NOISES } from './planted.ts';

const replayed = (program, log) =>
  replay(log, machinesIn({ file: '', text: program })[0].reference, { signal: new AbortController().signal });

/** The program is clean, replays all that it learnt from, and refuses every case that breaks a safety property. */
async function expectFaithful({ program, check, log, answer: { rules }, standings }) {
  expect(
    check.diagnostics.map(({ message }) => message),
    program,
  ).toEqual([]);
  expect(check.verdict).toBe('CLEAN');
  const stated = rules.filter((_, at) => standings[at].property);
  expect(check.checked[0].properties.map(({ name }) => name)).toEqual(
    expect.arrayContaining(standings.flatMap(({ property }) => property ?? [])),
  );
  const refused = [...(await replayed(program, log)).departures.keys()];
  const breaking = (some) => [...breaches(log, some)].map(([at]) => at);
  expect(breaking(rules)).toEqual(expect.arrayContaining(refused));
  expect(refused).toEqual(expect.arrayContaining(breaking(stated.filter(({ kind }) => kind !== 'followed-by'))));
}

describe.each(SEEDS)('from walks of $name', ({ reference }) => {
  it.each(Object.entries(STYLES))('the machine fits, is precise and does not grow: %s', async (_, style) => {
    for (let seed = 1; seed <= (SOAK ? 5 : 1); seed++) {
      const count = SOAK ? 1000 : 500;
      const [small, large] = [
        await flowOf(walks(reference, style, count, seed)),
        await flowOf(walks(reference, style, 10 * count, seed + 10)),
      ];
      for (const flow of [small, large]) {
        expect(flow.check.verdict).toBe('CLEAN');
        expect(flow.fitness).toBeGreaterThanOrEqual(0.98);
        expect(flow.precision).toBeGreaterThanOrEqual(0.9);
      }
      expect(large.phases).toBeLessThanOrEqual(small.phases);
      expect(large.states).toBeLessThanOrEqual(small.states);
      await expectFaithful(small);
      const fresh = await replayed(small.program, await read(jsonLines(walks(reference, style, 1000, seed + 20))));
      expect(fresh.comparison.replayed).toBeGreaterThanOrEqual(980);
    }
  });
});

// These answer every request, so a log does not show their state, and a longer one can tell more phases apart.
describe.each(MACHINES.filter((machine) => !SEEDS.includes(machine)))('from walks of $name', ({ reference }) => {
  it.each(Object.entries(STYLES))('the machine fits and is precise: %s', async (_, style) => {
    const flow = await flowOf(walks(reference, style, 500, 1));
    expect(flow.fitness).toBeGreaterThanOrEqual(0.98);
    expect(flow.precision).toBeGreaterThanOrEqual(0.9);
    await expectFaithful(flow);
  });
});

const NAMES = [
  ...[
    'pay',
    'Pay',
    'pay!',
    'Pay ?',
    '审批 通过',
    'إرسال الطلب',
    'नमस्ते',
    '🙂',
    '🙃',
    '1st step',
    '42',
    'on',
    'true',
    'forall',
    'action',
  ],
  ...[
    'say "hi"',
    "it's",
    'a // b',
    '*/ x\ny',
    '\u202eevil\u001b[31m',
    '__proto__',
    'constructor',
    'phase',
    'Start',
    'Done',
    'Phase',
    'ß x',
  ],
  ...[
    'use',
    ...['const', 'def', 'quantity', 'reachable', 'configuration', 'min', 'all', 'any', 'init'],
    'signal',
    'machine',
    'Person',
    'not-learnt',
    'x'.repeat(300),
    `${'x'.repeat(300)}y`,
    'a\u200db',
    'ǆ',
    '\\',
    '_',
  ],
];
const FIELDS = [
  'amount',
  'Amount',
  'phase',
  'data.n',
  'n',
  'didPay',
  '金额',
  'count',
  '2 x',
  'caller',
  'Start',
  'max',
  'def',
];

function randomLog(dice) {
  const { below, pick, random } = dice;
  const names = times(2 + below(9), () => pick(NAMES));
  const states = 2 + below(7);
  const exits = times(states, (from) =>
    times(1 + below(3), () => ({
      activity: pick(names),
      field: pick(FIELDS),
      team: below(3),
      to: below(4) > 0 ? from + 1 + below(2) : below(states),
    })),
  );
  const cases = times(30 + below(400), () => {
    const events = [];
    for (let state = 0; state < states && (events.length === 0 || random() < 0.95); ) {
      const { activity, field, team, to } = pick(exits[state]);
      events.push({ activity, [field]: below(50) - 10, ...(below(20) > 0 && { user: `${team}-${below(3)}` }) });
      state = to;
    }
    return events;
  });
  return pick(Object.values(NOISES))(cases, dice);
}

it.each(times(SOAK ? 400 : 25, (at) => at))(
  'random process %i, with hostile names and noise, gives a faithful program',
  async (seed) => {
    const flow = await flowOf(randomLog(randomFrom(seed)));
    await expectFaithful(flow);
    expect(flow.program).not.toMatch(/[^\n\P{Cc}]|\u202e/u);
  },
);

const shuffled = (items, { random }) =>
  items
    .map((item) => [random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);

it('keeps rules between parallel steps with flags, and its properties fail without them', async () => {
  const dice = randomFrom(1);
  const flow = await flowOf(times(400, () => ['Open', ...shuffled([...'ABCDEF'], dice), 'Close']));
  await expectFaithful(flow);
  expect(flow.standings.filter(({ property }) => !property)).toEqual([]);
  const { comparison } = await replayed(
    flow.program,
    await read(
      jsonLines([
        ['Open', ...'ABCDEA'],
        ['Open', ...'ABCDE', 'Close'],
      ]),
    ),
  );
  expect(comparison.replayed).toBe(0);
  const loosened = await checkSource(flow.program.replace(/.*reject "A-at-most-once"/, ''));
  expect(loosened.diagnostics.map(({ subject }) => subject)).toContain('A-at-most-once');
});

it('states every kind of rule as a property that fails when the machine is loosened', async () => {
  const step = (activity, user) => ({ activity, user });
  const cases = times(300, (at) => [
    { ...step('Ask', `u${at % 5}`), cents: 1 + (at % 90) },
    ...times(at % 4, step('Note', `u${at % 5}`)),
    ...(at % 3 > 0 ? [step('Approve', `u${(at + 1 + (at % 2)) % 5}`), { activity: 'Pay' }] : [{ activity: 'Decline' }]),
  ]);
  const { program, rules, standings } = await flowOf(cases);
  expect(new Set(rules.filter((_, at) => standings[at].property).map(({ kind }) => kind)).size).toBe(7);
  const loosened = await checkSource(program.replace(/^ +(require .*|terminal .*|owes.*' = false)$/gm, ''));
  const broken = loosened.checked[0].properties.filter(({ status }) => status === 'broken').map(({ name }) => name);
  expect(broken).toEqual(standings.map(({ property }) => property));
});

it('learns to count, and keeps a rare outcome', async () => {
  const flow = await flowOf(times(500, (at) => ['Start', 'Try', 'Try', 'Try', at % 50 === 0 ? 'Fail' : 'Pass']));
  expect(flow).toMatchObject({ phases: 6, fitness: 1, precision: 1 });
});

it('keeps a rare path on which only some cases take a step of its own', async () => {
  const late = (at) => ['Stop', 'Reply', ...(at % 200 === 0 ? ['Overdue'] : []), 'Webhook'];
  const flow = await flowOf(times(2000, (at) => (at % 50 === 0 ? late(at) : ['Stop', 'Webhook', 'Reply'])));
  expect(flow.fitness).toBe(1);
  expect(flow.program).not.toContain('not-learnt');
});

it('reports a poor fitness and precision when they are poor', async () => {
  const { below } = randomFrom(2);
  expect((await flowOf(times(60, () => times(6, () => `S${below(40)}`)))).fitness).toBeLessThan(0.2);
  const flower = [new Map([0, 1, 2, 3].map((activity) => [activity, 0]))];
  const variants = [
    { trace: Uint16Array.of(0, 1), weight: 15 },
    { trace: Uint16Array.of(2, 3), weight: 5 },
  ];
  expect(precisionOf(flower, variants)).toEqual({
    precision: (20 * 2 + 15) / (35 * 4),
    precisionAllPrefixes: (20 * 2 + 20) / (40 * 4),
  });
});
