// Writes the machine as a program. The log's own text appears only in comments, quoted and made printable.
import { printable, showCount, showNumber } from '@poly-lang/core';
import { type CompactLog, type Rule, renamed, sentenceOf } from '@poly-lang/mine/shared';
import { block, paragraphs, wrapped } from './layout.ts';
import type { Names } from './naming.ts';
import type { Form, Plan } from './plan.ts';
import { inPhases, propertyOf, requirementsOf } from './properties.ts';

const COMMENT_LETTERS_MAX = 300;

interface Stated {
  readonly rule: Rule;
  readonly form: Form;
}

const comment = (text: string): string => `// ${printable([...text].slice(0, COMMENT_LETTERS_MAX).join(''))}`;

function moves(activity: number, { phases }: Plan, names: Names): { from: number[]; lines: string[] } {
  const sources = new Map<number, number[]>();
  for (const [phase, edges] of phases.entries()) {
    const next = edges.get(activity);
    if (next !== undefined) sources.set(next, [...(sources.get(next) ?? []), phase]);
  }
  const arms = [...sources].sort(([, a], [, b]) => a.length - b.length);
  const lines = arms.flatMap(([next, from], at) => {
    const write = `phase' = ${names.phases[next]}`;
    if (arms.length === 1) return [write];
    if (at === arms.length - 1) return ['} else {', `  ${write}`, '}'];
    return [`${at > 0 ? '} else ' : ''}if ${inPhases('phase', from, names)} {`, `  ${write}`];
  });
  return { from: [...sources.values()].flat().sort((a, b) => a - b), lines };
}

function handler(
  activity: number,
  requirements: readonly string[],
  emits: boolean,
  plan: Plan,
  names: Names,
): string[] {
  const action = names.actions[activity];
  const { from, lines } = moves(activity, plan, names);
  if (from.length === 0)
    return block(`on ${action}`, [comment('Every case with this breaks some rule.'), 'reject "not-learnt"']);
  const hasPerson = plan.held.has(activity);
  return block(`on ${action}${hasPerson ? ' by caller: Person' : ''}`, [
    ...(from.length < plan.phases.length
      ? [`require ${inPhases('phase', from, names)} else reject "out-of-order"`]
      : []),
    ...requirements,
    ...lines,
    ...plan.flags
      .filter(({ setBy, clearedBy }) => setBy.includes(activity) || clearedBy === activity)
      .map((flag) => `${names.flag(flag)}' = ${flag.clearedBy !== activity}`),
    ...(hasPerson ? [`${names.lastPerson(activity)}' = caller.id`] : []),
    ...(emits ? [`emit ${action}()`] : []),
  ]);
}

function declaration(activity: number, stated: readonly Stated[], { activities }: CompactLog, names: Names): string {
  const parameters = stated.flatMap(({ rule }) => {
    if (rule.kind !== 'bounds' || rule.a !== activity) return [];
    const tried = new Set([rule.min - 1, rule.min, rule.max, rule.max + 1]);
    return [`${names.parameter(rule.field)}: int check { ${[...tried].join(', ')} } disclosed`];
  });
  const action = names.actions[activity];
  const origin = action === activities[activity] ? '' : ` ${comment(JSON.stringify(activities[activity]))}`;
  return `action ${action}(${parameters.join(', ')})${origin}`;
}

export function programOf(
  plan: Plan,
  rules: readonly Rule[],
  log: CompactLog,
  names: Names,
  learntFrom: number,
): string {
  const { phases, terminal, product, flags, held, forms } = plan;
  const all = rules.map((rule, at): Stated => ({ rule, form: forms[at] }));
  const stated = all.filter(({ form }) => form.as !== 'unstated');
  const emitting = new Set(
    stated.flatMap(({ rule, form }) => (form.as === 'path' ? [rule.a, 'b' in rule ? rule.b : rule.a] : [])),
  );
  const requirements = log.activities.map((): string[] => []);
  for (const { rule, form } of stated)
    for (const [activity, holds] of requirementsOf(rule, form, names))
      requirements[activity].push(`require ${holds} else reject "${names.property(rule)}"`);
  const inFlow = [...new Set([...phases.flatMap((edges) => [...edges.keys()]), ...log.activities.keys()])];
  const mayIdle =
    terminal < 0 || product.edges.some((edges, state) => edges.size === 0 && product.phaseOf[state] !== terminal);
  const evidence = (rule: Rule): string =>
    comment(
      `${sentenceOf(renamed(rule, (activity) => log.activities[activity]))}: in ${showNumber(rule.support - rule.broken)} of ${showCount(rule.support, 'case')}${rule.provisional ? ', too few for a rule' : ''}.`,
    );
  const effects = inFlow
    .filter((activity) => emitting.has(activity))
    .map((activity) => `effect ${names.actions[activity]}() { labels { write:store } }`);

  const machine = paragraphs([
    [
      ...block('state', [
        'phase: Phase = Start,',
        ...flags.map((flag) => `${names.flag(flag)}: bool = false,`),
        ...[...held].map((activity) => `${names.lastPerson(activity)}: Principal = none,`),
      ]),
      ...(terminal >= 0 ? ['terminal phase == Done'] : []),
    ],
    inFlow.map((activity) => declaration(activity, stated, log, names)),
    effects.length > 0
      ? [comment('Each records that its step was taken. Path properties count and order these.'), ...effects]
      : [],
    ...inFlow.map((activity) => handler(activity, requirements[activity], emitting.has(activity), plan, names)),
    stated.flatMap(({ rule, form }) => [evidence(rule), propertyOf(rule, form, plan, names)]),
  ]);
  const lines = paragraphs([
    [
      comment(
        `Learnt by \`poly mine\` from ${showCount(learntFrom, 'case')}. It says what happened, which may not be what should.`,
      ),
      'module mined',
    ],
    [`enum Phase { ${names.phases.join(', ')} }`],
    held.size > 0 ? ['claims Person { id: Principal }'] : [],
    block(`${mayIdle ? 'service ' : ''}machine Process`, machine),
  ]);
  return `${lines.join('\n').split('\n').flatMap(wrapped).join('\n')}\n`;
}
