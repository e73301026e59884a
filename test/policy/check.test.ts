import { lowerPolicy } from '@poly-lang/lower/cedar';
import { describe, expect, it } from 'vitest';
import { checkPair, codesOf, policyOf, requiring, SHOP } from './programs.ts';

const LARGE = `obligation large "x" rule {
  when effect.payload.amount / 100 > 10 require step.claims.director else deny on unknown skip }`;
const ONCE = `obligation once "x" machine { states Fresh, Used initial Fresh
  from Fresh when effect.kind == "bank.transfer" -> Used
  from Used when effect.kind == "note" -> Fresh
  deny in Used when effect.class == "reversible" reason "again" end Fresh }`;
const never = (condition) => `never bad "x": allow when ${condition}`;
const UNSIGNED = never('effect.payload.amount > 1100 && !step.claims.director');

describe('a broken lowering is refused', () => {
  const text = (from, to) => (lowered) => ({ ...lowered, text: lowered.text.replace(from, to) });
  const plan = (from, to) => (lowered) => ({
    ...lowered,
    plan: JSON.parse(JSON.stringify(lowered.plan).replace(from, to)),
  });
  const policy = policyOf([LARGE, ONCE, UNSIGNED].join('\n'));

  it('and the true one is not', async () => {
    expect(await checkPair(SHOP, policy)).toMatchObject({
      verdict: 'CLEAN',
      checked: [
        {},
        { name: 'controls.limits', kind: 'policy', proposals: 5, states: 2, validated: 10, complete: true },
      ],
    });
  });

  it.each([
    ['a comparison turned round', text(/> 10/g, '< 10')],
    ['a lost negation', text('!context["step', 'context["step')],
    ['an unguarded input', text('context has "effect.payload.amount" &&', '')],
    ['unknown taken as false', text('!(context has "effect.payload.amount")', 'false')],
    ['a comparison that is an error', text('> 10', '> "10"')],
    ['a statement that permits', text('forbid', 'permit')],
    ['a lost statement', text(/@id\("once\/3"\).*/s, '')],
    ['one statement more', text(/$/, 'forbid (principal, action, resource);')],
    ['text that does not parse', text('when {', 'when {{')],
    ['a slip that shows only in a later state', text('== "note"', '== "none"')],
    ['a milder outcome', plan('"else":"deny"', '"else":"warn"')],
    ['another divisor', plan('100]', '1000]')],
    ['another initial state', plan('"initial":"Fresh"', '"initial":"Used"')],
    ['another input', plan('"from":"claims"', '"from":"payload"')],
  ])('%s', async (_, spoil) => {
    const result = await checkPair(SHOP, policy, { lower: (typed) => spoil(lowerPolicy(typed)) });
    expect([result.verdict, codesOf(result), result.checked.length]).toEqual(['REFUSED', ['PL2501'], 1]);
  });
});

it.each([
  ['a warning denies nothing', [LARGE.replace('else deny', 'else warn'), UNSIGNED], ['PL6503']],
  ['a `never` that is unknown is neither broken nor vacuous', [never('effect.payload.amount > HUGE')], []],
  ['a `never` that is always false', [never('effect.labels has "admin"')], ['PL3902']],
  ['a monitor whose conditions are', [ONCE.replace(/when effect\.\w+ == "[\w.]+"/g, 'when false')], ['PL3902']],
  ['a rule can deny the way to the end', [ONCE, requiring('effect.kind != "note"')], ['PL6501']],
  ['one that escalates does not', [ONCE, requiring('effect.kind != "note"').replace('deny', 'escalate')], []],
  ['so can another policy', [ONCE, '} policy other { scope "shop"', requiring('effect.kind != "note"')], ['PL6501']],
  ['what another policy denies is denied', [UNSIGNED, '} policy other { scope "shop"', LARGE], []],
  ['what Cedar cannot nest', [requiring(`${'effect.payload.amount > 1 ? true : '.repeat(70)}false`)], ['PL0902']],
  [
    'what is too long for it',
    [requiring('forall i in 0..200: effect.payload.amount != (sum j in 0..200: effect.payload.amount)')],
    ['PL0902'],
  ],
])('%s', async (_, items, codes) => {
  expect(codesOf(await checkPair(SHOP, policyOf(items.join('\n'))))).toEqual(codes);
});

