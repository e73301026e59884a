import { openPolicy } from '@poly-lang/gate/policy';
import { loadEngine } from '@poly-lang/pins/engine';
import { expect, it, vi } from 'vitest';
import { loadOpener } from '../../packages/poly-api/src/commands/policy-check.ts';
import { bothWays, policyOf, requiring, SHOP } from './programs.ts';

const open = await loadOpener();
const PROPOSAL = {
  machine: 'shop.Order',
  kind: 'bank.transfer',
  class: 'reversible',
  labels: [],
  claims: null,
  state: {},
};
const paying = (amount) => ({ ...PROPOSAL, payload: { amount } });

it.each([
  [1000, true, 'nothing'],
  [1001, false, 'deny'],
  ...[5001, '7', null, 0.5, { __extn: { fn: 'unknown', arg: 'x' } }].map((amount) => [amount, 'unknown', 'deny']),
])('an amount of %j makes the condition %s', (amount, require, outcome) => {
  const { cedar } = bothWays(open, SHOP, policyOf(requiring('effect.payload.amount <= 1000')));
  expect(cedar(paying(amount), []).rules).toEqual([{ name: 'only', when: true, require, outcome }]);
});

it('a value that leaves no answer throws, and the next is judged as ever', () => {
  const program = SHOP.replace('amount: 0..5000', 'amount: int check 1..2');
  for (const condition of ['10 / effect.payload.amount > 0', '[1, 1, 1][effect.payload.amount - 1] == 1']) {
    const { cedar } = bothWays(open, program, policyOf(requiring(condition)));
    expect(() => cedar(paying(0), [])).toThrow('Cedar skipped');
    expect(cedar(paying(2), []).rules[0].require).toBe(true);
  }
});

it.each([
  ['effect.payload.amount <= 7 && 3 != effect.payload.amount', 5],
  ['effect.payload.amount <= 7 && effect.payload.amount % 2 == 0', 5],
  ['effect.payload.amount <= 7 && effect.payload.amount * 2 != 6', 20],
])('an answer to %s is used again only where it must be the same', async (condition, asked) => {
  const engine = await loadEngine('cedar');
  const statefulIsAuthorized = vi.fn(engine.statefulIsAuthorized);
  const counting = ({ plan, text }) => openPolicy({ ...engine, statefulIsAuthorized }, plan, text);
  const { cedar, reference } = bothWays(counting, SHOP, policyOf(requiring(condition)));
  for (let amount = 0; amount < 20; amount++) expect(cedar(paying(amount), [])).toEqual(reference(paying(amount), []));
  expect(statefulIsAuthorized).toHaveBeenCalledTimes(asked);
});

it('a monitor in a state that it does not have throws', () => {
  const { cedar } = bothWays(open, SHOP, policyOf('obligation m "x" machine { states A initial A end A }'));
  expect(() => cedar(paying(1), ['B'])).toThrow('has no state B');
  expect(() => cedar(paying(1), [])).toThrow('has no state');
});

it("a program's text stays quoted data", () => {
  const text = '") permit(principal, action, resource); //\\ \n\u001b[31m\u2028\u202e*\ud800';
  const literal = JSON.stringify(text);
  const program = SHOP.replace('"bank.transfer"', literal);
  const policy = policyOf(`obligation a ${literal} rule { require effect.kind == ${literal} else deny }`);
  const { cedar, lowered } = bothWays(open, program, policy);
  expect(lowered.text).toMatch(/^[\n -~]+$/);
  expect([text, 'note'].map((kind) => cedar({ ...paying(1), kind }, []).rules[0].require)).toEqual([true, false]);
});

const AMOUNT = 'effect.payload.amount';
const sevenMore = (at) =>
  Array.from({ length: 7 }, (_, i) => `effect.kind ${at % 2 ? '!=' : '=='} (${i} < ${at} ? "note" : "x")`);

it.each([
  ['long chains', 'true', (inner, at) => [`(${inner})`, ...sevenMore(at)].join(at % 2 ? ' && ' : ' || '), '', 20],
  ['choices', AMOUNT, (inner, at) => `effect.kind == "note" ? ${at} : ${inner}`, '> 0', 66],
  ['sums', AMOUNT, (inner) => `1 - (${inner})`, '> 0', 66],
])('the deepest %s that are not refused fit the stack of the engine', (_, innermost, around, test, deepest) => {
  const nested = (depth) => (depth === 0 ? innermost : around(nested(depth - 1), depth));
  const at = (depth) => bothWays(open, SHOP, policyOf(requiring(`(${nested(depth)}) ${test}`)));
  let depth = deepest;
  while (at(depth).problems) depth--;
  const { cedar, reference } = at(depth);
  expect([depth > 10, depth < deepest]).toEqual([true, true]);
  expect(cedar(paying(1), [])).toEqual(reference(paying(1), []));
});
