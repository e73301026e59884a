import { describe, expect, it } from 'vitest';
import { withHints } from '../src/hints/index.ts';
import { analyze } from '../src/index.ts';

const DECLS = `enum Colour { Red, Green } enum Door { Open, Shut } enum Ticket { Open, Done } opaque Order
  type Box = { n: 0..2, on: bool } type Lock = Free | Held { n: 0..1, c: Colour } claims Staff { id: Principal }
  audience { Public < Secret } budget day-cap { cap eur 10 per day } credential bank: oauth { scopes { pay } }`;
const STATE =
  'b: bool = false, n: 0..3 = 0, m: map<0..2, 0..3> = [0, 0, 0], lock: Lock = Free, o: Order = none, door: Door = Open, box: Box = { n: 0, on: false }';
const EFFECTS = 'effect e(x: int) { labels { exec } } effect burn(x: int) { labels { exec } class irreversible }';

const machine = (items, state = STATE, decls = DECLS) =>
  `module t ${decls} service machine M { state { ${state} } ${items} }`;
const handler = (body, params = 'k: 0..2, c: Conf') => machine(`action Go(${params}) ${EFFECTS} on Go { ${body} }`);
const item = (text) => machine(`action Go(k: 0..2) ${EFFECTS} on Go { b' = !b } ${text}`);
const effect = (clauses) => item(`effect f(x: int, body: Content, who: Principal) { labels { exec } ${clauses} }`);
const hinted = (text) => withHints(text, analyze(text).problems);
const codes = (text) =>
  analyze(text)
    .problems.map(({ code }) => code)
    .join(' ');

