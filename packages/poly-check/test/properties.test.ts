import { checkSource } from '@poly-lang/api';
import { describe, expect, it } from 'vitest';

const machine = (state, items, decls = '') => `module t ${decls} service machine M { state { ${state} } ${items} }`;
const step = (name, from, to, more = '') =>
  `action ${name}() on ${name} { require n == ${from} else reject "no" n' = ${to} ${more} }`;
const counter = (...items) => machine('n: 0..9 = 0', items.join(' '));
const effect = (name, clauses = '', params = '') => `effect ${name}(${params}) { labels { exec } ${clauses} }`;

/** Each finding as its code and its witness, where `?` marks what nothing asked for and `|` the start of a loop. */
async function findings(text, options?) {
  const { diagnostics } = await checkSource(text, options);
  return diagnostics.map(({ code, witness }) => {
    const steps = witness?.steps.map(({ action, unsolicited }) => action + (unsolicited ? '?' : '')) ?? [];
    return [code, ...(witness?.loop === undefined ? steps : steps.toSpliced(witness.loop, 0, '|'))].join(' ');
  });
}

describe('findings', () => {
  const ping = effect('ping', 'ok -> Done()');
  it.each([
    ['an invariant false at the start', counter('invariant p: n > 0'), ['PL3001']],
    ['a machine with no action', 'module t machine M { state { } }', ['PL3201']],
    ['one that is terminal from the start', 'module t machine M { state { over: bool = true } terminal over }', []],
    ['a module with no machine', 'module t enum E { A }', ['PL3904']],
    ['an answer that nothing asked for', counter(ping, step('Done', 0, 1), 'invariant p: n == 0'), ['PL3001 Done?']],
    [
      'a witness that needs none',
      counter(ping, step('Done', 0, 1), step('Other', 0, 2), 'invariant p: n == 0'),
      ['PL3001 Other'],
    ],
    [
      'the path on which it was asked for',
      counter(ping, step('Quiet', 0, 1), step('Ask', 0, 1, 'emit ping()'), step('Done', 1, 2), 'invariant p: n < 2'),
      ['PL3001 Ask Done'],
    ],
    [
      'a cancelled timer',
      counter(
        step('Arm', 0, 1, 'after 1s -> Ring() as t'),
        step('Off', 1, 2, 'cancel t'),
        step('Ring', 2, 3),
        'invariant p: n < 3',
      ),
      ['PL3001 Arm Off Ring?'],
    ],
    [
      'an idle step that was asked for twice',
      counter(
        effect('e'),
        step('Once', 0, 1, 'after 1s -> Ring() as a'),
        step('Twice', 0, 1, 'after 1s -> Ring() as a after 1s -> Ring() as b'),
        step('Ring', 1, 1, 'emit e()'),
      ),
      ['PL4002 Twice Ring Ring'],
    ],
    [
      'one write outside its type and another outside its domain',
      machine(
        'a: 0..1 check { 0 } = 0, b: 0..9 check 0..1 = 0',
        "action A() on A { a' = 2 } action B() on B { a' = 2 b' = 2 }",
      ),
      ['PL3102 A', 'PL3102 B', 'PL3901 B'],
    ],
    [
      'a constructor inside a pattern matches whatever its payload',
      machine(
        'p: P = Has { q: Some { n: 1 } }',
        'action Go() on Go { match p { Has { q: Some } => p\' = Has { q: Nil } Has { q: Nil } => reject "no" } } invariant i: p != (Has { q: Nil })',
        'type Q = Nil | Some { n: 0..1 } type P = Has { q: Q }',
      ),
      ['PL3001 Go'],
    ],
    [
      'one completion answers only one of two effects that share it',
      counter(
        effect('a', 'ok -> Done()'),
        effect('b', 'ok -> Done()'),
        step('Go', 0, 1, 'emit a() emit b()'),
        step('Done', 1, 2),
        'liveness p: eventually n == 2 under fair { Go, Done }',
      ),
      ['PL5409 Go Done'],
    ],
    [
      'effects that share a completion and take turns lose nothing',
      counter(
        effect('a', 'ok -> Next() failed -> Done()'),
        effect('b', 'ok -> Done()'),
        step('Go', 0, 1, 'emit a()'),
        step('Next', 1, 2, 'emit b()'),
        'action Done() on Done { require n in { 1, 2 } else reject "no" n\' = 0 }',
        'liveness p: n > 0 leads to n == 0 under fair { Done }',
      ),
      [],
    ],
    ['an argument outside its type', counter(effect('e', '', 'x: 0..1'), step('Go', 0, 1, 'emit e(2)')), ['PL3102 Go']],
    [
      'a bad entry that a later write mends',
      machine('m: map<0..0, 0..1> = [0]', "action Go() on Go { m' = m with [0] = 5 m' = m with [0] = 1 }"),
      [],
    ],
    [
      'listed parts that make no listed whole',
      machine(
        'p: P check { { a: 0, b: 0 }, { a: 1, b: 1 } } = { a: 0, b: 0 }',
        "action Go() on Go { p' = { a: 1, b: 0 } }",
        'type P = { a: int, b: int }',
      ),
      ['PL3901 Go'],
    ],
    [
      'a step that leaves is no deadlock',
      "module t machine M { state { n: 0..0 = 0 } action Go() on Go { n' = 1 } }",
      ['PL3102 Go'],
    ],
    [
      'a step property put to the test by a rejection',
      counter(step('Go', 5, 6), 'step property p: action == Go implies post.n == 6'),
      [],
    ],
    ['a never whose effect is not emitted', counter(effect('e'), step('Go', 0, 1), 'never p: emit e'), ['PL3902']],
    ['a count of 0 needs no emit', counter(effect('e'), 'path property p: count("e") < 1'), []],
    [
      'order within one step',
      counter(effect('a'), effect('b'), step('Go', 0, 1, 'emit b() emit a()'), 'path property p: before("a", "b")'),
      ['PL4001 Go'],
    ],
    [
      'a count round a loop',
      counter(effect('e'), step('A', 0, 1, 'emit e()'), step('B', 1, 0), 'path property p: count("e") <= 2'),
      ['PL4001 A B A B A'],
    ],
    ['a pause', counter(step('Go', 0, 1), 'liveness p: eventually n == 1'), ['PL3301 |']],
    ['fairness forbids the pause', counter(step('Go', 0, 1), 'liveness p: eventually n == 1 under fair { Go }'), []],
    [
      'weak fairness does not force what comes and goes',
      counter(
        step('A', 0, 1),
        step('B', 1, 0),
        step('Win', 0, 2),
        'liveness p: eventually n == 2 under fair { A, B, Win }',
      ),
      ['PL3301 | A B'],
    ],
    [
      'a completion that can be lost',
      counter(
        ping,
        step('Ask', 0, 1, 'emit ping()'),
        step('Away', 1, 2),
        step('Back', 2, 3),
        step('Done', 1, 3),
        'liveness p: n == 1 leads to n == 3 under fair { Done, Back }',
      ),
      ['PL5409 Ask Away'],
    ],
    [
      'a window as long as the horizon',
      counter(effect('e', 'class irreversible idempotent header "K" window 157500ms'), step('Go', 0, 1, 'emit e()')),
      [],
    ],
    [
      'one a moment shorter',
      counter(effect('e', 'class irreversible idempotent header "K" window 157499ms'), step('Go', 0, 1, 'emit e()')),
      ['PL4004 Go'],
    ],
    [
      'waits stop growing at an hour',
      counter(
        effect('e', 'class irreversible retry { attempts 4, base 40m, timeout 0s } idempotent header "K" window 160m'),
        step('Go', 0, 1, 'emit e()'),
      ),
      [],
    ],
    ['an irreversible effect that is never emitted', counter(effect('e', 'class irreversible')), []],
  ])('%s', async (_, text, expected) => expect(await findings(text)).toEqual(expected));
});

