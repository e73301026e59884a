import { describe, expect, it } from 'vitest';
import { analyze, parse } from '../src/index.ts';

const DECLS = `enum Colour { Red, Green } enum Light { Red, Off } type Box = { n: 0..2, on: bool }
  quantity Cents 0..1000 quantity Days 0..30 type Bill = { sum: Cents, on: bool } type Tab = Shut | Owed { sum: Cents }`;
const STATE = `b: bool = false, n: 0..3 = 0, m: map<0..2, 0..3> = [0, 0, 0], c: Colour = Red,
  box: Box = { n: 0, on: false }, owed: Cents = 0, tab: Tab = Shut, sums: map<0..1, Cents> = [0, 0]`;
const EFFECTS = `effect e(x: int) { labels { exec } } effect pay(x: Cents) { labels { exec } }
  effect small(x: 10..19) { labels { exec } } effect burn(x: int) { labels { exec } class irreversible }`;
const PARAMS = 'k: 0..2, q: Cents, d: Days, wild: int check 0..2 disclosed';

const machine = (items, decls = '') => `module t ${DECLS} ${decls} service machine M { state { ${STATE} } ${items} }`;
const handler = (body, decls = '', items = '') =>
  machine(`action Go(${PARAMS}) action Tick() ${EFFECTS} on Go { ${body} } ${items}`, decls);
const item = (text, decls = '') => handler("b' = !b", decls, text);
const decl = (text) => item('', text);
const codes = (text, set?) =>
  analyze(text, { set })
    .problems.map(({ code }) => code)
    .join(' ');
const chain = (length, link) => Array.from({ length }, (_, at) => link(at + 1, at)).join(' ');

describe('where the grammar says Int', () => {
  const HELPERS = `const N = M * 2 const M = 2 const BIG = N > 3 const L = [1, 5] const R = { n: 2, on: true }
    enum E { A, B } const W = { A: 3, B: 4 } def twice(x: int): int = x + x def none_(): map<0..0, bool>= [true]`;
  it.each([
    ['0..N - 1', 0, 3],
    ['-N..N', -4, 4],
    ['M..N', 2, 4],
    ['(N - 1) / 2..N % 3 + 7', 1, 8],
    ['min(M, N)..twice(twice(x: N))', 2, 16],
    ['L[0]..R.n', 1, 2],
    ['0..(BIG ? 9 : 1)', 0, 9],
    ['0..(sum e in E: W[e])', 0, 7],
    ['0..(none_()[0] ? 1 : 2)', 0, 1],
  ])('%s is %i..%i', (range, min, max) => {
    expect(parse(`module t type T = { f: ${range} } ${HELPERS}`).module.decls[0].fields[0].type).toMatchObject({
      min,
      max,
    });
  });

  it.each([
    ['type T = { f: 0..Z }', 'PL1001'],
    ['type T = { f: 0..Z } const Z = true', 'PL1201'],
    ['type T = { f: 0..Z, g: 0..Z } const Z = 1 / 0', 'PL1204'],
    ['type T = { f: 0..Z } const Z = Y const Y = Z', 'PL1001'],
    ['type T = { f: 0..f(1) } def f(x: int): int = f(x)', 'PL1001'],
    ['type T = { f: 0..Z * Z } const Z = 9007199254740991', 'PL1201'],
    ['const Z = 2.5 budget day { cap eur Z per day cap eur Y per run } const Y = 3', ''],
  ])('%s gives "%s"', (text, expected) => expect(codes(decl(text))).toBe(expected));

  it('a constant may be a count, a limit, a cost or a loop end', () => {
    const text = handler(
      'for i in N - 2..N { emit f(x: i) }',
      'const N = 2 budget day { cap eur 5 per day }',
      'effect f(x: int) { labels { exec } retry { attempts N + 1 } budget day cost N } path property p: count("f") < N * 2',
    );
    const { effects, properties } = analyze(text).machines[0].description;
    expect([effects.at(-1).attempts, properties[0].rules[0].limit]).toEqual([3, 3]);
  });

  it('the new keywords stay ordinary names', () => {
    const names = ['const', 'def', 'use', 'quantity', 'reachable', 'configuration', 'inputs', 'min', 'max'];
    const [state, writes] = [(name) => `${name}: bool = true`, (name) => `${name}' = !${name}`].map((each) =>
      names.map(each).join(' '),
    );
    expect(
      codes(
        `module t opaque const enum def { A } service machine M { state { ${state} } action A() on A { ${writes} } }`,
      ),
    ).toBe('');
  });
});

