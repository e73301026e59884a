// In the clauses of an effect, and the lines of a configuration or a policy.
import type { Habits } from './habit.ts';

const IDEMPOTENT = 'write `idempotent header "Idempotency-Key" window 24h`, or `idempotent by nature "http.put"`.';
const RULE = 'write `obligation name "What it means" rule { when … require … else deny }`.';

export const CLAUSE_HABITS: readonly Habits[] = [
  {
    message: /^expected a clause, such/,
    habits: [
      [/▸, /, 'clauses have no commas between them.'],
      [/▸(on )?\S+ -> /, 'an answer is `ok -> Action()`, or the same with `failed`, `exhausted` or `duplicate`.'],
    ],
  },
  { message: /^expected `\{ attempts`/, habits: [], otherwise: 'write `retry { attempts 3 }`.' },
  { message: /^expected (`window`|one of `header`)/, habits: [], otherwise: IDEMPOTENT },
  { message: /^expected a label/, habits: [], otherwise: 'a label has no quotes: `labels { egress:external }`.' },
  {
    message: /^expected (a name|`\{`)/,
    habits: [[/ targets (\{ )?▸/, 'write `targets { egress: "https://api.example.com/v1" }`.']],
  },
  {
    message: /^expected an instance, `inputs`/,
    habits: [[/▸transit /, 'write `bounds { transit 4 }`.']],
    otherwise: 'an instance is `desk: Desk`, with any initial values in braces, and a group is `desks[2]: Desk`.',
  },
  {
    message: /^expected `,` or `\}`/,
    habits: [[/ inputs \{ [^{}]*▸\( /, 'an input has no brackets: the check offers it with all its values.']],
  },
  { message: /^expected (`obligation` or|`require`|`else`,)/, habits: [], otherwise: RULE },
];
