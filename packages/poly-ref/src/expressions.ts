// Expressions: each is given its static type and turned into a closure, in one pass.
import type { ArithmeticOperator, Expr, LogicOperator, OrderOperator, Over, Quantifier, Shape } from '@poly-lang/core';
import { functionCall } from './functions.ts';
import { inputTerm } from './inputs.ts';
import { configurationCall, eachRef, groupNamed, instanceField, instanceTest } from './instances.ts';
import { kleeneTerm } from './kleene.ts';
import {
  bracesLiteral,
  comprehension,
  confLiteral,
  constructLiteral,
  constructorLiteral,
  hasConstructor,
  integerLiteral,
  mapLiteral,
  namedLiteral,
  prepareAlike,
  recordUpdate,
} from './literals.ts';
import { actionTest, postField, stepCall, withActionFixedBy } from './observations.ts';
import { noteCompared, placed } from './quantities.ts';
import { hull, integers, resultShape } from './ranges.ts';
import { bind, constantNamed, fieldNamed, lastName, type Scope, variableNamed } from './scope.ts';
import {
  type Cell,
  cellTerm,
  computed,
  constantTerm,
  type Evaluate,
  entryTerm,
  equalityTerm,
  memberTerm,
  NO_OFFER,
  outsideDomain,
  type Term,
} from './terms.ts';
import {
  BOOL,
  constructorOf,
  equal,
  positionOf,
  type ShapeOf,
  STRING,
  shapeAs,
  unexpected,
  withoutMinusZero,
} from './values.ts';

type ExprOf<Kind extends Expr['kind']> = Extract<Expr, { kind: Kind }>;

/** `expected` helps a literal to find its type, and is where a quantity meets a constant or a range. */
export function prepare(expr: Expr, scope: Scope, expected: Shape | null): Term {
  const inPolicy = scope.inputs && (inputTerm(expr, scope, scope.inputs) ?? kleeneTerm(expr, scope));
  const term = inPolicy ?? byForm(expr, scope, expected);
  return expected === null ? term : placed(term, expected, scope.starts);
}

function byForm(expr: Expr, scope: Scope, expected: Shape | null): Term {
  switch (expr.kind) {
    case 'int':
      return integerLiteral(expr.value, expected);
    case 'decimal':
      return confLiteral(Number(expr.text));
    case 'string':
      return constantTerm(STRING, expr.value);
    case 'name':
      return variableNamed(scope, expr.name) ?? namedLiteral(expr.name, scope, expected);
    case 'construct':
      return constructLiteral(expr, scope, expected);
    case 'braces':
      return bracesLiteral(expr.entries, scope, expected);
    case 'list':
      return mapLiteral(expr.items, null, scope, expected?.kind === 'map' ? expected.entry : null);
    case 'comprehension':
      return comprehension(expr, scope, expected);
    case 'update':
      return recordUpdate(expr, scope, expected);
    case 'conditional':
      return conditional(expr, scope, expected);
    case 'each':
      return eachRef(expr, scope);
    case 'member':
      return instanceField(expr, scope) ?? member(expr, scope);
    case 'index': {
      const map = prepare(expr.target, scope, null);
      const shape = shapeAs('map', map.shape);
      return entryTerm(shape.entry, map, prepareKey(expr.index, shape, scope));
    }
    case 'call':
      return (
        functionCall(expr.call, scope) ?? configurationCall(expr.call, scope, expected) ?? stepCall(expr.call, scope)
      );
    case 'unary':
      if (expr.operator === '!') return negation(prepareCondition(expr.operand, scope));
      return arithmetic('-', integerLiteral(0, null), prepare(expr.operand, scope, null));
    case 'binary':
      return actionTest(expr, scope) ?? binary(expr, scope);
    case 'in':
      return actionTest(expr, scope) ?? membership(expr, scope);
    case 'is':
      return (
        actionTest(expr, scope) ?? instanceTest(expr, scope) ?? constructorTest(prepare(expr.target, scope, null), expr)
      );
    case 'quantified':
      return quantified(expr, scope);
    case 'primed':
      return unexpected(`a read of ${expr.name}'`);
  }
}

export function prepareCondition(expr: Expr, scope: Scope): Evaluate<boolean> {
  const { shape, evaluate } = prepare(expr, scope, BOOL);
  shapeAs('bool', shape);
  return evaluate as Evaluate<boolean>;
}

