// Numbers, and the literals of constructors, records and maps. A literal's type is widened to hold what was put in
// it, so that static ranges stay true of a part that has left its declared range.
import { type Entry, type Expr, isEnum, type Span, showCount } from '@poly-lang/core';
import { constantNamed, tryConstant } from './definitions.ts';
import { check, kept, literal, skipping } from './expressions.ts';
import { sizeOf } from './intervals.ts';
import { CONF_RULE, reportMisuse } from './mismatch.ts';
import { findConstructor, isVariable, nameOf, overType, ownersOf } from './names.ts';
import {
  bind,
  distinct,
  FAILED,
  homeOf,
  positionOf,
  report,
  reportUnknown,
  type Scope,
  withinLimits,
} from './scope.ts';
import type { TypedExpr } from './tree.ts';
import {
  CONF,
  covering,
  hull,
  integer,
  isUnknown,
  type MapType,
  type Member,
  mapOf,
  showType,
  staticRange,
  staticType,
  type Type,
} from './type.ts';

type Of<Kind extends Expr['kind']> = Extract<Expr, { kind: Kind }>;

/** 0 for an expression with a type of its own, and more the more it depends on the type expected of it. */
export function needForContext(scope: Scope, expr: Expr): number {
  const ofConstructor = (name: string): number => (ownersOf(scope, name).length === 1 ? 1 : 4);
  switch (expr.kind) {
    case 'name': {
      if (isVariable(scope, expr.name)) return 0;
      const constant = constantNamed(scope, expr.name);
      if (constant) {
        const tried = tryConstant(scope.unit, constant, nameOf(expr));
        return !tried || tried.scalar ? 1 : needForContext({ ...scope, machine: null, bindings: null }, constant.value);
      }
      if (expr.name === 'none') return 4;
      return ['true', 'false', 'self'].includes(expr.name) ? 1 : ofConstructor(expr.name);
    }
    case 'conditional':
      return Math.min(needForContext(scope, expr.consequent), needForContext(scope, expr.alternate));
    case 'comprehension': {
      const bindings = { name: expr.binder, value: FAILED, outer: scope.bindings, used: false };
      return needForContext({ ...scope, bindings }, expr.body) < 4 ? 2 : 4;
    }
    case 'update':
      return needForContext(scope, expr.base);
    case 'construct':
      return expr.path.length > 1 ? 0 : ofConstructor(expr.path[0].text);
    case 'int':
      return 1;
    case 'list':
      return expr.items.some((item) => needForContext(scope, item) < 4) ? 2 : 4;
    case 'braces':
      return 3;
    case 'decimal':
      return 4;
    default:
      return 0;
  }
}

export function typeNumber(scope: Scope, expr: Of<'int' | 'decimal'>, expected: Type | undefined): TypedExpr {
  if (expected?.kind === 'conf') {
    const [, whole, fraction = ''] =
      /^0*([01])(?:\.(\d{1,3})0*)?$/.exec(expr.kind === 'int' ? String(expr.value) : expr.text) ?? [];
    const value = Number(whole) * 1000 + Number(fraction.padEnd(3, '0'));
    if (value <= 1000) return { kind: 'constant', type: CONF, value };
    return report(scope.unit, 'PL1205', { span: expr.span }, 'this number is not a confidence', CONF_RULE);
  }
  if (expr.kind === 'int') return literal(expr.value);
  if (expected && isUnknown(expected)) return FAILED;
  const hint = 'arithmetic is on integers: count in the smallest unit, such as cents.';
  return report(scope.unit, 'PL1201', { span: expr.span }, 'a decimal can only be compared with a `Conf`', hint);
}

function skipAll(scope: Scope, values: readonly Expr[]): TypedExpr {
  for (const value of values) skipping(scope, value);
  return FAILED;
}

const valuesOf = (entries: readonly Entry[]): Expr[] => entries.map(({ value }) => value);

/** The entries' values in the order of `keys`, or null once a key has been reported as repeated, unknown or missing. */
function inKeyOrder(
  scope: Scope,
  expr: { span: Span; entries: readonly Entry[] },
  keys: readonly string[],
): Expr[] | null {
  const { unit } = scope;
  const given = new Map(
    distinct(unit, expr.entries, 'the key', ({ key }) => key).map((entry) => [entry.key.text, entry]),
  );
  const allowed = new Set(keys);
  const unknown = [...given.values()].filter(({ key }) => !allowed.has(key.text));
  const missing = keys.filter((key) => !given.has(key));
  for (const { key } of unknown) reportUnknown(unit, key, 'field or key', keys);
  if (unknown.length === 0 && missing.length > 0) reportIncomplete(scope, expr, missing);
  if (unknown.length > 0 || missing.length > 0) {
    skipAll(scope, valuesOf(expr.entries));
    return null;
  }
  return keys.flatMap((key) => given.get(key)?.value ?? []);
}