describe('in a handler', () => {
  it.each([
    ["n' = k-1+1", ''],
    ["b' = k<-1", ''],
    ["b' = 0 < k < 2", 'PL0001'],
    ["b' = b == b == b", 'PL0001'],
    ["b' = k < 1 == b", ''],
    ["b' = Open == door", ''],
    ["b' = Open == Open", 'PL1005'],
    ["let d = Door.Open door' = d", ''],
    ["door' = Ticket.Open", 'PL1201'],
    ["let x = 1 let x = 2 n' = x", 'PL1002'],
    ["let n = 1 if b { let n = 2 n' = n } else { n' = pre.n + n }", ''],
    ["n' = m[k + 1]", 'PL1201'],
    ["n' = m[(k + 1) % 3]", ''],
    ["n' = m[(k - 1) % 3]", 'PL1201'],
    ["let r = { n: k + 1, on: b } n' = m[r.n]", 'PL1201'],
    ["n' = 3 / (k - 3)", ''],
    ["n' = 3 % k", 'PL1204'],
    ["n' = 9007199254740991 + k", 'PL1201'],
    ["n' = 9007199254740992", 'PL1201'],
    ["n' = 0.5", 'PL1201'],
    ["b' = c >= 0.5 && 1 > c && c in { 0, 0.25 }", ''],
    ["b' = c > 0.0001", 'PL1205'],
    ["b' = c > 1.5", 'PL1205'],
    ["b' = c > k", 'PL1205'],
    ["let d = c b' = true", 'PL1205'],
    ["n' = c + 1", 'PL1205'],
    ["n' = o + 1", 'PL1206'],
    ["b' = none", 'PL1201'],
    ["lock' = Held", 'PL1502'],
    ["lock' = Held { n: 0 }", 'PL1502'],
    ["m' = [1, 2]", 'PL1502'],
    ["box' = { n: 1, n: 1, on: b }", 'PL1002'],
    ["match lock { Free => b' = true Held { n: 0 } => b' = true Held { n: 1 } => b' = false }", ''],
    ["match lock { Free => b' = true Held { n: 0 } => b' = true Held { c: Red } => b' = false }", 'PL1501'],
    ["match lock { Held => b' = true Held { n: 0 } => b' = true _ => b' = false }", 'PL1503'],
    ["match lock { Held { n: 7 } => b' = true _ => b' = false }", 'PL1503'],
    ["match lock { Free => b' = true other => lock' = other }", ''],
    ["match lock { Free => b' = true Hled => b' = false }", 'PL1504'],
    ["match b { true => n' = 1 false => n' = 0 }", ''],
    ['emit e(1) require b else reject "no"', ''],
    ['if b { n\' = 1 } require b else reject "no" b\' = b', 'PL2101'],
    ['for i in 0..1 { require b else reject "no" m\' = m with [i] = 0 }', 'PL2101'],
    ["for i in 0..1 { n' = i }", 'PL2102'],
    ["for i in 0..0 { n' = i }", ''],
    ["m' = m with [0] = 1 m' = m with [0] = 2", ''],
    ["m' = m with [0] = 1 m' = [0, 0, 0]", 'PL2102'],
    ['if b { reject "no" } n\' = 1', ''],
    ['require b else reject "no"', 'PL2201'],
    ["for i in 1..k { m' = m with [i] = 0 }", 'PL2201'],
    ["for i in 0..k { m' = m with [i] = 0 }", ''],
    ['for i in 0..2 { after 1s -> Go(i, 0.5) as t[i] }', ''],
    ['for i in 0..2 { after 1s -> Go(i, 0.5) as t[i / 2] }', 'PL2301'],
    ['after 1s -> Go(0, 1) as t[k] after 1s -> Go(0, 1) as t[k]', 'PL2301'],
    ['emit e()', 'PL1201'],
    ['emit e(y: 1)', 'PL1001'],
    ['decide e(1)', 'PL1201'],
    ['send self <- Go(k: 1, c: 0)', ''],
    ['send n <- Go(k: 1, c: 0)', 'PL1201'],
    ['reject "poisoned"', 'PL1207'],
    ["b' = post.b", 'PL1001'],
  ])('%s → %s', (body, expected) => expect(codes(handler(body))).toBe(expected));

  it.each([
    ['emit burn(d)', 'PL1301'],
    ['emit e(d)', ''],
    ['let x = d + 1 emit burn(x)', 'PL1301'],
    ["n' = d emit burn(n)", 'PL1301'],
    ["lock' = Held { n: d, c: Red } match lock { Held { n: x } => emit burn(x) _ => emit e(0) }", 'PL1301'],
    ["box' = { n: 1, on: d > 0 } emit burn(box.n)", ''],
    ['if d > 0 { emit burn(1) } else { emit burn(2) }', ''],
  ])('with a disclosed parameter, %s → %s', (body, expected) =>
    expect(codes(handler(body, 'd: int check 0..1 disclosed'))).toBe(expected),
  );
});

