// Drops the rules that others imply. Each is judged against those that are still there, so two that imply each
// other never both go.
import type { Rule } from '@poly-lang/mine/shared';

type Relation = Set<number>[];

function reachable(from: number, ...relations: Relation[]): Set<number> {
  const found = new Set([from]);
  for (const activity of found)
    for (const relation of relations) for (const next of relation[activity]) found.add(next);
  return found;
}

/** Whether a path of two steps or more leads there. */
function hasDetour(relation: Relation, from: number, to: number): boolean {
  const found = new Set([from]);
  for (const activity of found) {
    for (const next of relation[activity]) {
      if (next === to) continue;
      if (next !== from && relation[next].has(to)) return true;
      found.add(next);
    }
  }
  return false;
}

function meets(relation: Relation, from: ReadonlySet<number>, to: ReadonlySet<number>): boolean {
  for (const activity of from) for (const other of relation[activity]) if (to.has(other)) return true;
  return false;
}

function remembered(compute: (activity: number) => Set<number>): (activity: number) => Set<number> {
  const known: Set<number>[] = [];
  return (activity) => {
    known[activity] ??= compute(activity);
    return known[activity];
  };
}

/** Only the rules that `mayDrop` allows are dropped. */
export function withoutImplied(rules: readonly Rule[], size: number, mayDrop: (rule: Rule) => boolean): Rule[] {
  const [earlier, later, apart, notAfter] = Array.from({ length: 4 }, () =>
    Array.from({ length: size }, () => new Set<number>()),
  );
  const entriesOf = (rule: Rule): (readonly [Set<number>, number])[] => {
    switch (rule.kind) {
      case 'before':
        return [[earlier[rule.b], rule.a]];
      case 'followed-by':
        return [[later[rule.a], rule.b]];
      case 'never-both':
        return [
          [apart[rule.a], rule.b],
          [apart[rule.b], rule.a],
        ];
      case 'never-after':
        return [[notAfter[rule.a], rule.b]];
      case 'at-most-once':
        return [[notAfter[rule.a], rule.a]];
      default:
        return [];
    }
  };
  for (const rule of rules) for (const [set, activity] of entriesOf(rule)) set.add(activity);

  const dropped = new Set<Rule>();
  const dropIf = (rule: Rule, isImplied: () => boolean): void => {
    if (!mayDrop(rule)) return;
    for (const [set, activity] of entriesOf(rule)) set.delete(activity);
    if (isImplied()) dropped.add(rule);
    else for (const [set, activity] of entriesOf(rule)) set.add(activity);
  };
  for (const rule of rules) {
    if (rule.kind === 'before') dropIf(rule, () => hasDetour(earlier, rule.b, rule.a));
    if (rule.kind === 'followed-by') dropIf(rule, () => hasDetour(later, rule.a, rule.b));
  }

  const upTo = remembered((activity) => reachable(activity, earlier));
  const onFrom = remembered((activity) => reachable(activity, later));
  const needs = remembered((activity) => reachable(activity, earlier, later));
  for (const rule of rules) {
    if (rule.kind !== 'never-after') continue;
    const { a, b } = rule;
    dropIf(rule, () => meets(notAfter, onFrom(a), upTo(b)) || meets(apart, needs(a), needs(b)));
  }
  // Of exclusions that imply each other, the one nearest the choice is kept.
  const exclusions = rules.flatMap((rule) =>
    rule.kind === 'never-both' ? [{ rule, depth: upTo(rule.a).size + upTo(rule.b).size }] : [],
  );
  for (const { rule } of exclusions.sort((x, y) => y.depth - x.depth))
    dropIf(rule, () => meets(apart, needs(rule.a), needs(rule.b)));
  return rules.filter((rule) => !dropped.has(rule));
}
