// Advice beside the whole gate, on both stores: it changes nothing, costs little, and rests on a person's signature.
import { RuntimeError } from '@poly-lang/run';
import { answerOf } from '@poly-lang/run/gate';
import { readKeyTrail } from '@poly-lang/run/operate';
import { signRecord } from '@poly-lang/trust';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { admittedDesk, agent, deskFiles, deskSource, HOST, KEYS, MINUTE, openDesk, policyOf } from '../gate/desk.ts';
import { signFor } from '../gate/sign.ts';
import { admitted } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { ruleOf } from './expenses.ts';

const policy = policyOf(`
  obligation large "A person looks at more than 200." rule { require effect.payload.amount <= 200 else escalate }
  obligation huge "No wire is over 350." rule { when effect.payload.rail == Wire require effect.payload.amount <= 350 else deny }`);

const judgement = (statement, tie = {}) => ({
  machine: 'desk.Desk',
  rule: ruleOf(statement),
  tie: { a: statement.a, ...(statement.b && { b: statement.b }), ...tie },
  real: true,
  replaces: null,
});

const ONCE = judgement({ kind: 'at-most-once', a: 'Ask' });
const JUDGEMENTS = [
  ONCE,
  ...['before', 'followed-by', 'never-both', 'never-after'].map((kind) => judgement({ kind, a: 'Later', b: 'Ask' })),
  judgement({ kind: 'bounds', a: 'Ask', field: 'amount', min: 10, max: 300 }, { value: 'data.amount' }),
  judgement({ kind: 'different-people', a: 'Later', b: 'Ask' }, { people: ['data.reader', 'data.reader'] }),
];

const REQUESTS = fc.sample(
  fc.record({
    key: fc.constantFrom('a', 'b', 'c', 'd'),
    action: fc.constantFrom('Ask', 'Ask', 'Later'),
    caller: fc.constantFrom(HOST, HOST, HOST, agent('helper')),
    amount: fc.noBias(fc.nat(400)),
    rail: fc.constantFrom('Card', 'Wire'),
    reader: fc.constantFrom('ann', 'ben'),
    answer: fc.constantFrom('approve', 'deny'),
  }),
  { seed: 8, numRuns: 16 },
);

/** Shows each query to `see`, which may give another in its place. */
const watched = (see) => (database) => ({
  ...database,
  transaction: (mode, work) =>
    database.transaction(mode, (session) =>
      work({ ...session, all: (sql, params) => session.all(see(sql) ?? sql, params) }),
    ),
});

const READS_LEDGER = /FROM poly_events/;

async function dayAt(desk) {
  await desk.grant();
  const instances = new Set();
  for (const { key, action, caller, answer, ...data } of REQUESTS) {
    const { id } = await desk.kernel.create(HOST, { machine: 'desk.Desk', key });
    await desk.kernel.dispatch(caller, { id, action, data: { ...data, to: await desk.body(), note: null } });
    await desk.settle(MINUTE);
    for (const { intent } of await desk.inbox()) await desk.approve({ id: intent }, { answer });
    await desk.settle();
    instances.add(id);
  }
  const events = (await Promise.all([...instances].map((id) => desk.kernel.events(id, { limit: 1000 })))).flat();
  const course = events
    .filter(({ type }) => type !== 'advice')
    .map(({ type, at, reason, outcome, state, checks }) => ({
      type,
      at,
      reason,
      outcome,
      state,
      checks: checks?.map(({ by, outcome }) => [by, outcome]),
    }));
  return {
    advice: events.filter(({ type }) => type === 'advice'),
    result: { course, sent: desk.world.sent.map(({ amount }) => amount), budgets: await desk.budgets() },
  };
}

async function admittedWithDecision(project = 'desk') {
  const program = deskSource().replace(
    'effect pay(',
    `action Draft() action Drafted(rail: Rail) action Stuck()
     decision draft() -> Rail { labels { read:private } timeout 1m ok(r) -> Drafted(r.answer) failed -> Stuck() }
     on Draft { flip' = !flip decide draft() } on Drafted { flip' = !flip } on Stuck { flip' = !flip }
     effect pay(`,
  );
  const effects = { 'bank.pay': { host: true }, 'decision.draft': { host: true } };
  return admitted({ ...deskFiles({ policy: null, settings: { effects, project } }), 'desk.poly': program });
}