describe('counts', () => {
  it.each([
    ['a Ref to another machine', 'r: Ref<N> = none', 'Ref<N>', 3, 9],
    ['a Ref to this machine', 'r: Ref<M> = self', 'Ref<M>', 4, 16],
    ['a Principal', 'r: Principal = none', 'Principal', 3, 6],
    ['Content', 'r: Content = none', 'Content', 3, 9],
    [
      'the widest integers',
      'r: -9007199254740991..9007199254740991 = 0',
      'int check { -9007199254740991, -1, 4294967296, 9007199254740991 }',
      5,
      20,
    ],
  ])('of %s', async (_, field, param, states, transitions) => {
    const { checked } = await checkSource(
      machine(field, `action Set(x: ${param}) on Set { r' = x }`, 'service machine N { state { } }'),
    );
    expect(checked[1]).toMatchObject({ states, transitions, validated: transitions });
  });

  it('of a Conf take each constant and its neighbours', async () => {
    const { checked } = await checkSource(
      machine('b: bool = false', "action Go(c: Conf) on Go { b' = c > 0.5 || c == 1 }"),
    );
    expect(checked[0].transitions).toBe(2 * [0, 0.499, 0.5, 0.501, 0.999, 1].length);
  });
});

describe('a limit', () => {
  const endless = machine(
    'n: 0..9000000000 = 0',
    "action Up() on Up { n' = n + 1 } invariant small: n < 3 invariant whole: n >= 0",
  );

  it.each([
    [{ maxStates: 100 }, 'limit of 100 states'],
    [{ maxMemoryBytes: 2 ** 20 }, 'memory limit of 1 MiB'],
    [{ timeoutMs: 1500 }, 'time limit of 1500ms'],
  ])('%j keeps what was found, and proves nothing', async (options, why) => {
    const { verdict, diagnostics, checked } = await checkSource(endless, { ...options, threads: 1 });
    expect(verdict).toBe('FINDINGS');
    expect(diagnostics).toMatchObject([{ code: 'PL3001' }, { code: 'PL3903', message: expect.stringContaining(why) }]);
    expect(checked).toMatchObject([{ complete: false, properties: [{ status: 'broken' }, { status: 'unknown' }] }]);
  });

  it('of states is not hit by exactly that many', async () => {
    const text = counter(step('Go', 0, 1));
    expect([await findings(text, { maxStates: 2 }), await findings(text, { maxStates: 1 })]).toEqual([[], ['PL3903']]);
  });

  it('also bounds the search for a run', async () => {
    const text = counter(
      effect('e'),
      step('A', 0, 1, 'emit e()'),
      step('B', 1, 0),
      'path property p: count("e") <= 1000000000',
    );
    expect(await findings(text, { maxMemoryBytes: 2 ** 22 })).toEqual(['PL3903']);
  });

  it('a loop that is fair to thousands of groups takes each once', async () => {
    const text = machine(
      'n: 0..1 = 0',
      "action A(k: 1..3000) on A { n' = 1 - n } liveness p: eventually n == 2 under fair { A(*) }",
    );
    const [{ witness }] = (await checkSource(text, { threads: 1 })).diagnostics;
    expect([witness.steps.length, new Set(witness.steps.map(({ data }) => data.k)).size]).toEqual([3000, 3000]);
  });

  it('a machine whose turn comes after an interrupt is not passed', async () => {
    const { verdict, checked } = await checkSource(counter('invariant p: true'), { signal: AbortSignal.abort() });
    expect([verdict, checked]).toMatchObject([
      'INCONCLUSIVE',
      [{ complete: false, properties: [{ status: 'unknown' }] }],
    ]);
  });

  it('a very long witness keeps its last steps', async () => {
    const [{ witness }] = (
      await checkSource(machine('n: 0..250000 = 0', "action Up() on Up { n' = n + 1 }"), { threads: 1 })
    ).diagnostics;
    expect(witness.omitted).toBeGreaterThan(0);
    expect([witness.omitted + witness.steps.length, witness.initial.n, witness.steps.at(-1).state.n]).toEqual([
      250_001,
      witness.omitted,
      250_001,
    ]);
  });
});

describe('just inside the nesting limit', () => {
  it.each([
    ['operators', `b' = b${' || n + 1 > 2'.repeat(390)}`],
    ['quantifiers', `b' = ${'forall i in 0..0: '.repeat(390)}b`],
    ['else if', `${"if b { n' = 1 } else ".repeat(390)}{ n' = 0 }`],
    ['match', `${'match b { false => reject "no" true => '.repeat(390)}n' = 0${'}'.repeat(390)}`],
    ['comparisons', `b' = ${'(b == '.repeat(195)}b${')'.repeat(195)}`],
  ])('%s are checked', async (_, body) => {
    expect(await findings(machine('b: bool = true, n: 0..1 = 0', `action Go() on Go { ${body} }`))).toEqual([]);
  });
});
