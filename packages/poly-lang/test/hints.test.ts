import { describe, expect, it } from 'vitest';
import { HABITS, withHints } from '../src/hints/index.ts';
import { analyze } from '../src/index.ts';

/** One line of each kind, for a mistake to take the place of. */
const SOUND = {
  module: 'module library',
  declaration: 'opaque Title',
  opening: '',
  field: 'extra: bool = false,',
  item: 'invariant few: n <= 2',
  condition: 'phase == Shelf',
  statement: "phase' = Out",
};

type Slot = keyof typeof SOUND;

function hintsOf(mistakes: Partial<Record<Slot, string>>): (string | undefined)[] {
  const { module, declaration, opening, field, item, condition, statement } = { ...SOUND, ...mistakes };
  const text = `${module}
    ${declaration}
    enum Phase { Shelf, Out }
    machine Book {
      ${opening}
      state { phase: Phase = Shelf, n: 0..2 = 0, held: map<0..1, bool> = [false, false], ${field} }
      action Borrow(days: 1..3)
      action Return()
      effect notify(days: 1..3) { labels { write:store } }
      on Borrow(days) {
        require ${condition} else reject "taken"
        ${statement}
      }
      ${item}
    }`;
  return withHints(text, analyze(text).problems).map(({ hint }) => hint);
}

