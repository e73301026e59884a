// What a property says, apart from how it is laid out. The parsed tree is used, and not the typed one, whose positions
// shift whenever a field or a constructor is added.
import type { Decl, Item, Module, PolicyItem, Property } from '@poly-lang/core';
import { digestOf } from '@poly-lang/trust';

const withoutSpans = (tree: unknown): unknown =>
  JSON.parse(JSON.stringify(tree, (key, value) => (key === 'span' ? undefined : value)));

/** Every name in a tree, whatever its role: to count too many constants as used is the safe mistake. */
function namesIn(tree: unknown): string[] {
  if (typeof tree !== 'object' || tree === null) return [];
  return Object.entries(tree).flatMap(([key, part]) =>
    typeof part === 'string' ? (key === 'name' || key === 'text' ? [part] : []) : namesIn(part),
  );
}

/** `items` are those of the property's machine. */
export function propertyDigest(
  { decls }: Pick<Module, 'decls'>,
  items: readonly Item[],
  property: Property | (PolicyItem & { readonly scope: string }),
): string {
  const definitions = [...decls, ...items].flatMap((each: Decl | Item) =>
    each.kind === 'const' || each.kind === 'def' ? [each] : [],
  );
  const { name: _name, ...statement } = property;
  const names = new Set(namesIn(statement));
  const used: unknown[] = [];
  // A set's iterator also visits what is added on the way.
  for (const name of names) {
    for (const definition of definitions.filter((each) => each.name.text === name)) {
      used.push(definition);
      for (const inner of namesIn(definition)) names.add(inner);
    }
  }
  return digestOf(withoutSpans([statement, used]));
}
