import { seal, signRecord } from '@poly-lang/trust';
import { expect, it } from 'vitest';
import { changeRows } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { admittedDesk, agent, allowance, DAY, HOUR, KEYS, MINUTE, openDesk, policyOf } from './desk.ts';

const LARGE = 'policy:desk.rules.limits/large';
const policy = policyOf(
  'obligation large "A person looks at more than 500." rule { require effect.payload.amount <= 500 else escalate }',
);
const payloadOf = ({ payload }) => JSON.parse(Buffer.from(payload, 'base64'));

onBothStores('signed records', ({ newStore }) => {
  async function waiting(options = {}) {
    const [dir, store] = [await admittedDesk({ policy, ...options }), newStore()];
    const desk = await openDesk(dir, store);
    const given = await desk.grant({}, 'bob');
    const intent = await desk.propose({ amount: options.amount ?? 600 });
    await desk.settle(options.afterMs);
    return { ...desk, dir, store, given, intent };
  }

  it('an approval lifts one reason, and all else is judged again', async () => {
    const desk = await waiting({ exhausted: 'escalate', amount: 2000, afterMs: 11 * MINUTE });
    for (const [reason, asked] of [
      ['stale', 0],
      ['over-budget:refunds', 0],
      [LARGE, 1],
    ]) {
      expect([await desk.fate(desk.intent), desk.world.asked, desk.world.sent]).toEqual([
        `escalated: ${reason}`,
        asked,
        [],
      ]);
      await desk.approve(desk.intent);
      await desk.settle();
    }
    expect([await desk.fate(desk.intent), desk.world.sent.length, await desk.inbox()]).toEqual(['allowed', 1, []]);
    expect([(await desk.budgets())[0].caps[0].accounts[0].spent, await desk.verify()]).toEqual(['2000', 'CLEAN']);
    await changeRows(desk.dir, desk.store, `DELETE FROM poly_records WHERE subject IS NULL`);
    expect(await desk.verify()).toEqual([expect.stringContaining('no person signed this answer')]);
  });

  it('an approval does not get past a refusal that has arisen since', async () => {
    const desk = await waiting();
    await desk.revoke(desk.given);
    await desk.approve(desk.intent);
    await desk.settle();
    expect([await desk.fate(desk.intent), desk.world.sent]).toEqual(['denied: no-grant', []]);
  });

  it('an approval binds its intent, payload, reason, store and project, and counts once', async () => {
    const desk = await waiting();
    const other = await desk.propose({ amount: 700 });
    await desk.settle();
    const refusal = (more) => expect(desk.approve(desk.intent, more)).rejects;
    await refusal({ intent: other.id }).toThrow('another payload');
    await refusal({ reason: 'stale' }).toThrow('not the reason that was signed');
    await refusal({ expiresAt: desk.world.now }).toThrow('expired');
    await refusal({ alsoLifts: 'stale' }).toThrow('"alsoLifts"');
    const good = await desk.sign('alice', 'approval', await desk.approval(desk.intent));
    const { body } = payloadOf(good);
    const misuses = [
      [signRecord(KEYS.alice, 'approval', 'shop', body), 'is for the project "shop"'],
      [signRecord(KEYS.alice, 'approval', 'desk', { ...body, store: 'staging' }), 'another store'],
      [signRecord(KEYS.alice, 'acceptance', 'desk', body), 'not a signed record that a store takes'],
      [{ ...signRecord(KEYS.alice, 'acceptance', 'desk', body), payloadType: good.payloadType }, 'was changed'],
      [{ ...good, payloadType: good.payloadType.replace('approval', 'grant') }, 'was changed'],
      ...[null, 'text', [], {}].map((junk) => [junk, 'not a signed record']),
    ];
    for (const [envelope, why] of misuses) await expect(desk.kernel.file(envelope)).rejects.toThrow(why);
    expect(await desk.inbox()).toHaveLength(2);

    const both = await Promise.allSettled([desk.kernel.file(good), desk.kernel.file({ ...good, padding: 1 })]);
    expect(both.map(({ reason }) => reason?.code).sort()).toEqual(['conflict', undefined]);
    await desk.settle();
    await expect(desk.file('bob', 'approval', { ...body })).rejects.toThrow('does not wait for a person: it is ok');
    expect(desk.world.sent).toMatchObject([{ amount: 600 }]);
  });

  it.each(['expires', 'loses its key'])(
    'an approval that %s before it is used lifts nothing, and cannot be brought again',
    async (fate) => {
      const desk = await waiting();
      const approval = await desk.sign(
        'alice',
        'approval',
        await desk.approval(desk.intent, { expiresAt: desk.world.now + MINUTE }),
      );
      await desk.kernel.file(approval);
      if (fate !== 'expires') desk.revokeKey('alice');
      await desk.settle(fate === 'expires' ? MINUTE : 0);
      await expect(desk.kernel.file(approval)).rejects.toThrow('counts once');
      expect([await desk.fate(desk.intent), desk.world.sent]).toEqual([`escalated: ${LARGE}`, []]);
    },
  );

  it('a person may deny, and silence denies after a day', async () => {
    const desk = await waiting();
    const ignored = await desk.propose({ amount: 700 });
    await desk.approve(desk.intent, { answer: 'deny', note: 'fraud' });
    expect((await desk.events(desk.intent)).slice(-2)).toMatchObject([
      { type: 'denied', reason: 'person', by: 'alice', note: 'fraud' },
      { type: 'completed', outcome: 'failed' },
    ]);
    await desk.settle();
    await desk.settle(DAY - 1);
    expect(await desk.inbox()).toMatchObject([{ intent: ignored.id, reason: LARGE, data: { amount: 700 } }]);
    desk.world.now += 1;
    await expect(desk.approve(ignored)).rejects.toThrow('not answered in time');
    await desk.settle();
    expect([await desk.fate(ignored), desk.world.sent, await desk.verify()]).toEqual([
      'denied: unanswered',
      [],
      'CLEAN',
    ]);
  });

  it("an agent's key signs no person's record, even round the library's own check", async () => {
    const desk = await waiting();
    const mandate = {
      agent: 'helper',
      key: null,
      parent: null,
      allows: [allowance()],
      expiresAt: desk.world.now + DAY,
    };
    const bodies = {
      approval: await desk.approval(desk.intent),
      grant: { credential: 'bank', scopes: ['refund'], expiresAt: desk.world.now + DAY },
      mandate,
      revocation: { record: desk.given },
    };
    for (const [type, body] of Object.entries(bodies)) {
      await expect(desk.sign('helper', type, body)).rejects.toThrow('only a person');
      const model = await desk.sign('alice', type, body);
      const forged = seal(KEYS.helper, model.payloadType, payloadOf(model));
      await expect(desk.kernel.file(forged)).rejects.toMatchObject({ code: 'forbidden', message: /only a person/ });
    }
    await expect(desk.file('helper', 'delegation', mandate)).rejects.toThrow('must name one');
    await expect(desk.revoke(desk.given, 'helper')).rejects.toThrow('only a mandate that it passed on');
    expect([await desk.ask({ caller: agent('helper') }), await desk.ask()]).toEqual(['denied: no-mandate', 'allowed']);
  });

  it('an agent passes on a narrower mandate and never a wider one, and it falls with any link above', async () => {
    const desk = await waiting();
    const limits = { values: { rail: ['Card'] }, ceilings: { amount: 100 } };
    const expiresAt = desk.world.now + HOUR;
    const parent = await desk.mandate({ allows: [allowance(limits)], expiresAt });
    const pass = (more, by = 'helper') =>
      desk.mandate({ agent: 'junior', parent, allows: [allowance(limits)], expiresAt, ...more }, by);
    const wider = [
      { expiresAt: expiresAt + 1 },
      { allows: [allowance(limits), allowance({ ...limits, kind: 'mail.send' })] },
      ...[{ ceilings: { amount: 101 } }, { ceilings: {} }, { values: {} }, { values: { rail: ['Card', 'Wire'] } }].map(
        (more) => ({
          allows: [allowance({ ...limits, ...more })],
        }),
      ),
    ];
    for (const more of wider) await expect(pass(more)).rejects.toThrow('is wider than the one before it');
    await expect(pass({}, 'junior')).rejects.toThrow("is helper's");
    await expect(pass({ parent: desk.given })).rejects.toThrow('does not start with a person');

    const narrower = { allows: [allowance({ ...limits, ceilings: { amount: 20 } })] };
    const child = await pass(narrower);
    const asJunior = (amount) => desk.ask({ caller: agent('junior'), amount });
    expect([await asJunior(20), await asJunior(21)]).toEqual(['allowed', 'denied: outside-mandate']);
    await desk.revoke(child, 'helper');
    expect(await asJunior(20)).toBe('denied: no-mandate');
    await pass(narrower);
    await desk.revoke(parent);
    expect([await asJunior(20), await desk.verify()]).toEqual(['denied: no-mandate', 'CLEAN']);
    desk.revokeKey('alice');
    await expect(pass(narrower)).rejects.toThrow('nothing');
  });
});