describe('in a machine', () => {
  it.each([
    ['guard all when action == Go && k > 1 reject "no"', ''],
    ['guard all when k > 1 && action == Go reject "no"', 'PL1001'],
    ['guard all when action == Go || k > 1 reject "no"', 'PL1001'],
    ['step property p: b && action == Go implies emits(e, x: k)', ''],
    ['invariant p: action == Go', 'PL1001'],
    ['invariant 2nd-rule-30s: true invariant 2nd-rule-30s: true', 'PL1002'],
    ['path property p: count("e") < 2 && before("e", "burn") per x', ''],
    ['path property p: count("e") < 2 per y', 'PL1001'],
    ['path property p: count("nope") < 2', 'PL1001'],
    ['path property p: count("e") < 2 || before("e", "e")', 'PL1701'],
    ['liveness p: forall c in Colour: eventually c == Red under fair { Go(*) | Go, }', ''],
    ['liveness p: eventually b under fair { Stop }', 'PL1001'],
    ["on Go { b' = b }", 'PL1002'],
    ["action Two(x: bool, y: bool) on Two(y, x) { b' = x }", 'PL1201'],
    ['action Say(text: string)', 'PL1101'],
    ['action Wide(x: 0..3 check 0..4)', 'PL1201'],
    ['effect bare() { labels { } }', 'PL6301'],
    ['effect f() { labels { exce } }', 'PL1001'],
  ])('%s → %s', (text, expected) => expect(codes(item(text))).toBe(expected));

  it.each([
    [
      'envelope body audience Secret for who freshness 1h budget day-cap cost x uses bank { pay } once per x, who, class none',
      '',
    ],
    ['envelope who', 'PL1201'],
    ['audience Top', 'PL1001'],
    ['budget week-cap cost 1', 'PL1001'],
    ['budget day-cap cost who', 'PL1201'],
    ['uses bank { refund }', 'PL1001'],
    ['once per y', 'PL1001'],
    ['class none class none', 'PL1002'],
    ['retry { attempts 0 }', 'PL1201'],
    ['timeout 1s', 'PL0001'],
    ['ok(r) -> Go(r.anything) failed -> Go(k: x) exhausted -> Go(2)', ''],
    ['ok -> Go(3)', 'PL1201'],
    ['idempotent header "a\\r\\nb" window 1h', 'PL1201'],
  ])('an effect with %s → %s', (clauses, expected) => expect(codes(effect(clauses))).toBe(expected));

  it.each([
    ['a: bool = true internal: bool = false derived check: 0..1 check 0..1 strict: bool = true', 'PL0001'],
    ['a: bool = true internal: bool = false derived is: map<Colour, bool>= { Red: true, Green: false }', ''],
    ['a: 0..9 check 1..2 = 0', 'PL1201'],
    ['a: Lock check { Free } = Held { n: 0, c: Red }', 'PL1201'],
    ['a: bool = true, c: bool = a', 'PL1001'],
    ['a: Conf = 0.5', 'PL1205'],
    ['a: Order check { none } = none', 'PL1206'],
    ['a: map<bool, bool> = [true, true]', 'PL1201'],
    ['a: 3..1 = 2', 'PL1201'],
  ])('the state %s → %s', (state, expected) => expect(codes(machine('', state))).toBe(expected));

  it('a type that contains itself has no finite domain', () => {
    expect(codes(machine('', '', 'type List = Nil | Cons { rest: List }'))).toBe('PL1101');
  });
});

describe('what is not built', () => {
  const decl = (text) => machine('', STATE, `${DECLS}\n${text}\n`);
  const inPolicy = (text) => `module t policy p { scope "t" ${text} }`;
  it.each([
    ['spawn', handler("let child = spawn M() b' = b")],
    ['signal', handler('signal parent Done()')],
    ['adjudicate', item('adjudicate claim by Staff { }')],
    ['compose invariant', decl('compose invariant total: true')],
    ['channel', decl('channel jobs: fifo<Box>')],
    ['source', decl('source mail { trusted }')],
    ['route', decl('route POST "/x" -> M.Go')],
    ['workflow', decl('workflow W { step a }')],
    ['fifo', decl('configuration c { m: M bounds { transit 1 fifo } }')],
    ['instances', decl('configuration c { instances { m: M } }')],
    ['Items', item('action Pick(all: Items)')],
    ['Items', item('action Pick(all: Items<Box>)')],
    ['cites', effect('cites body')],
    ['one', item('decision d() -> one of { Red } { }')],
    ['var', inPolicy('var spent: int = 0')],
    ['recalled', handler("b' = recalled(o)")],
    ['decision("…")', inPolicy('never n "x": allow when decision("d").conf < 0.5')],
    ['channel', machine('', 'channel: bool = true', 'channel c { source: 1 }')],
    ['policy', inPolicy('')],
  ])('%s is named, and is no syntax error', (subject, text) => {
    const { ok, problems } = analyze(text);
    expect([ok, ...new Set(problems.map(({ code }) => code))]).toEqual([false, 'PL0901']);
    expect(problems.map((problem) => problem.subject)).toContain(subject);
  });

  it('its words stay ordinary names', () => {
    expect(codes(machine("action spawn(one: bool) on spawn { source' = one }", 'source: bool = false'))).toBe('');
  });
});