/** An enum's value is its position, so a key of either sort is a position in the map. */
export function prepareKey(expr: Expr, { keys }: ShapeOf<'map'>, scope: Scope): Term {
  if (keys === null) return prepare(expr, scope, null);
  const constructors = keys.map((name) => ({ name, fields: [] }));
  return prepare(expr, scope, { kind: 'union', name: 'the keys of a map', constructors, check: null });
}

function conditional(expr: ExprOf<'conditional'>, scope: Scope, expected: Shape | null): Term {
  const holds = prepareCondition(expr.condition, scope);
  const branches = [expr.consequent, expr.alternate];
  const [a, b] =
    expected === null ? prepareAlike(branches, scope) : branches.map((branch) => prepare(branch, scope, expected));
  const ifTrue = a.evaluate;
  const ifFalse = b.evaluate;
  const evaluate: Evaluate = (state, offer) => (holds(state, offer) ? ifTrue(state, offer) : ifFalse(state, offer));
  return { ...computed(hull(a.shape, b.shape), evaluate), passed: [...(a.passed ?? []), ...(b.passed ?? [])] };
}

function member({ target, member: { text: name } }: ExprOf<'member'>, scope: Scope): Term {
  if (target.kind === 'name') {
    if (target.name === 'pre' || target.name === 'post') {
      const field = target.name === 'pre' ? fieldNamed(scope, name) : postField(scope, name);
      if (field !== null) return field;
    }
    if (variableNamed(scope, target.name) === null && isQualifier(target.name, name, scope)) {
      return constructorLiteral(scope.types.shapeOf(target.name), name, [], scope);
    }
  }
  const record = prepare(target, scope, null);
  const { fields } = shapeAs('record', record.shape);
  const position = positionOf(fields, name);
  return memberTerm(fields[position].shape, record, position);
}

/** A type and a constant may share a name, and then the type's constructors come first. */
function isQualifier(qualifier: string, member: string, scope: Scope): boolean {
  if (constantNamed(scope, qualifier) === null) return true;
  return (
    scope.types.decls.some(({ name }) => name.text === qualifier) &&
    hasConstructor(scope.types.shapeOf(qualifier), member)
  );
}

function negation(operand: Evaluate<boolean>): Term {
  return computed(BOOL, (state, offer) => !operand(state, offer));
}

function binary({ operator, left, right }: ExprOf<'binary'>, scope: Scope): Term {
  switch (operator) {
    case '&&':
    case '||':
    case 'implies': {
      const rightScope = operator === '||' ? scope : withActionFixedBy(left, scope);
      return computed(BOOL, logic(operator, prepareCondition(left, scope), prepareCondition(right, rightScope)));
    }
    case '==':
    case '!=': {
      const [a, b] = comparands([left, right], scope);
      return equalityTerm(a, b, operator === '==');
    }
    case '<':
    case '<=':
    case '>':
    case '>=': {
      const [a, b] = comparands([left, right], scope);
      return computed(BOOL, order(operator, a.evaluate as Evaluate<number>, b.evaluate as Evaluate<number>));
    }
    case 'has':
      return unexpected('`has` outside a policy');
    default:
      return arithmetic(operator, prepare(left, scope, null), prepare(right, scope, null));
  }
}

function logic(operator: LogicOperator, a: Evaluate<boolean>, b: Evaluate<boolean>): Evaluate<boolean> {
  switch (operator) {
    case '&&':
      return (state, offer) => a(state, offer) && b(state, offer);
    case '||':
      return (state, offer) => a(state, offer) || b(state, offer);
    case 'implies':
      return (state, offer) => !a(state, offer) || b(state, offer);
  }
}

function order(operator: OrderOperator, a: Evaluate<number>, b: Evaluate<number>): Evaluate<boolean> {
  switch (operator) {
    case '<':
      return (state, offer) => a(state, offer) < b(state, offer);
    case '<=':
      return (state, offer) => a(state, offer) <= b(state, offer);
    case '>':
      return (state, offer) => a(state, offer) > b(state, offer);
    case '>=':
      return (state, offer) => a(state, offer) >= b(state, offer);
  }
}

/** The first is compared with each of the others. A `Conf` parameter's domain grows from the constants it meets. */
export function comparands(exprs: readonly Expr[], scope: Scope): Term[] {
  const terms = prepareAlike(exprs, scope);
  const note = ({ shape, passed = [] }: Term, { form }: Term): void => {
    noteCompared(passed, form, scope.starts);
    if (shape.kind !== 'conf' || form.kind !== 'constant') return;
    scope.thresholds.set(shape, [...(scope.thresholds.get(shape) ?? []), form.value as number]);
  };
  for (const other of terms.slice(1)) {
    note(terms[0], other);
    note(other, terms[0]);
  }
  return terms;
}

