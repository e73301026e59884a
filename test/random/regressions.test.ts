// Programs that the random tests once found Poly to get wrong, cut down to a line each.
import { checkSource } from '@poly-lang/api';
import { expect, test } from 'vitest';

const machine = (fields, items) => `module m service machine M { state { ${fields} } action A() ${items} }`;

test.each([
  ['a goal may start with a list', machine('n: 0..1 = 0', 'liveness p: eventually [true, false][n]'), []],
  ['a goal may be a field called `leads`', machine('leads: bool = true', 'liveness p: eventually leads'), []],
  ['`eventually` may be a field', machine('eventually: 0..1 = 0', 'liveness p: eventually in { 0 } leads to true'), []],
  ['a write may read a map called `with`', machine('with: map<0..0, bool> = [true]', "on A { with' = [with[0]] }"), []],
  ['the range of any remainder reaches 0', machine('n: 0..1 = 0', "on A { n' = n / (7 % 5) }"), ['PL1204']],
  [
    'a check list gives its parts a range',
    `${machine('r: R check { { n: 0 } } = { n: 0 }', 'invariant p: r.n + 1 > 0')} type R = { n: int }`,
    [],
  ],
  [
    'a write outside its type is not also outside its domain',
    `${machine('r: R = { a: 0, b: 0 }', "on A { r' = { a: r.a + 1, b: r.b + 1 } }")} type R = { a: 0..0, b: 0..1 check { 0 } }`,
    ['PL3102'],
  ],
  ['a list may start with `for, in`', machine('for: bool = true, in: bool = true', 'invariant p: [for, in][0]'), []],
  [
    "a constant may have a type's name",
    `${machine('e: E = X', 'invariant p: E.X == e && E == 3')} enum E { X } const E = 3`,
    [],
  ],
  [
    "an unused type's check list cuts a quantity",
    `${machine('q: Q = 0', '')} quantity Q 0..9 type R = { q: Q } type T = { r: R check { { q: 4 } } }`,
    [],
  ],
  [
    'an integer constant cuts no quantity that it was worked out from',
    `${machine('q: Q = 0, n: 0..9 = N', '')} quantity Q 0..9 type R = { q: Q, n: 0..9 } const N = { q: 4, n: 1 }.n`,
    [],
  ],
  [
    "a decision's answer may be a quantity that is passed into a range",
    `${machine('q: Q = 0', "action B(n: 2..5) on B { q' = 0 } decision d() -> Q { labels { exec } timeout 1s ok(r) -> B(r.answer) failed -> B(2) }")} quantity Q 0..9`,
    [],
  ],
  [
    '`init` passes on the type that is expected',
    `${machine('', '')} configuration c { x: M bounds { transit 1 } invariant p: init(none) != x }`,
    [],
  ],
])('%s', async (_, source, codes) => {
  const { diagnostics } = await checkSource(source);
  expect(diagnostics.map(({ code }) => code)).toEqual(codes);
});
