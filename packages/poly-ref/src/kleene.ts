// Unknowns. Reading an input that the proposal lacks abandons the evaluation, so every operation on an unknown is
// unknown. Only the forms in this file look at what is left.
import type { Expr, Kleene, LogicOperator } from '@poly-lang/core';
import { binderRange, comparands, prepare, prepareCondition } from './expressions.ts';
import type { Offer, State } from './reference.ts';
import { bind, type Scope } from './scope.ts';
import { type Cell, cellTerm, computed, type Evaluate, equalityTerm, type Term } from './terms.ts';
import { BOOL } from './values.ts';

const UNKNOWN = Symbol('unknown');

export function unknown(): never {
  throw UNKNOWN;
}

export function threeValued(condition: Evaluate<boolean>): Evaluate<Kleene> {
  return (state, offer) => {
    try {
      return condition(state, offer);
    } catch (thrown) {
      if (thrown === UNKNOWN) return 'unknown';
      throw thrown;
    }
  };
}

/** `||` when true is decisive, and `&&` when false is. One decisive part settles it, whatever the others are. */
function junction(decisive: boolean, parts: readonly Evaluate<boolean>[]): Term {
  const truths = parts.map(threeValued);
  return computed(BOOL, (state, offer) => {
    let someUnknown = false;
    for (const truthOf of truths) {
      const truth = truthOf(state, offer);
      if (truth === decisive) return decisive;
      someUnknown ||= truth === 'unknown';
    }
    return someUnknown ? unknown() : !decisive;
  });
}

function connective(operator: LogicOperator, a: Evaluate<boolean>, b: Evaluate<boolean>): Term {
  if (operator === 'implies') return junction(true, [(state, offer) => !a(state, offer), b]);
  return junction(operator === '||', [a, b]);
}

/** `x == a || x == b || …` */
function membership({ target, options }: Expr & { kind: 'in' }, scope: Scope): Term {
  const [subject, ...others] = comparands([target, ...options], scope);
  const equalities = others.map((other) => equalityTerm(subject, other, true).evaluate as Evaluate<boolean>);
  return junction(true, equalities);
}

/** The `&&` or the `||` of the body at each value of the binder. */
function quantified({ quantifier, binder, over, body }: Expr & { kind: 'quantified' }, scope: Scope): Term {
  const { shape, first, last } = binderRange(over, scope);
  const cell: Cell = { value: first };
  const holds = prepareCondition(body, bind(scope, binder.text, cellTerm(shape, cell)));
  const copies = Array.from({ length: last - first + 1 }, (_, i) => (state: State, offer: Offer) => {
    cell.value = first + i;
    return holds(state, offer);
  });
  return junction(quantifier === 'exists', copies);
}

function unknownTest(operand: Expr, scope: Scope): Term {
  const { evaluate } = prepare(operand, scope, null);
  const hasValue = threeValued((state, offer) => evaluate(state, offer) !== undefined);
  return computed(BOOL, (state, offer) => hasValue(state, offer) === 'unknown');
}

/** Null for a form that is unknown whenever a part that it evaluates is. `!` is such a form. */
export function kleeneTerm(expr: Expr, scope: Scope): Term | null {
  switch (expr.kind) {
    case 'binary':
      if (expr.operator !== '&&' && expr.operator !== '||' && expr.operator !== 'implies') return null;
      return connective(expr.operator, prepareCondition(expr.left, scope), prepareCondition(expr.right, scope));
    case 'in':
      return membership(expr, scope);
    case 'quantified':
      return expr.quantifier === 'forall' || expr.quantifier === 'exists' ? quantified(expr, scope) : null;
    case 'call':
      if (expr.call.callee.text !== 'unknown' || scope.definitions.functions.has('unknown')) return null;
      return unknownTest(expr.call.args[0].value, scope);
    default:
      return null;
  }
}