describe('errors', () => {
  it('come several at a time, with the likely name', () => {
    const { problems } = analyze(handler("lokc' = Free door' = Shot n' = true"));
    expect(problems.map(({ hint }) => hint)).toEqual([
      'did you mean `lock`?',
      'did you mean `Shut`?',
      expect.any(String),
    ]);
  });

  it('of syntax come several at a time too', () => {
    const problems = hinted(item("\naction A() on A {\n b = true\n requier b\n n' = 1\n}\ninvarant x: b\n"));
    expect(problems.map(({ hint }) => hint)).toEqual([
      expect.stringContaining("b' = "),
      'did you mean `require`?',
      'did you mean `invariant`?',
    ]);
  });

  it.each([
    [handler('require b and b else reject "no"'), '`&&`'],
    [handler('require n = 1 else reject "no"'), '`==`'],
    [handler("m' = m with [0] = 1 with [1] = 1"), 'a statement for each entry'],
    [handler("if b n' = 1"), 'braces'],
    [handler("match n { 0 => n' = 1 }"), 'with `if`'],
    [item('invariant p: b => b'), '`implies`'],
    [item('invariant p: sum i in 0..2: m[i] <= 3'), 'parentheses'],
    [item('action source'), 'write `()`'],
    [item('action A(x: bool) on A(x: bool) { }'), 'only the names'],
    [effect('retry { attempts 3 timeout 1s }'), 'commas'],
    [effect('failed -> Go(x + 1)'), 'calculate in the handler'],
  ])('of habit name their fix (%#)', (text, fix) => {
    expect(hinted(text)).toMatchObject([{ hint: expect.stringContaining(fix) }]);
  });

  it.each(['reject “no”', 'reject "no”', 'b’ = true', 'reject ‘no’'])('name the curly quotes in %s', (body) => {
    expect(analyze(handler(`${body}\n`)).problems).toMatchObject([
      { code: 'PL0001', message: expect.stringContaining('curly quote') },
    ]);
  });
});

describe('past a limit', () => {
  const doubling = Array.from({ length: 60 }, (_, at) => `type T${at + 1} = { a: T${at}, b: T${at} }`).join(' ');
  it.each([
    ['parentheses', handler(`b' = ${'('.repeat(50_000)}b${')'.repeat(50_000)}`)],
    ['a chain of operators', handler(`b' = b${' && b'.repeat(50_000)}`)],
    ['negations', handler(`b' = ${'!'.repeat(50_000)}b`)],
    ['members', handler(`b' = box${'.n'.repeat(50_000)}`)],
    ['blocks', handler(`${'if b { '.repeat(20_000)}${'}'.repeat(20_000)}`)],
    ['else if', handler(`${"if b { n' = 1 } else ".repeat(20_000)}{ n' = 0 }`)],
    ['map types', item(`action A(x: ${'map<0..0, '.repeat(20_000)}bool${'>'.repeat(20_000)})`)],
    ['a huge map', item('action A(x: map<0..999999999, bool>)')],
    ['types that double', machine('', '', `type T0 = { a: bool } ${doubling}`)],
    [
      'lets that double',
      handler(
        `let x0 = b ${Array.from({ length: 60 }, (_, at) => `let x${at + 1} = [x${at}, x${at}]`).join(' ')} b' = b`,
      ),
    ],
    ['a long loop', handler('for i in 0..999999999999 { }')],
    ['nested quantifiers', item('invariant p: forall i in 0..9999: forall j in 0..9999: i != j')],
    ['offers', item('action A(x: 0..9999, y: 0..9999)')],
    ['offers of a map', item('action A(x: map<0..9999, 0..9>)')],
    ['work in a state', item("action A(x: 0..99999) on A { b' = forall i in 0..99999: i != x }")],
  ])('%s is PL0902', (_, text) => expect(codes(text)).toBe('PL0902'));
});
