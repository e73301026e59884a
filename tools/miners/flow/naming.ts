// The names in a mined program.
import {
  actionName,
  type CompactLog,
  capitalised,
  distinctNames,
  parameterName,
  type Rule,
} from '@poly-lang/mine/shared';
import type { Flag } from './memory.ts';
import type { Plan } from './plan.ts';

export interface Names {
  readonly actions: readonly string[];
  readonly phases: readonly string[];
  flag(flag: Flag): string;
  lastPerson(activity: number): string;
  parameter(field: string): string;
  property(rule: Rule): string;
}

/** A phase is called by the one activity that leads to it, or else by the one that it awaits. */
function phaseNames({ phases, terminal }: Plan, titles: readonly string[]): string[] {
  const entries = phases.map(() => new Set<number>());
  for (const [phase, edges] of phases.entries())
    for (const [activity, next] of edges) if (next !== phase) entries[next].add(activity);
  const taken = new Set<string>();
  return phases.map((edges, phase) => {
    if (phase === 0) return 'Start';
    if (phase === terminal) return 'Done';
    const [[entry], [exit]] = [entries[phase], edges.keys()];
    const name = entries[phase].size > 1 && edges.size === 1 ? `Before${titles[exit]}` : `After${titles[entry]}`;
    let free = name;
    for (let count = 2; taken.has(free); count++) free = `${name}_${count}`;
    taken.add(free);
    return free;
  });
}

export function namesOf(plan: Plan, { activities, numbers }: CompactLog): Names {
  const actions = distinctNames(activities, actionName);
  const titles = distinctNames(actions, capitalised);
  const fields = numbers.map(({ name }) => name);
  const parameters = distinctNames(fields, parameterName);
  const parameter = (field: string): string => parameters[fields.indexOf(field)];
  return {
    actions,
    phases: phaseNames(plan, titles),
    flag: ({ setBy, clearedBy }) => (clearedBy === undefined ? `did${titles[setBy[0]]}` : `owes${titles[clearedBy]}`),
    lastPerson: (activity) => `lastTo${titles[activity]}`,
    parameter,
    property(rule) {
      const a = actions[rule.a];
      if (rule.kind === 'at-most-once') return `${a}-at-most-once`;
      if (rule.kind === 'bounds') return `${a}-${parameter(rule.field)}-in-bounds`;
      if (rule.kind === 'never-both') return `never-both-${a}-and-${actions[rule.b]}`;
      if (rule.kind === 'different-people') return `${a}-and-${actions[rule.b]}-by-different-people`;
      return `${a}-${rule.kind}-${actions[rule.b]}`;
    },
  };
}
