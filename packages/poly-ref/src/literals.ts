// Written values: constants, constructors, records and maps. These are the expressions whose type can depend on the
// type expected of them.
import type { Entry, Expr, Ident, Place, Shape, Value } from '@poly-lang/core';
import { prepare } from './expressions.ts';
import { hull, integers, staticShape } from './ranges.ts';
import { constantScope, lastName, type Scope, type TypeDecl, variableNamed } from './scope.ts';
import { compoundTerm, constantTerm, NO_OFFER, type Term } from './terms.ts';
import {
  BOOL,
  CERTAIN,
  find,
  isEnum,
  mapPlaces,
  namesOf,
  positionOf,
  type ShapeOf,
  shapeAs,
  unexpected,
  withoutMinusZero,
} from './values.ts';

/** A literal has no type unless one is expected of it. */
class NeedsExpectedType extends Error {}

function needsExpectedType(what: string): never {
  throw new NeedsExpectedType(`poly-ref cannot tell the type of ${what}`);
}

/** An initial value, a member of a `check` list, or a constant in a pattern or completion. */
export function constantValue(expr: Expr, { types, self }: Scope, expected: Shape): Value {
  return prepare(expr, constantScope(types, self), expected).evaluate([], NO_OFFER);
}

export function integerLiteral(written: number, expected: Shape | null): Term {
  if (expected?.kind === 'conf') return confLiteral(written);
  const value = withoutMinusZero(written);
  return constantTerm(integers(value, value), value);
}

export function confLiteral(fraction: number): Term {
  return constantTerm({ kind: 'conf', points: [] }, withoutMinusZero(Math.round(fraction * CERTAIN)));
}

/** A bare name that is no variable. */
export function namedLiteral(name: string, scope: Scope, expected: Shape | null): Term {
  if (!hasConstructor(expected, name)) {
    if (name === 'true' || name === 'false') return constantTerm(BOOL, name === 'true');
    if (name === 'none') return expected?.kind === 'identity' ? constantTerm(expected, null) : needsExpectedType(name);
    if (name === 'self') return scope.self;
  }
  return constructorLiteral(unionWith(name, scope, expected), name, [], scope);
}

export function hasConstructor(shape: Shape | null, name: string): shape is ShapeOf<'union'> {
  return shape?.kind === 'union' && find(shape.constructors, name) >= 0;
}

function unionWith(name: string, scope: Scope, expected: Shape | null): Shape {
  if (hasConstructor(expected, name)) return expected;
  const owner = theOnly(scope, (decl) => decl.kind === 'union' && decl.constructors.some((c) => c.name.text === name));
  return owner ?? needsExpectedType(name);
}

function theOnly({ types }: Scope, fits: (decl: TypeDecl) => boolean): Shape | null {
  const found = types.decls.filter(fits);
  return found.length === 1 ? types.shapeOf(found[0].name.text) : null;
}

export function constructLiteral(expr: Expr & { kind: 'construct' }, scope: Scope, expected: Shape | null): Term {
  const name = lastName(expr.path);
  const qualifier = expr.path.at(-2);
  const union = qualifier === undefined ? unionWith(name, scope, expected) : scope.types.shapeOf(qualifier.text);
  return constructorLiteral(union, name, expr.entries, scope);
}

export function constructorLiteral(union: Shape, name: string, entries: readonly Entry[], scope: Scope): Term {
  const declared = shapeAs('union', staticShape(scope.types.shapeOf(shapeAs('union', union).name)));
  const position = positionOf(declared.constructors, name);
  if (isEnum(declared)) return constantTerm(declared, position);
  const { parts, fields } = fill(declared.constructors[position].fields, entries, scope);
  const shape = { ...declared, constructors: declared.constructors.with(position, { name, fields }) };
  return compoundTerm(shape, [integerLiteral(position, null), ...parts]);
}

