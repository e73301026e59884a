import type { Span } from '@poly-lang/core';

/** A copy of a tree that came from another text, with each of its spans placed in this one. */
export function respan<Tree>(tree: Tree, place: (span: Span) => Span): Tree {
  if (Array.isArray(tree)) return tree.map((part) => respan(part, place)) as Tree;
  if (typeof tree !== 'object' || tree === null) return tree;
  return Object.fromEntries(
    Object.entries(tree).map(([key, part]) => [key, key === 'span' ? place(part) : respan(part, place)]),
  ) as Tree;
}
