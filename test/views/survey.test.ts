import { checkSources } from '@poly-lang/check';
import { readProgram, survey } from '@poly-lang/check/survey';
import { readSources } from '@poly-lang/project';
import { expect, it } from 'vitest';
import { environmentFor } from '../../packages/poly-api/src/environment.ts';
import { folderWith } from '../cli.ts';
import { COUNTER, DOOR, TWO_FILES } from './programs.ts';
import { exampleOf } from './run.ts';

const surveyOf = (input, name, options = {}) =>
  survey(readProgram(input), name, { ...environmentFor(options), nodesMax: 100 });
const inText = (text) => ({ file: 'p.poly', text });

/** Each action as [offered, accepted], and then each of its checks as [line, reached, rejected]. */
const countsOf = ({ actions }) =>
  Object.fromEntries(
    actions.map(({ name, offered, accepted, checks }) => [
      name,
      [[offered, accepted], ...checks.map(({ region, reached, rejected }) => [region.line, reached, rejected])],
    ]),
  );

it('tells apart checks that give one reason, and counts only the branches that are taken', async () => {
  const { conducts } = await surveyOf(inText(DOOR), 'home.Door');
  expect(countsOf(conducts[0])).toEqual({
    Push: [
      [9, 2],
      [12, 6, 3],
      [13, 3, 1],
      [15, 0, 0],
    ],
    Pull: [
      [3, 1],
      [22, 1, 1],
    ],
    Remove: [[3, 1]],
    Knock: [[3, 0]],
  });
  expect(conducts[0].actions[2].turnedAway).toEqual([
    { reason: 'terminal', count: 1 },
    { reason: 'open', count: 1 },
  ]);
});

it('counts each round of a loop, and past intents that come before a rejection', async () => {
  const text = `module m service machine M {
    state { done: bool = false }
    action Go(n: -1..2)
    effect note(n: int) { labels { write:store } }
    on Go(n) {
      for i in 0..2 { emit note(n: -1) require i != n else reject "hit" }
      done' = true
    }
  }`;
  expect(countsOf((await surveyOf(inText(text), 'm.M')).conducts[0])).toEqual({
    Go: [
      [8, 2],
      [6, 18, 6],
    ],
  });
});

it("counts a configuration's inputs in every state, and a message only where it is in transit", async () => {
  const text = exampleOf('PL5401').fixed.replace('buyers[2]', 'buyers[1]');
  const { states, conducts } = await surveyOf(inText(text), 'tickets.last-seat');
  expect([states, ...conducts.map((each) => [each.name, countsOf(each)])]).toEqual([
    4,
    [
      'seat',
      {
        Request: [
          [1, 1],
          [6, 1, 0],
        ],
      },
    ],
    [
      'buyers[*]',
      {
        Buy: [
          [4, 1],
          [16, 4, 3],
        ],
        Granted: [[1, 1]],
      },
    ],
  ]);
});

it("finds a used machine's checks in its own file", async () => {
  const [input] = readSources(['hall.poly'], folderWith(TWO_FILES));
  const [{ actions }] = (await surveyOf(input, 'house.hall')).conducts;
  expect(actions[0].checks).toMatchObject([{ region: { file: 'lamp.poly', line: 7 }, reached: 8, rejected: 4 }]);
});

it('stops at the limits of a check', async () => {
  expect(await surveyOf(inText(COUNTER), 'big.Counter', { maxStates: 50 })).toMatchObject({
    states: 50,
    stopped: 'at the limit of 50 states',
  });
});

it('sees the states and steps that the check sees, in every seed and conformance program', async () => {
  let compared = 0;
  for (const input of readSources(['seeds', 'test/conformance/machines', 'test/conformance/configurations'], '.')) {
    const { checked } = await checkSources([input], environmentFor({ maxStates: 2000, threads: 1 }));
    for (const { name, kind, states, transitions, validated } of checked.filter(({ complete }) => complete)) {
      const found = await surveyOf(input, name);
      const actions = found.conducts.flatMap((conduct) => conduct.actions);
      const total = (list, key) => list.reduce((sum, each) => sum + each[key], 0);
      expect([name, found.states, total(actions, 'offered')]).toEqual([name, states, validated]);
      // In a configuration, a delivery that is rejected is a transition too.
      if (kind === 'machine') expect(total(actions, 'accepted'), name).toBe(transitions);
      for (const { offered, accepted, turnedAway, checks } of actions.filter(({ handled }) => handled))
        expect(accepted + total(turnedAway, 'count') + total(checks, 'rejected'), name).toBe(offered);
      compared++;
    }
  }
  expect(compared).toBeGreaterThan(40);
});
