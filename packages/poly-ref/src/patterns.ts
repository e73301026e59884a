// The patterns of a `match`.
import type { Expr, Pattern, Shape, Value } from '@poly-lang/core';
import { constantValue, hasConstructor } from './literals.ts';
import { bind, constantNamed, lastName, type Scope } from './scope.ts';
import { type Cell, cellTerm } from './terms.ts';
import { type Compound, constructorOf, equal, positionOf, shapeAs } from './values.ts';

export interface Matcher {
  /** Also gives the binders their values. */
  readonly matches: (value: Value) => boolean;
  /** The scope with the binders. */
  readonly scope: Scope;
}

export function preparePattern({ path, entries, span }: Pattern, subject: Shape, outer: Scope): Matcher {
  if (path.length === 1 && entries.length === 0) {
    const name = lastName(path);
    if (!isDeclaredConstant(name, outer)) return nameMatcher(name, subject, outer);
    return constantMatcher({ kind: 'name', name, span }, subject, outer);
  }
  const { constructors } = shapeAs('union', subject);
  const position = positionOf(constructors, lastName(path));
  const { fields } = constructors[position];
  let scope = outer;
  const parts = entries.map(({ key, value }) => {
    const field = positionOf(fields, key.text);
    const matcher = entryMatcher(value, fields[field].shape, scope);
    scope = matcher.scope;
    return { offset: 1 + field, matches: matcher.matches };
  });
  const matches = (value: Value): boolean => {
    if (constructorOf(value) !== position) return false;
    for (const part of parts) if (!part.matches((value as Compound)[part.offset])) return false;
    return true;
  };
  return { matches, scope };
}

function entryMatcher(expr: Expr, shape: Shape, scope: Scope): Matcher {
  if (expr.kind !== 'name') return constantMatcher(expr, shape, scope);
  const isConstant = isIdentityConstant(expr.name, shape, scope) || isDeclaredConstant(expr.name, scope);
  return isConstant ? constantMatcher(expr, shape, scope) : nameMatcher(expr.name, shape, scope);
}

function constantMatcher(expr: Expr, shape: Shape, scope: Scope): Matcher {
  const constant = constantValue(expr, scope, shape);
  return { matches: (value) => equal(value, constant), scope };
}

function isDeclaredConstant(name: string, scope: Scope): boolean {
  return name !== '_' && constantNamed(scope, name) !== null;
}

function isIdentityConstant(name: string, shape: Shape, { self }: Scope): boolean {
  if (shape.kind !== 'identity') return false;
  return name === 'none' || (name === 'self' && shape.type === shapeAs('identity', self.shape).type);
}

function nameMatcher(name: string, shape: Shape, scope: Scope): Matcher {
  if (name === '_') return { matches: () => true, scope };
  if (shape.kind === 'bool' && (name === 'true' || name === 'false')) {
    return { matches: (value) => value === (name === 'true'), scope };
  }
  if (hasConstructor(shape, name)) {
    const position = positionOf(shape.constructors, name);
    return { matches: (value) => constructorOf(value) === position, scope };
  }
  const cell: Cell = { value: null };
  const matches = (value: Value): boolean => {
    cell.value = value;
    return true;
  };
  return { matches, scope: bind(scope, name, cellTerm(shape, cell)) };
}
