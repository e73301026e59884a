// What a property says, read from its syntax tree, so that layout, comments and its name make no difference.
import { conjunctsOf, definitionsReadBy, nodesIn } from '@poly-lang/check/grade';
import type { ConfigurationDecl, MachineDecl, Module, Property } from '@poly-lang/core';

export type Owner = MachineDecl | ConfigurationDecl;

export interface Meaning {
  /** Its kind, and all that is not one of its claims, such as fairness or the left of `implies`. */
  readonly frame: string;
  /** The parts that `&&` joins. */
  readonly claims: readonly string[];
}

const OBSERVATIONS: readonly string[] = ['emits', 'rejected', 'count', 'before'];

/** A part of a property, and the constants and functions behind it. */
const withDefinitions = (part: unknown, module: Module, owner: Owner): unknown[] => [
  part,
  ...definitionsReadBy(part, module, owner.kind === 'machine' ? owner : null),
];

const namesIn = (tree: unknown): string[] => nodesIn(tree).flatMap((node) => (node.kind === 'name' ? [node.name] : []));

export function meaningOf({ name: _, ...property }: Property, module: Module, owner: Owner): Meaning {
  function spell(part: unknown): string {
    // A race goes away with all but one of its runners, so the size of a group is part of what is said of it.
    const names = namesIn(part);
    const groups = owner.kind === 'machine' ? [] : owner.instances.filter(({ name }) => names.includes(name.text));
    const sizes = groups.flatMap(({ name, size }) => (size ? [`${name.text}[${size.value}]`] : [])).sort();
    return JSON.stringify([withDefinitions(part, module, owner), sizes], (key, value) =>
      key === 'span' ? undefined : value,
    );
  }
  if (!('condition' in property)) return { frame: spell(property), claims: [] };
  const { condition, ...rest } = property;
  const [premise, conclusion] =
    condition.kind === 'binary' && condition.operator === 'implies'
      ? [condition.left, condition.right]
      : [null, condition];
  return { frame: spell([rest, premise]), claims: conjunctsOf(conclusion).map(spell) };
}

/** Whether `later` says all that `earlier` does, and perhaps more. */
export const covers = (later: Meaning, earlier: Meaning): boolean =>
  later.frame === earlier.frame && earlier.claims.every((claim) => later.claims.includes(claim));

export function readsOwner(property: Property, module: Module, owner: Owner): boolean {
  const parts = owner.kind === 'machine' ? owner.fields : owner.instances;
  const own = new Set(['action', 'pre', 'post', ...parts.map(({ name }) => name.text)]);
  const tree = withDefinitions(property, module, owner);
  return (
    property.kind === 'never' ||
    namesIn(tree).some((name) => own.has(name)) ||
    nodesIn(tree).some((node) => node.kind === 'call' && OBSERVATIONS.includes(node.call.callee.text))
  );
}
