import type { JsonObject, Kleene, Module, PolicyProposal, RuleOutcome, Shape } from '@poly-lang/core';
import { describe, expect, test } from 'vitest';
import { type PolicyReference, prepareConfiguration, preparePolicy, prepareReference } from '../src/index.ts';
import { parsed } from './programs.ts';

const PROGRAM = parsed(`module shop
  const LIMIT = 5  const TWICE = 2 * LIMIT  def over(n: 0..100): bool = n > LIMIT
  enum Phase { Open, Paid }  enum Lid { Open, Shut }  type Door = Closed | Ajar { gap: 0..3 }  type Line = { n: 0..9 }
  claims Who { id: Principal, director: bool }
  machine Till {
    state { phase: Phase = Open, stock: map<0..2, 0..9> = [0, 0, 0], lids: map<Lid, bool> = { Open: true, Shut: true } }
    action Pay()
    effect pay(amount: 0..100, sure: Conf, to: Principal, door: Door, line: Line) { }
    effect tip(amount: int, note: string, constructor: bool) { }
    on Pay by who: Who { reject "no" }
  }
  machine Other { state { n: 0..9 = 0, phase: Phase = Open } }`);

const PAYMENT: PolicyProposal = {
  machine: 'shop.Till',
  kind: 'pay',
  class: 'irreversible',
  labels: ['egress:external'],
  payload: { amount: 7, sure: 0.8, to: null, door: { Ajar: { gap: 2 } }, line: { n: 4 } },
  claims: null,
  state: { phase: 'Paid', stock: [1, 0, 3], lids: { Open: false, Shut: true } },
};

function policyModule(items: string, decls = '', scope = 'shop'): Module {
  return parsed(`module shop.controls ${decls} policy p { scope "${scope}" ${items} }`);
}

function policy(items: string, decls = ''): PolicyReference {
  const module = policyModule(items, decls);
  return preparePolicy(PROGRAM, module, module.decls.filter((decl) => decl.kind === 'policy')[0]);
}

/** `U` in the text stands for a condition that is unknown of a proposal without claims. */
function spelt(text: string): string {
  return text.replaceAll(/\bU\b/g, 'step.claims.director');
}

function truth(condition: string, decls = '', proposal = PAYMENT): Kleene {
  return policy(`never n "": allow when ${spelt(condition)}`, decls).nevers(proposal)[0];
}

describe('a policy reads', () => {
  test.each([
    'proposal.kind == "effect"',
    'effect.kind == "pay" && effect.kind != "tip"',
    'effect.class in { "compensable", "irreversible" }',
    'effect.machine == "shop.Till"',
    'effect.labels has "egress:external" && !(effect.labels has "egress:public")',
    '-effect.payload.amount / 2 == -3 && max(effect.payload.amount % 4, 1) == 3',
    'effect.payload.sure >= 0.8 && 0.801 > effect.payload.sure && effect.payload.sure < 1',
    'effect.payload.to == none',
    'effect.payload.door is Ajar && effect.payload.door == Ajar { gap: 2 }',
    'effect.payload.line.n == 4 && effect.payload.line == { n: 4 }',
    'Open != machine("shop.Till").phase && machine("shop.Till").phase == Phase.Paid',
    'machine("shop.Till").lids[Shut] && (sum i in 0..2: machine("shop.Till").stock[i]) == 4',
    'forall effect in 0..1: effect < 2',
  ])('%s', (condition) => {
    expect([truth(condition), truth(`!(${condition})`)]).toEqual([true, false]);
  });

  test('the claims of a step that has them', () => {
    const signed = { ...PAYMENT, claims: { id: 'ann', director: true }, payload: { to: 'ann' } };
    expect(truth('U && step.claims.id == effect.payload.to', '', signed)).toBe(true);
  });

  test('a parameter at the type of any effect that has it', () => {
    expect(truth('effect.payload.amount > 100', '', { ...PAYMENT, kind: 'tip', payload: { amount: 500 } })).toBe(true);
  });

  test.each<JsonObject>([{ amount: '7' }, { amount: null }, { amount: 0.5 }])('nothing from %j', (payload) => {
    expect(truth('effect.payload.amount != 1', '', { ...PAYMENT, payload })).toBe('unknown');
  });
});

