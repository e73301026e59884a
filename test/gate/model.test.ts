// The whole gate, through the store and the Cedar engine, beside a plain model of the table in docs/gate.md.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { TIMEOUT_MS, trials } from '../random/settings.ts';
import { onBothStores } from '../run/stores.ts';
import { admittedDesk, agent, allowance, DAY, HOST, HOUR, MINUTE, openDesk, policyOf } from './desk.ts';

const policy = policyOf(`
  obligation large "A person looks at more than 200." rule { require effect.payload.amount <= 200 else escalate }
  obligation huge "No wire is over 350." rule { when effect.payload.rail == Wire require effect.payload.amount <= 350 else deny }
  obligation tiny "Small sums are odd." rule { require effect.payload.amount > 20 else warn }
  obligation turns "A card payment comes between any two wires." machine {
    states Open, Wired initial Open
    from Open when effect.payload.rail == Wire -> Wired
    from Wired when effect.payload.rail == Card -> Open
    deny in Wired when effect.payload.rail == Wire reason "the last one was a wire"
    end Open }`);
const rule = (name) => `policy:desk.rules.limits/${name}`;

function createModel(now, exhausted) {
  const model = { now, grants: [], mandates: [], used: new Map(), wired: false, waiting: [], sent: [] };
  const isLive = ({ revoked, expiresAt }) => !revoked && model.now < expiresAt;
  const isGood = (link) => isLive(link) && (!link.parent || isGood(link.parent));
  const accounts = ({ key }) => [
    [`run ${key}`, 1500],
    [`hour ${Math.floor(model.now / HOUR)}`, 600],
  ];

  function rulingOn(ask) {
    const { amount, rail, to, note, caller, lifted } = ask;
    const bodies = [to, note].filter(Boolean);
    const isOver = accounts(ask).some(([name, cap]) => (model.used.get(name) ?? 0) + amount > cap);
    const held = model.mandates.filter((link) => link.agent === caller && isGood(link));
    if (to?.source !== 'crm') return 'denied: untrusted-origin';
    for (const { audience, owner } of bodies) {
      if (audience === 'staff') return 'denied: above-audience';
      if (owner === 'ben') return 'denied: other-owner';
    }
    if (isOver && exhausted === 'deny') return 'denied: over-budget:refunds';
    if (!model.grants.some((grant) => grant.scope === 'refund' && isLive(grant))) return 'denied: no-grant';
    if (caller && held.length === 0) return 'denied: no-mandate';
    if (caller && !held.some(({ ceiling, rails }) => amount <= ceiling && rails.includes(rail)))
      return 'denied: outside-mandate';
    if (bodies.some(({ at }) => model.now - at > 10 * MINUTE) && !lifted.includes('stale')) return 'escalated: stale';
    if (isOver && !lifted.includes('over-budget:refunds')) return 'escalated: over-budget:refunds';
    if (rail === 'Wire' && amount > 350) return `denied: ${rule('huge')}`;
    if (rail === 'Wire' && model.wired) return `denied: ${rule('turns')}`;
    return amount > 200 && !lifted.includes(rule('large')) ? `escalated: ${rule('large')}` : 'allowed';
  }

  function judge(ask) {
    const ruling = rulingOn(ask);
    if (ruling.startsWith('escalated'))
      model.waiting.push({ ...ask, reason: ruling.slice(11), deadline: model.now + DAY });
    if (ruling !== 'allowed') return ruling;
    model.wired = ask.rail === 'Wire';
    model.sent.push(ask.amount);
    if (ask.answer === 'ok')
      for (const [name] of accounts(ask)) model.used.set(name, (model.used.get(name) ?? 0) + ask.amount);
    return ruling;
  }
  return Object.assign(model, { judge, isGood });
}

const mostly = (usual, ...others) => fc.constantFrom(...Array(3 * others.length + 3).fill(usual), ...others);
const body = fc.record({
  source: mostly('crm', 'inbox'),
  audience: mostly('customer', undefined, 'staff'),
  owner: mostly('ann', undefined, 'ben'),
  isOld: mostly(false, true),
});
const lasting = fc.constantFrom(HOUR, 3 * DAY, 3 * DAY);
const limits = { ceiling: fc.constantFrom(100, 300, 500), rails: fc.constantFrom(['Card'], ['Card', 'Wire']), lasting };
const weighted = (weight, type, parts) => ({ weight, arbitrary: fc.record({ type: fc.constant(type), ...parts }) });
const move = fc.oneof(
  weighted(12, 'ask', {
    amount: fc.constantFrom(0, 20, 100, 101, 200, 201, 300, 350, 351, 500),
    rail: fc.constantFrom('Card', 'Card', 'Wire'),
    key: fc.constantFrom('a', 'b'),
    caller: fc.constantFrom(null, null, 'helper', 'junior'),
    to: body,
    note: fc.option(body, { freq: 2 }),
    answer: mostly('ok', 'refused'),
  }),
  weighted(4, 'answer', { pick: fc.nat(), answer: mostly('approve', 'deny') }),
  weighted(2, 'grant', { scope: mostly('refund', 'read'), lasting }),
  weighted(2, 'mandate', limits),
  weighted(2, 'pass', { pick: fc.nat(), ...limits }),
  weighted(1, 'revoke', { pick: fc.nat() }),
  weighted(2, 'wait', { ms: fc.constantFrom(10 * MINUTE, 10 * MINUTE + 1, HOUR, DAY) }),
);