describe('--set', () => {
  const text = machine('action A(x: 0..N)', 'const N = 2 const ON = true const C = Green const S = "a" const P = 0.5');
  it('changes the constant everywhere, and says which names it applied', () => {
    const { set, machines } = analyze(text, { set: new Map(Object.entries({ N: '5', OTHER: '1' })) });
    expect([set, machines[0].description.actions[0].params[0].shape.bounds.max]).toEqual([['N'], 5]);
  });

  it.each(['N=1 + 1', 'ON=false', 'C=Colour.Red', 'S="b"', 'P=1'])('takes %s', (setting) => {
    expect(codes(text, new Map([setting.split('=')]))).toBe('');
  });

  it.each(['N=many', 'N=1.5', 'N=', 'N=1 2', 'N=99999999999999999999', 'ON=1', 'S=b', 'C=Blue', 'P=2'])(
    'refuses %s by name',
    (setting) => {
      expect(analyze(text, { set: new Map([setting.split('=')]) })).toMatchObject({
        ok: false,
        set: [setting.split('=')[0]],
        problems: [{ message: expect.stringContaining(`--set ${setting}`) }],
      });
    },
  );
});

describe('constants and functions', () => {
  it.each([
    [decl('const A = A'), 'PL1001'],
    [decl('const A = f() def f(): int = A'), 'PL1001'],
    [decl('const A = n'), 'PL1001'],
    [decl('const A = 1 def A(): int = 1'), 'PL1002'],
    [decl('const A = none const P = 0.8 const R = Red'), ''],
    [decl('def f(): bool = g() def g(): bool = f()'), 'PL1001'],
    [decl('def f(): bool = b'), 'PL1001'],
    [decl('def f(): bool = 1'), 'PL1201'],
    [decl('def count(): int = 1'), 'PL1002'],
    [decl('def f(x: int, y: int): int = x * x / y'), ''],
    [decl('def f(p: Conf): bool = true'), 'PL1205'],
    [item('const A = 1'), 'PL0001'],
    [item('def f(): bool = k == 0'), 'PL1001'],
    [item('def f(): bool = n == 0 terminal f()'), 'PL1401'],
    [item('def f(): bool = !b terminal f()'), ''],
    [item('def f(): 0..3 = n action A(x: int check { f() })'), 'PL1001'],
    [item('def f(): 0..3 = 2 action A(x: int check { f() })'), ''],
    [item("action A(p: Conf) on A { b' = p > P && p < ONE }", 'const P = 0.8 const ONE = 1'), ''],
    [handler("match c { Red => b' = b _ => b' = !b }", 'const Red = Green'), 'PL1005'],
    [handler("c' = R", 'const R = Red'), ''],
    [handler("b' = R == c", 'const R = Red'), ''],
    [handler("n' = n", 'const n = true'), ''],
    [handler("n' = 3 / N", 'const N = 1 + 1'), ''],
    [handler("n' = at(k)", '', 'def at(i: int): int = m[i]'), ''],
    [handler("n' = at(n)", '', 'def at(i: int): int = m[i]'), 'PL1201'],
    [handler("b' = f(n + 4)", 'def f(x: 0..3): bool = x > 1'), 'PL1201'],
    [handler("n' = f(n)", 'def f(x: 0..3): 0..3 = x + 4'), 'PL1201'],
    [handler("n' = f(k)", 'def f(x: 0..3): 0..3 = x + 1'), ''],
    [handler("n' = f(1, y: 2)", 'def f(x: int, y: int): int = x'), 'PL0001'],
    [handler("n' = f(1)", 'def f(x: int, y: int): int = x'), 'PL1201'],
    [handler("b' = f()", 'def f(): int = 1', 'def f(): bool = b'), ''],
    [handler("b' = min(1)", 'def min(x: int): bool = x > 0'), ''],
    [handler('after 1s -> Tick() as t[f(k)] after 1s -> Tick() as t[f(k)]', 'def f(x: int): int = x'), 'PL2301'],
    [handler('after 1s -> Tick() as t[f(k)] after 1s -> Tick() as t[f(n)]', 'def f(x: int): int = x'), ''],
  ])('case %# gives its code', (text, expected) => expect(codes(text)).toBe(expected));

  it.each([
    [
      'functions that double',
      handler("b' = f60()", `def f0(): bool = true ${chain(60, (a, b) => `def f${a}(): bool = f${b}() && f${b}()`)}`),
    ],
    [
      'the same in a range',
      decl(`type T = { f: 0..f60() } def f0(): int = 0 ${chain(60, (a, b) => `def f${a}(): int = f${b}() + f${b}()`)}`),
    ],
    ['constants that double', decl(`const A0 = none ${chain(60, (a, b) => `const A${a} = [A${b}, A${b}]`)}`)],
    ['a chain of constants', decl(`${chain(5000, (a, b) => `const A${b} = A${a}`)} const A5000 = 1`)],
    [
      'the same in a range',
      decl(`type T = { f: 0..A0 } ${chain(5000, (a, b) => `const A${b} = A${a}`)} const A5000 = 1`),
    ],
    ['a chain of ranges', decl(chain(5000, (a, b) => `def f${b}(x: 0..f${a}(0)): int = 1`))],
    [
      'a chain of calls',
      handler("b' = f5000()", `def f0(): bool = true ${chain(5000, (a, b) => `def f${a}(): bool = f${b}()`)}`),
    ],
    ['conditionals', handler(`n' = ${'b ? 1 : '.repeat(20_000)}0`)],
    ['a comprehension', handler("let x = [for i in 0..999999999: i] b' = b")],
  ])('%s is PL0902', (_, text) => expect(codes(text)).toBe('PL0902'));

  it('an integer constant is worked out once, however often it is named', () => {
    expect(codes(handler("n' = A60", `const A0 = 0 ${chain(60, (a, b) => `const A${a} = A${b} + A${b}`)}`))).toBe('');
  });
});

