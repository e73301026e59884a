import { readdirSync, readFileSync } from 'node:fs';
import { analyze } from '@poly-lang/lang';
import { format } from '@poly-lang/lang/format';
import { analyzePolicies } from '@poly-lang/lang/policy';
import { describe, expect, it } from 'vitest';
import { checkPair, codesOf, policyOf, requiring, SHOP } from './programs.ts';

const problemsOf = (policy, program = SHOP) => analyzePolicies(policy, analyze(program)).problems ?? [];

it.each([
  ['effect.kind == "bank.tranfser"', 'PL1001', '`bank.transfer`'],
  ['"pay" != effect.kind', 'PL1001', '`bank.transfer`'],
  ['effect.kind in { "note", "nite" }', 'PL1001', '`note`'],
  ['effect.class == "reversable"', 'PL1001', '`reversible`'],
  ['effect.class == reversible', 'PL1201', 'in quotes'],
  ['proposal.kind == "efect"', 'PL1001', '`effect`'],
  ['effect.machine == "Order"', 'PL1001', '`shop.Order`'],
  ['effect.labels has "write:stor"', 'PL1001', '`write:store`'],
  ['effect.label has "exec"', 'PL1001', '`labels`'],
  ['efect.kind == "note"', 'PL1001', '`effect`'],
  ['effect.payload.amonut > 1', 'PL1001', '`amount`'],
  ['step.claims.directer', 'PL1001', '`director`'],
  ['machine("shop.Ordre").euros > 1', 'PL1001', '`shop.Order`'],
  ['machine("shop.Order").euro > 1', 'PL1001', '`euros`'],
  ['machine("shop.Order").phase == Payd', 'PL1001', '`Paid`'],
  ['unknwon(step.claims.director)', 'PL1001', '`unknown`'],
  ['effect.labels == "exec"', 'PL1201', 'effect.labels has'],
  ['!effect.labels has "exec"', 'PL1201', '`!(effect.labels has'],
  ['machine("shop.Order")', 'PL1201', 'read a field'],
  ['effect.payload.amount', 'PL1201', ''],
  ['10 / effect.payload.amount > 1', 'PL1204', 'without 0'],
  ['lineage has "web"', 'PL0901', 'take the construct out'],
  ['effect.lineage has "web"', 'PL0901', 'take the construct out'],
  ['recalled.age > 1', 'PL0901', 'take the construct out'],
  ['decision("d").conf < 0.5', 'PL0901', 'take the construct out'],
])('%s is %s', (condition, code, hint) => {
  const problems = problemsOf(policyOf(requiring(condition)));
  expect(problems.map((problem) => problem.code)).toEqual([code]);
  expect(problems[0].hint ?? '').toContain(hint);
});

it.each([
  ['another scope', policyOf('').replace('"shop"', '"shpo"'), 'PL1001'],
  ['one name twice', policyOf(requiring('true').repeat(2)), 'PL1002'],
  ['one policy twice', `${policyOf('')} policy limits { scope "shop" }`, 'PL1002'],
  ['a state that is not listed', policyOf('obligation m "x" machine { states A initial B end A }'), 'PL1001'],
  ['a variable', policyOf('var spent: int = 0'), 'PL0901'],
  ['no sentence', policyOf('obligation a rule { require true else deny }'), 'PL0001'],
  ['a machine', policyOf('', 'machine M { state { } }'), 'PL0001'],
  ['no policy', 'module controls', 'PL0001'],
  ['a function that reads an input', policyOf('', 'def f(): bool = step.claims.director'), 'PL1001'],
  ['a `use` of a stranger', policyOf('', 'use bank'), 'PL1001'],
])('a file with %s is refused', (_, policy, code) => {
  expect(problemsOf(policy).map((problem) => problem.code)).toEqual([code]);
});

it('a field that has two types is refused, with both places', () => {
  const program = SHOP.replace('effect note()', 'effect other(amount: string) { labels { exec } } effect note()');
  const [{ code, message }] = problemsOf(policyOf(requiring('effect.payload.amount > 1')), program);
  expect([code, message]).toEqual(['PL1201', '`amount` is `0..5000` in `Order.pay`, and `string` in `Order.other`']);
});

it.each([
  ['effect.payload.amount < HUGE || machine("shop.Order").phase == Phase.Shut', ''],
  ['effect.payload.amount < HUGE', 'const HUGE = 100'],
  ['machine("shop.Order").phase != shop.Phase.Open', 'use shop'],
  ['exists p in shop.Phase: machine("shop.Order").phase == p', 'use shop.Phase'],
  ['effect.kind == KIND', 'const KIND = "note"'],
])('%s means the same to Cedar and poly-ref', async (condition, before) => {
  expect(codesOf(await checkPair(SHOP, policyOf(requiring(condition), before)))).toEqual([]);
});

it('keywords are ordinary names of states', () => {
  const monitor = `obligation m "x" machine { states when, end, initial, initial end
    from when, end, when true -> initial deny in when when false reason "no" end end, }`;
  expect(problemsOf(policyOf(monitor))).toEqual([]);
  expect(format(policyOf(monitor)).kind).toBe('formatted');
});

describe('the formatter', () => {
  const FOLDER = 'test/conformance/policies';
  const words = (text) => text.split(/\s+/).join(' ');

  it.each(readdirSync(FOLDER).filter((name) => name.endsWith('.policy.poly')))('lays out %s', (name) => {
    const written = readFileSync(`${FOLDER}/${name}`, 'utf8');
    const { text } = format(words(written));
    const clauses = (each) => each.match(/^ {0,4}(obligation|never|scope|require|else|on|states|from|deny|end|}|$)/gm);
    expect([words(text), clauses(text)]).toEqual([words(written), clauses(written)]);
  });
});