it('a `never` that is broken only in a later state of a monitor says how that is reached', async () => {
  const gate = `obligation gate "x" machine { states Shut, Open initial Shut from Shut when effect.kind == "note" -> Open
    deny in Shut when effect.kind == "bank.transfer" reason "shut" end Open }`;
  const { diagnostics } = await checkPair(SHOP, policyOf([gate, UNSIGNED].join('\n')));
  expect(diagnostics).toMatchObject([
    {
      code: 'PL6503',
      message: expect.stringContaining('once gate is in Open, after note'),
      witness: { steps: [{ action: 'Pay', data: { total: 2000 }, claims: { director: false } }] },
    },
  ]);
});

it('a proposal that only a configuration reaches is put to the policy', async () => {
  const program = `${SHOP} configuration rich { big: Order { euros: 2000 } inputs { big.Close } bounds { transit 1 } }`;
  const policy = policyOf(never('machine("shop.Order").euros == 2000 && effect.kind == "note"'));
  const [{ code, witness }] = (await checkPair(program, policy)).diagnostics;
  expect([code, witness.steps.map(({ instance, action }) => `${instance}.${action}`)]).toEqual([
    'PL6503',
    ['big.Close'],
  ]);
});

describe.each(['Cents', '0..100000000', 'int'])('a quantity that is passed into %s', (type) => {
  const program = `module shop quantity Cents 0..100000000
    machine Till { state { done: bool = false } terminal done action Pay(total: Cents)
      effect pay(amount: ${type}) { labels { write:store } } on Pay { done' = true emit pay(total) } }
    configuration one { till: Till inputs { till.Pay } bounds { transit 1 } }`;
  const limited = (most) =>
    policyOf(requiring(`effect.payload.amount <= ${most}`) + never('effect.payload.amount > 50000'));

  it("is cut by the policy's constants, so that a gap of one cent is found", async () => {
    expect(codesOf(await checkPair(program, limited(50_000)))).toEqual([]);
    const { diagnostics } = await checkPair(program, limited(50_001));
    expect(diagnostics).toMatchObject([{ code: 'PL6503', witness: { steps: [{ data: { total: 50_001 } }] } }]);
  });

  it('cannot be calculated with', async () => {
    expect(codesOf(await checkPair(program, policyOf(requiring('effect.payload.amount % 100 == 0'))))).toEqual([
      'PL1201',
    ]);
  });
});

it.each([
  ['Conf', '0.7', 'effect.payload.it > 0.6', 'PL6503'],
  ['map<0..1, Cents>', 'both', 'effect.payload.it[1] == 77', 'PL6503'],
  ['map<0..1, int>', 'both', 'effect.payload.it[1] == 77', 'PL1201'],
  ['map<0..1, int>', '[0, total]', 'effect.payload.it[1] == 77', 'PL1201'],
  ['Line', 'line', 'effect.payload.it.cents == 77', 'PL1201'],
])('a parameter of %s that is given %s does not pass `never` %s', async (type, argument, condition, code) => {
  const program = `module shop quantity Cents 0..1000 type Line = { cents: 0..1000 }
    machine Till { state { done: bool = false, blank: Line check { { cents: 0 } } = { cents: 0 } } terminal done
      action Pay(total: Cents) effect pay(it: ${type}) { labels { write:store } }
      on Pay { let both = [total, total] let line = { ...blank, cents: total } done' = true emit pay(${argument}) } }`;
  expect(codesOf(await checkPair(program, policyOf(never(condition))))).toEqual([code]);
});

it.each([
  [{ maxStates: 2 }, 'INCONCLUSIVE'],
  [{ signal: AbortSignal.abort() }, 'INCONCLUSIVE'],
  [{ sample: 3 }, 'UNDERPOWERED'],
])('with %j nothing is proved of a policy', async (options, verdict) => {
  const result = await checkPair(SHOP, policyOf([ONCE, never('effect.labels has "admin"')].join('\n')), options);
  expect(codesOf(result).filter((code) => code !== 'PL3903')).toEqual([]);
  expect(result).toMatchObject({
    verdict,
    checked: [{}, { complete: false, properties: [{ status: 'unknown' }, { status: 'unknown' }] }],
  });
});