describe('in a handler', () => {
  it.each([
    ["n' = m[b ? 0 : k]", ''],
    ["n' = m[k < 3 ? k : 3]", 'PL1201'],
    ["n' = b ? 1 : true", 'PL1201'],
    ["n' = n ? 1 : 2", 'PL1201'],
    ["let x = b ? Red : c c' = x", ''],
    ["let x = b ? Red : Red b' = b", 'PL1005'],
    ["n' = m[min(n, 2)] + m[max(k - 1, 0)]", ''],
    ["n' = m[max(n, 2)]", 'PL1201'],
    ["n' = min(1, 2, 3)", 'PL1201'],
    ["m' = [for i in 0..2: m[2 - i]]", ''],
    ["m' = [for i in 0..1: i]", 'PL1201'],
    ["m' = [for i in 1..3: i]", 'PL1602'],
    ["box' = { ...box, n: 1, n: 2 }", 'PL1002'],
    ["box' = { ...box, size: 1 }", 'PL1001'],
    ["m' = { ...m, 0: 1 }", 'PL1201'],
    ["n' = m[{ ...box, n: n }.n]", 'PL1201'],
    ["n' = m[*]", 'PL5403'],
    ['after (k - 1) h -> Tick() as t', ''],
    ['after (b) s -> Tick() as t', 'PL1201'],
    ['after (k) weeks -> Tick() as t', 'PL0001'],
    ['after (k * 999999999) d -> Tick() as t', 'PL1201'],
    ['emit burn(x: b ? wild : 0)', 'PL1301'],
    ['emit burn(x: wild > 0 ? 1 : 0)', ''],
    ['emit burn(x: min(wild, 1))', 'PL1301'],
    ['emit burn(x: [for i in 0..1: wild][0])', 'PL1301'],
    ['emit burn(x: { ...box, n: wild }.n)', 'PL1301'],
    ['emit burn(x: { ...{ ...box, n: wild }, n: 0 }.n)', ''],
    ['emit burn(x: first(wild, 0))', 'PL1301'],
    ['emit burn(x: first(0, wild))', ''],
    ['emit burn(x: q)', ''],
  ])('%s gives "%s"', (body, expected) => {
    expect(codes(handler(body, 'def first(x: int, y: int): int = x'))).toBe(expected);
  });

  it('`fair` names no instance', () => {
    expect(codes(item('liveness l: eventually b under fair { x.Go }'))).toBe('PL1001');
  });

  it.each([item('action A(x: int)'), handler('emit burn(x: wild)')])('a hint points to quantities (%#)', (text) => {
    expect(analyze(text).problems[0].hint).toMatch(/`quantity`.*`poly new DIR --seed prorated-refund`/);
  });
});

