// A program that uses the rarer forms of the language, run to its end and then replayed.
import { verifyLedger } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { admitted, eventually, loaded, startPayments } from './shop.ts';
import { onBothStores } from './stores.ts';

const source = (url) => `module 店
opaque 注文
enum Slot { __proto__, constructor }
type Pay = Cash | Card { __proto__: 注文, toString: bool }
machine 係 {
  state { phase: 0..4 = 0, __proto__: Pay = Cash }
  terminal phase == 4
  action 頼む(pay: Pay, slot: Slot, who: Ref<係>)
  action constructor(pay: Pay)
  action Ring(pay: Pay)
  action Done(pay: Pay)
  action Never()
  action Late()
  effect 払う(__proto__: Pay) {
    kind "支払い.返金" labels { egress:external } class irreversible targets { egress: "${url}/refunds" }
    retry { attempts 5, base 0ms, timeout 30d } idempotent header "Idempotency-Key" window 400d once per __proto__
    ok -> Done(pay: __proto__) failed -> Never()
  }
  on 頼む(pay, slot, who) {
    require phase == 0 else reject "asked"
    phase' = 1
    __proto__' = pay
    after 99999999d -> Late() as far
    send who <- constructor(pay: pay)
  }
  on constructor(pay) { require phase == 1 else reject "stale" phase' = 2 after 1ms -> Ring(pay: pay) as bell[Slot.__proto__] }
  on Ring(pay) { require phase == 2 else reject "stale" phase' = 3 emit 払う(pay) }
  on Done(pay) { require phase == 3 else reject "stale" phase' = 4 }
  on Late { reject "late" }
  on Never { require phase == 3 else reject "stale" phase' = 4 }
}`;

onBothStores('odd names, values and delays', ({ newStore }) => {
  it('pass through a message, a timer, a retried effect and a claim', async () => {
    const { url, requests } = await startPayments(() => (requests.length < 3 ? 503 : undefined));
    const [dir, store] = [await admitted({ 'odd.poly': source(url) }), newStore()];
    const rt = await loaded(dir, { store });
    const pay = JSON.parse('{"Card": {"__proto__": "a\\u0000\\ud800\'", "toString": true}}');
    for (const outcome of ['ok', 'duplicate']) {
      const { id } = await rt.create('店.係');
      const ask = () => rt.dispatch(id, '頼む', { pay, slot: '__proto__', who: id }, { actionId: '__proto__' });
      expect(await ask()).toEqual(await ask());
      await eventually(async () => (await rt.get(id)).state.phase).toBe(4);
      expect(JSON.stringify((await rt.get(id)).state)).toContain(`"__proto__":${JSON.stringify(pay)}`);
      expect((await rt.ledger(id)).find(({ type }) => type === 'completed')).toMatchObject({ outcome });
    }
    expect([requests.length, (await rt.list({ machine: '店.係' })).instances.length]).toEqual([3, 2]);
    await rt.close();
    expect(await verifyLedger(dir, { dev: true, store })).toMatchObject({ verdict: 'CLEAN' });
  });
});