test.each<[string, Kleene]>([
  ['U', 'unknown'],
  ['!U', 'unknown'],
  ['U == U', 'unknown'],
  ['effect.payload.note != "x"', 'unknown'],
  ['effect.payload.constructor', 'unknown'],
  ['machine("shop.Other").phase is Open | Paid', 'unknown'],
  ['machine("shop.Other").n * 0 == 0', 'unknown'],
  ['min(machine("shop.Other").n, 0) == 0', 'unknown'],
  ['[true, U][0]', 'unknown'],
  ['U && false', false],
  ['false && U', false],
  ['U && true', 'unknown'],
  ['true && U', 'unknown'],
  ['U || true', true],
  ['true || U', true],
  ['U || false', 'unknown'],
  ['U || !U', 'unknown'],
  ['U implies true', true],
  ['false implies U', true],
  ['U implies false', 'unknown'],
  ['true implies U', 'unknown'],
  ['true in { U, true }', true],
  ['true in { U, false }', 'unknown'],
  ['U in { true, false }', 'unknown'],
  ['forall i in 0..1: i == 0 && U', false],
  ['forall i in 0..1: i == 0 || U', 'unknown'],
  ['exists i in Lid: i == Shut || U', true],
  ['exists i in Lid: i == Shut && U', 'unknown'],
  ['(count i in 0..1: i == 0 || U) >= 1', 'unknown'],
  ['U ? true : true', 'unknown'],
  ['true ? false : U', false],
  ['false ? false : U', 'unknown'],
  ['unknown(U)', true],
  ['unknown(U && false)', false],
  ['unknown(unknown(U))', false],
  ['unknown(machine("shop.Other").n + 1)', true],
  ['unknown(effect.payload.to)', false],
])('with U unknown, %s is %s', (condition, expected) => {
  expect(truth(condition)).toBe(expected);
});

test.each<[string, string, Kleene]>([
  ['', 'LIMIT == 5 && over(effect.payload.amount)', true],
  ['const LIMIT = 9', 'LIMIT == 9', true],
  ['const LIMIT = 9', 'TWICE == 10 && over(7)', true],
  ['const MORE = TWICE + 1', 'MORE == 11', true],
  ['def over(n: 0..100): bool = n > TWICE', 'over(7)', false],
  ['def large(): bool = effect.payload.amount > LIMIT', 'large()', true],
  ['def either(a: bool, b: bool): bool = a || b', 'either(U, true)', true],
  ['def either(a: bool, b: bool): bool = a || b', 'either(U, false)', 'unknown'],
  ['def long(effect: Line): bool = effect.n > 3', 'long(effect.payload.line)', true],
])('after `%s`, %s is %s', (decls, condition, expected) => {
  expect(truth(condition, decls)).toBe(expected);
});

test.each<[string, Kleene, Kleene | null, RuleOutcome]>([
  ['when false require false else deny', false, null, 'nothing'],
  ['when true require true else deny', true, true, 'nothing'],
  ['require false else warn', true, false, 'warn'],
  ['when true require false else escalate', true, false, 'escalate'],
  ['when true require U else deny on unknown skip', true, 'unknown', 'deny'],
  ['when U require true else deny', 'unknown', null, 'escalate'],
  ['when U require true else warn', 'unknown', null, 'warn'],
  ['when U require true else warn on unknown deny', 'unknown', null, 'deny'],
  ['when U require true else warn on unknown escalate', 'unknown', null, 'escalate'],
  ['when U require false else deny on unknown skip', 'unknown', null, 'nothing'],
])('the rule `%s` finds %s and %s, and gives %s', (rule, when, met, outcome) => {
  const { rules } = policy(`obligation r "" rule { ${spelt(rule)} }`).ask(PAYMENT, []);
  expect(rules).toEqual([{ name: 'r', when, require: met, outcome }]);
});

