import { describe, expect, test } from 'vitest';
import { prepareReference } from '../src/index.ts';
import { machine, offer, outcome, parsed } from './programs.ts';

const DECLS = `enum Side { Left, Right } enum Hand { Right, Left } type Pair = { a: 0..9, b: 0..9 }
  const N = M0 + 1 const M0 = 2 const FAR = Right const ORIGIN = { a: 1, b: 2 } const seen = 100
  def twice(n: int): int = 2 * n
  def less(a: 0..9, b: 0..9): int = a - b
  def hidden(): int = 1
  def viaModule(): int = hidden() + seen`;

function written(type, expr, items = '') {
  const body = `state { seen: 0..9 = 4, out: ${type} = init() } action A(p: 0..9) on A { out' = ${expr} } ${items}`;
  const start = { int: '0', Side: 'Left', Hand: 'Left', Pair: 'ORIGIN', 'map<Side, int>': '{ Left: 0, Right: 0 }' };
  return outcome(machine(body.replace('init()', start[type] ?? '[0, 0, 0]'), DECLS), 'A', { p: 7 }).out;
}

test.each([
  ['int', 'N', 3],
  ['int', 'seen', 4],
  ['int', 'ORIGIN.b', 2],
  ['Side', 'FAR', 'Right'],
  ['Hand', 'FAR', 'Right'],
  ['int', 'twice(twice(p))', 28],
  ['int', 'less(b: 1, a: p)', 6],
  ['int', 'p > 5 ? 1 : p > 3 ? 2 : 3', 1],
  ['int', 'min(p, seen) * 10 + max(p, seen)', 47],
  ['Hand', 'p == 7 ? Right : Left', 'Right'],
  ['int', '[for s in Side: s == Left ? 1 : 2][p > 0 ? Right : Left]', 2],
  ['map<0..2, int>', '[for i in 0..N - 1: i * p]', [0, 7, 14]],
  ['map<Side, int>', '[for s in Side: s == FAR ? p : 0]', { Left: 0, Right: 7 }],
  ['Pair', '{ ...ORIGIN, b: p }', { a: 1, b: 7 }],
])('as %s, %s is %j', (type, expr, value) => {
  expect(written(type, expr)).toEqual(value);
});

test("a machine's function reads its fields and hides the module's, but not from the module", () => {
  expect(written('int', '[hidden(), viaModule()][0]', 'def hidden(): int = seen')).toBe(4);
  expect(written('int', 'viaModule()', 'def hidden(): int = seen')).toBe(101);
  expect(written('int', 'min(1, 2)', 'def min(a: int, b: int): int = a + b')).toBe(3);
});

test('a conditional evaluates one branch, and a call all its arguments', () => {
  const body = (expr) => `state { n: 0..9 = 0 } action A(x: int check 1..2 disclosed) on A { n' = ${expr} }`;
  const decls = 'def first(a: int, b: int): int = a';
  expect(outcome(machine(body('x == 0 ? 5 : 2 / x'), decls), 'A', { x: 0 })).toEqual({ n: 5 });
  expect(outcome(machine(body('first(5, 2 / x)'), decls), 'A', { x: 0 })).toBe('outside-check-domain');
});

test('a constant in a pattern is no binder', () => {
  const body = `state { n: 0..9 = 0 } action A(d: Door) on A { match d { Ajar { gap: N } => n' = 1, _ => n' = 2 } }`;
  const reference = machine(body, 'const N = 3 type Door = Shut | Ajar { gap: 0..5 }');
  expect([3, 4].map((gap) => outcome(reference, 'A', { d: { Ajar: { gap } } }).n)).toEqual([1, 2]);
});

test('a delay is worked out in its unit, and is never below zero', () => {
  const reference = machine('state { } action A(n: -5..5) on A { after (n + 1) m -> A(0) as k }');
  const delay = (n) => reference.step([], offer(reference, 'A', { n })).intents[0].delayMs;
  expect([-5, -1, 2].map(delay)).toEqual([0, 0, 180_000]);
});

test('`reachable` is true or false, even of an implication', () => {
  const { stateProbes } = machine('state { n: 0..2 = 0 } reachable r: n > 0 implies n == 2');
  expect([0, 1, 2].map((n) => stateProbes[0]([n]))).toEqual([1, 0, 1]);
});

describe('the stretches of a quantity', () => {
  const starts = (items, decls = '') =>
    machine(`state { q: Q = 0, n: 10..20 = 10 } action A(p: Q) ${items}`, `quantity Q 0..100 ${decls}`).description
      .actions[0].params[0].shape.check.values;

  test.each([
    ['the initial value', '', '', []],
    ['a comparison', 'invariant i: 2 * 25 < q', '', [50, 51]],
    ['options', 'invariant i: q in { 5, 100, 200 }', '', [5, 6, 100]],
    ['a constant', 'invariant i: C == q', 'const C = 7 % 4', [3, 4]],
    ['a branch', "on A { q' = n > 10 ? 30 : p }", '', [30, 31]],
    ['a range that it is written to', "on A { n' = p }", '', [10, 21]],
    ['a completion', 'action B(k: 4..8) effect e(v: Q) { ok -> B(v) }', '', [4, 9]],
    [
      'what is asked of a plain parameter',
      'never no: emit e(v: 50) effect e(v: int) { } on A { emit e(n > 10 ? p : 7) }',
      '',
      [50, 51],
    ],
    [
      'nothing that is asked of another',
      'never no: emit e(w: 50) effect e(v: int, w: int) { } on A { emit e(p, 7) }',
      '',
      [],
    ],
    ['a function that is called', 'invariant i: big(q)', 'def big(v: Q): bool = v > 70', [70, 71]],
    ['no function that is not', '', 'def big(v: Q): bool = v > 70', []],
    ['another machine', '', 'machine Other { state { v: Q = 40 } }', [40, 41]],
    ['a configuration', '', 'configuration c { m: M { q: 60 } bounds { transit 1 } }', [60, 61]],
  ])('are cut by %s', (_, items, decls, later) => {
    expect(starts(items, decls)).toEqual([0, 1, ...later]);
  });

  test('stand for every value at run time', () => {
    const reference = machine("state { q: Q = 0 } action A(p: Q) on A { q' = p }", 'quantity Q 0..100');
    expect(outcome(reference, 'A', { p: 73 })).toEqual({ q: 73 });
  });
});

test('a used machine keeps its name, and does not see the names of the module that uses it', () => {
  const text = `module t enum Own { On, Off } const Off = 1
    enum lib_E { Off, On } machine lib_M { state { e: lib_E = Off } invariant i: On != Off }`;
  const linked = JSON.parse(JSON.stringify(parsed(text)).replaceAll('lib_', 'lib.'));
  const { description, initial, stateProbes } = prepareReference(linked, 'lib.M', { self: 'self' });
  expect([description.name, initial, stateProbes[0](initial)]).toEqual(['lib.M', [0], 1]);
});