function fill(places: readonly Place[], entries: readonly Entry[], scope: Scope): { parts: Term[]; fields: Place[] } {
  const parts = places.map(({ name, shape }) => prepare(valueAt(entries, name), scope, shape));
  return { parts, fields: mapPlaces(places, (shape, i) => hull(shape, parts[i].shape)) };
}

function valueAt(entries: readonly Entry[], key: string): Expr {
  return entries.find((entry) => entry.key.text === key)?.value ?? unexpected(`a literal without ${key}`);
}

export function bracesLiteral(entries: readonly Entry[], scope: Scope, expected: Shape | null): Term {
  if (expected?.kind === 'map') return keyedLiteral(entries, expected.keys, scope, expected.entry);
  const written = new Set(entries.map(({ key }) => key.text));
  const areWritten = (parts: readonly { readonly name: Ident }[]): boolean =>
    parts.length === written.size && parts.every(({ name }) => written.has(name.text));

  const record = expected?.kind === 'record' ? expected : theOnly(scope, (d) => 'fields' in d && areWritten(d.fields));
  if (record?.kind === 'record') {
    const declared = shapeAs('record', staticShape(scope.types.shapeOf(record.name)));
    const { parts, fields } = fill(declared.fields, entries, scope);
    return compoundTerm({ ...declared, fields }, parts);
  }
  const keys = theOnly(
    scope,
    (d) => d.kind === 'union' && areWritten(d.constructors) && d.constructors.every((c) => c.fields.length === 0),
  );
  if (keys?.kind === 'union') return keyedLiteral(entries, namesOf(keys.constructors), scope, null);
  if ([...written].every((key) => /^\d+$/.test(key))) return keyedLiteral(entries, null, scope, null);
  return needsExpectedType('a record or map');
}

function keyedLiteral(entries: readonly Entry[], keys: Keys, scope: Scope, expected: Shape | null): Term {
  const items =
    keys === null
      ? entries.toSorted((a, b) => Number(a.key.text) - Number(b.key.text)).map(({ value }) => value)
      : keys.map((key) => valueAt(entries, key));
  return mapLiteral(items, keys, scope, expected);
}

type Keys = ShapeOf<'map'>['keys'];

/** `expected` is the type expected of each entry. */
export function mapLiteral(items: readonly Expr[], keys: Keys, scope: Scope, expected: Shape | null): Term {
  const parts = expected === null ? prepareAlike(items, scope) : items.map((item) => prepare(item, scope, expected));
  const entry = parts.reduce((shape, part) => hull(shape, part.shape), expected ?? parts[0].shape);
  return compoundTerm({ kind: 'map', size: parts.length, keys, entry }, parts);
}

/** Expressions of one type that nothing outside fixes: the one that relies least on context types the others. */
export function prepareAlike(exprs: readonly Expr[], scope: Scope): Term[] {
  for (const leader of exprs.toSorted((a, b) => reliance(a, scope) - reliance(b, scope))) {
    const term = prepareAlone(leader, scope);
    if (term !== null) return exprs.map((expr) => (expr === leader ? term : prepare(expr, scope, term.shape)));
  }
  return needsExpectedType('any of several values');
}

function prepareAlone(expr: Expr, scope: Scope): Term | null {
  try {
    return prepare(expr, scope, null);
  } catch (error) {
    if (error instanceof NeedsExpectedType) return null;
    throw error;
  }
}

const KEYWORD_CONSTANTS: readonly string[] = ['true', 'false', 'none', 'self'];

/** 0 for a type of its own, 1 for one found among the declarations, 2 for a mere default. */
function reliance(expr: Expr, scope: Scope): number {
  switch (expr.kind) {
    case 'name':
      if (variableNamed(scope, expr.name) !== null) return 0;
      return KEYWORD_CONSTANTS.includes(expr.name) ? 2 : 1;
    case 'construct':
      return expr.path.length > 1 ? 0 : 1;
    case 'braces':
      return 1;
    case 'list':
      return expr.items.reduce((least, item) => Math.min(least, Math.max(1, reliance(item, scope))), 2);
    case 'int':
      return 2;
    default:
      return 0;
  }
}
