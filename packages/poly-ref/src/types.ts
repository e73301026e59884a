// Declared types as shapes. Stand-ins, Conf points and stretches depend on the rest of the program, so they are left
// blank here and filled in by domains.ts.
import type { Check, CheckClause, Module, Place, Shape, Typed, TypeSyntax, Value } from '@poly-lang/core';
import { constantValue } from './literals.ts';
import type { Starts } from './quantities.ts';
import { integers } from './ranges.ts';
import { AT_REST, declarationScope, lastName, type Scope, type TypeDecl } from './scope.ts';
import { constantTerm, type Term } from './terms.ts';
import { ANY_INT, BOOL, equal, namesOf, STRING, shapeAs, unexpected, withoutMinusZero } from './values.ts';

function identity(type: string): Shape {
  return { kind: 'identity', type, standIns: 0, self: false, none: true };
}

export function refType(machineName: string): string {
  return `Ref<${machineName}>`;
}

export function refTerm(machineName: string, id: string | null): Term {
  return constantTerm(identity(refType(machineName)), id);
}

/** Stands in where no machine is speaking. */
export const NO_SELF: Term = refTerm('', null);

const TYPE_KINDS: readonly string[] = ['union', 'record', 'claims', 'opaque', 'quantity'] satisfies TypeDecl['kind'][];

/** The module's declarations. They are read anew for each `self`, because a `check` list in a type may name it. */
export function moduleScope(module: Module, self: Term, starts: Starts): Scope {
  const decls = module.decls.filter((decl): decl is TypeDecl => TYPE_KINDS.includes(decl.kind));
  // Resolved on demand, because a type may be used before its declaration.
  const resolved = new Map<string, Shape>();
  const shapeOf = (name: string): Shape => {
    const shape =
      resolved.get(name) ??
      declaredShape(decls.find((decl) => decl.name.text === name) ?? unexpected(`the type ${name}`), scope);
    resolved.set(name, shape);
    return shape;
  };
  const definitions = {
    constants: new Map(module.decls.filter((decl) => decl.kind === 'const').map((decl) => [decl.name.text, decl])),
    functions: new Map(module.decls.filter((decl) => decl.kind === 'def').map((decl) => [decl.name.text, decl])),
    known: new Map(),
    behind: null,
  };
  const scope: Scope = {
    ...AT_REST,
    types: { decls, shapeOf },
    definitions,
    home: '',
    self,
    functions: [],
    inputs: null,
    fields: [],
    thresholds: new Map(),
    starts,
    emitted: new Map(),
  };
  return scope;
}

function declaredShape(decl: TypeDecl, outer: Scope): Shape {
  const scope = declarationScope(outer, decl);
  const name = decl.name.text;
  switch (decl.kind) {
    case 'opaque':
      return identity(name);
    case 'quantity':
      return { ...shapeAs('int', shapeOfType(decl.range, scope)), quantity: name };
    case 'record':
    case 'claims':
      return { kind: 'record', name, fields: placesOf(decl.fields, scope), check: null };
    case 'union': {
      const constructors = decl.constructors.map((c) => ({ name: c.name.text, fields: placesOf(c.fields, scope) }));
      return { kind: 'union', name, constructors, check: null };
    }
  }
}

export function placesOf(declared: readonly Typed[], scope: Scope): Place[] {
  return declared.map(({ name, type, check }) => {
    const shape = shapeOfType(type, scope);
    return { name: name.text, shape: check === null ? shape : withCheck(shape, check, scope) };
  });
}

export function shapeOfType(type: TypeSyntax, scope: Scope): Shape {
  switch (type.kind) {
    case 'range':
      return integers(withoutMinusZero(type.min), withoutMinusZero(type.max));
    case 'ref':
      return identity(refType(lastName(type.machine)));
    case 'named':
      return namedShape(lastName(type.path), scope);
    case 'map': {
      const entry = shapeOfType(type.entry, scope);
      if (type.key.kind === 'range') return { kind: 'map', size: type.key.max + 1, keys: null, entry };
      const keys = namesOf(shapeAs('union', shapeOfType(type.key, scope)).constructors);
      return { kind: 'map', size: keys.length, keys, entry };
    }
  }
}

function namedShape(name: string, scope: Scope): Shape {
  switch (name) {
    case 'bool':
      return BOOL;
    case 'string':
      return STRING;
    case 'int':
      return ANY_INT;
    case 'Conf':
      // A new object each time: a parameter's thresholds are filed under its shape.
      return { kind: 'conf', points: [] };
    case 'Principal':
    case 'Content':
      return identity(name);
    default:
      return scope.types.shapeOf(name);
  }
}

function withCheck(shape: Shape, clause: CheckClause, scope: Scope): Shape {
  if (shape.kind === 'map') return { ...shape, entry: withCheck(shape.entry, clause, scope) };
  if (shape.kind === 'conf' || shape.kind === 'identity') return unexpected(`a check on a ${shape.kind}`);
  return { ...shape, check: checkOf(clause, shape, scope) };
}

function checkOf({ domain, disclosed }: CheckClause, shape: Shape, scope: Scope): Check {
  if (domain.kind === 'range') {
    return { kind: 'range', min: withoutMinusZero(domain.min), max: withoutMinusZero(domain.max), disclosed };
  }
  const values: Value[] = [];
  for (const expr of domain.values) {
    const value = constantValue(expr, scope, shape);
    if (!values.some((earlier) => equal(earlier, value))) values.push(value);
  }
  return { kind: 'values', values, disclosed };
}
