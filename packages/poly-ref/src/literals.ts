// Written values: constants, constructors, records and maps. These are the expressions whose type can depend on the
// type expected of them.
import type { Entry, Expr, Ident, Place, Shape, Value } from '@poly-lang/core';
import { binderRange, prepare } from './expressions.ts';
import { addStarts, type Starts } from './quantities.ts';
import { hull, integers, staticShape } from './ranges.ts';
import {
  bind,
  type ConstDecl,
  constantNamed,
  constantScope,
  declarationScope,
  homeOf,
  type Known,
  lastName,
  type Scope,
  type TypeDecl,
  variableNamed,
} from './scope.ts';
import { type Cell, cellTerm, compoundTerm, computed, constantTerm, NO_OFFER, type Term } from './terms.ts';
import {
  BOOL,
  CERTAIN,
  type Compound,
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
export function constantValue(expr: Expr, scope: Scope, expected: Shape | null): Value {
  return prepare(expr, constantScope(scope), expected).evaluate([], NO_OFFER);
}

/** A `const` stands for its expression, and one that is an integer, a bool or a string for that value written out. */
function declaredConstant(decl: ConstDecl, scope: Scope, expected: Shape | null): Term {
  const { term, starts } = workedOut(
    decl,
    scope,
    expected?.kind === 'int' || expected?.kind === 'conf' ? null : expected,
  );
  if (term.shape.kind === 'int') return integerLiteral(term.evaluate([], NO_OFFER) as number, expected);
  if (term.shape.kind !== 'bool' && term.shape.kind !== 'string') addStarts(starts, scope.starts);
  return term;
}

function workedOut(decl: ConstDecl, scope: Scope, expected: Shape | null): Known {
  const byType = scope.definitions.known.get(decl) ?? new Map<Shape | null, Known>();
  const earlier = byType.get(expected);
  if (earlier !== undefined) return earlier;
  const starts: Starts = new Map();
  const { shape, evaluate } = prepare(decl.value, { ...declarationScope(scope, decl), starts }, expected);
  const known = { term: constantTerm(shape, evaluate([], NO_OFFER)), starts };
  scope.definitions.known.set(decl, byType.set(expected, known));
  return known;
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
  const constant = constantNamed(scope, name);
  if (constant !== null) return declaredConstant(constant, scope, expected);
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

/** Among the types of the module that the text is from. */
function theOnly({ types, home }: Scope, fits: (decl: TypeDecl) => boolean): Shape | null {
  const found = types.decls.filter((decl) => fits(decl) && homeOf(decl.name.text) === home);
  return found.length === 1 ? types.shapeOf(found[0].name.text) : null;
}

export function constructLiteral(expr: Expr & { kind: 'construct' }, scope: Scope, expected: Shape | null): Term {
  const name = lastName(expr.path);
  const qualifier = expr.path.at(-2);
  const union = qualifier === undefined ? unionWith(name, scope, expected) : scope.types.shapeOf(qualifier.text);
  return constructorLiteral(union, name, expr.entries, scope);
}

export function constructorLiteral(union: Shape, name: string, entries: readonly Entry[], scope: Scope): Term {
  const given = shapeAs('union', union);
  const position = positionOf(given.constructors, name);
  if (isEnum(given)) return constantTerm(given, position);
  const declared = shapeAs('union', staticShape(scope.types.shapeOf(given.name)));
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

export function comprehension(
  { binder, over, body }: Expr & { kind: 'comprehension' },
  scope: Scope,
  expected: Shape | null,
): Term {
  const { shape, last } = binderRange(over, scope);
  const cell: Cell = { value: 0 };
  const wanted = expected?.kind === 'map' ? expected.entry : null;
  const each = prepare(body, bind(scope, binder.text, cellTerm(shape, cell)), wanted);
  const keys = shape.kind === 'union' ? namesOf(shape.constructors) : null;
  const entry = hull(wanted ?? each.shape, each.shape);
  return computed({ kind: 'map', size: last + 1, keys, entry }, (state, offer) => {
    const entries: Value[] = [];
    for (let i = 0; i <= last; i++) {
      cell.value = i;
      entries.push(each.evaluate(state, offer));
    }
    return entries;
  });
}

export function recordUpdate({ base, entries }: Expr & { kind: 'update' }, scope: Scope, expected: Shape | null): Term {
  const { shape, evaluate } = prepare(base, scope, expected);
  const record = shapeAs('record', shape);
  const declared = shapeAs('record', staticShape(scope.types.shapeOf(record.name)));
  const positions = entries.map(({ key }) => positionOf(record.fields, key.text));
  const replaced = fill(
    positions.map((position) => declared.fields[position]),
    entries,
    scope,
  );
  const fields = record.fields.map((kept, position) => replaced.fields[positions.indexOf(position)] ?? kept);
  return computed({ ...record, fields }, (state, offer) => {
    const values = (evaluate(state, offer) as Compound).slice();
    for (let i = 0; i < positions.length; i++) values[positions[i]] = replaced.parts[i].evaluate(state, offer);
    return values;
  });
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
    case 'name': {
      if (variableNamed(scope, expr.name) !== null) return 0;
      const constant = constantNamed(scope, expr.name);
      if (constant === null) return KEYWORD_CONSTANTS.includes(expr.name) ? 2 : 1;
      if (prepareAlone(expr, scope)?.shape.kind === 'int') return 2;
      return Math.max(1, reliance(constant.value, declarationScope(scope, constant)));
    }
    case 'construct':
      return expr.path.length > 1 ? 0 : 1;
    case 'braces':
      return 1;
    case 'list':
      return expr.items.reduce((least, item) => Math.min(least, Math.max(1, reliance(item, scope))), 2);
    case 'comprehension':
      return Math.max(1, reliance(expr.body, scope));
    case 'call':
      return expr.call.callee.text === 'init' ? reliance(expr.call.args[0].value, scope) : 0;
    case 'update':
      return reliance(expr.base, scope);
    case 'conditional':
      return Math.min(reliance(expr.consequent, scope), reliance(expr.alternate, scope));
    case 'int':
      return 2;
    case 'unary':
      return expr.operator === '-' ? reliance(expr.operand, scope) : 0;
    case 'binary':
      return '+-*/%'.includes(expr.operator) ? Math.min(reliance(expr.left, scope), reliance(expr.right, scope)) : 0;
    default:
      return 0;
  }
}
