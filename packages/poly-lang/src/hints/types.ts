import type { Habits } from './habit.ts';

const COLLECTION = 'the only collection is `map<KEYS, T>`, keyed by an enum or `0..n`. A set is `map<KEYS, bool>`.';
const OPTIONAL = 'declare a union, as in `type Maybe = Nothing | Just { value: T }`. An identity may always be `none`.';
const RANGE = 'a range is `0..9`, with both ends included.';
const RECORD = 'a record is declared as `type Name = { f: T, … }`.';

export const TYPE_HABITS: readonly Habits[] = [
  {
    message: /^expected (`=` and the initial value|`,` or `[)}]`|a name)/,
    habits: [
      [/ (Option|Optional|Maybe) ▸< | : \S+ ▸\? /, OPTIONAL],
      [/ : \S+ ▸(<|\[ \]) /, COLLECTION],
    ],
  },
  {
    message: /^expected `=` and the initial value/,
    habits: [],
    otherwise: 'each field says how it starts, as in `count: 0..9 = 0`.',
  },
  {
    message: /^expected (`\.\.`|a whole number)/,
    habits: [
      [/▸\.\.\. | \.\. ▸[=<] /, RANGE],
      [/ quantity (\S+) ▸[:=] /, 'write `quantity $1 0..100000`.'],
    ],
  },
  {
    message: /^expected a type/,
    habits: [
      [/▸\[ \S+ (\.\.|,) /, RANGE],
      [/▸\[ /, COLLECTION],
      [/▸"" /, 'declare an `enum`, or write `string check { "a", "b" }`.'],
      [/▸\{ /, `${RECORD} Use its name here.`],
    ],
  },
  {
    message: /^there is no type/,
    habits: [
      [
        / in ▸\S+ : /,
        'a quantifier runs over an enum or a range. For a map, run over its keys: `forall i in 0..3: m[i]`.',
      ],
      [/▸(number|integer|nat|natural|long|u?int\d+|[iu]\d+) /i, 'write a range, such as `0..9`.'],
      [
        /▸(float|double|decimal|real) /i,
        'there are only integers. Count in the smallest unit: `quantity Cents 0..100000`.',
      ],
      [/▸boolean /i, 'write `bool`.'],
    ],
  },
  {
    message: /^expected `:`/,
    habits: [
      [/ check ▸/, '`check` comes before the initial value: `n: 0..99 check 0..3 = 0`.'],
      [/ (var|let|const|mut) ▸(\S+) [:=] /, 'leave out `$1`: a field is `$2: TYPE = …`.'],
      [/ [{,(] (\S+) ▸[=,)] /, 'say what `$1` holds, as in `$1: 0..9`.'],
    ],
  },
  { message: /^expected `,` or `\)`/, habits: [[/▸= /, 'a parameter has no default. Every caller gives a value.']] },
  {
    message: /^expected (`=`|`\{`|a declaration)/,
    habits: [
      [/ type \S+ ▸\{ |▸(struct|record|interface) /, RECORD],
      [/ enum (\S+) ▸= /, 'write `enum $1 { A, B }`.'],
    ],
  },
  {
    message: /^expected a constructor or/,
    habits: [
      [
        / type (\S+) = ▸[-\d]/,
        'a type has no second name. Write the range where it is used, with a `const` for its end.',
      ],
    ],
  },
  { message: /^expected `,` or `\}`/, habits: [[/ enum \S+ \{ [^{}]*▸[\p{L}|]/u, 'commas part the constructors.']] },
];
