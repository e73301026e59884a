// What a program's text says that its description leaves out.
import type { Clause, Decl, EffectItem, EffectPlan, MachineDecl, Module } from '@poly-lang/core';
import { limitsOf } from './limits.ts';

export interface DeclaredEffect extends Pick<EffectPlan, 'labels' | 'targets' | 'limits'> {
  readonly provider: string | null;
}

/** Without those of the modules that it uses, which carry the span of their `use`. */
export function ownDecls({ decls }: Module): Decl[] {
  const uses = new Set(decls.filter(({ kind }) => kind === 'use').map(({ span }) => span.start));
  return decls.filter(({ span }) => !uses.has(span.start));
}

export const machineDecl = ({ decls }: Module, name: string): MachineDecl =>
  decls.find((decl) => decl.kind === 'machine' && decl.name.text === name) as MachineDecl;

const effectItems = ({ items }: MachineDecl): EffectItem[] => items.filter((item) => item.kind === 'effect');

/** In the order of the description's effects. */
export function declaredEffects(parsed: Module, machine: string): DeclaredEffect[] {
  return effectItems(machineDecl(parsed, machine)).map(({ clauses }) => {
    const clause = <Kind extends Clause['kind']>(kind: Kind) =>
      clauses.find((each): each is Extract<Clause, { kind: Kind }> => each.kind === kind);
    const egress = clause('targets')?.targets.find(({ name }) => name.text === 'egress');
    return {
      labels: clause('labels')?.labels.map(({ text }) => text) ?? [],
      targets: egress?.values.map(({ value }) => ({ url: value, exact: egress.exact })) ?? [],
      provider: clause('provider')?.provider.value ?? null,
      limits: limitsOf(parsed, clauses),
    };
  });
}
