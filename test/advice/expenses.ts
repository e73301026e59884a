// A hand-written program, and a rule of each kind from a log whose names are not the program's.
import { ruleId } from '@poly-lang/mine/rule-id';
import { sentenceOf } from '@poly-lang/mine/shared';

export const STRICT = `module expenses

quantity Cents 0..1000000
claims Who { id: Principal }
enum Phase { New, Asked, Approved, Refused, Paid, Closed }
enum Risk { Low, High }

machine Claim {
  state { phase: Phase = New, asker: Principal = none, flip: bool = (false) /* } */ }
  terminal (phase == Closed)
  action Ask(cents: Cents)
  action Amend()
  action Approve()
  action Refuse()
  action Pay()
  action Close()
  effect note(sum: Cents) { labels { write:store } }
  effect book() { labels { write:store } }
  effect pay() { labels { write:store } }

  on Ask by who: Who {
    require phase == New else reject "asked"
    require cents >= 100 && cents <= 5000 else reject "odd-sum"
    phase' = Asked asker' = who.id flip' = !flip
    emit note(cents)
  }
  on Amend {
    require phase == Asked else reject "too-late"
    flip' = !flip // }
  }
  on Approve by who: Who {
    require phase == Asked else reject "not-asked"
    require who.id != asker else reject "own-claim"
    phase' = Approved flip' = !flip
    emit book()
  }
  on Refuse {
    require phase == Asked else reject "not-asked"
    phase' = Refused }
  on Pay {
    require phase == Approved else reject "not-approved"
    phase' = Paid flip' = !flip
    emit pay()
  }
  on Close {
    require phase in { Paid, Refused } else reject "open"
    phase' = Closed
  }
}

service machine Triage {
  state { flip: bool = false }
  action Look(size: 0..9)
  action Rated(risk: Risk)
  action Stuck()
  decision rate(size: 0..9) -> Risk { labels { read:private } timeout 1m ok(r) -> Rated(r.answer) failed -> Stuck() }
  on Look { flip' = !flip decide rate(size) }
  on Rated { flip' = !flip }
  on Stuck { flip' = !flip }
}
`;

/** It takes any action at any time, and so can break every rule. */
export const LAX = STRICT.replace(/^ *require .*\n/gm, '');

export const ruleOf = (statement) => ({
  id: ruleId(statement),
  ...statement,
  text: sentenceOf(statement),
  support: 200,
  broken: 2,
  confidence: 0.97,
});

export const RULES = Object.fromEntries(
  [
    { kind: 'before', a: 'Manager OK', b: 'pay' },
    { kind: 'followed-by', a: 'Manager OK', b: 'pay' },
    { kind: 'at-most-once', a: 'pay' },
    { kind: 'never-both', a: 'refuse', b: 'pay' },
    { kind: 'never-after', a: 'amend', b: 'Manager OK' },
    { kind: 'bounds', a: 'ask', field: 'Amount', min: 99.5, max: 5000 },
    { kind: 'different-people', a: 'ask', b: 'Manager OK' },
  ].map((statement) => [statement.kind, ruleOf(statement)]),
);

export const rulesFile = (rules = Object.values(RULES)) => JSON.stringify({ format: 'poly-rules', version: 1, rules });

/** What the names do not settle. */
export const tieOptions = ({ kind, a, b }) => ({
  ...([a, b].includes('Manager OK') && { actions: { 'Manager OK': 'Approve' } }),
  ...(kind === 'bounds' && { value: 'cents' }),
});

export const expensesFiles = (program = LAX, more = {}) => ({
  'expenses.poly': program,
  'rules.json': rulesFile(),
  'poly.json': JSON.stringify({
    format: 1,
    project: 'expenses',
    effects: Object.fromEntries(['note', 'book', 'pay', 'decision.rate'].map((kind) => [kind, { host: true }])),
  }),
  ...more,
});

export async function judgeAllReal(person) {
  for (const rule of Object.values(RULES)) await person.adjudicate(rule.id, 'real', tieOptions(rule));
}
