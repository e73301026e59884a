// Constants and functions. Neither reaches the typed tree: a constant becomes its value, and a call its function's
// body. Each is first tried by itself, once, so that one that is never used is still read, and a circle is found.
import type { Call, Decl, Def, Expr, Ident, MachineDecl } from '@poly-lang/core';
import { inParamOrder, typeArguments } from './calls.ts';
import { members, storedType } from './declarations.ts';
import { check, infer } from './expressions.ts';
import { fold } from './fold.ts';
import { typeNumber } from './literals.ts';
import { bind, charge, distinct, FAILED, homeOf, newScope, report, type Scope, type Unit } from './scope.ts';
import type { TypedBinding, TypedExpr } from './tree.ts';
import { isUnknown, type Member, measure, showType, staticRange, type Type, UNKNOWN } from './type.ts';

export type Constant = Extract<Decl, { kind: 'const' }>;

interface Prototype {
  readonly params: readonly Member[];
  readonly result: Type;
}

/** `scalar` is its value, if no expected type can change that. */
interface TriedConstant {
  readonly scalar?: Extract<TypedExpr, { kind: 'constant' }>;
}

export interface Definitions {
  readonly ofModule: Map<string, Constant | Def>;
  readonly ofMachines: Map<string, ReadonlyMap<string, Def>>;
  readonly trying: Set<Constant | Def>;
  /** Null for one whose mistake has been reported. */
  readonly constants: Map<Constant, TriedConstant | null>;
  readonly prototypes: Map<Def, Prototype | null>;
}

export function newDefinitions(): Definitions {
  return { ofModule: new Map(), ofMachines: new Map(), trying: new Set(), constants: new Map(), prototypes: new Map() };
}

const BUILT_IN_FUNCTIONS = ['emits', 'rejected', 'count', 'before', 'init', 'sum', 'all', 'any'];

function byName<Each extends Constant | Def>(unit: Unit, declared: readonly Each[]): Map<string, Each> {
  const named = distinct(unit, declared, 'the name', ({ name }) => name);
  for (const { kind, name } of named) {
    if (kind === 'def' && BUILT_IN_FUNCTIONS.includes(name.text))
      report(unit, 'PL1002', name, `\`${name.text}\` is a built-in function`, 'give this one another name.');
  }
  return new Map(named.map((each) => [each.name.text, each]));
}

export function declareDefinitions(unit: Unit): void {
  const declared = unit.decls.filter((decl) => decl.kind === 'const' || decl.kind === 'def');
  for (const [name, each] of byName(unit, declared)) unit.definitions.ofModule.set(name, each);
}

export function declareFunctions(unit: Unit, { name, items }: MachineDecl): void {
  const declared = items.filter((item) => item.kind === 'def');
  unit.definitions.ofMachines.set(name.text, byName(unit, declared));
}

const ownFunctions = ({ unit, machine }: Scope): ReadonlyMap<string, Def> | undefined =>
  machine ? unit.definitions.ofMachines.get(machine.name) : undefined;

/** Those of the scope's machine, or without one those of the module. */
export function tryDefinitions(scope: Scope): void {
  for (const each of (scope.machine ? ownFunctions(scope) : scope.unit.definitions.ofModule)?.values() ?? []) {
    if (each.kind === 'const') tryConstant(scope.unit, each, each.name);
    else tryFunction(scope, each, each.name);
  }
}

/** A used module does not see the names of the file that uses it. */
function definitionNamed({ unit, home }: Scope, name: string): Constant | Def | undefined {
  return homeOf(name) === home ? unit.definitions.ofModule.get(name) : undefined;
}

export function constantNamed(scope: Scope, name: string): Constant | undefined {
  const found = definitionNamed(scope, name);
  return found?.kind === 'const' ? found : undefined;
}

export function functionNamed(scope: Scope, name: string): Def | undefined {
  const found = ownFunctions(scope)?.get(name) ?? definitionNamed(scope, name);
  return found?.kind === 'def' ? found : undefined;
}

/** For suggestions. What a used module defines cannot be named. */
export function namesDefined(scope: Scope, kind: 'const' | 'def'): string[] {
  return [...(ownFunctions(scope) ?? []), ...scope.unit.definitions.ofModule].flatMap(([name, each]) =>
    each.kind === kind && homeOf(name) === scope.home ? [name] : [],
  );
}

