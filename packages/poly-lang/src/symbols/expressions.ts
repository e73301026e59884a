// Resolves the names of an expression, by the rules of docs/language.md, "Names".
import type { Call, Entry, Expr, Ident, Over, Path } from '@poly-lang/core';
import { fixedAction } from '../fixed-action.ts';
import { asPath } from '../parse/expressions.ts';
import { joinPath, KEYWORD_CONSTANTS, nameOf } from '../types/names.ts';
import { through } from './declare.ts';
import { proposalPart, quotedInPolicy } from './policies.ts';
import {
  binding,
  find,
  inFileOf,
  offer,
  type Sight,
  seeing,
  seek,
  seekAll,
  seekKind,
  seekPath,
  sortOf,
  usedModules,
} from './sight.ts';
import { allOf, type Declared, type Sort, tableOf } from './symbol.ts';

type Of<Kind extends Expr['kind']> = Extract<Expr, { kind: Kind }>;

/** A constant that goes round in a circle can be expected to be ever new sorts of map. */
const READINGS_MAX = 16;

const isAction = (sight: Sight, expr: Expr): boolean =>
  Boolean(sight.readsAction) &&
  expr.kind === 'name' &&
  expr.name === 'action' &&
  find('action', sight.variables)?.kind !== 'local';

/** The constants that were worked out into the number at this offset. */
export function readFolded(sight: Sight, offset: number, tokensLater?: number): void {
  const { module } = sight.reading;
  for (const expr of module.home.draft.written(offset, tokensLater))
    if (expr.kind !== 'int') readExpr({ reading: sight.reading, machine: null, variables: [] }, expr);
}

/** A constant stands for its expression, whose names depend on the type that is expected where it is used. */
export function readConstant(sight: Sight, constant: Declared, expected: Sort): Sort {
  const { reading } = constant.home === sight.reading.module.home ? sight : inFileOf(constant, sight);
  const known = reading.constants.get(constant) ?? new Map<Sort, Sort>();
  if (!known.has(expected) && known.size < READINGS_MAX && constant.value) {
    reading.constants.set(constant, known.set(expected, null));
    known.set(expected, readExpr({ reading, machine: null, variables: [] }, constant.value, expected));
  }
  return known.get(expected) ?? null;
}

function readName(sight: Sight, name: Ident, expected: Sort): Sort {
  const { module, constructors, project } = sight.reading;
  const fitting = tableOf(expected, 'constructor');
  offer(sight, name.text, () => [...fitting.values()]);
  const others = KEYWORD_CONSTANTS.includes(name.text) ? [] : [constructors];
  const found = seek(sight, name, ...sight.variables, tableOf(module, 'constant'), fitting, ...others);
  offer(sight, name.text, () => [
    ...[sight.machine, module].flatMap((owner) => allOf(owner, 'function')),
    ...allOf(module, 'type').filter(({ tables }) => tables.has('constructor')),
    ...usedModules(project, module).values(),
    ...KEYWORD_CONSTANTS,
    ...(sight.readsAction ? ['action', 'pre', 'post', 'emits', 'rejected'] : []),
    ...(sight.governed ? ['effect', 'step', 'machine', 'proposal', 'unknown'] : ['min', 'max']),
  ]);
  if (found?.kind === 'constant') return readConstant(sight, found, expected);
  return found ? sortOf(sight, found) : name.text === 'self' ? sight.machine : null;
}

export function readConstructor(sight: Sight, path: Path, expected: Sort): Declared | null {
  const name = path[path.length - 1];
  if (path.length > 1) return seek(sight, name, tableOf(seekPath(sight, path.slice(0, -1), ['type']), 'constructor'));
  // `x is C` tests whichever field of an instance has that constructor.
  const sorts =
    expected?.kind === 'machine' ? allOf(expected, 'field').map((field) => sortOf(sight, field)) : [expected];
  const fitting = sorts.map((sort) => tableOf(sort, 'constructor'));
  return seek(sight, name, ...(fitting.some(({ size }) => size > 0) ? fitting : [sight.reading.constructors]));
}

