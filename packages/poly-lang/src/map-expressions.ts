import type { Expr } from '@poly-lang/core';

/** The same node, with `change` applied to each outermost part of it that has a `kind`. */
export function mapExpressions<Node extends object>(node: Node, change: (expr: Expr) => Expr): Node {
  const visit = (part: unknown): unknown => {
    if (typeof part !== 'object' || part === null) return part;
    if (Array.isArray(part)) return part.map(visit);
    return 'kind' in part ? change(part as Expr) : mapExpressions(part, change);
  };
  return Object.fromEntries(Object.entries(node).map(([key, part]) => [key, visit(part)])) as Node;
}
