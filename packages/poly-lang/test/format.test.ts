import { difference, format } from '@poly-lang/lang/format';
import { describe, expect, it } from 'vitest';

const formatted = (source) => format(source).text;

/** Checks that each text comes out as given, and then stays so. */
function laysOut(before, after) {
  expect(formatted(before)).toBe(after);
  expect(formatted(after)).toBe(after);
}

const indented = (text, margin) => text.replace(/^(?=.)/gm, margin);
const asDecl = (text) => `module m\n\n${text}\n`;
const asItem = (text) => asDecl(`machine M {\n  state {}\n\n${indented(text, '  ')}\n}`);
const asStmt = (text) => asItem(`on A {\n${indented(text, '  ')}\n}`);
const [A, B, C] = ['a', 'b', 'c'].map((letter) => letter.repeat(40));

describe.each([
  [
    'declaration',
    asDecl,
    [
      ['use  a . b', 'use a.b'],
      ['const N=- 8\nconst M=N-1', 'const N = -8\nconst M = N - 1'],
      ['const N=3 quantity Q -N..N*(2+1)', 'const N = 3\nquantity Q -N..N * (2 + 1)'],
      ['quantity Q 0 .. max(LIMIT,007)', 'quantity Q 0..max(LIMIT, 007)'],
      ['def f(n:0..9):bool=n>=8?true:!(n<-1)', 'def f(n: 0..9): bool = n >= 8 ? true : !(n < -1)'],
      [
        'def f():map<0..1,map<E,Ref<M>>,>=[for i in 0..1:{...r,f:i}]',
        'def f(): map<0..1, map<E, Ref<M>>> = [for i in 0..1: { ...r, f: i }]',
      ],
      ['enum E{\nA,\nB\n}', 'enum E { A, B }'],
      ['enum E{A,B,}', 'enum E {\n  A,\n  B,\n}'],
      ['type T=A|B{x:bool}', 'type T = A | B { x: bool }'],
      ['type T=|A|B{x:bool}', 'type T =\n  | A\n  | B { x: bool }'],
      [`type T=${A}|${B}|${C}`, `type T =\n  | ${A}\n  | ${B}\n  | ${C}`],
      ['claims C{a:bool b:int check -1..1 strict}', 'claims C { a: bool, b: int check -1..1 strict }'],
      ['audience{a<b<c}', 'audience { a < b < c }'],
      [
        'budget a-1{cap usd 0.50 per day per scope on exhausted deny}',
        'budget a-1 {\n  cap usd 0.50 per day per scope\n  on exhausted deny\n}',
      ],
      [
        'credential c:oauth{provider "p" grant g scopes{a,b}}',
        'credential c: oauth {\n  provider "p"\n  grant g\n  scopes { a, b }\n}',
      ],
      [
        'machine M{version 2 state{a:bool=true internal b:0..N=0}terminal a}',
        'machine M {\n  version 2\n  state {\n    a: bool = true internal,\n    b: 0..N = 0,\n  }\n  terminal a\n}',
      ],
      [
        'configuration a-b{inputs:M,g[N+1]:m.M{r:inputs}inputs{g[*].A,g[0].B}bounds{transit(N)}liveness l:eventually all(g[*]is D)under fair{g[*].A(*)|x.B}}',
        'configuration a-b {\n  inputs: M\n  g[N + 1]: m.M { r: inputs }\n  inputs { g[*].A, g[0].B }\n  bounds { transit (N) }\n  liveness l: eventually all(g[*] is D) under fair { g[*].A(*) | x.B }\n}',
      ],
      [`const Z=[${'0,'.repeat(39)}0]`, `const Z = [\n  ${'0, '.repeat(32)}0,\n  ${'0, '.repeat(6)}0,\n]`],
      [`def f():int=${A}?${B}:${C}`, `def f(): int =\n  ${A}\n    ? ${B}\n    : ${C}`],
      ['const cafe\u0301="\\u0041"', 'const cafe\u0301 = "\\u0041"'],
    ],
  ],
  [
    'item',
    asItem,
    [
      ['guard all when(a)reject"x"', 'guard all when (a) reject "x"'],
      ['reachable r-2:exists i in-1..1:x==i', 'reachable r-2: exists i in -1..1: x == i'],
      ['path property p:count("k")<=N-1 per o', 'path property p: count("k") <= N - 1 per o'],
      ['never n:emit e(a:1)while(x)', 'never n: emit e(a: 1) while (x)'],
      ['invariant if: if -1 > to (check [0])', 'invariant if: if - 1 > to(check[0])'],
      [`action A(${A}:bool,${B}:bool)`, `action A(\n  ${A}: bool,\n  ${B}: bool,\n)`],
      [`invariant i:${A}&&${B} implies ${C}`, `invariant i:\n  ${A} && ${B}\n    implies ${C}`],
      [`liveness l:${A} leads to b under fair{${B}}`, `liveness l: ${A} leads to b\n  under fair { ${B} }`],
      [
        'decision d()->R{labels{read : web}targets{egress:exact["a"]}retry{attempts 2,base 1s}ok(r)->A(r.conf)once per a,b}',
        'decision d() -> R {\n  labels { read:web }\n  targets { egress: exact ["a"] }\n  retry { attempts 2, base 1s }\n  ok(r) -> A(r.conf)\n  once per a, b\n}',
      ],
      ['on A(x)by c:C{\n\n}', 'on A(x) by c: C {}'],
    ],
  ],
  [
    'statement',
    asStmt,
    [
      ["m '=m with[i]=- -1", "m' = m with [i] = --1"],
      ['send g[0]< -A()after(n*2)s->B()as k[n]cancel k', 'send g[0] <- A()\nafter (n * 2) s -> B() as k[n]\ncancel k'],
      ['if(a){reject"x"}\nelse if b{}else{emit e()}', 'if (a) {\n  reject "x"\n} else if b {} else {\n  emit e()\n}'],
      [
        'match x{A{n:1}=>{emit e()},_=>reject"x"}',
        'match x {\n  A { n: 1 } => {\n    emit e()\n  }\n  _ => reject "x",\n}',
      ],
      ['for i in 0..N-1{let y=i}', 'for i in 0..N - 1 {\n  let y = i\n}'],
      ["\n\na'=1\n\n\n\nb'=2\n\n", "a' = 1\n\nb' = 2"],
      [`require ${A}||${B} else reject"x"`, `require ${A} || ${B}\n  else reject "x"`],
      [`if ${A}&&${B}&&${C}{emit e()}`, `if ${A}\n    && ${B}\n    && ${C} {\n  emit e()\n}`],
      [`a'=1+2 // ${C}${C}${C}`, `a' = 1 + 2 // ${C}${C}${C}`],
      ["// one\n\n\n   // two\na'=1\n      // three", "// one\n\n// two\na' = 1\n// three"],
      ['emit e(a,// first\nb// second\n)', 'emit e(\n  a, // first\n  b, // second\n)'],
      ['emit e(/* x */a,/* y */b/* z */)', 'emit e(/* x */ a, /* y */ b /* z */)'],
      ["a'=b// why\n&&c", "a' =\n  b // why\n    && c"],
      ['if a{// none\n}', 'if a { // none\n}'],
      ['if a{emit e()}\n// or\nelse{emit f()}', 'if a {\n  emit e()\n}\n// or\nelse {\n  emit f()\n}'],
    ],
  ],
])('a %s', (_, within, cases) => {
  it.each(cases)('%j', (before, after) => laysOut(within(before), within(after)));
});