function readMember(sight: Sight, { target, member }: Of<'member'>): Sort {
  const { project, module } = sight.reading;
  const path = asPath(target) ?? [];
  const head = path.at(0)?.text ?? '';
  const inside = (owner: Sort, ...kinds: Declared['kind'][]): Sort =>
    sortOf(sight, seek(sight, member, ...kinds.map((kind) => tableOf(owner, kind))));
  if (sight.machine && path.length === 1 && (head === 'pre' || (head === 'post' && sight.readsAction)))
    return inside(sight.machine, 'field');
  const proposed = sight.governed && proposalPart(sight, path, member);
  if (proposed) return proposed.sort;
  if (head && !find(head, sight.variables)) {
    const modules = usedModules(project, module);
    if (modules.has(joinPath(path).text)) return inside(seek(sight, joinPath(path), modules), 'type', 'machine');
    const isType = path.length > 1 ? modules.has(joinPath(path.slice(0, -1)).text) : tableOf(module, 'type').has(head);
    if (isType) return inside(seekPath(sight, path, ['type']), 'constructor');
  }
  return inside(readExpr(sight, target), 'field');
}

/** Each key is a field or a parameter of the `owners`. */
export function readEntries(
  sight: Sight,
  entries: readonly Entry[],
  owners: readonly Sort[],
  kind: 'field' | 'parameter',
): void {
  const tables = owners.map((owner) => tableOf(owner, kind));
  for (const { key, value } of entries) readExpr(sight, value, sortOf(sight, seekAll(sight, key, tables)));
}

function readBraces(sight: Sight, { entries }: Of<'braces'>, expected: Sort): Sort {
  const having = (kind: 'field' | 'constructor'): Declared | undefined =>
    allOf(sight.reading.module, 'type').find(
      (type) =>
        tableOf(type, kind).size === entries.length && entries.every(({ key }) => tableOf(type, kind).has(key.text)),
    );
  const sort = expected ?? having('field') ?? { kind: 'map', key: having('constructor') ?? null, entry: null };
  if (sort.kind !== 'map') {
    readEntries(sight, entries, [sort], 'field');
    return sort;
  }
  for (const { key } of entries) seek(sight, key, tableOf(sort.key, 'constructor'));
  return {
    ...sort,
    entry: readAlike(
      sight,
      entries.map(({ value }) => value),
      sort.entry,
    ),
  };
}

/** Whether it has a type only where one is expected. */
function isLoose(sight: Sight, expr: Expr): boolean {
  if (expr.kind === 'conditional') return isLoose(sight, expr.consequent) && isLoose(sight, expr.alternate);
  const name =
    expr.kind === 'name' ? expr.name : expr.kind === 'construct' && expr.path.length === 1 && expr.path[0].text;
  if (!name) return expr.kind === 'braces' || expr.kind === 'list';
  const owners = allOf(sight.reading.module, 'type').filter((type) => tableOf(type, 'constructor').has(name));
  return !find(name, sight.variables) && owners.length !== 1;
}

/** Expressions of one type, which those that have their own give to the rest. */
function readAlike(sight: Sight, exprs: readonly Expr[], expected: Sort): Sort {
  const isVariable = (expr: Expr): boolean => expr.kind !== 'name' || find(expr.name, sight.variables) !== null;
  const rank = (expr: Expr): number =>
    isLoose(sight, expr) ? 2 : isVariable(expr) && expr.kind !== 'construct' ? 0 : 1;
  let sort = expected;
  for (const expr of exprs.toSorted((a, b) => rank(a) - rank(b))) {
    const own = readExpr(sight, expr, sort);
    sort ??= own;
  }
  return sort;
}

export function readArguments(sight: Sight, { args }: Pick<Call, 'args'>, callees: readonly (Declared | null)[]): void {
  const tables = callees.map((callee) => tableOf(callee, 'parameter'));
  const params = allOf(callees[0], 'parameter');
  for (const [at, { name, value }] of args.entries()) {
    if (!name && value.kind === 'name') offer(sight, value.name, () => params);
    readExpr(sight, value, sortOf(sight, name ? seekAll(sight, name, tables) : params[at]));
  }
}

function readCall(sight: Sight, call: Call, expected: Sort): Sort {
  const { callee, args } = call;
  const { machine, reading } = sight;
  const def = seek(sight, callee, tableOf(machine, 'function'), tableOf(reading.module, 'function'));
  const first = args.at(0)?.value;
  if (!def && callee.text === 'emits' && (first?.kind === 'name' || first?.kind === 'string')) {
    const effects =
      first.kind === 'name'
        ? [seek(sight, nameOf(first), tableOf(machine, 'effect'))]
        : seekKind(sight, first, [machine]);
    readArguments(sight, { args: args.slice(1) }, effects);
    return null;
  }
  if (!def && first && callee.text === 'init') return readExpr(sight, first, expected);
  if (!def && first && callee.text === 'machine') return quotedInPolicy(sight, 'machine', first);
  readArguments(sight, call, [def]);
  return sortOf(sight, def);
}

