// Proposals that the runtime can make, and that the machine's own check does not reach.
import { describe, expect, it } from 'vitest';
import { folderWith, poly } from '../cli.ts';
import { checkPair, codesOf, policyOf, requiring } from './programs.ts';

const never = (condition) => `never bad "x": allow when ${condition}`;

describe('a quantity that becomes a plain integer', () => {
  const till = (set, go) => `module shop quantity Cents 0..100000 type Line = { cents: 0..100000 }
    def lineOf(total: Cents): Line = { cents: total }
    service machine Till { state { kept: 0..100000 = 0, flip: bool = false }
      action Set(total: Cents) action Go(total: Cents)
      effect pay(amount: 0..100000) { labels { write:store } }
      on Set { ${set} } on Go { flip' = !flip ${go} } }`;
  const KEEP = "kept' = total";
  const limited = (input, most) => policyOf(requiring(`${input} <= ${most}`) + never(`${input} > 10 * 50`));

  it.each([
    ['in the state', KEEP, 'emit pay(0)', 'machine("shop.Till").kept'],
    ['in the state, and then in a payload', KEEP, 'emit pay(kept)', 'effect.payload.amount'],
    ['in a local record', "kept' = 0", 'let line = lineOf(total) emit pay(line.cents)', 'effect.payload.amount'],
    ['inside an argument', "kept' = 0", 'emit pay(lineOf(total).cents)', 'effect.payload.amount'],
  ])("%s is tried around the policy's constants", async (_, set, go, input) => {
    const result = await checkPair(till(set, go), limited(input, 500));
    expect(result).toMatchObject({ verdict: 'CLEAN', checked: [{ states: 2 }, { complete: true }] });
    const { diagnostics } = await checkPair(till(set, go), limited(input, 501));
    expect([codesOf({ diagnostics }), diagnostics[0].witness.steps[0].data]).toEqual([['PL6503'], { total: 501 }]);
  });

  it.each([
    'if kept == 77 { emit pay(1) }',
    'if kept in { 77, 79 } { emit pay(1) }',
    'if kept / 100 > 900 { emit pay(1) }',
  ])('is tried where the program says `%s`', async (go) => {
    const result = await checkPair(till(KEEP, go), policyOf(never('effect.payload.amount == 1')));
    expect(codesOf(result)).toEqual(['PL6503']);
  });
});

describe('a configuration in another file', () => {
  const program = `module shop quantity Cents 0..100000
    service machine Till { state { float: Cents = 0, peer: Ref<Till> = none, flip: bool = false } action Go()
      effect pay(amount: Cents) { labels { write:store } }
      on Go { flip' = !flip if peer != none && peer != self { emit pay(float) } else { emit pay(0) } } }`;
  const policy = policyOf(
    requiring('effect.payload.amount != 900') + never('effect.payload.amount > 500 || effect.payload.amount == 900'),
  );
  function check(values) {
    const fleet = `module fleet use shop
      configuration pair { a: shop.Till { ${values} } b: shop.Till inputs { a.Go } bounds { transit 1 } }`;
    const dir = folderWith({ 'shop.poly': program, 'shop.policy.poly': policy, 'fleet.poly': fleet });
    return JSON.parse(poly(['check', '--json', dir]).stdout).diagnostics;
  }

  it('adds the proposals of the states that its instances start in', () => {
    expect(check('float: 777, peer: b')).toMatchObject([
      { code: 'PL6503', message: expect.stringContaining('starts as a in fleet.pair does') },
    ]);
    expect(check('float: 900, peer: b')).toEqual([]);
    expect(codesOf({ diagnostics: check('float: 777, peer: a') })).toEqual(['PL3902']);
  });
});