async function play(desk, model, moves, seen) {
  const { world } = desk;
  const kept = new Map();
  async function put({ isOld, ...marks }) {
    const name = JSON.stringify(marks);
    if (!isOld || !kept.has(name)) kept.set(name, { ...marks, at: model.now, id: await desk.body(marks) });
    return kept.get(name);
  }
  async function expectRuling(ask) {
    world.answer = () => ({ kind: ask.answer, result: null, reason: 'no' });
    const [asked, ruling] = [world.asked, model.judge(ask)];
    await desk.settle();
    const reachesPolicy = ruling === 'allowed' || ruling.includes('policy:');
    expect([await desk.fate(ask.intent), world.asked - asked]).toEqual([ruling, Number(reachesPolicy)]);
    seen.add(ruling);
  }
  const signed = ({ agent: name, ceiling, rails, expiresAt, parent }) => ({
    agent: name,
    parent: parent?.id ?? null,
    expiresAt,
    allows: [allowance({ ceilings: { amount: ceiling }, values: { rail: rails } })],
  });
  const from = (list, pick) => list[pick % list.length];

  const plays = {
    async ask(ask) {
      const [to, note] = [await put(ask.to), ask.note && (await put(ask.note))];
      const { amount, rail, key } = ask;
      const caller = ask.caller ? agent(ask.caller) : HOST;
      const intent = await desk.propose({ amount, rail, key, caller, to: to.id, note: note?.id ?? null });
      await expectRuling({ ...ask, to, note, intent, lifted: [] });
    },
    async answer({ pick, answer }) {
      const [ask] = model.waiting.splice(pick % model.waiting.length, 1);
      if (!ask) return;
      await desk.approve(ask.intent, { answer, expiresAt: model.now + 100 * DAY });
      if (answer === 'approve') await expectRuling({ ...ask, lifted: [...ask.lifted, ask.reason] });
      else expect(await desk.fate(ask.intent)).toBe('denied: person');
    },
    async grant({ scope, lasting }) {
      const expiresAt = model.now + lasting;
      model.grants.push({ scope, expiresAt, id: await desk.grant({ scopes: [scope], expiresAt }) });
    },
    async mandate(given) {
      const link = { ...given, agent: 'helper', expiresAt: model.now + given.lasting };
      model.mandates.push({ ...link, id: await desk.mandate(signed(link)) });
    },
    async pass({ pick, ...given }) {
      const parent = from(model.mandates, pick);
      if (!parent) return;
      const link = { ...given, agent: 'junior', parent, expiresAt: model.now + given.lasting / 2 };
      const isNarrower =
        link.ceiling <= parent.ceiling &&
        link.rails.length <= parent.rails.length &&
        link.expiresAt <= parent.expiresAt;
      const id = await desk
        .mandate(signed(link), parent.agent)
        .catch(({ code }) => expect(code).toBe('forbidden') && null);
      expect(Boolean(id)).toBe(isNarrower && model.isGood(parent));
      if (id) model.mandates.push({ ...link, id });
    },
    async revoke({ pick }) {
      const record = from([...model.grants, ...model.mandates], pick);
      record.revoked = await desk.revoke(record.id);
    },
    async wait({ ms }) {
      model.now += ms;
      model.waiting = model.waiting.filter(({ deadline }) => model.now < deadline);
      await desk.settle(ms);
    },
  };
  await plays.grant({ scope: 'refund', lasting: DAY });
  await plays.mandate({ ceiling: 300, rails: ['Card', 'Wire'], lasting: DAY });
  for (const each of moves) await plays[each.type](each);
  expect(world.sent.map(({ amount }) => amount)).toEqual(model.sent);
  expect((await desk.inbox()).map(({ intent }) => intent).sort()).toEqual(
    model.waiting.map(({ intent }) => intent.id).sort(),
  );
  expect(await desk.verify()).toBe('CLEAN');
}

onBothStores('the gate and its model', ({ newStore, dialect }) => {
  it('agree on every decision, on when the engine is asked, and on what is sent', { timeout: TIMEOUT_MS }, async () => {
    const caps = 'cap cents 1500 per run cap cents 600 per hour';
    const dirs = {
      deny: await admittedDesk({ policy, caps }),
      escalate: await admittedDesk({ policy, caps, exhausted: 'escalate' }),
    };
    const seen = new Set();
    const agree = fc.asyncProperty(
      fc.constantFrom('deny', 'escalate'),
      fc.array(move, { minLength: 40, maxLength: 60 }),
      async (exhausted, moves) => {
        const desk = await openDesk(dirs[exhausted], newStore());
        await play(desk, createModel(desk.world.now, exhausted), moves, seen).finally(() => desk.kernel.close(0));
      },
    );
    await fc.assert(agree, trials(dialect === 'sqlite' ? 16 : 2));
    // Every ruling that the model has: nine denials, three escalations and the allow.
    if (dialect === 'sqlite') expect([...seen].sort()).toHaveLength(13);
  });
});