describe('a quantity', () => {
  const FUNCTIONS = `const CAP = 100 def big(x: Cents): bool = x > 700 def plain(x: int): bool = x > 1
    def above(x: Cents, y: Cents): bool = true const UNUSED = Owed { sum: 55 }`;
  const stretches = (text) => analyze(text).machines[0].description.actions[0].params[1].shape.check.values;

  it.each([
    ["owed' = q", []],
    ["b' = q <= CAP * 2", [200, 201]],
    ["b' = 5 == q || q in { 7, 1000, 2000, -4 }", [5, 6, 7, 8, 1000]],
    ["b' = 5 in { q, 7 }", [5, 6, 7, 8]],
    ["owed' = b ? 9 : q", [9, 10]],
    ["let x = b ? 9 : q b' = x > 20", [9, 10, 20, 21]],
    ["b' = big(q)", [700, 701]],
    ["b' = above(q, 40)", [40, 41]],
    ['emit small(x: q)', [10, 20]],
    ['emit e(x: q)', []],
    ["box' = { ...box, n: q }", [3]],
    ["b' = tab == Owed { sum: 30 } || sums == [0, 50]", [30, 31, 50, 51]],
    ["match tab { Owed { sum: CAP } => b' = b _ => tab' = Owed { sum: q } }", [100, 101]],
    ['after (q) s -> Tick() as t', []],
  ])('%s cuts it at %j', (body, cuts) => expect(stretches(handler(body, FUNCTIONS))).toEqual([0, 1, ...cuts]));

  it('is cut by later machines, by properties and by completions', () => {
    const items = `never n: emit pay(x: 60) action Paid(x: 0..79) on Paid { b' = b }
      effect f(x: Cents) { labels { exec } ok -> Paid(x) }`;
    const later = 'service machine Later { state { x: Cents = 90 } }';
    expect(stretches(`${item(items)} ${later}`)).toEqual([0, 1, 60, 61, 80, 90, 91]);
  });

  it.each([
    "n' = q + 1",
    "n' = -q",
    "n' = min(q, 1)",
    "n' = m[q]",
    "n' = sum i in 0..1: sums[i]",
    "for i in 0..d { } b' = b",
    "b' = q == owed",
    "b' = q > n",
    "b' = n in { q }",
    "b' = q > (b ? 1 : 2)",
    "b' = n == (b ? q : 1)",
    "let x = 5 b' = q > x",
    "let x = b ? n : q b' = b",
    "let x = [n, q] b' = b",
    "b' = tab == Owed { sum: q }",
    "b' = sums == sums",
    "b' = box == { n: q, on: b }",
    "b' = plain(q)",
    "owed' = n",
    "owed' = d",
    "let x = [0, 0] sums' = x",
    'after 1s -> Tick() as t[q]',
  ])('refuses %s', (body) => expect(codes(handler(body, FUNCTIONS))).toBe('PL1201'));

  it.each([
    'action A(x: Cents check 0..3)',
    'action A(x: map<Days, bool>)',
    'path property p: count("pay") <= 1 per x',
    'never n: emit pay(x: owed)',
    'step property s: emits(e, x: owed)',
    "action A(x: Cents) on A { b' = b } effect f(x: int) { labels { exec } ok -> A(x) }",
    'def f(): int = owed',
  ])('refuses %s', (text) => expect(codes(item(text))).toBe('PL1201'));
});

it('a function takes and gives a range that only a condition keeps inside the declared one', () => {
  const text = `module m def full(n: 0..3): bool = n >= 3 def clamp(n: 0..9): 0..3 = n > 3 ? 3 : n
    service machine M { state { x: 0..3 = 0 } action A(n: 0..9) on A { require !full(x + 1) else reject "full" x' = clamp(n) } }`;
  expect(analyze(text).problems).toEqual([]);
});