it('keeps the comments at both ends of a file, and the inside of a block comment', () => {
  laysOut('\n\n/* a\r\n     b */\r\n\r\n\r\nmodule m // c  \r\n// d', '/* a\n     b */\n\nmodule m // c\n// d\n');
});

it('sets machines, handlers and effects apart, with the comments above them', () => {
  laysOut(
    'module m opaque O\n// M\nmachine M{state{}action A()\n// A\non A{}effect e(){}}',
    'module m\n\nopaque O\n\n// M\nmachine M {\n  state {}\n\n  action A()\n\n  // A\n  on A {}\n\n  effect e() {}\n}\n',
  );
});

it('gives the problems of a text that does not parse', () => {
  expect(format('module m enum {')).toMatchObject({ kind: 'unparsed', problems: [{ code: 'PL0001' }] });
});

it.each([
  ['module m const A = 1 + 2', 'module m const A = (1 + 2)', 'tokens'],
  ['module m // a\n// b', 'module m // a // b', 'comments'],
  ['module m const A = f(a, -1)', 'module m const A = f(a -1)', 'meaning'],
  ['module m budget a-b {}', 'module m budget a - b {}', 'meaning'],
  ['module m enum E { A, }', 'module m\nenum E {A}', null],
])('the guard on its output tells %j from %j by their %s', (before, after, what) => {
  expect(difference(before, after)).toBe(what);
});
