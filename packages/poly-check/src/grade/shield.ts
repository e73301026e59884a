// A mutant must not change what the properties say. So when a function is mutated, all but the handlers and guards
// go on reading a copy of it as it was written.
import type { Def, Item, MachineDecl, Module } from '@poly-lang/core';
import { applyEdits, type Edit } from './edits.ts';
import { definitionOf, definitionsReadBy, functionsOf, nodesIn } from './reads.ts';

export const isBehaviour = (item: Item) => item.kind === 'handler' || item.kind === 'guard';

/** What is linked in from another module has a dotted name, and no text here. */
export const ownMachines = ({ decls }: Module): MachineDecl[] =>
  decls.filter((decl) => decl.kind === 'machine').filter(({ name }) => !name.text.includes('.'));

/** The edits that make the copies and call them. None touches the text of a function. */
export function shieldOf(module: Module, text: string): Edit[] {
  const machines = ownMachines(module);
  const readers = [
    { machine: null, tree: module.decls.filter(({ kind }) => kind !== 'machine' && kind !== 'def') },
    ...machines.map((machine) => ({
      machine,
      tree: [machine.fields, machine.items.filter((item) => !isBehaviour(item) && item.kind !== 'def')],
    })),
  ];
  let suffix = '_asWritten';
  while (text.includes(suffix)) suffix += '_';
  const rename = ({ end }: { end: number }): Edit => ({ start: end, end, text: suffix });
  const isOwn = ({ name }: Def): boolean => !name.text.includes('.');

  const renameCalls = (tree: unknown, machine: MachineDecl | null): Edit[] =>
    nodesIn(tree).flatMap((node) => {
      if (node.kind !== 'call' || !definitionOf(node, module, machine)) return [];
      // A call that came from `--set` or another module is not in this text.
      const { span, text: name } = node.call.callee;
      return text.slice(span.start, span.end).normalize() === name ? [rename(span)] : [];
    });

  function copy(def: Def): Edit {
    const { start, end } = def.span;
    const owner = machines.find((machine) => functionsOf(machine).includes(def)) ?? null;
    const renamed = applyEdits(text.slice(0, end), [rename(def.name.span), ...renameCalls(def, owner)]);
    return { start, end: start, text: `${renamed.slice(start)}\n` };
  }

  const read = new Set(readers.flatMap(({ tree, machine }) => [...definitionsReadBy(tree, module, machine)]));
  return [
    ...readers.flatMap(({ tree, machine }) => renameCalls(tree, machine)),
    ...[...read].flatMap((definition) => (definition.kind === 'def' && isOwn(definition) ? [copy(definition)] : [])),
  ];
}