const MISTAKES: Partial<Record<Slot, readonly (readonly [mistake: string, hint: string])[]>> = {
  module: [
    ['module my-library', 'has no `-`'],
    ['module library {}', 'has no braces'],
  ],
  declaration: [
    ['enum Size { Small Large }', 'commas'],
    ['enum Size = Small | Large', '`enum Size { A, B }`'],
    ['type Count = 0..3', 'no second name'],
    ['struct Loan { late: bool }', '`type Name = { f: T, … }`'],
    ['type Loan { late: bool }', '`type Name = { f: T, … }`'],
    ['type Loan = { days: list<int> }', 'the only collection'],
    ['quantity Cents: 0..99', '`quantity Cents 0..100000`'],
    ['type Loan = { late, due }', '`late: 0..9`'],
    ['configuration c { a = Book }', '`desk: Desk`'],
    ['configuration c { a: Book transit 2 }', '`bounds { transit 4 }`'],
    ['configuration c { a: Book bounds { transit: 2 } }', 'no colon follows `transit`'],
    ['configuration c { a: Book inputs { a.Return() } }', 'no brackets'],
    ['policy p { scope "library" rule small { } }', '`obligation name'],
    ['import other', '`use name`'],
    ['function f(): bool = true', '`def name('],
    ['invariant few: true', '`invariant` belongs to a machine'],
  ],
  opening: [
    ['action Lose()', 'starts with its fields'],
    ['const N = 2', '`const` belongs to the module'],
  ],
  field: [
    ['x: number = 0', 'a range'],
    ['x: boolean = false', '`bool`'],
    ['x: float = 0', 'only integers'],
    ['x = 0', '`x: 0..9`'],
    ['x: 0..9 = 0 check 0..1', 'before the initial value'],
    ['x: 0..2,', 'how it starts'],
    ['x: Set<Phase> = {}', 'the only collection'],
    ['x: bool[] = []', 'the only collection'],
    ['x: [bool] = []', 'the only collection'],
    ['x: Phase? = none', 'declare a union'],
    ['x: map<Phase, bool> = {}', 'nothing is empty'],
    ['x: map<Phase, bool> = false', '`[for k in KEYS: false]`'],
    ['x: 0..=2 = 0', '`0..9`'],
    ['x: [0..2] = 0', '`0..9`'],
    ['var x: 0..2 = 0', 'leave out `var`'],
    ['x: "a" | "b" = "a"', '`enum`'],
    ['x: { a: bool } = { a: true }', 'Use its name here'],
  ],
  condition: [
    ['n > 0 and n < 2', '`&&`'],
    ['n > 0 or held[0]', '`||`'],
    ['held[0] | held[1]', '`||`'],
    ['not held[0]', '`!`'],
    ['n = 1', '`==` to compare'],
    ['n !== 1', '`!=`'],
    ['n <> 1', '`!=`'],
    ['n', 'only a `bool`'],
    ['phase == Phase::Out', '`Phase.Idle`'],
    ['phase == "Out"', 'without quotes'],
    ['phase == Shelf || Out', '`phase in { Shelf, Out }`'],
    ['phase in [Shelf, Out]', 'braces'],
    ['phase not in { Out }', '`!(x in { … })`'],
    ['days in 1..2', '`x >= 1 && x <= 2`'],
    ['days < 1_000', 'nothing between'],
    ['this.n > 0', 'bare name: `n`'],
    ['caller.id != none', '`on Approve by caller: Staff`'],
    ['n != null', '`none`'],
    ['now() > 0', 'no clock'],
    ['random() > 0', 'deterministic'],
    ['held.length > 0', '`count k in KEYS: held[k]`'],
    ['forall(i in 0..1): held[i]', '`forall i in …: e`'],
    ['old(n) > 0', '`pre.f`'],
    ['held.first', '`m[key]`'],
    ['forall i in held: i', 'run over its keys'],
    ['exists i in 0..1 { held[i] }', '`exists i in …: e`'],
  ],
  statement: [
    ['n = 1', "`n' = …`"],
    ['größe := 1', "`größe' = …`"],
    ["n' == 1", "`n' = …`"],
    ['n -= 1', "`n' = n - …`"],
    ["n' += 1", "`n' = n + …`"],
    ['n++', "`n' = n + 1`"],
    ['self.n = 1', "with a prime: `n' = …`"],
    ['loan.late = true', "`loan' = { ...loan, late: … }`"],
    ["loan'.late = true", "`loan' = { ...loan, late: … }`"],
    ['held[0] = true', "`held' = held with [key] = value`"],
    ["held'[0] = true", "`held' = held with [key] = value`"],
    ["held' = held with [0] = true with [1] = true", 'a statement for each entry'],
    ["phase' = Out, n' = 0", 'a statement of its own'],
    ["phase' = Out && n' = 0", 'a statement of its own'],
    ["n' = if days > 1 { 1 } else { 0 }", '`condition ? a : b`'],
    ["n' = if (days > 1) { 1 } else { 0 }", '`condition ? a : b`'],
    ["n' = match phase { Shelf => 1, _ => 0 }", '`match` is a statement'],
    ['var x = 1', '`let`'],
    ['const x = 1', '`let`'],
    ['let x: int = 1', '`let x = …`'],
    ['return', 'runs to its end'],
    ["while n < 2 { n' = 1 }", 'the only loop'],
    ["for i in held { n' = 1 }", 'runs over a range'],
    ["if n > 1 { n' = 0 } elif n > 0 { n' = 1 }", '`else if`'],
    ["switch phase { case Out: n' = 0 }", '`match x'],
    ["match phase { _ -> n' = 0 }", '`Pattern => statement`'],
    ["match phase { Shelf | Out => n' = 0 }", 'one pattern'],
    ['assert n > 0', '`require CONDITION'],
    ['require(n > 0, "empty")', '`require CONDITION'],
    ['require n > 0 else "empty"', '`require CONDITION'],
    ['reject("taken")', 'no brackets'],
    ['notify(days: days)', '`emit notify(…)`'],
    ['emit notify(days = days)', '`days: …`'],
    ['after 30s -> Return()', 'a timer has a name'],
    ['let x = 1 x = 2', 'never changes'],
    ['-- a note', '`//`'],
    ['send self.Return()', '`send peer <- Action()`'],
    ['self <- Return()', '`send peer <- Action()`'],
    ["n' = Late(2)", '`Late { field: … }`'],
    ['let x = Late { 2 }', 'each field is named'],
    ['let x = { days = 2 }', 'each field is named'],
    ['let x = loan with { days: 2 }', '`{ ...loan, days: … }`'],
    ["match phase { Out(d) => n' = 0 }", '`Out { field: x }`'],
    ["match phase { Out { d } => n' = 0 }", 'each field is named'],
    ['goto done', 'write a field'],
  ],
  item: [
    ['invariant n <= 2', '`invariant its-name: …`'],
    ['invariant at-most-two { n <= 2 }', '`invariant its-name: …`'],
    ['invariant few: always n <= 2', 'leave out `always`'],
    ['invariant few: held[0] => held[1]', '`implies`'],
    ['invariant few: n == 0 ==> held[1]', '`implies`'],
    ['invariant few: days <= 2', 'a parameter of `Borrow`'],
    ['property few: n <= 2', 'starts with its kind'],
    ['never out: phase == Out', '`invariant name: !(…)`'],
    ['liveness back: phase == Out ~> phase == Shelf', '`leads to`'],
    ['liveness back: eventually n == 0 under fair Return', '`under fair { Return }`'],
    ['terminal: phase == Out', 'no colon follows `terminal`'],
    ['enum Size { Small }', '`enum` belongs to the module'],
    ['fn f(): bool = true', '`def name('],
    ["init { n' = 0 }", 'in `state`'],
    ["action Lose() { n' = 0 }", '`on Lose { … }`'],
    ['action Lose(), Find()', 'no commas'],
    ['action Renew(days)', '`days: 0..9`'],
    ['action Renew(days: 1..3 = 1)', 'no default'],
    ["on Return when n > 0 { n' = 0 }", 'a condition goes inside'],
    ["on Return by Member { n' = 0 }", '`by caller: Member`'],
    ["on Return, Borrow { n' = 0 }", 'a handler of its own'],
    ['invariant few: all i in 0..1: held[i]', '`forall` and `exists`'],
    ['liveness back: eventually n == 0 fair { Return }', '`under fair { … }`'],
    ['effect remind() { on ok -> Return() }', '`ok -> Action()`'],
    ['effect remind() { idempotent }', '`idempotent header'],
    ['effect remind() { labels { "exec" } }', 'no quotes'],
    ['effect remind() { targets { "https://example.com" } }', '`targets { egress:'],
    ['effect remind()', 'says what it touches'],
    ['effect remind() { labels { exec }, class none }', 'no commas'],
    ['effect remind() { retry 3 }', '`retry { attempts 3 }`'],
  ],
};