function readComparison(sight: Sight, sides: readonly Expr[]): void {
  const action = sides.find((side) => isAction(sight, side));
  if (!action) readAlike(sight, sides, null);
  const [head, part] = sides.map(asPath).find((path) => path?.length === 2) ?? [];
  for (const side of sides) {
    if (action && side !== action && side.kind === 'name') seek(sight, nameOf(side), tableOf(sight.machine, 'action'));
    if (head?.text === 'effect') quotedInPolicy(sight, part.text, side);
  }
}

function readBinary(sight: Sight, { operator, left, right }: Of<'binary'>): void {
  if (operator === '==' || operator === '!=') {
    readComparison(sight, [left, right]);
    return;
  }
  const fixed = (operator === '&&' || operator === 'implies') && fixedAction(left, (expr) => isAction(sight, expr));
  const params = tableOf(tableOf(sight.machine, 'action').get(fixed || ''), 'parameter');
  const locals = sight.variables.filter((table) => table.values().next().value?.kind === 'local');
  readExpr(sight, left);
  readExpr(fixed ? locals.reduceRight(seeing, seeing(sight, params)) : sight, right);
}

/** `i in Over`. Gives the binder's sort, and what the body sees. */
export function readBinder(sight: Sight, binder: Ident, over: Over): readonly [Sort, Sight] {
  const isGroup = over.kind === 'named' && find(joinPath(over.path).text, sight.variables)?.kind === 'instance';
  if (over.kind === 'range') readFolded(sight, over.span.start);
  else if (isGroup) seek(sight, over.path[0], ...sight.variables);
  const sort = over.kind === 'named' && !isGroup ? seekPath(sight, over.path, ['type']) : null;
  return [sort, binding(sight, binder, { sort, heading: through(binder, over) })];
}

export const keyOf = (sort: Sort): Sort => (sort?.kind === 'map' ? sort.key : null);
export const entryOf = (sort: Sort): Sort => (sort?.kind === 'map' ? sort.entry : null);

export function readExpr(sight: Sight, expr: Expr, expected: Sort = null): Sort {
  switch (expr.kind) {
    case 'name':
      return isAction(sight, expr) ? null : readName(sight, nameOf(expr), expected);
    case 'member':
      return readMember(sight, expr);
    case 'call':
      return readCall(sight, expr.call, expected);
    case 'braces':
      return readBraces(sight, expr, expected);
    case 'each':
      return entryOf(readExpr(sight, expr.target));
    case 'list':
      return { kind: 'map', key: null, entry: readAlike(sight, expr.items, entryOf(expected)) };
    case 'index': {
      const map = readExpr(sight, expr.target);
      readExpr(sight, expr.index, keyOf(map));
      return entryOf(map);
    }
    case 'conditional':
      readExpr(sight, expr.condition);
      return readAlike(sight, [expr.consequent, expr.alternate], expected);
    case 'comprehension':
    case 'quantified': {
      const [key, inner] = readBinder(sight, expr.binder, expr.over);
      const entry = readExpr(inner, expr.body, entryOf(expected));
      return expr.kind === 'quantified' ? null : { kind: 'map', key, entry };
    }
    case 'update': {
      const record = readExpr(sight, expr.base, expected);
      readEntries(sight, expr.entries, [record], 'field');
      return record;
    }
    case 'construct': {
      const found = readConstructor(sight, expr.path, expected);
      readEntries(sight, expr.entries, [found], 'field');
      return found?.owner ?? null;
    }
    case 'is': {
      const sort = readExpr(sight, expr.target);
      for (const path of expr.constructors) {
        if (isAction(sight, expr.target)) seek(sight, path[0], tableOf(sight.machine, 'action'));
        else readConstructor(sight, path, sort);
      }
      return null;
    }
    case 'unary':
      return readExpr(sight, expr.operand);
    case 'binary':
      readBinary(sight, expr);
      return null;
    case 'in':
      readComparison(sight, [expr.target, ...expr.options]);
      return null;
    case 'int':
    case 'decimal':
    case 'string':
    case 'primed':
      return null;
  }
}
