// What a policy can see: the inputs that its program gives, its own declarations, and behind those the program's.
import type { Module, PolicyProposal } from '@poly-lang/core';
import type { Inputs } from './inputs.ts';
import { readMachine } from './machine.ts';
import { noCuts, type Starts } from './quantities.ts';
import type { Scope } from './scope.ts';
import { moduleScope, NO_SELF } from './types.ts';

/** A machine that the program only uses belongs to another module, and so to another scope. */
export function inputsOf(program: Module, proposal: () => PolicyProposal): Inputs {
  const machines = program.decls
    .filter((decl) => decl.kind === 'machine')
    .map(({ name }) => readMachine(program, name.text, { self: 'self' }, noCuts()));
  const governed = machines.filter(({ scope }) => scope.home === '');
  return {
    fields: new Map(machines.map(({ reference, scope }) => [reference.description.name, scope.fields])),
    payload: governed.flatMap(({ scope }) => scope.effects.flatMap(({ params }) => params)),
    emitted: new Map(governed.flatMap(({ scope }) => [...scope.emitted])),
    claims: governed.flatMap(({ reference }) => reference.description.actions.flatMap(({ claims }) => claims ?? [])),
    proposal,
  };
}

export function policyScope(program: Module, policyModule: Module, inputs: Inputs, starts: Starts): Scope {
  const behind = moduleScope(program, NO_SELF, starts);
  const both = moduleScope({ ...program, decls: [...program.decls, ...policyModule.decls] }, NO_SELF, starts);
  const isPrograms = (name: string): boolean => behind.types.decls.some((decl) => decl.name.text === name);
  const types: Scope['types'] = {
    decls: [...behind.types.decls, ...both.types.decls.filter(({ name }) => !isPrograms(name.text))],
    shapeOf: (name) => (isPrograms(name) ? behind : both).types.shapeOf(name),
  };
  return { ...both, types, definitions: { ...both.definitions, behind: behind.definitions }, inputs };
}
