// A rule as the text of a property, and of the `require` that keeps it.
import type { Rule } from '@poly-lang/mine/shared';
import { type Guard, guardsOf } from './memory.ts';
import type { Names } from './naming.ts';
import type { Form, Plan } from './plan.ts';

/** Lists the phases that it is in, or those that it is not in if they are much fewer. */
export function inPhases(subject: string, phases: readonly number[], names: Names): string {
  const inside = new Set(phases);
  const listed = names.phases.filter((_, phase) => inside.has(phase));
  const others = names.phases.filter((_, phase) => !inside.has(phase));
  if (others.length === 0 || others.length * 2 >= listed.length)
    return listed.length === 1 ? `${subject} == ${listed[0]}` : `${subject} in { ${listed.join(', ')} }`;
  return others.length === 1 ? `${subject} != ${others[0]}` : `!(${subject} in { ${others.join(', ')} })`;
}

/** What must be true for each activity to be accepted. */
export function requirementsOf(rule: Rule, { as }: Form, names: Names): [activity: number, condition: string][] {
  if (as === 'guards')
    return guardsOf(rule).map(({ activity, did, wanted }) => [
      activity,
      (wanted ? '' : '!') + names.flag({ setBy: [did] }),
    ]);
  if (as === 'people' && 'b' in rule) return [[rule.b, `caller.id != ${names.lastPerson(rule.a)}`]];
  if (as !== 'bounds' || rule.kind !== 'bounds') return [];
  const value = names.parameter(rule.field);
  return [
    [rule.a, rule.min === rule.max ? `${value} == ${rule.min}` : `${value} >= ${rule.min} && ${value} <= ${rule.max}`],
  ];
}

/** The first clause is the rule. The second says that the phases mean what the first takes them to. */
function phaseClauses({ activity, did, wanted }: Guard, set: readonly number[], names: Names): string[] {
  const [now, then] = ['phase', 'post.phase'].map((subject) => inPhases(subject, set, names));
  const [offered, done] = [names.actions[activity], `action == ${names.actions[did]}`];
  return wanted
    ? [`action == ${offered} implies ${now}`, `${then} implies ${done} || ${now}`]
    : [`${now} implies action != ${offered}`, `${done} || ${now} implies ${then}`];
}

export function propertyOf(rule: Rule, form: Form, { terminal }: Plan, names: Names): string {
  const name = names.property(rule);
  const b = 'b' in rule ? rule.b : rule.a;
  const [first, second] = [names.actions[rule.a], names.actions[b]];
  const owes = names.flag({ setBy: [rule.a], clearedBy: b });
  const step = (clauses: readonly string[]): string =>
    `step property ${name}:${clauses.length === 1 ? ` ${clauses[0]}` : clauses.map((clause) => `\n    (${clause})`).join(' &&')}`;
  switch (form.as) {
    case 'path':
      return `path property ${name}: ${rule.kind === 'before' ? `before("${first}", "${second}")` : `count("${first}") <= 1`}`;
    case 'phases':
      return step(guardsOf(rule).flatMap((guard, at) => phaseClauses(guard, form.sets[at], names)));
    case 'people':
      return step([`action == ${second} implies post.${names.lastPerson(b)} != ${names.lastPerson(rule.a)}`]);
    case 'liveness':
      return `liveness ${name}: ${owes} leads to !${owes} under fair { ${form.fair.map((activity) => names.actions[activity]).join(', ')} }`;
    case 'ending':
      return `invariant ${name}: phase == ${names.phases[terminal]} implies !${owes}`;
    default:
      return step(
        requirementsOf(rule, form, names).map(
          ([activity, holds]) => `action == ${names.actions[activity]} implies ${holds}`,
        ),
      );
  }
}
