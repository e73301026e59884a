// Resolves the names of a file's declarations.
import type {
  Clause,
  ConfigurationDecl,
  Decl,
  Expr,
  Ident,
  InstancePath,
  Item,
  Property,
  Typed,
  TypeSyntax,
} from '@poly-lang/core';
import { BUILT_IN_TYPES } from '../types/declarations.ts';
import { joinPath } from '../types/names.ts';
import { through } from './declare.ts';
import { entryOf, readBinder, readConstant, readEntries, readExpr, readFolded } from './expressions.ts';
import { readPolicy } from './policies.ts';
import {
  binding,
  offer,
  type Project,
  type Reading,
  type Sight,
  seeing,
  seek,
  seekAll,
  seekKind,
  seekPath,
  sortOf,
  sortWritten,
} from './sight.ts';
import { declareTimers, readBlock, readInvocation } from './statements.ts';
import { allOf, type Declared, type Sort, tableOf } from './symbol.ts';

const symbolAt = ({ reading }: Sight, { span }: Ident): Declared | null =>
  reading.module.home.declared.get(span.start) ?? null;

const innermost = (sort: Sort): Sort => (sort?.kind === 'map' ? innermost(sort.entry) : sort);

function readType(sight: Sight, syntax: TypeSyntax): Sort {
  if (syntax.kind === 'map')
    return { kind: 'map', key: readType(sight, syntax.key), entry: readType(sight, syntax.entry) };
  if (syntax.kind === 'range') readFolded(sight, syntax.span.start);
  const sort = sortWritten(sight, syntax);
  if (syntax.kind === 'named' && syntax.path.length === 1)
    offer(sight, syntax.path[0].text, () => [...BUILT_IN_TYPES, 'map', 'Ref']);
  return sort;
}

function readPlaces(sight: Sight, places: readonly (Typed & { readonly initial?: Expr })[]): void {
  for (const { type, check, initial } of places) {
    const sort = readType(sight, type);
    if (check?.domain.kind === 'range') readFolded(sight, check.domain.span.start);
    else for (const value of check?.domain.values ?? []) readExpr(sight, value, innermost(sort));
    if (initial) readExpr(sight, initial, sort);
  }
}

function readClause(constant: Sight, effect: Declared | null, clause: Clause): unknown {
  const { machine, reading } = constant;
  const params = tableOf(effect, 'parameter');
  const sight = seeing(constant, params);
  switch (clause.kind) {
    case 'completion':
      return readInvocation(
        clause.result ? binding(sight, clause.result, { heading: through(clause, clause.call) }) : sight,
        clause.call,
        machine,
        'action',
      );
    case 'retry':
      return readFolded(sight, clause.attempts.span.start);
    case 'uses':
      return seek(sight, clause.credential, tableOf(reading.module, 'credential'));
    case 'envelope':
      return seek(sight, clause.param, params);
    case 'oncePer':
      return clause.params.map((param) => seek(sight, param, params));
    case 'audience':
      seek(sight, clause.audience, tableOf(reading.module, 'audience'));
      return clause.owner && seek(sight, clause.owner, params);
    case 'budget':
      seek(sight, clause.budget, tableOf(reading.module, 'budget'));
      return clause.cost.kind === 'name' ? readExpr(sight, clause.cost) : readFolded(sight, clause.cost.span.start);
    default:
      return null;
  }
}

/** Gives the effects that the rule is about. */
function readPathRule(sight: Sight, rule: Expr): Declared[] {
  if (rule.kind === 'binary') return [rule.left, rule.right].flatMap((part) => readPathRule(sight, part));
  if (rule.kind === 'int') readFolded(sight, rule.span.start);
  if (rule.kind === 'name') offer(sight, rule.name, () => ['count', 'before']);
  const args = rule.kind === 'call' ? rule.call.args : [];
  return args.flatMap(({ value }) => (value.kind === 'string' ? seekKind(sight, value, [sight.machine]) : []));
}

function readInput(sight: Sight, instance: InstancePath | null, action: Ident): void {
  if (instance?.index && instance.index !== '*') readFolded(sight, instance.index.span.start);
  const sort = instance ? sortOf(sight, seek(sight, instance.name, ...sight.variables)) : sight.machine;
  seek(sight, action, tableOf(entryOf(sort) ?? sort, 'action'));
}

function readProperty(sight: Sight, property: Property): unknown {
  switch (property.kind) {
    case 'pathProperty': {
      const params = [...new Set(readPathRule(sight, property.condition))].map((effect) =>
        tableOf(effect, 'parameter'),
      );
      return property.per && seekAll(sight, property.per, params);
    }
    case 'never':
      readEntries(
        sight,
        property.values,
        [seek(sight, property.effect, tableOf(sight.machine, 'effect'))],
        'parameter',
      );
      return property.while && readExpr(sight, property.while);
    case 'liveness': {
      const { forall, from, goal, fair } = property;
      const inner = forall ? readBinder(sight, forall.binder, forall.over)[1] : sight;
      for (const { instance, action } of fair.flat()) readInput(sight, instance, action);
      return [from, goal].map((expr) => expr && readExpr(inner, expr));
    }
    default:
      return readExpr({ ...sight, readsAction: property.kind.endsWith('Property') }, property.condition);
  }
}

