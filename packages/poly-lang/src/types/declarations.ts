// Turns the syntax of types and `check` clauses into types.
import {
  type Check,
  type CheckClause,
  type Decl,
  type Ident,
  isEnum,
  LIMITS,
  misfit,
  type Problem,
  showValue,
  type Typed,
  type TypeSyntax,
  type Value,
} from '@poly-lang/core';
import { declareDefinitions, newDefinitions, tryDefinitions } from './definitions.ts';
import { constantOf } from './expressions.ts';
import { misuseCode } from './mismatch.ts';
import { joinPath, rangeType } from './names.ts';
import { reportQuantity } from './quantities.ts';
import {
  distinct,
  homeOf,
  nameIn,
  newScope,
  newTally,
  report,
  reportOverLimit,
  reportUnknown,
  reportUnknownOrUnbuilt,
  type Scope,
  type TypeDecl,
  type Unit,
  withinLimits,
} from './scope.ts';
import {
  BOOL,
  CONF,
  INT,
  identity,
  isUnknown,
  type Member,
  mapOf,
  quantityOf,
  refTo,
  STRING,
  showType,
  type Type,
  UNKNOWN,
} from './type.ts';

const BUILT_IN: ReadonlyMap<string, Type> = new Map([
  ['bool', BOOL],
  ['int', INT],
  ['string', STRING],
  ['Conf', CONF],
  ['Principal', identity('Principal')],
  ['Content', identity('Content')],
]);

export const BUILT_IN_TYPES: readonly string[] = [...BUILT_IN.keys()];

const isTypeDecl = (decl: Decl): decl is TypeDecl =>
  ['union', 'record', 'claims', 'opaque', 'quantity'].includes(decl.kind);

export function declareTypes(decls: readonly Decl[], problems: Problem[]): Unit {
  const typeDecls = new Map<string, TypeDecl>();
  const owners = new Map<string, string[]>();
  const resolved = new Map<string, Type>();
  const resolving = new Set<string>();
  const unit: Unit = {
    decls,
    problems,
    findings: [],
    typeDecls,
    owners,
    definitions: newDefinitions(),
    trials: newTally(),
    cuts: new Map(),
    payloadPoints: new Map(),
    depth: 0,
    signatures: new Map(),
    typeNamed,
  };
  const scope = newScope(unit, null);

  function typeNamed(name: Ident): Type {
    const known = BUILT_IN.get(name.text) ?? resolved.get(name.text);
    if (known) return known;
    const decl = typeDecls.get(name.text);
    if (!decl) return reportUnknownOrUnbuilt(unit, name, 'type', [...typeDecls.keys(), ...BUILT_IN.keys()]).type;
    if (resolving.has(name.text)) {
      const message = `\`${name.text}\` contains itself, so it has no finite domain`;
      return report(unit, 'PL1101', name, message, 'keep its parts in a map of a fixed size.').type;
    }
    if (resolving.size > LIMITS.typeNesting)
      reportOverLimit(unit, name, 'the nesting of this type', LIMITS.typeNesting, 'flatten it.');
    resolving.add(name.text);
    const type = withinLimits(unit, decl.name, declaredType({ ...scope, home: homeOf(name.text) }, decl));
    resolving.delete(name.text);
    resolved.set(name.text, type);
    return type;
  }

  for (const decl of distinct(unit, decls.filter(isTypeDecl), 'the type', ({ name }) => name)) {
    if (BUILT_IN.has(decl.name.text)) {
      report(unit, 'PL1002', decl.name, `\`${decl.name.text}\` is a built-in type`, 'give this one another name.');
      continue;
    }
    typeDecls.set(decl.name.text, decl);
    if (decl.kind !== 'union') continue;
    for (const name of new Set(decl.constructors.map(({ name }) => nameIn(homeOf(decl.name.text), name.text)))) {
      owners.set(name, [...(owners.get(name) ?? []).slice(0, 4), decl.name.text]);
    }
  }
  declareDefinitions(unit);
  for (const { name } of typeDecls.values()) typeNamed(name);
  tryDefinitions(scope);
  return unit;
}

function declaredType(scope: Scope, decl: TypeDecl): Type {
  const name = decl.name.text;
  if (decl.kind === 'opaque') return identity(name);
  if (decl.kind === 'quantity') {
    const range = rangeType(scope.unit, decl.range);
    return range.kind === 'int' ? { ...range, quantity: name } : range;
  }
  if (decl.kind !== 'union') return { kind: 'record', name, fields: members(scope, decl.fields, 'field'), check: null };
  const constructors = distinct(scope.unit, decl.constructors, 'the constructor', (each) => each.name).map((each) => ({
    name: each.name.text,
    fields: members(scope, each.fields, 'field'),
  }));
  return { kind: 'union', name, constructors, check: null };
}

