import type { Habits } from './habit.ts';

const REQUIRE = 'write `require CONDITION else reject "reason"`.';
const ONE_ENTRY = "write one entry as `$1' = $1 with [key] = value`.";
const PRIME = "a write needs a prime: `$1' = …`.";
const ONE_FIELD = "a write sets a whole field: `$1' = { ...$1, $2: … }`.";
const SEND = 'write `send peer <- Action()`, where `peer` is a `Ref`.';
const LET = 'name a value with `let`. It never changes; what changes is a field of the state.';

export const STATEMENT_HABITS: readonly Habits[] = [
  {
    message: /^expected a statement/,
    habits: [
      [/ (\S+) ▸with \{ (\S+) /, 'a changed copy of a record is `{ ...$1, $2: … }`.'],
      [/▸with /, "`with` follows a field's name and sets one entry. Write a statement for each entry."],
      [/▸(const|val) \S+ [=:] /, LET],
      [/ let (\S+) = .*▸\1 = /, 'a `let` never changes. Give the new value a name of its own.'],
      [/▸- - /, 'a comment starts with `//`.'],
      [/▸\S+ < - /, SEND],
      [/ && \S+ ' ▸= |▸, \S+ ' /, 'each write is a statement of its own, with nothing between them.'],
      [/▸([^\s,]+) (: )?= /, PRIME],
      [/▸(\S+) ([-+*/]) = /, "write `$1' = $1 $2 …`."],
      [/▸(\S+) ([-+]) \2 /, "write `$1' = $1 $2 1`."],
      [/▸(?:this|self|state) \. (\S+) /, "a field is written by its bare name, with a prime: `$1' = …`."],
      [/▸(\S+) \. (\S+) (' )?= /, ONE_FIELD],
      [
        /▸(return|break|continue) /,
        'a handler runs to its end. Put the rest in an `else`, or refuse with `reject "reason"`.',
      ],
      [/▸(while|loop) /, 'the only loop is `for i in 0..n { … }`. Whatever else repeats takes a step each time.'],
      [/▸(elif|elsif|elseif) /, 'write `else if`.'],
      [/▸(switch|case) /, 'write `match x { A => …, B => … }`.'],
      [/▸(assert|ensure|throw|raise) /, REQUIRE],
      [/▸(\S+) \[ /, ONE_ENTRY],
      [/▸([\p{L}_]\S*) \( (\)|\S+ :) /u, 'a call is not a statement. If `$1` is an effect, write `emit $1(…)`.'],
    ],
    otherwise:
      "write a field, as in `f' = …`, or start with `require`, `reject`, `let`, `if`, `match`, `for` or `emit`.",
  },
  { message: /^`var` belongs/, habits: [[/▸var \S+ [=:] /, LET]] },
  {
    message: /^expected `=`,/,
    habits: [
      [/ (\S+) ' ▸([-+*/]) = /, "write `$1' = $1 $2 …`."],
      [/ (\S+) ' ▸\[ /, ONE_ENTRY],
      [/ (\S+) ' ▸\. (\S+) /, ONE_FIELD],
      [/ (\S+) ' ▸/, "a write is `$1' = …`."],
      [/ let (\S+) ▸: /, 'a `let` takes the type of its value: write `let $1 = …`.'],
    ],
  },
  { message: /^expected (`else reject`|`\{`|an action, a handler)/, habits: [[/▸= /, 'write `==` to compare.']] },
  { message: /^expected `<-`/, habits: [], otherwise: SEND },
  { message: /^expected `reject`/, habits: [[/ else ▸/, REQUIRE]] },
  { message: /^expected `\)`/, habits: [[/ require \( .*▸, /, REQUIRE]] },
  {
    message: /^expected a string/,
    habits: [[/ reject ▸/, 'a reason is a string with no brackets: `reject "too-late"`.']],
  },
  {
    message: /^expected `=>`/,
    habits: [
      [/ (\S+) ▸\( /, 'a payload is matched by name: `$1 { field: x }`.'],
      [/▸[|,] /, 'an arm has one pattern. Write an arm for each, or test with `if x is A | B`.'],
    ],
    otherwise: 'an arm is `Pattern => statement`, or `Pattern => { … }`.',
  },
  {
    message: /^there is no constant/,
    habits: [
      [
        / for \S+ in ▸\S+ \{ /,
        '`for` runs over a range, as in `for i in 0..3`. To fill a map, write `[for k in KEYS: e]`.',
      ],
    ],
  },
  {
    message: /^expected `as`/,
    habits: [],
    otherwise: 'a timer has a name, by which it is cancelled: `after 30s -> Expire() as expiry`.',
  },
];