function reportIncomplete(scope: Scope, { span }: { span: Span }, missing: readonly string[]): void {
  const names =
    missing
      .slice(0, 8)
      .map((key) => `\`${key}\``)
      .join(', ') + (missing.length > 8 ? ', …' : '');
  report(scope.unit, 'PL1502', { span }, `this literal has nothing for ${names}`, 'give every field or key once.');
}

function typeMembers(
  scope: Scope,
  expr: Of<'construct' | 'braces'>,
  declared: readonly Member[],
): { parts: TypedExpr[]; fields: Member[] } | null {
  const parts = inKeyOrder(
    scope,
    expr,
    declared.map(({ name }) => name),
  )?.map((value, at) => check(scope, value, declared[at].shape));
  return parts
    ? {
        parts,
        fields: declared.map(({ name, shape }, at) => ({ name, shape: covering(staticType(shape), parts[at].type) })),
      }
    : null;
}

export function typeConstruct(scope: Scope, expr: Of<'construct'>, expected: Type | undefined): TypedExpr {
  const found = findConstructor(scope, expr.path, expected);
  if (!found) return skipAll(scope, valuesOf(expr.entries));
  const { type, tag } = found;
  const typed = typeMembers(scope, expr, type.constructors[tag].fields);
  if (!typed) return FAILED;
  const constructors = type.constructors.with(tag, { name: type.constructors[tag].name, fields: typed.fields });
  return { kind: 'compound', type: { ...type, constructors }, tag, parts: typed.parts };
}

const keysOf = (map: Pick<MapType, 'keys' | 'size'>): readonly string[] =>
  map.keys ?? Array.from({ length: map.size }, (_, key) => String(key));

/** `entry` is undefined when the values have to say what it is. */
function typeEntries(
  scope: Scope,
  where: { span: Span },
  key: Type,
  entry: Type | undefined,
  values: readonly Expr[],
): TypedExpr {
  const needs = entry ? [] : values.map((value) => needForContext(scope, value));
  const surest = needs.reduce((best, need, at) => (need < needs[best] ? at : best), entry ? -1 : 0);
  const first = entry ? FAILED : kept(scope, values[surest]);
  const others = entry ? scope : { ...scope, keepsQuantities: true };
  const parts = values.map((value, at) => (at === surest ? first : check(others, value, entry ?? first.type)));
  const put = parts.map(({ type }) => type).reduce(hull);
  const widened = covering(entry ?? put, put);
  return { kind: 'compound', type: withinLimits(scope.unit, where, mapOf(key, widened)), tag: null, parts };
}

export function typeList(scope: Scope, expr: Of<'list'>, expected: Type | undefined): TypedExpr {
  const { items } = expr;
  if (expected && isUnknown(expected)) return skipAll(scope, items);
  const map = expected?.kind === 'map' ? expected : undefined;
  if (map?.keys) {
    report(
      scope.unit,
      'PL1201',
      expr,
      `a list is keyed from 0, and this map by \`${showType(map.key)}\``,
      `write \`{ ${map.keys[0]}: …, … }\`.`,
    );
  } else if (items.length < (map?.size ?? 1)) {
    reportIncomplete(scope, expr, keysOf(map ?? { keys: null, size: 1 }).slice(items.length));
  } else if (map && items.length > map.size) {
    report(
      scope.unit,
      'PL1201',
      expr,
      `this list has ${items.length} items, and the map has ${showCount(map.size, 'key')}`,
      'give one item for each key.',
    );
  } else {
    return typeEntries(scope, expr, integer({ min: 0, max: items.length - 1 }), map?.entry, items);
  }
  return skipAll(scope, items);
}