const CASES = Object.entries(MISTAKES).flatMap(([slot, rows]) => rows.map((row) => [slot, ...row] as const));

describe('a habit from another language', () => {
  it('is the only mistake in each case', () => {
    expect(hintsOf({})).toEqual([]);
  });

  it.each(CASES)('as the %s, `%s` is told %s', (slot, mistake, hint) => {
    expect(hintsOf({ [slot]: mistake })[0]).toContain(hint);
  });

  it('has a case here for each of its hints', () => {
    const given = CASES.map(([slot, mistake]) => hintsOf({ [slot]: mistake })[0] ?? '');
    const all = HABITS.flatMap(({ habits, otherwise }) => [...habits.map(([, hint]) => hint), otherwise ?? '']);
    const isGiven = (hint: string): boolean =>
      given.some((each) => hint.split(/\$\d/).every((part) => each.includes(part)));
    expect(all.filter((hint) => !isGiven(hint))).toEqual([]);
  });

  it.each([
    ['type Count = int', 'x: Count = 0'],
    ['type Name = string', 'x: Name = "a"'],
  ])('is told that `%s` names no type again', (declaration, field) => {
    expect(hintsOf({ declaration, field })[0]).toContain('a union with one constructor');
  });

  it('is told that a record is written without its type', () => {
    const mistake = { declaration: 'type Loan = { late: bool }', field: 'loan: Loan = Loan { late: false }' };
    expect(hintsOf(mistake)).toEqual([expect.stringContaining('without its type')]);
  });

  it('leaves a likely slip, and a missing brace, to the parser', () => {
    expect(hintsOf({ statement: 'requre n > 0 else reject "empty"' })).toEqual(['did you mean `require`?']);
    expect(hintsOf({ statement: 'requre (n > 0) else reject "empty"' })).toEqual(['did you mean `require`?']);
    expect(hintsOf({ item: 'def Full(): bool = true invariant few: Ful()' })).toEqual(['did you mean `Full`?']);
    expect(hintsOf({ item: 'enum Size { Small' })[0]).toContain('braces');
  });
});
