import type { Span } from '@poly-lang/core';

/** A copy of a tree that came from another text, placed whole at one span of this one. */
export function respan<Tree>(tree: Tree, span: Span): Tree {
  if (Array.isArray(tree)) return tree.map((part) => respan(part, span)) as Tree;
  if (typeof tree !== 'object' || tree === null) return tree;
  return Object.fromEntries(
    Object.entries(tree).map(([key, part]) => [key, key === 'span' ? span : respan(part, span)]),
  ) as Tree;
}