async function verdictFor(desk) {
  desk.world.answer = () => ({ kind: 'ok', result: { answer: 'Wire', conf: 1, margin: 1 } });
  const { id: instance } = await desk.kernel.create(HOST, { machine: 'desk.Desk' });
  await desk.kernel.dispatch(HOST, { id: instance, action: 'Draft', data: {} });
  await desk.settle();
  const [{ id, kind }] = (await desk.kernel.events(instance, {}))[1].intents;
  const answer = await answerOf(desk.kernel.context.database.reader, { id, instance, kind, outcome: 'ok' });
  expect(answer.event).toBe((await desk.kernel.events(instance, {})).at(-1).hash);
  return { intent: id, kind, answer, right: true, replaces: null };
}

onBothStores('advice', ({ newStore }) => {
  it('changes no decision, whether it is given or fails', async () => {
    const dir = await admittedDesk({ policy, caps: 'cap cents 2500 per day' });
    async function day(judgements, see = () => {}) {
      let isOn = false;
      const desk = await openDesk(dir, newStore(), { wrapDatabase: watched((sql) => (isOn ? see(sql) : sql)) });
      await desk.kernel.create(HOST, { machine: 'desk.Desk', key: 'a' });
      await desk.ask({ key: 'a' });
      for (const each of judgements) await desk.file('alice', 'adjudication', each);
      isOn = true;
      const ended = await dayAt(desk);
      isOn = false;
      expect(await desk.verify()).toBe('CLEAN');
      return ended;
    }
    const [plain, advised] = [await day([]), await day(JUDGEMENTS)];
    const catchingUp = /SELECT instance, position, hash, body FROM poly_events/;
    const failing = await day(JUDGEMENTS, (sql) =>
      catchingUp.test(sql) ? sql.replace('poly_events', 'poly_lost') : sql,
    );

    expect([advised.result, failing.result]).toEqual([plain.result, plain.result]);
    expect(plain.result.course.map(({ type }) => type)).toEqual(
      expect.arrayContaining(['allowed', 'denied', 'escalated', 'approved']),
    );
    expect(plain.advice).toEqual([]);
    const broken = advised.advice.flatMap(({ advice }) => advice.filter(({ finding }) => finding === 'broken'));
    expect(new Set(broken.map(({ rule }) => rule)).size).toBeGreaterThanOrEqual(5);
    expect(failing.advice.some(({ failure }) => /poly_lost/.test(failure))).toBe(true);
  });

  it("reads an instance's history once, and nothing at all without a judgement", async () => {
    const queries = [];
    const desk = await openDesk(await admittedDesk({ policy: null }), newStore(), {
      wrapDatabase: watched((sql) => void queries.push(sql)),
    });
    await desk.grant();
    async function asked(times) {
      queries.length = 0;
      for (let left = times; left > 0; left--) await desk.ask({ key: 'long' });
      return [READS_LEDGER, /FROM poly_records/].map((table) => queries.filter((sql) => table.test(sql)).length);
    }
    await asked(1);
    expect(await asked(5)).toEqual([0, 0]);
    await desk.file('alice', 'adjudication', ONCE);
    // One page, and the empty one that ends the reading.
    expect((await asked(1))[0]).toBe(2);
    expect(await asked(5)).toEqual([0, 0]);
  });

  it('is shown to the approver, is not repeated while an intent is held, and ends with its signer', async () => {
    const desk = await openDesk(await admittedDesk({ policy }), newStore());
    await desk.grant();
    await desk.file('bob', 'adjudication', JUDGEMENTS[5]);
    const intent = await desk.propose({ amount: 301 });
    desk.world.onAsk = () => {
      throw new RuntimeError('unavailable', 'the engine is down');
    };
    for (const waitMs of [0, 6000, 6000]) await desk.settle(waitMs);
    desk.world.onAsk = () => {};
    await desk.settle(6000);
    const types = async () => (await desk.events(intent)).map(({ type, stage }) => stage ?? type);
    expect(await types()).toEqual(['step', 'issue', 'gate', 'held', 'escalated']);
    expect(await desk.inbox()).toMatchObject([{ advice: [{ finding: 'broken', by: 'bob' }] }]);
    desk.revokeKey('bob');
    const { records } = await desk.kernel.context.look((work) =>
      readKeyTrail(work, { ...KEYS.bob, revokedSince: work.now + 1 }),
    );
    expect(new Set(records.map(({ type, standing }) => `${type} ${standing}`))).toEqual(new Set(['adjudication void']));
    await desk.approve(intent);
    await desk.settle();
    expect((await desk.events(intent)).findLast(({ type }) => type === 'advice').advice).toEqual([]);
  });

  it("takes no agent's judgement, and none for another project, store, kind, intent or turn", async () => {
    const dir = await admittedWithDecision();
    const [desk, other] = [await openDesk(dir, newStore()), await openDesk(dir, newStore())];
    const [verdict, second] = [await verdictFor(desk), await verdictFor(desk)];
    const refused = (envelope, message) => expect(desk.kernel.file(envelope)).rejects.toThrow(message);
    const { id: store } = await desk.kernel.context.look(async ({ rules }) => rules);
    for (const [type, body, otherType] of [
      ['adjudication', ONCE, 'verdict'],
      ['verdict', verdict, 'adjudication'],
    ]) {
      await expect(desk.sign('helper', type, body)).rejects.toThrow('agent');
      await refused(await signFor(desk.kernel.context, { ...KEYS.helper, kind: 'person' }, type, () => body), 'agent');
      await refused(signRecord(KEYS.alice, type, 'shop', { ...body, store, signedAt: 0, nonce: 'n' }), 'project');
      await refused(await other.sign('alice', type, body), 'another store');
      await refused(await desk.sign('alice', otherType, body), 'missing, wrong or unknown');
      const [first, stale] = [await desk.sign('alice', type, body), await desk.sign('bob', type, body)];
      await refused({ ...first, payloadType: first.payloadType.replace(type, otherType) }, /sign/i);
      await desk.kernel.file(first);
      await refused(first, 'already');
      await refused(stale, 'not signed over the latest');
    }
    const changed = (type, body) => desk.sign('alice', type, body);
    await refused(await changed('verdict', { ...verdict, intent: second.intent }), 'another answer');
    await refused(
      await changed('verdict', { ...second, answer: { ...second.answer, data: { rail: 'Card' } } }),
      'another answer',
    );
    await refused(await changed('adjudication', judgement({ kind: 'at-most-once', a: 'Gone' })), 'has no action Gone');
    await refused(await changed('adjudication', { ...JUDGEMENTS[1], tie: { a: 'Ask' } }), 'needs `b`');
    await refused(await changed('adjudication', { ...ONCE, machine: 'desk.Other' }), 'no machine');
    expect(await desk.verify()).toBe('CLEAN');
  });

  it('is held by `ledger verify` to the records and the steps', async () => {
    const dir = await admittedWithDecision();
    async function findingsAfter(sql) {
      const desk = await openDesk(dir, newStore());
      await desk.file('alice', 'adjudication', ONCE);
      await desk.file('alice', 'verdict', await verdictFor(desk));
      await desk.ask({ key: 'k' });
      await desk.kernel.context.database.transaction('exclusive', (session) => session.run(sql));
      await desk.ask({ key: 'k' });
      return String(await desk.verify());
    }
    expect(await findingsAfter(`DELETE FROM poly_records WHERE body LIKE '%"type":"adjudication"%'`)).toMatch(
      'no person judged the rule',
    );
    expect(await findingsAfter(`DELETE FROM poly_records WHERE body LIKE '%"type":"verdict"%'`)).toMatch(
      'no person signed this verdict',
    );
    expect(await findingsAfter(`UPDATE poly_instances SET body = replace(body, '[{"a":1}]', '[{}]')`)).toMatch(
      'has another finding',
    );
  });
});
