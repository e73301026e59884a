import { writeFileSync } from 'node:fs';
import { admit } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { admitted, changeRows } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import {
  admittedDesk,
  agent,
  allowance,
  DAY,
  deskFiles,
  deskSource,
  HOST,
  HOUR,
  MINUTE,
  openDesk,
  policyOf,
} from './desk.ts';

const helper = agent('helper');

onBothStores('the five refusals', ({ newStore }) => {
  async function granted(options) {
    const [dir, store] = [await admittedDesk(options), newStore()];
    const desk = await openDesk(dir, store);
    return { ...desk, dir, store, given: await desk.grant() };
  }

  it('each one stops what a policy would allow, and the engine is not even asked', async () => {
    const desk = await granted();
    await desk.mandate({ allows: [allowance({ ceilings: { amount: 50 } })] });
    const refused = [
      [{ to: await desk.body({ source: 'inbox' }) }, 'untrusted-origin'],
      [{ to: await desk.body({ source: undefined }) }, 'untrusted-origin'],
      [{ to: null }, 'untrusted-origin'],
      [{ note: await desk.body({ audience: 'staff' }) }, 'above-audience'],
      [{ note: await desk.body({ owner: 'ben' }) }, 'other-owner'],
      [{ amount: 1001 }, 'over-budget:refunds'],
      [{ caller: agent('junior') }, 'no-mandate'],
      [{ caller: helper, amount: 51 }, 'outside-mandate'],
    ];
    for (const [request, reason] of refused) expect(await desk.ask(request)).toBe(`denied: ${reason}`);
    await desk.revoke(desk.given);
    expect(await desk.ask()).toBe('denied: no-grant');
    expect([desk.world.asked, desk.world.sent]).toEqual([0, []]);

    await desk.grant();
    const note = await desk.body({ audience: 'customer', owner: 'ann' });
    expect(await desk.ask({ caller: helper, amount: 50, note })).toBe('allowed');
    expect([desk.world.asked, desk.world.sent.length, await desk.verify()]).toEqual([1, 1, 'CLEAN']);
  });

  it('a budget is reserved with the allow, released on `failed`, and kept while in doubt', async () => {
    const desk = await granted();
    const account = async () => (await desk.budgets())[0].caps[0].accounts[0];
    desk.world.answer = () => ({ kind: 'unsent', reason: 'down' });
    await desk.ask({ amount: 600 });
    expect(await account()).toMatchObject({ window: '2030-01-15', spent: '0', reserved: '600' });
    expect(await desk.ask({ amount: 401 })).toBe('denied: over-budget:refunds');
    for (const wait of [1000, 2000]) await desk.settle(wait);
    expect(await account()).toMatchObject({ used: '0' });

    desk.world.answer = () => ({ kind: 'in-doubt', reason: 'lost' });
    await desk.ask({ amount: 1000 });
    for (const wait of [1000, 2000]) await desk.settle(wait);
    expect(await account()).toMatchObject({ spent: '1000', reserved: '0' });
    expect([await desk.ask({ amount: 1 }), await desk.ask({ amount: 0 })]).toEqual([
      'denied: over-budget:refunds',
      'allowed',
    ]);
    await desk.settle(12 * HOUR);
    expect([await desk.ask({ amount: 1 }), await desk.verify()]).toEqual(['allowed', 'CLEAN']);

    await changeRows(desk.dir, desk.store, `UPDATE poly_accounts SET body = replace(body, '"1000"', '"1"')`);
    expect(await desk.verify()).toEqual([
      'the account "refunds/day/2030-01-15" is "1" in its row, and the ledger gives "1000"',
    ]);
  });

  it('modules share a budget by its name, `per scope` counts each apart, and tenths are exact', async () => {
    const module = (name) => `module ${name}
      budget calls { cap usd 0.3 per month per scope cap usd 0.5 per month }
      service machine M { state { flip: bool = false } action Go()
        effect pay() { kind "bank.pay" labels { exec } budget calls cost 0.1 }
        on Go { flip' = !flip emit pay() } }`;
    const files = { 'a.poly': module('a'), 'b.poly': module('b'), 'poly.json': deskFiles()['poly.json'] };
    const desk = await openDesk(await admitted(files), newStore());
    const sent = [];
    for (const machine of ['a.M', 'b.M']) {
      const { id } = await desk.kernel.create(HOST, { machine });
      for (let time = 0; time < 4; time++) await desk.kernel.dispatch(HOST, { id, action: 'Go' });
      await desk.settle();
      sent.push(desk.world.sent.length);
    }
    expect(sent).toEqual([3, 5]);
    const unlike = await admit(folderWith({ ...files, 'b.poly': module('b').replace('0.5', '5') }), { dev: true });
    expect(unlike.diagnostics).toMatchObject([{ code: 'PL1002', subject: 'calls' }]);
  });

  it.each(['grant', 'mandate', 'key of the agent', 'key of the person'])(
    'revoking the %s stops the next attempt',
    async (what) => {
      const desk = await granted();
      const mandate = await desk.mandate({}, 'bob');
      desk.world.answer = () => ({ kind: 'unsent', reason: 'down' });
      const intent = await desk.propose({ caller: helper });
      await desk.settle();
      await desk.settle(1000);
      if (what.startsWith('key')) desk.revokeKey(what.endsWith('agent') ? 'helper' : 'bob');
      else
        await (await openDesk(desk.dir, desk.store, { world: desk.world })).revoke(
          what === 'grant' ? desk.given : mandate,
        );
      await desk.settle(2000);
      expect([await desk.fate(intent), desk.world.sent.length]).toEqual([
        `denied: no-${what === 'grant' ? what : 'mandate'}`,
        2,
      ]);
      expect((await desk.budgets())[0].caps[0].accounts).toMatchObject([{ used: '0' }]);
    },
  );

  it('an expired record allows nothing, and a timer inherits the mandate of its cause', async () => {
    const desk = await granted();
    await desk.mandate({ expiresAt: desk.world.now + 1000 });
    await desk.propose({ caller: helper, action: 'Later' });
    await desk.settle(1000);
    expect(desk.world.sent).toEqual([]);
    await desk.mandate();
    await desk.propose({ caller: helper, action: 'Later' });
    await desk.settle(1000);
    expect(desk.world.sent).toHaveLength(1);
    await desk.settle(30 * DAY);
    expect(await desk.ask()).toBe('denied: no-grant');
  });

  it("the latest build's limits hold for older instances and older workers, until a later one", async () => {
    const old = await granted({ policy: null });
    expect(await old.ask({ key: 'first', amount: 100 })).toBe('allowed');
    writeFileSync(`${old.dir}/desk.poly`, deskSource({ caps: 'cap cents 150 per day' }));
    const cardsOnly = 'obligation cards "Cards only." rule { require effect.payload.rail == Card else deny }';
    writeFileSync(`${old.dir}/desk.policy.poly`, policyOf(cardsOnly));
    expect(await admit(old.dir, { dev: true })).toMatchObject({ admitted: true });
    await openDesk(old.dir, old.store, { world: old.world, worker: undefined });
    expect(await old.ask({ key: 'first', amount: 10, rail: 'Wire' })).toBe('allowed');

    await openDesk(old.dir, old.store, { world: old.world });
    expect(await old.ask({ key: 'first', amount: 41 })).toBe('denied: over-budget:refunds');
    expect(await old.ask({ key: 'first', rail: 'Wire' })).toBe('denied: policy:desk.rules.limits/cards');
    expect([await old.ask({ key: 'first', amount: 40 }), await old.verify()]).toEqual(['allowed', 'CLEAN']);
  });

  it("an effect that the latest build has renamed meets that build's caps", async () => {
    const old = await granted({ policy: null });
    expect(await old.ask({ key: 'first', amount: 100 })).toBe('allowed');
    writeFileSync(`${old.dir}/desk.poly`, deskSource({ caps: 'cap cents 150 per day' }).replaceAll('pay(', 'wire('));
    expect(await admit(old.dir, { dev: true })).toMatchObject({ admitted: true });
    await openDesk(old.dir, old.store, { world: old.world });
    expect(await old.ask({ key: 'first', amount: 51 })).toBe('denied: over-budget:refunds');
    expect([await old.ask({ key: 'first', amount: 50 }), await old.verify()]).toEqual(['allowed', 'CLEAN']);
  });

  it('a key that the latest build takes off a trusted source cannot name it through an older process', async () => {
    const old = await granted({ policy: null, settings: { sources: { crm: { trusted: true, keys: ['helper'] } } } });
    const put = () => old.kernel.put(agent('helper'), 'an account', { source: 'crm' });
    expect(await old.ask({ to: await put() })).toBe('allowed');
    writeFileSync(`${old.dir}/poly.json`, deskFiles()['poly.json']);
    expect(await admit(old.dir, { dev: true })).toMatchObject({ admitted: true });
    await openDesk(old.dir, old.store, { world: old.world });
    await expect(put()).rejects.toMatchObject({ code: 'forbidden' });
  });

  it.each(['its context', 'the runtime'])(
    "a decision's answer, stored through %s, inherits the strictest class, the owners and the age of its inputs",
    async (way) => {
      const program = deskSource().replace(
        'effect pay(',
        `action Draft(a: Content, b: Content) action Drafted(text: Content) action Stuck()
       decision draft(a: Content, b: Content) -> Content { labels { read:private } timeout 1m ok(r) -> Drafted(r.answer) failed -> Stuck() }
       on Draft { flip' = !flip decide draft(a, b) } on Drafted { flip' = !flip } on Stuck { flip' = !flip }
       effect pay(`,
      );
      const settings = deskFiles()['poly.json'].replace('"effects":{', '"effects":{"decision.draft":{"host":true},');
      const desk = await openDesk(await admitted({ 'desk.poly': program, 'poly.json': settings }), newStore());
      await desk.grant();
      let [answer, chosen] = [null, null];
      desk.world.answer = async ({ effect, putBody }) => {
        const put = way === 'its context' ? putBody : (...given) => desk.kernel.put(HOST, ...given);
        if (effect.name === 'draft') answer = chosen ?? (await put(Buffer.from('Dear Ann'), { audience: 'everyone' }));
        return { kind: 'ok', result: { answer, conf: 1, margin: 1 } };
      };
      async function drafted(a, b) {
        const { id } = await desk.kernel.create(HOST, { machine: 'desk.Desk' });
        await desk.kernel.dispatch(HOST, { id, action: 'Draft', data: { a, b } });
        await desk.settle();
        return answer;
      }
      const [anns, bens, secret] = await Promise.all(
        [{ owner: 'ann' }, { owner: 'ben' }, { audience: 'staff' }].map(desk.body),
      );
      expect(await desk.ask({ note: await drafted(anns, null) })).toBe('allowed');
      expect(await desk.ask({ to: await drafted(anns, null) })).toBe('denied: untrusted-origin');
      expect(await desk.ask({ note: await drafted(anns, bens) })).toBe('denied: other-owner');
      expect(await desk.ask({ note: await drafted(await drafted(secret, null), anns) })).toBe('denied: above-audience');
      chosen = await desk.body();
      await desk.settle(1);
      expect(await desk.ask({ note: await drafted(secret, bens) })).toBe('allowed');
      chosen = null;
      await desk.settle(11 * MINUTE);
      expect([await desk.ask({ note: await drafted(anns, null) }), await desk.verify()]).toEqual([
        'escalated: stale',
        'CLEAN',
      ]);
    },
  );
});