export function typeComprehension(scope: Scope, expr: Of<'comprehension'>, expected: Type | undefined): TypedExpr {
  const { unit } = scope;
  const key = overType(unit, expr.over);
  const over = staticRange(key);
  const { scope: inner, local: binder } = bind({ ...scope, copies: scope.copies * sizeOf(over) }, expr.binder, key);
  if (over.min !== 0) {
    const hint = `write \`0..${over.max - over.min}\` and shift the index.`;
    return skipping(inner, expr.body, report(unit, 'PL1602', expr.over, "a map's keys must start at 0", hint));
  }
  if (isUnknown(key) || (expected && isUnknown(expected))) return skipping(inner, expr.body);
  const entry = expected?.kind === 'map' ? expected.entry : undefined;
  const body = entry ? check(inner, expr.body, entry) : kept(inner, expr.body);
  const type = withinLimits(unit, expr, mapOf(key, covering(entry ?? body.type, body.type)));
  return { kind: 'comprehension', type, binder, over, body };
}

/** `{ ...r, f: e }` is the literal that takes each other field from `r`, which is evaluated once. */
export function typeUpdate(scope: Scope, expr: Of<'update'>, expected: Type | undefined): TypedExpr {
  const { unit } = scope;
  const base = kept(scope, expr.base, expected);
  const { type } = base;
  const declared = type.kind === 'record' && !isUnknown(type) && unit.typeNamed({ text: type.name, span: expr.span });
  if (type.kind !== 'record' || !declared || declared.kind !== 'record') {
    reportMisuse(unit, expr.base, type, 'a record');
    return skipAll(scope, valuesOf(expr.entries));
  }
  const { local, binding } = bind(scope, { text: '', span: expr.span }, type);
  const fields = [...type.fields];
  const parts = fields.map(
    ({ shape }, member): TypedExpr => ({ kind: 'member', type: shape, target: binding.value, member }),
  );
  for (const { key, value } of distinct(unit, expr.entries, 'the field', (entry) => entry.key)) {
    const at = positionOf(unit, key, `field of \`${type.name}\` called`, fields);
    if (at < 0) {
      skipping(scope, value);
      continue;
    }
    const { name, shape } = declared.fields[at];
    parts[at] = check(scope, value, shape);
    fields[at] = { name, shape: covering(staticType(shape), parts[at].type) };
  }
  const body: TypedExpr = { kind: 'compound', type: { ...type, fields }, tag: null, parts };
  return { kind: 'let', type: body.type, bindings: [{ local, value: base }], body };
}

export function typeBraces(scope: Scope, expr: Of<'braces'>, expected: Type | undefined): TypedExpr {
  const isExpected = expected?.kind === 'record' || expected?.kind === 'map';
  const type = isExpected ? expected : typeWithKeys(scope, expr);
  if (isUnknown(type)) return skipAll(scope, valuesOf(expr.entries));
  if (type.kind === 'record') {
    const typed = typeMembers(scope, expr, type.fields);
    return typed
      ? { kind: 'compound', type: { ...type, fields: typed.fields }, tag: null, parts: typed.parts }
      : FAILED;
  }
  const [key, entry] = type.kind === 'map' ? [type.key, type.entry] : [type, undefined];
  const values = inKeyOrder(scope, expr, keysOf(mapOf(key, key)));
  return values ? typeEntries(scope, expr, key, entry, values) : FAILED;
}

/** The one record with exactly these fields, or else the key type of a map with exactly these keys. */
function typeWithKeys(scope: Scope, expr: Of<'braces'>): Type {
  const { unit } = scope;
  const keys = new Set(expr.entries.map(({ key }) => key.text));
  const having = (kinds: readonly string[]): Type[] =>
    [...unit.typeDecls.values()].flatMap((decl) => {
      if (homeOf(decl.name.text) !== scope.home) return [];
      const members = decl.kind === 'union' ? decl.constructors : 'fields' in decl ? decl.fields : [];
      const matches =
        kinds.includes(decl.kind) && members.length === keys.size && members.every(({ name }) => keys.has(name.text));
      return matches ? [unit.typeNamed(decl.name)] : [];
    });
  const records = having(['record', 'claims']);
  const candidates =
    records.length > 0 ? records : having(['union']).filter((type) => type.kind === 'union' && isEnum(type));
  if (candidates.length === 1) return candidates[0];
  if ([...keys].every((key) => /^\d/.test(key))) return integer({ min: 0, max: keys.size - 1 });
  const hint = 'write it where a record or map is expected, or declare one record type with exactly these fields.';
  return report(unit, 'PL1201', { span: expr.span }, 'nothing here says which type this literal has', hint).type;
}
