// Each program goes through the compiler and poly-ref, so a verdict other than REFUSED also says that the two agree.
import { expect, it } from 'vitest';
import { checkFiles } from './check-files.ts';

const DECLS = `const N = 3 const TABLE = [for i in 0..N: i * i] const START = { n: 1, who: none, on: false } const FIRST = Red
  type Point = { x: int } const ORIGIN = { x: 0 }
  enum Colour { Red, Green } type Box = { n: 0..N, who: Principal, on: bool } type Lock = Free | Held { n: 0..N }
  def clamp(x: int, low: int, high: int): int = max(low, min(x, high))
  def flip(c: Colour): Colour = c == Red ? Green : Red
  def total(m: map<0..1, int>): int = sum i in 0..1: m[i]
  def bump(r: Box): Box = { ...r, n: (r.n + 1) % (N + 1) }`;

const check = (state, rest, set?) =>
  checkFiles({ 't.poly': `module t ${DECLS} service machine M { state { ${state} } ${rest} }` }, set);

it.each([
  ['n: 0..N = N - 1', "n' = clamp(n + k - 1, 0, N)", 'n <= N', 4],
  ['n: 0..9 = TABLE[N]', "n' = TABLE[k]", 'n in { 0, 1, 4, 9 }', 4],
  ['c: Colour = flip(FIRST)', "c' = k == 0 ? c : flip(flip(flip(c)))", 'flip(c) != c', 2],
  ['box: Box = START', "box' = k > 0 ? bump(bump(box)) : { ...box, on: !box.on }", 'box.n % 2 == 1', 4],
  ['m: map<0..1, 0..2> = [for i in 0..1: i]', "m' = [for i in 0..1: i == 0 ? k : 2 - k]", 'total(m) <= 2', 4],
  [
    'm: map<Colour, map<0..1, bool>> = [for c in Colour: [for i in 0..1: c == Red]]',
    "m' = [for c in Colour: [for i in 0..1: i == k ? m[flip(c)][i] : m[c][i]]]",
    'forall i in 0..1: m[Red][i] != m[Green][i]',
    4,
  ],
  [
    'lock: Lock = Free',
    "match lock { Held { n: N } => lock' = Free _ => lock' = k == 0 ? Free : k == 1 ? Held { n: N } : Held { n: 0 } }",
    'lock != Held { n: 1 }',
    3,
  ],
  ['n: 0..2 = 0', "for i in 1..ORIGIN.x + k { cancel t[i] } n' = [0, 1, 2][{ x: k }.x]", 'n < N', 3],
  ['n: 0..6 = (sum i in 0..N: i)', "n' = total([k, k]) + (total([1, k]) > 2 ? total([0, 1]) : 0)", 'n != 4', 4],
])('%s with %s keeps %s in %i states', async (state, body, invariant, states) => {
  const result = await check(state, `action Go(k: 0..2) on Go { ${body} } invariant p: ${invariant}`);
  expect(result).toMatchObject({ diagnostics: [], verdict: 'CLEAN', checked: [{ states }] });
});

it('--set changes the space', async () => {
  const result = await check('n: 0..N = 0', "action Go() on Go { n' = min(n + 1, N) }", { N: '7' });
  expect(result).toMatchObject({ verdict: 'CLEAN', checked: [{ states: 8 }] });
});

it("a machine's function reads the state before the step, and hides an `implies`", async () => {
  const result = await check(
    'n: 0..N = 0',
    `def now(): int = n def idle(): bool = n > N implies false action Go() on Go { n' = min(now() + 1, N) }
     step property p: post.n >= now() invariant q: idle() reachable top: now() == N`,
  );
  expect(result).toMatchObject({ diagnostics: [], verdict: 'CLEAN' });
});

it.each([
  ['n - 5', 's', 0],
  ['n + 1', 'm', 180_000],
  ['N', 'ms', 3],
])('a delay of (%s) %s is %i ms', async (times, unit, delayMs) => {
  const { diagnostics } = await check(
    'n: 0..2 = 2',
    `action Go(x: bool) on Go { n' = 0 after (${times}) ${unit} -> Go(true) as t[n] } invariant p: n == 2`,
  );
  expect(diagnostics.find(({ code }) => code === 'PL3001').witness.steps[0].intents).toMatchObject([{ delayMs }]);
});

const refunds = (test, extra = '') =>
  checkFiles({
    't.poly': `module t quantity Cents 0..100000000 const CAP = 50000 type Tab = Shut | Owed { sum: Cents }
      service machine M {
        state { tab: Tab = Shut, paid: Cents = 0 }
        def small(x: Cents): bool = ${test}
        action Ask(sum: Cents) action Pay()
        effect pay(sum: 0..CAP) { labels { write:store } class irreversible retry { attempts 1 } }
        on Ask { require tab == Shut && small(sum) else reject "no" tab' = Owed { sum: sum } after (sum) ms -> Pay() as t }
        on Pay { match tab { Owed { sum: sum } => { tab' = Shut paid' = sum emit pay(sum) } _ => reject "no" } }
        ${extra}
      }`,
  });

it('a quantity is checked in a handful of states', async () => {
  expect(await refunds('x <= CAP')).toMatchObject({ diagnostics: [], verdict: 'CLEAN', checked: [{ states: 12 }] });
});

it.each([
  ['x <= CAP + 1', '', 'PL3102', 50_001],
  ['x <= CAP', 'never p: emit pay(sum: 777)', 'PL3002', 777],
  ['x <= CAP', 'invariant p: paid != 31337', 'PL3001', 31_337],
])('a quantity with %s %s gives %s at exactly %i', async (test, extra, code, sum) => {
  const { diagnostics } = await refunds(test, extra);
  expect([diagnostics[0].code, diagnostics[0].witness.steps[0].data]).toEqual([code, { sum }]);
});
