import { describe, expect, test } from 'vitest';
import { machine } from './programs.ts';

describe('stand-ins', () => {
  const decls = `opaque Id  claims Who { id: Id }  type Pair = { a: Id, b: Id }
                 type Slot = Free | One { a: Id } | Two { pair: Pair }`;
  const watch = 'effect f(p: Pair) { labels { exec } } path property w: count("f") <= 1 per p';
  test.each<[string, string, string, number]>([
    ['are at least two', 'Id', 'state { b: bool = false }', 2],
    ['leave one for a stranger', 'Id', 'state { a: Id = none, b: Id = none }', 3],
    ['count each key of a map, and the widest constructor', 'Id', 'state { m: map<0..1, Slot> = [Free, Free] }', 5],
    [
      'count the parameters and claims of one action',
      'Id',
      'state { a: Id = none } action A(p: Pair) action B(p: Id) on A by w: Who { reject "no" }',
      4,
    ],
    ['gain one when watched', 'Id', `state { b: bool = false } ${watch}`, 3],
    ['gain none when another type is watched', 'Principal', `state { b: bool = false } ${watch}`, 2],
    ['of a Ref are just held and carried', 'Ref<M>', 'state { r: Ref<M> = none }', 1],
  ])('%s', (_, type, body, standIns) => {
    const { effects } = machine(`${body} effect probe(p: ${type}) { labels { exec } }`, decls).description;
    const self = type === 'Ref<M>';
    expect(effects.at(-1)?.params[0].shape).toStrictEqual({ kind: 'identity', type, standIns, self, none: true });
  });
});

test('none is offered only for Content and Ref parameters', () => {
  const [{ params, claims }] = machine(
    'state { b: bool = false } action A(p: Principal, c: Content, r: Ref<M>) on A by w: Who { reject "no" }',
    'claims Who { c: Content }',
  ).description.actions;
  const hasNone = [...params, ...(claims ?? [])].map(({ shape }) => shape.kind === 'identity' && shape.none);
  expect(hasNone).toEqual([false, true, true, false]);
});

describe('the points of a Conf', () => {
  test.each<[string, number[]]>([
    ['', [0, 1000]],
    ['on A { require c >= 0.9 && d < 0.2 else reject "no" b\' = true }', [0, 899, 900, 901, 1000]],
    ['guard all when action == A && 1 == c reject "no"', [0, 999, 1000]],
    ['step property p: action == A implies c in { 0, 0.57 }', [0, 1, 569, 570, 571, 1000]],
    ['reject property p: action == B implies c > 0.5', [0, 1000]],
  ])('with `%s` are %j', (items, points) => {
    const { actions } = machine(
      `state { b: bool = false } action A(c: Conf, d: Conf) action B(c: Conf) ${items}`,
    ).description;
    expect(actions[0].params[0].shape).toStrictEqual({ kind: 'conf', points });
  });
});

test('a check sits on the innermost entry of a map, without repeats', () => {
  const { fields } = machine(
    'state { m: map<E, map<0..0, int>> check { 2, -0, 2 } = { X: [0] } }',
    'enum E { X }',
  ).description;
  const entry = { kind: 'int', bounds: null, check: { kind: 'values', values: [2, 0], disclosed: false } };
  expect(fields).toStrictEqual([
    { name: 'm', shape: { kind: 'map', size: 1, keys: ['X'], entry: { kind: 'map', size: 1, keys: null, entry } } },
  ]);
});

describe('effects', () => {
  const defaults = { name: 'e', kind: 'e', class: 'none', attempts: 5, baseMs: 500, timeoutMs: 30_000 };
  const params = [{ name: 'p', shape: { kind: 'bool', check: null } }];
  test.each<[string, object]>([
    ['effect e(p: bool) { }', {}],
    [
      'effect e(p: bool) { kind "k" class irreversible once per p }',
      { kind: 'k', class: 'irreversible', oncePer: ['p'] },
    ],
    ['effect e(p: bool) { retry { attempts 2, timeout 1m } }', { attempts: 2, timeoutMs: 60_000 }],
    [
      'effect e(p: bool) { idempotent header "H" window 1s }',
      { idempotence: { kind: 'header', header: 'H', windowMs: 1000 } },
    ],
    ['effect e(p: bool) { idempotent by nature "http.put" }', { idempotence: { kind: 'nature', nature: 'http.put' } }],
    [
      'decision e(p: bool) -> bool { timeout 2s ok(r) -> Done(c: 0.5, b: p, a: r.answer) }',
      {
        kind: 'decision.e',
        attempts: 1,
        timeoutMs: 2000,
        completions: [
          {
            outcome: 'ok',
            action: 0,
            args: [
              { kind: 'result', field: 'answer' },
              { kind: 'param', param: 0 },
              { kind: 'constant', value: 500 },
            ],
          },
        ],
      },
    ],
  ])('%s', (item, differences) => {
    const { effects } = machine(`state { b: bool = false } action Done(a: bool, b: bool, c: Conf) ${item}`).description;
    expect(effects).toStrictEqual([
      { ...defaults, params, idempotence: null, oncePer: [], completions: [], ...differences },
    ]);
  });
});