function tryOnce<Each extends Constant | Def, Result>(
  unit: Unit,
  known: Map<Each, Result | null>,
  definition: Each,
  mention: Ident,
  attempt: () => Result,
): Result | null {
  const { trying } = unit.definitions;
  const found = known.get(definition);
  if (found !== undefined) return found;
  if (trying.has(definition)) {
    const hint = definition.kind === 'def' ? 'there is no recursion: use a quantifier instead.' : 'break the circle.';
    report(unit, 'PL1001', mention, `\`${mention.text}\` is defined in terms of itself`, hint);
    return null;
  }
  const problemsBefore = unit.problems.length;
  trying.add(definition);
  const attempted = attempt();
  trying.delete(definition);
  const result = unit.problems.length > problemsBefore ? null : attempted;
  known.set(definition, result);
  return result;
}

/** Where a definition's own text is typed. It sees nothing of its user but, for a machine's function, the machine. */
function scopeInside(user: Scope, definition: Constant | Def): Scope {
  const inner = { ...user, action: null, bindings: null };
  if (ownFunctions(user)?.get(definition.name.text) !== definition)
    return { ...inner, machine: null, setting: 'constant', home: homeOf(definition.name.text) };
  return { ...inner, setting: user.setting === 'constant' || user.setting === 'terminal' ? user.setting : 'state' };
}

export function tryConstant(unit: Unit, constant: Constant, mention: Ident): TriedConstant | null {
  return tryOnce(unit, unit.definitions.constants, constant, mention, (): TriedConstant => {
    const scope = scopeInside({ ...newScope(unit, null), tally: unit.trials, trial: 'constant' }, constant);
    const typed = infer(scope, constant.value, UNKNOWN);
    const value = ['int', 'bool', 'string'].includes(typed.type.kind) ? fold(typed) : undefined;
    return value === undefined ? {} : { scalar: { kind: 'constant', type: typed.type, value } };
  });
}

export function typeConstant(scope: Scope, constant: Constant, mention: Ident, expected: Type | undefined): TypedExpr {
  const tried = tryConstant(scope.unit, constant, mention);
  if (!tried) return FAILED;
  const value = tried.scalar?.value;
  if (typeof value === 'number') return typeNumber(scope, { kind: 'int', value, span: mention.span }, expected);
  if (tried.scalar) return tried.scalar;
  const typed = infer(scopeInside(scope, constant), constant.value, expected);
  const folded = fold(typed);
  return folded === undefined ? typed : { kind: 'constant', type: typed.type, value: folded };
}

function tryFunction(user: Scope, def: Def, mention: Ident): Prototype | null {
  const { unit } = user;
  return tryOnce(unit, unit.definitions.prototypes, def, mention, () => {
    const alone: Scope = { ...newScope(unit, user.machine), tally: unit.trials, setting: 'state', trial: 'function' };
    let scope = scopeInside(alone, def);
    const prototype = { params: members(scope, def.params, 'field'), result: storedType(unit, def.result) };
    for (const { name, shape } of prototype.params) scope = bind(scope, { text: name, span: def.span }, shape).scope;
    fitted(scope, def.body, prototype.result, `the result of \`${def.name.text}\``);
    return prototype;
  });
}

/** An argument or a result. It keeps its own static range, so only one that can never fit is refused. */
function fitted(scope: Scope, expr: Expr, declared: Type, what: string): TypedExpr {
  const keepsQuantities = declared.kind === 'int' || declared.kind === 'map';
  const typed = check({ ...scope, keepsQuantities }, expr, declared);
  if (declared.kind !== 'int' || !declared.bounds || isUnknown(typed.type) || scope.trial === 'function') return typed;
  const { min, max } = staticRange(typed.type);
  if (max >= declared.bounds.min && min <= declared.bounds.max) return typed;
  const message = `this has the range ${min}..${max}, and ${what} is \`${showType(declared)}\``;
  const hint = 'it can never fit. Widen the type, or declare it as `int`.';
  return report(scope.unit, 'PL1201', { span: expr.span }, message, hint);
}

export function typeFunctionCall(scope: Scope, def: Def, call: Call): TypedExpr {
  const prototype = tryFunction(scope, def, call.callee);
  const args = prototype && inParamOrder(scope, call, prototype.params);
  if (!prototype || !args) {
    typeArguments(scope, call, undefined);
    return FAILED;
  }
  let inner = scopeInside(scope, def);
  const bindings = prototype.params.map(({ name, shape }, at): TypedBinding => {
    const value = fitted(scope, args[at], shape, `the parameter \`${name}\``);
    const bound = bind(inner, { text: name, span: def.span }, value.type);
    inner = bound.scope;
    return { local: bound.local, value };
  });
  if (scope.trial === 'function') {
    charge(scope, call, measure(prototype.result).parts);
    return { kind: 'let', type: prototype.result, bindings, body: FAILED };
  }
  const body = fitted(inner, def.body, prototype.result, `the result of \`${def.name.text}\``);
  return { kind: 'let', type: body.type, bindings, body };
}
