import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@poly-lang/core';
import { explainIntent, replayPolicies } from '@poly-lang/run/gate';
import { expect, it } from 'vitest';
import { checkCandidatePolicy } from '../../packages/poly-api/src/admission/candidate-policy.ts';
import { folderWith, poly } from '../cli.ts';
import { admittedDesk, openDesk, policyOf } from '../gate/desk.ts';
import { onBothStores } from '../run/stores.ts';

const atMost = (limit, otherwise) =>
  `obligation large "Not over ${limit}." rule { require effect.payload.amount <= ${limit} else ${otherwise} }`;

const NO_TWO_WIRES = `obligation turns "A card comes between two wires." machine {
  states Free, Wired initial Free
  from Free when effect.payload.rail == Wire -> Wired
  from Wired when effect.payload.rail == Card -> Free
  deny in Wired when effect.payload.rail == Wire reason "the last was a wire"
  end Free
}`;

async function deskWith(policy, store) {
  const dir = await admittedDesk({ policy: policy && policyOf(policy) });
  const desk = await openDesk(dir, store);
  await desk.grant();
  const { context } = desk.kernel;
  async function replay(items, limit = 100) {
    const { policies } = await checkCandidatePolicy(dir, { file: 'new.policy.poly', text: policyOf(items) });
    return context.look(({ session }) => replayPolicies({ programs: context.programs, session }, policies, limit));
  }
  return { ...desk, dir, replay, why: ({ id }) => context.look((work) => explainIntent(context, work, id)) };
}

const briefly = ({ changes }) => changes.map(({ data, was, would }) => `${data.amount} ${was.type} ${would.type}`);

onBothStores('a replay', ({ newStore }) => {
  it('of the same policy changes nothing, though every decision has one time', async () => {
    const desk = await deskWith(NO_TWO_WIRES + atMost(100, 'escalate'), await newStore());
    for (let at = 0; at < 60; at++) await desk.propose({ amount: 1, rail: at % 5 < 3 ? 'Wire' : 'Card' });
    const large = await desk.propose({ amount: 101 });
    await desk.settle();
    await desk.approve(large);
    await desk.ask({ amount: 5000 });
    expect(await desk.replay(NO_TWO_WIRES + atMost(100, 'escalate'))).toMatchObject({
      decisions: 63,
      replayed: 62,
      refused: 1,
      changed: 0,
    });
    const looser = await desk.replay(atMost(200, 'deny'), 3);
    expect(looser).toMatchObject({ moot: 1, changes: { length: 3 } });
    expect(looser.totals).toContainEqual({ was: 'escalated', would: 'allowed', count: 1 });
    expect(looser.totals.find(({ was }) => was === 'denied')).toMatchObject({
      would: 'allowed',
      count: looser.changed - 1,
    });
  });
});

it('works where there was no policy, and moves a monitor only by what would have left', async () => {
  const desk = await deskWith(null);
  for (const [amount, rail] of [
    [1, 'Wire'],
    [200, 'Card'],
    [3, 'Wire'],
    [4, 'Card'],
    [5, 'Wire'],
  ]) {
    await desk.settle(1);
    await desk.ask({ amount, rail });
  }
  expect(briefly(await desk.replay(NO_TWO_WIRES))).toEqual([]);
  expect(briefly(await desk.replay(NO_TWO_WIRES + atMost(100, 'escalate')))).toEqual([
    '200 allowed escalated',
    '3 allowed denied',
  ]);

  await desk.kernel.close(0);
  const stored = () => readFileSync(join(desk.dir, '.poly/store.db'));
  const before = stored();
  const cwd = folderWith({ 'a.poly': policyOf(atMost(100, 'deny')), 'b.poly': policyOf(atMost('cap', 'deny')) });
  const run = (file, ...more) =>
    poly(['replay', desk.dir, '--policy', file, ...more], { cwd, env: { XDG_CONFIG_HOME: cwd } });
  expect(run('a.poly', '--dev')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /seeing +effect.payload.amount = 200[\s\S]*1 of 5 decisions would change[\s\S]*later steps/,
    ),
  });
  expect(run('a.poly')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('5 decisions in all could not be replayed'),
  });
  expect(run('b.poly', '--dev')).toMatchObject({ status: 2, stdout: expect.stringContaining('PL1001') });
  expect(stored().equals(before)).toBe(true);
});

it('why tells what did not apply, what was not asked, and what a monitor saw', async () => {
  const desk = await deskWith(NO_TWO_WIRES);
  const [untrusted, wire] = [
    await desk.propose({ to: await desk.body({ source: 'inbox' }) }),
    await desk.propose({ rail: 'Wire' }),
  ];
  await desk.settle();
  const [denied, allowed] = [await desk.why(untrusted), await desk.why(wire)];
  const said = ({ history }) => history[1].opinions.map(({ by, outcome }) => `${by} ${outcome}`).join(', ');
  expect(said(denied)).toBe(
    'origin deny, memory not-asked, budget not-asked, grant not-asked, mandate not-asked, policy not-asked',
  );
  expect(said(allowed)).toBe('origin pass, memory pass, budget pass, grant pass, mandate not-applicable, policy pass');
  expect(allowed.history[1].opinions.at(-1)).toMatchObject({
    message: 'it is in Free, and an allow moves it to Wired',
    saw: [{ name: 'effect.payload.rail', value: 'Wire' }],
  });
  const untrusting = { programs: { get: () => Promise.reject(new Failure('Its key is revoked.')) } };
  const { history } = await desk.kernel.context.look((work) => explainIntent(untrusting, work, wire.id));
  expect(history[1].text).toMatch(/^Allowed. Only the rules that spoke .* Its key is revoked.$/);
  expect(allowed.history.map(({ type }) => type)).toEqual(['step', 'allowed', 'attempt', 'answer', 'completed']);
});