describe('a monitor', () => {
  const monitor = (name: string, edges: string): string =>
    `obligation ${name} "" machine { states A, B, C initial A ${spelt(edges)} end A }`;

  test.each<[string, string | null, string]>([
    ['', null, 'A'],
    ['from A when true -> B from A when true -> C', null, 'B'],
    ['from A when U -> B from B, A when true -> C', null, 'C'],
    ['from B when true -> C from A when false -> C', null, 'A'],
    ['from * when true -> C', null, 'C'],
    ['deny in B when true reason "x" deny in A when false reason "y"', null, 'A'],
    ['deny in A when U reason "x" deny in A when true reason "y"', 'x', 'A'],
    ['from A when true -> B deny in C, A when true reason "x"', 'x', 'B'],
  ])('in A with `%s` denies with %s, or goes to %s', (edges, denial, next) => {
    expect(policy(monitor('m', edges)).ask(PAYMENT, ['A']).monitors).toEqual([{ name: 'm', state: 'A', denial, next }]);
  });

  test('has its own state, and its conditions in text order', () => {
    const { ask, conditions } = policy(`${monitor('m', 'deny in C when U reason "x" from B when true -> C')}
      obligation r "" rule { require true else deny } ${monitor('n', 'from * when false -> A')}`);
    expect(ask(PAYMENT, ['B', 'A']).monitors.map(({ next }) => next)).toEqual(['C', 'A']);
    expect(conditions(PAYMENT)).toEqual([['unknown', true], [false]]);
    expect(() => ask(PAYMENT, ['B', 'D'])).toThrow('the monitor n has no state D');
  });
});

describe('the constants of a policy', () => {
  const program = parsed(`module shop quantity Q 0..100 quantity R 0..100 claims Who { most: Q }
    machine M {
      state { q: Q = 0, qs: map<0..0, Q> = [0] }
      action A(q: Q, r: R)
      effect e(own: Q, plain: int, either: Q, other: int, sure: Conf) { }
      effect f(either: R, sure: Conf, doubt: Conf) { }
      on A by who: Who { emit e(q, r, q, 1, 0.5) }
    }
    configuration c { m: M bounds { transit 1 } }`);
  const comparing = (condition: string, decls = '', scope = 'shop'): Module[] => [
    policyModule(`obligation r "" rule { require ${condition} else deny }`, decls, scope),
  ];
  const described = (policies: Module[]) => prepareReference(program, 'M', { self: 'self' }, policies).description;
  const domain = ({ shape }: { shape: Shape }): unknown =>
    shape.kind === 'conf' ? shape.points : shape.kind === 'int' && shape.check?.kind === 'values' && shape.check.values;

  test.each([
    ['effect.payload.own > 50', '', [50, 51], []],
    ['machine("shop.M").q in { 5, 100 }', '', [5, 6, 100], []],
    ['20 <= machine("shop.M").qs[0]', '', [20, 21], []],
    ['step.claims.most == C', 'const C = 2 * 15', [30, 31], []],
    ['big(effect.payload.own)', 'def big(v: Q): bool = v > 70', [70, 71], []],
    ['effect.payload.either < 40', '', [40, 41], [40, 41]],
    ['effect.payload.plain < 40', '', [], [40, 41]],
    ['effect.payload.other < 40', '', [], []],
  ])('cut quantities in %s', (condition, decls, laterQ, laterR) => {
    const { params } = described(comparing(condition, decls)).actions[0];
    expect(params.map(domain)).toEqual([
      [0, 1, ...laterQ],
      [0, ...laterR],
    ]);
  });

  test('cut each Conf parameter of the name that is read', () => {
    const { effects } = described([
      ...comparing('effect.payload.sure > 0.8'),
      ...comparing('1 == effect.payload.sure'),
    ]);
    const points = [0, 799, 800, 801, 999, 1000];
    const confs = effects.flatMap(({ params }) => params.filter(({ shape }) => shape.kind === 'conf'));
    expect(confs.map(domain)).toEqual([points, points, [0, 1000]]);
  });

  test('cut a configuration too, but no other scope and no later check', () => {
    const { instances } = prepareConfiguration(program, 'c', comparing('effect.payload.own > 50'));
    const descriptions = [
      instances[0].description,
      described(comparing('effect.payload.own > 50', '', 'bank')),
      described([]),
    ];
    expect(descriptions.map(({ fields }) => domain(fields[0]))).toEqual([
      [0, 1, 50, 51],
      [0, 1],
      [0, 1],
    ]);
  });
});
