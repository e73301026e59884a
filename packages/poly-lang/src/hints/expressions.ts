import type { Habits } from './habit.ts';

const FILL_MAP = 'a map has a value for every key, as in `[for k in KEYS: false]`.';

export const EXPRESSION_HABITS: readonly Habits[] = [
  {
    message: /^expected .+, found |is not part of the language$/,
    habits: [
      [/▸and /, 'write `&&` for "and".'],
      [/▸or /, 'write `||` for "or".'],
      [/▸not in /, 'write `!(x in { … })`.'],
      [/ not ▸|▸not /, 'write `!` for "not".'],
      [/ ([=!]=) ▸= /, 'write `$1`.'],
      [/ < ▸> /, 'write `!=`.'],
      [/▸== > /, 'write `implies`.'],
      [/▸~ > /, 'write `leads to`.'],
      [/▸: : /, 'a dot joins the names, as in `Phase.Idle`.'],
      [/[=:(] if (\( .* \) )?▸/, '`if` is a statement. To choose a value, write `condition ? a : b`.'],
      [/= match ▸/, '`match` is a statement. Write the field in each arm, or choose with `x is A ? a : b`.'],
      [/: always ▸/, 'leave out `always`: an `invariant` is judged in every state.'],
      [/ (forall|exists) \( (\S+) in ▸/, 'a quantifier has no brackets: `$1 $2 in …: e`.'],
      [/▸\d+_\d/, 'write the digits with nothing between them.'],
      [/ in ▸\[ /, 'the values go in braces: `x in { a, b }`.'],
      [/ in ▸(-?\d+) \.\. (\S+) /, 'compare with each end: `x >= $1 && x <= $2`.'],
      [/ (forall|exists|count|sum) (\S+) in [^:{]*▸[{,|] /, 'a colon comes before the body: `$1 $2 in …: e`.'],
      [/= \{ ▸\} /, `nothing is empty: a record has every field, and ${FILL_MAP}`],
    ],
  },
  {
    message: /^expected (`else reject`|`\{`|a statement|an action, a handler)/,
    habits: [[/▸\| /, 'write `||` for "or".']],
  },
  {
    message: /^expected `,` or `\)`/,
    habits: [[/ [(,] ([^\s.]+) ▸= /, 'an argument is named with a colon: `$1: …`.']],
  },
  {
    message: /^expected `:`,/,
    habits: [[/(?<! type \S+) = (\S+ )?\{ [^{}]*▸|▸\} => /, 'each field is named, as in `{ count: 1 }`.']],
  },
  {
    message: /^there is no name/,
    habits: [
      [
        /▸(null|nil|undefined|None) /,
        'an identity may be `none`. For any other type, declare a union with a case for it.',
      ],
      [/▸this \. (\S+) /, 'a field is read by its bare name: `$1`.'],
      [/▸(caller|user|sender) \. /, 'a handler names its caller and their `claims`, as in `on Approve by $1: Staff`.'],
    ],
  },
  {
    message: /^there is no (name|function)/,
    habits: [
      [/▸(now|today|Date) /, 'a step reads no clock. Arm a timer with `after`, or take the time as a parameter.'],
      [/▸(old|prev|next) \( /, 'a step property reads `pre.f` and `post.f`.'],
      [/▸(random|rand) /, 'a step is deterministic. Take the value as a parameter, and the check tries each.'],
    ],
  },
  {
    message: /^there is no function/,
    unlessMisspelt: true,
    habits: [[/▸(\p{Lu}\S*) \( /u, 'if `$1` is a constructor, its payload goes in braces: `$1 { field: … }`.']],
  },
  {
    message: /^expected a record, found `map/,
    habits: [[/▸(\S+) \. (length|size|count) /, "a map's size is fixed. Count entries with `count k in KEYS: $1[k]`."]],
    otherwise: 'an entry of a map is read with brackets: `m[key]`.',
  },
  { message: /^expected `map<.*`, found (`bool`|an integer)/, habits: [[/▸/, FILL_MAP]] },
  {
    message: /^expected `bool`, found/,
    habits: [[/ (\S+) == (\S+) \|\| ▸(\S+) /, 'each side of `||` is a whole condition: write `$1 in { $2, $3 }`.']],
    otherwise: 'only a `bool` is true or false. Compare this with something.',
  },
  {
    message: /^expected `[A-Z][^`]*`, found `string`/,
    habits: [[/▸"" /, 'a string is not of that type. A constructor is written without quotes.']],
  },
];
