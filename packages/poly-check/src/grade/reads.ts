// Which constants and functions a part of a program reads.
import type { Decl, Def, Expr, MachineDecl, Module, Stmt } from '@poly-lang/core';

export type Definition = Def | Extract<Decl, { kind: 'const' }>;

/** Every expression and statement in a part of the tree, outermost first. Nodes of other kinds come along. */
export function nodesIn(tree: unknown, found: (Expr | Stmt)[] = []): (Expr | Stmt)[] {
  if (typeof tree !== 'object' || tree === null) return found;
  if ('kind' in tree) found.push(tree as Expr | Stmt);
  for (const part of Object.values(tree)) nodesIn(part, found);
  return found;
}

export const conjunctsOf = (expr: Expr): Expr[] =>
  expr.kind === 'binary' && expr.operator === '&&' ? [...conjunctsOf(expr.left), ...conjunctsOf(expr.right)] : [expr];

export const functionsOf = (machine: MachineDecl | null): Def[] =>
  machine?.items.filter((item) => item.kind === 'def') ?? [];

/** What a call or a name stands for, if that is a function or a constant. */
export function definitionOf(node: Expr | Stmt, module: Module, machine: MachineDecl | null): Definition | undefined {
  if (node.kind === 'call') {
    const functions = [...functionsOf(machine), ...module.decls.filter((decl) => decl.kind === 'def')];
    return functions.find(({ name }) => name.text === node.call.callee.text);
  }
  if (node.kind !== 'name' || machine?.fields.some(({ name }) => name.text === node.name)) return undefined;
  return module.decls.filter((decl) => decl.kind === 'const').find(({ name }) => name.text === node.name);
}

/** Directly or through others, in the order in which they are met. `machine` is the one that the tree stands in. */
export function definitionsReadBy(tree: unknown, module: Module, machine: MachineDecl | null): Set<Definition> {
  const found = new Set<Definition>();
  const readBy = (part: unknown, scope: MachineDecl | null): void => {
    for (const node of nodesIn(part)) {
      const definition = definitionOf(node, module, scope);
      if (definition) found.add(definition);
    }
  };
  readBy(tree, machine);
  for (const definition of found)
    readBy(definition, machine?.items.some((item) => item === definition) ? machine : null);
  return found;
}