/** A zero divisor gives NaN, which is no more a safe integer than an overflow is. */
export function exact(result: number): number {
  return Number.isSafeInteger(result) ? withoutMinusZero(result) : outsideDomain();
}

function quotient(dividend: number, divisor: number): number {
  return (dividend - (dividend % divisor)) / divisor;
}

/** Arithmetic on constants is a constant. */
function arithmetic(operator: ArithmeticOperator, left: Term, right: Term): Term {
  const term = operation(operator, left, right);
  const isConstant = left.form.kind === 'constant' && right.form.kind === 'constant';
  return isConstant ? constantTerm(term.shape, term.evaluate([], NO_OFFER)) : term;
}

function operation(operator: ArithmeticOperator, left: Term, right: Term): Term {
  const shape = resultShape(operator, left.shape, right.shape);
  const a = left.evaluate as Evaluate<number>;
  const b = right.evaluate as Evaluate<number>;
  switch (operator) {
    case '+':
      return computed(shape, (state, offer) => exact(a(state, offer) + b(state, offer)));
    case '-':
      return computed(shape, (state, offer) => exact(a(state, offer) - b(state, offer)));
    case '*':
      return computed(shape, (state, offer) => exact(a(state, offer) * b(state, offer)));
    case '/':
      return computed(shape, (state, offer) => exact(quotient(a(state, offer), b(state, offer))));
    case '%':
      return computed(shape, (state, offer) => exact(a(state, offer) % b(state, offer)));
  }
}

function membership(expr: ExprOf<'in'>, scope: Scope): Term {
  const [target, ...options] = comparands([expr.target, ...expr.options], scope).map(({ evaluate }) => evaluate);
  return computed(BOOL, (state, offer) => {
    const value = target(state, offer);
    for (const option of options) if (equal(value, option(state, offer))) return true;
    return false;
  });
}

export function constructorTest({ shape, evaluate }: Term, expr: ExprOf<'is'>): Term {
  const { constructors } = shapeAs('union', shape);
  const named = expr.constructors.map((path) => positionOf(constructors, lastName(path)));
  const isNamed = constructors.map((_, position) => named.includes(position));
  return computed(BOOL, (state, offer) => isNamed[constructorOf(evaluate(state, offer))]);
}

/** The binder's type, and its values `first..last`: integers, the indexes of a group, or the positions of an enum. */
export function binderRange(over: Over, scope: Scope): { shape: Shape; first: number; last: number } {
  if (over.kind === 'range') {
    return { shape: integers(over.min, over.max), first: withoutMinusZero(over.min), last: over.max };
  }
  const size = groupNamed(scope, lastName(over.path))?.size ?? null;
  if (size !== null) return { shape: integers(0, size - 1), first: 0, last: size - 1 };
  const shape = shapeAs('union', scope.types.shapeOf(lastName(over.path)));
  return { shape, first: 0, last: shape.constructors.length - 1 };
}

function quantified({ quantifier, binder, over, body }: ExprOf<'quantified'>, scope: Scope): Term {
  const { shape, first, last } = binderRange(over, scope);
  const cell: Cell = { value: first };
  return quantify(quantifier, prepare(body, bind(scope, binder.text, cellTerm(shape, cell)), null), cell, first, last);
}

/** Evaluates the body with each of `first..last` in the cell. */
export function quantify(quantifier: Quantifier, body: Term, cell: Cell, first: number, last: number): Term {
  const { evaluate } = body;
  if (quantifier === 'forall' || quantifier === 'exists') {
    const decisive = quantifier === 'exists';
    return computed(BOOL, (state, offer) => {
      for (let i = first; i <= last; i++) {
        cell.value = i;
        if (evaluate(state, offer) === decisive) return decisive;
      }
      return !decisive;
    });
  }
  // A count is a sum of ones and zeros.
  const size = Math.max(0, last - first + 1);
  const each = quantifier === 'count' ? integers(0, 1) : body.shape;
  return computed(resultShape('*', integers(size, size), each), (state, offer) => {
    let total = 0;
    for (let i = first; i <= last; i++) {
      cell.value = i;
      const value = evaluate(state, offer);
      if (value !== false) total = exact(total + (value === true ? 1 : (value as number)));
    }
    return total;
  });
}