function readItem(constant: Sight, item: Item): unknown {
  const { machine, reading } = constant;
  const sight = seeing(constant, tableOf(machine, 'field'));
  if ('params' in item && item.kind !== 'handler') readPlaces(constant, item.params);
  switch (item.kind) {
    case 'action':
      return null;
    case 'def':
      return readExpr(
        seeing(sight, tableOf(symbolAt(sight, item.name), 'parameter')),
        item.body,
        readType(constant, item.result),
      );
    case 'effect':
      if (item.answer) readType(constant, item.answer);
      return item.clauses.map((clause) => readClause(constant, symbolAt(sight, item.name), clause));
    case 'terminal':
    case 'guard':
      return readExpr({ ...sight, readsAction: item.kind === 'guard' }, item.condition);
    case 'handler': {
      const params = tableOf(seek(sight, item.action, tableOf(machine, 'action')), 'parameter');
      for (const param of item.params ?? []) seek(sight, param, params);
      const { by } = item;
      const inner = seeing(sight, params);
      const sort = by && seek(sight, by.claims, tableOf(reading.module, 'type'));
      return readBlock(by ? binding(inner, by.name, { sort, heading: through(by.name, by.claims) }) : inner, item.body);
    }
    default:
      return readProperty(sight, item);
  }
}

function readConfiguration(outer: Sight, decl: ConfigurationDecl): void {
  const sight = seeing(outer, tableOf(symbolAt(outer, decl.name), 'instance'));
  for (const { size, machine, values } of decl.instances) {
    if (size) readFolded(sight, size.span.start);
    readEntries(sight, values, [seekPath(sight, machine, ['machine'])], 'field');
  }
  for (const { instance, action } of decl.inputs) readInput(sight, instance, action);
  for (const { span } of decl.transits) readFolded(sight, span.start);
  for (const property of decl.properties) readProperty(sight, property);
}

function readDeclaration(sight: Sight, decl: Decl): unknown {
  switch (decl.kind) {
    case 'use': {
      const near = sight.reading.project.modulesNear(sight.reading.module);
      const whole = joinPath(decl.path);
      const isMember = decl.path.length > 1 && !near.has(whole.text);
      return isMember ? seekPath(sight, decl.path, ['machine', 'type'], near) : seek(sight, whole, near);
    }
    case 'def':
      return readItem(sight, decl);
    case 'record':
    case 'claims':
      return readPlaces(sight, decl.fields);
    case 'union':
      return readPlaces(
        sight,
        decl.constructors.flatMap(({ fields }) => fields),
      );
    case 'quantity':
      return readType(sight, decl.range);
    case 'budget':
      return decl.caps.map(({ amount }) => readFolded(sight, amount.span.start));
    case 'configuration':
      return readConfiguration(sight, decl);
    case 'policy':
      return readPolicy(sight, decl);
    case 'machine': {
      const machine = symbolAt(sight, decl.name);
      if (decl.version !== null) readFolded(sight, decl.name.span.start, 3);
      for (const item of decl.items) if (machine && item.kind === 'handler') declareTimers(machine, item.body);
      readPlaces({ ...sight, machine }, decl.fields);
      return decl.items.map((item) => readItem({ ...sight, machine }, item));
    }
    default:
      return null;
  }
}

/** A policy's file also has the names of its program, which its own hide. */
function withProgram(module: Declared, program: Declared | undefined): Declared {
  const tables = new Map(module.tables);
  for (const kind of program ? (['type', 'constant', 'function'] as const) : [])
    tables.set(kind, new Map([...tableOf(program, kind), ...tableOf(module, kind)]));
  return { ...module, tables };
}

export function readNames(project: Project, own: Declared): Reading {
  const module = withProgram(own, project.governedBy(own));
  const constructors = allOf(module, 'type').flatMap((type) => [...tableOf(type, 'constructor')]);
  const reading: Reading = {
    project,
    module,
    mentions: new Map(),
    offers: [],
    constructors: new Map(constructors.reverse()),
    constants: new Map(),
  };
  const sight: Sight = { reading, machine: null, variables: [] };
  // First, so that what a constant's uses expect of it has the last word.
  for (const constant of allOf(module, 'constant')) readConstant(sight, constant, null);
  for (const decl of module.home.draft.decls) readDeclaration(sight, decl);
  for (const [start, symbol] of module.home.declared)
    reading.mentions.set(start, { span: symbol.span, symbols: [symbol] });
  return reading;
}
