import type { Habits } from './habit.ts';

const FUNCTION = [/▸(fn|fun|func|function) /, 'a function is `def name(n: 0..9): bool = …`.'] as const;

export const ITEM_HABITS: readonly Habits[] = [
  {
    message: /^expected a declaration/,
    habits: [
      FUNCTION,
      [/▸(import|include|from) /, 'write `use name` for another module.'],
      [
        /▸(state|action|on|effect|invariant|reachable|liveness|terminal) /,
        '`$1` belongs to a machine. Move it inside one.',
      ],
      [/^ module (\S+ \. )*\S+ ▸- /, "a module's name has no `-`. Write `_` or `.` there."],
      [/^ module (\S+ \. )*\S+ ▸\{ /, 'a module is the whole file, and has no braces.'],
    ],
  },
  {
    message: /^expected (`state`|an action, a handler)/,
    habits: [
      [/▸(const|quantity|use|enum|type|opaque|claims) [^:]/, '`$1` belongs to the module. Move it out of the machine.'],
    ],
  },
  {
    message: /^expected `state`/,
    habits: [],
    otherwise: 'a machine starts with its fields: `state { phase: Phase = Idle }`.',
  },
  {
    message: /^expected an action, a handler/,
    habits: [
      FUNCTION,
      [/▸[-=]> /, 'write `implies`.'],
      [
        /▸(property|assert|always) /,
        'a property starts with its kind, such as `invariant`, `step property` or `liveness`.',
      ],
      [/▸(init|initial|constructor) /, 'each field says how it starts, in `state`.'],
      [/ action (\S+) \( [^()]*\) ▸\{ /, 'an `action` is only declared. What it does goes in `on $1 { … }`.'],
      [/▸fair /, 'write `under fair { … }`.'],
      [/ (all|any|every|some) ▸\S+ in /, 'the quantifiers are `forall` and `exists`.'],
      [/▸, /, 'the items of a machine have no commas, and each starts with its own keyword.'],
    ],
  },
  {
    message: /^expected `:`/,
    habits: [
      [
        / (invariant|reachable|liveness|property|never) (\S+ - )*\S+ ▸/,
        'a property has a name, then a colon: `$1 its-name: …`.',
      ],
      [/ by (\S+) ▸/, 'name the caller too: `by caller: $1`.'],
    ],
  },
  {
    message: /^expected `\{`/,
    habits: [
      [
        / on \S+ (\( [^()]*\) )?▸(when|if|where) /,
        'a condition goes inside, as `require CONDITION else reject "reason"`.',
      ],
      [/ on \S+ ▸[,|] /, 'each action has a handler of its own.'],
      [/ under fair ▸(\S+) /, 'the actions go in braces: `under fair { $1 }`.'],
      [/ effect \S+ \( [^()]*\) ▸/, 'an effect says what it touches, as in `{ labels { write:store } }`.'],
    ],
  },
  {
    message: /^expected `emit`/,
    habits: [],
    otherwise: '`never` is about effects. For a state that must not be reached, write `invariant name: !(…)`.',
  },
  {
    message: /^expected .+, found `:`/,
    habits: [
      [/ (terminal|kind|class|labels|targets|timeout|version|state|transit|scope) ▸: /, 'no colon follows `$1`.'],
    ],
  },
];
