// The expressions that pick one of two values: `c ? a : b`, `min` and `max`.
import type { Call, Expr } from '@poly-lang/core';
import { typeArguments } from './calls.ts';
import { check, condition, infer, integerOperand } from './expressions.ts';
import { needForContext } from './literals.ts';
import { reportMismatch } from './mismatch.ts';
import { placed } from './quantities.ts';
import { charge, FAILED, report, type Scope } from './scope.ts';
import type { TypedExpr } from './tree.ts';
import {
  canStray,
  holdsQuantity,
  hull,
  integer,
  isUnknown,
  measure,
  sameType,
  staticRange,
  type Type,
} from './type.ts';

type Conditional = Extract<Expr, { kind: 'conditional' }>;

function chosen(test: TypedExpr, [consequent, alternate]: readonly TypedExpr[]): TypedExpr {
  if (isUnknown(consequent.type) || isUnknown(alternate.type)) return FAILED;
  return { kind: 'conditional', type: hull(consequent.type, alternate.type), condition: test, consequent, alternate };
}

/** Each branch goes into the place by itself. */
export function checkConditional(scope: Scope, expr: Conditional, place: Type): TypedExpr {
  const test = condition(scope, expr.condition);
  return chosen(test, [check(scope, expr.consequent, place), check(scope, expr.alternate, place)]);
}

export function typeConditional(scope: Scope, expr: Conditional, expected: Type | undefined): TypedExpr {
  const test = condition(scope, expr.condition);
  const written = [expr.consequent, expr.alternate];
  const surer = Number(needForContext(scope, expr.alternate) < needForContext(scope, expr.consequent));
  const first = infer(scope, written[surer], expected);
  const keeping = { ...scope, keepsQuantities: true };
  const second = infer(expected ? scope : keeping, written[1 - surer], expected ?? first.type);
  if (!sameType(first.type, second.type))
    return reportMismatch(scope.unit, written[1 - surer], second.type, first.type);
  const { type } = holdsQuantity(first.type) ? first : second;
  charge(scope, expr, measure(type).parts - 1);
  const branches = surer === 0 ? [first, second] : [second, first];
  return chosen(
    test,
    branches.map((branch, at) => placed(keeping, written[at], branch, type)),
  );
}

export function typeExtreme(scope: Scope, operator: 'min' | 'max', call: Call): TypedExpr {
  if (call.args.length !== 2 || call.args.some(({ name }) => name)) {
    typeArguments(scope, call, undefined);
    return report(scope.unit, 'PL1201', call, `\`${operator}\` takes two integers`, `write \`${operator}(a, b)\`.`);
  }
  const [left, right] = call.args.map(({ value }) => integerOperand(scope, value));
  if (isUnknown(left.type) || isUnknown(right.type)) return FAILED;
  const a = staticRange(left.type);
  const b = staticRange(right.type);
  const range = { min: Math[operator](a.min, b.min), max: Math[operator](a.max, b.max) };
  return { kind: 'extreme', type: integer(range, canStray(left.type) || canStray(right.type)), operator, left, right };
}