export function members(scope: Scope, declared: readonly Typed[], role: 'field' | 'parameter'): Member[] {
  return distinct(scope.unit, declared, `the ${role}`, ({ name }) => name).map(({ name, type, check }) => {
    const shape = role === 'parameter' ? resolveType(scope.unit, type) : storedType(scope.unit, type);
    return { name: name.text, shape: check ? withCheck(scope, shape, check) : shape };
  });
}

export function storedType(unit: Unit, syntax: TypeSyntax): Type {
  const type = resolveType(unit, syntax);
  if (type.kind !== 'conf') return type;
  const hint = 'compare the parameter with a constant, and store the outcome.';
  return report(unit, 'PL1205', syntax, 'a `Conf` can only be a parameter', hint).type;
}

function resolveType(unit: Unit, syntax: TypeSyntax): Type {
  switch (syntax.kind) {
    case 'range':
      return rangeType(unit, syntax);
    case 'named':
      return unit.typeNamed(joinPath(syntax.path));
    case 'ref': {
      const name = joinPath(syntax.machine);
      const machines = unit.decls.flatMap((decl) => (decl.kind === 'machine' ? [decl.name.text] : []));
      return machines.includes(name.text) ? refTo(name.text) : reportUnknown(unit, name, 'machine', machines).type;
    }
    case 'map': {
      const key = keyType(unit, syntax.key);
      const entry = storedType(unit, syntax.entry);
      return isUnknown(key) ? UNKNOWN : withinLimits(unit, syntax, mapOf(key, entry));
    }
  }
}

function keyType(unit: Unit, syntax: TypeSyntax): Type {
  const key = resolveType(unit, syntax);
  if (isUnknown(key) || (key.kind === 'union' && isEnum(key))) return key;
  if (quantityOf(key)) return reportQuantity(unit, syntax, 'a map cannot be keyed by a quantity').type;
  if (key.kind !== 'int' || !key.bounds) {
    return report(
      unit,
      misuseCode(key),
      syntax,
      `a map cannot be keyed by \`${showType(key)}\``,
      'key it by an enum or by `0..n`.',
    ).type;
  }
  if (key.bounds.min === 0) return key;
  const hint = `write \`0..${key.bounds.max - key.bounds.min}\` and shift the index.`;
  return report(unit, 'PL1602', syntax, "a map's keys must start at 0", hint).type;
}

function withCheck(scope: Scope, type: Type, clause: CheckClause): Type {
  if (type.kind === 'map') return { ...type, entry: withCheck(scope, type.entry, clause) };
  if (isUnknown(type)) return type;
  if (type.kind === 'identity' || type.kind === 'conf' || quantityOf(type)) {
    const message = `\`${showType(type)}\` takes no \`check\` clause`;
    return report(scope.unit, misuseCode(type), clause.domain, message, 'remove it: the check chooses its own values.')
      .type;
  }
  const check = checkOf(scope, type, clause);
  return check ? { ...type, check } : UNKNOWN;
}

function checkOf(scope: Scope, type: Type, { domain, disclosed }: CheckClause): Check | null {
  const { unit } = scope;
  const inType = (value: Value, where: CheckClause['domain']): boolean => {
    if (!misfit({ name: '', shape: type, value }, 'type')) return true;
    const message = `\`${showValue(type, value)}\` is outside the type \`${showType(type)}\``;
    report(unit, 'PL1201', where, message, 'a `check` domain is a part of its type.');
    return false;
  };
  if (domain.kind === 'range') {
    if (type.kind !== 'int') {
      report(
        unit,
        'PL1201',
        domain,
        `a range is no domain for \`${showType(type)}\``,
        'list the values: `check { … }`.',
      );
      return null;
    }
    const { min, max } = domain;
    const valid = !isUnknown(rangeType(unit, domain)) && inType(min, domain) && inType(max, domain);
    return valid ? { kind: 'range', min, max, disclosed } : null;
  }
  const values = domain.values.map((expr) => constantOf(scope, expr, type));
  if (!values.every((value): value is Value => value !== undefined && inType(value, domain))) return null;
  return {
    kind: 'values',
    values: [...new Map(values.map((value) => [JSON.stringify(value), value])).values()],
    disclosed,
  };
}
