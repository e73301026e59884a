import type { Expr, Ident, OrderOperator } from '@poly-lang/core';
import { infer, skipping } from './expressions.ts';
import { needForContext } from './literals.ts';
import { CONF_RULE, reportMismatch, reportMisuse } from './mismatch.ts';
import { findConstructor, isAction, joinPath, nameOf } from './names.ts';
import { comparesQuantities } from './quantities.ts';
import { charge, FAILED, positionOf, report, type Scope } from './scope.ts';
import type { TypedExpr } from './tree.ts';
import { BOOL, isUnknown, measure, quantityOf, sameType } from './type.ts';

/** Types first the side that knows its own type, and the other side by it. */
function operands(outer: Scope, left: Expr, right: Expr): [TypedExpr, TypedExpr] {
  const scope = { ...outer, keepsQuantities: true };
  if (needForContext(scope, left) > needForContext(scope, right)) {
    const second = infer(scope, right);
    return [infer(scope, left, second.type), second];
  }
  const first = infer(scope, left);
  return [first, infer(scope, right, first.type)];
}

/** Reports what cannot be compared, and notes each constant that a `Conf` is compared with. */
function comparable(scope: Scope, where: Expr, left: TypedExpr, right: TypedExpr): boolean {
  if (isUnknown(left.type) || isUnknown(right.type)) return false;
  charge(scope, where, measure(left.type).parts - 1);
  if (!sameType(left.type, right.type)) {
    reportMismatch(scope.unit, where, right.type, left.type);
    return false;
  }
  if (left.type.kind !== 'conf') return comparesQuantities(scope, where, left, right);
  const [param, constant] = left.kind === 'param' ? [left, right] : [right, left];
  if (param.kind !== 'param' || constant.kind !== 'constant') {
    report(scope.unit, 'PL1205', { span: where.span }, 'this compares one `Conf` with another', CONF_RULE);
    return false;
  }
  scope.tally.comparisons.push({ action: param.action, param: param.param, thousandths: constant.value as number });
  return true;
}

function actionIs(scope: Scope, names: readonly Ident[]): TypedExpr {
  const actions = names.map((name) => positionOf(scope.unit, name, 'action', scope.machine?.actions ?? []));
  return { kind: 'actionIs', type: BOOL, actions: actions.filter((action) => action >= 0) };
}

function actionAmong(scope: Scope, options: readonly Expr[]): TypedExpr {
  const names = options.flatMap((option) => {
    if (option.kind === 'name') return [nameOf(option)];
    report(
      scope.unit,
      'PL1201',
      { span: option.span },
      'expected the name of an action',
      'a field called `action` is `pre.action` here.',
    );
    return [];
  });
  return actionIs(scope, names);
}

export function typeEquality(scope: Scope, leftSyntax: Expr, rightSyntax: Expr): TypedExpr {
  if (isAction(scope, leftSyntax)) return actionAmong(scope, [rightSyntax]);
  if (isAction(scope, rightSyntax)) return actionAmong(scope, [leftSyntax]);
  const [left, right] = operands(scope, leftSyntax, rightSyntax);
  return comparable(scope, rightSyntax, left, right)
    ? { kind: 'oneOf', type: BOOL, target: left, options: [right] }
    : FAILED;
}

export function typeOrder(scope: Scope, operator: OrderOperator, leftSyntax: Expr, rightSyntax: Expr): TypedExpr {
  const [left, right] = operands(scope, leftSyntax, rightSyntax);
  const sides = [
    [left, leftSyntax],
    [right, rightSyntax],
  ] as const;
  const unordered = sides.filter(([{ type }]) => type.kind !== 'int' && type.kind !== 'conf');
  const [culprit] = unordered.toSorted(
    ([a], [b]) => Number(b.type.kind === 'identity') - Number(a.type.kind === 'identity'),
  );
  if (culprit) return reportMisuse(scope.unit, culprit[1], culprit[0].type, 'an integer');
  return comparable(scope, rightSyntax, left, right) ? { kind: 'order', type: BOOL, operator, left, right } : FAILED;
}

export function typeIn(outer: Scope, expr: Extract<Expr, { kind: 'in' }>): TypedExpr {
  const scope = { ...outer, keepsQuantities: true };
  if (isAction(scope, expr.target)) return actionAmong(scope, expr.options);
  const target = infer(scope, expr.target);
  const options = expr.options.map((syntax) => {
    if (isUnknown(target.type)) return skipping(scope, syntax);
    const option = infer(scope, syntax, target.type);
    return comparable(scope, syntax, target, option) ? option : FAILED;
  });
  // In `5 in { q, 7 }` the options are of one type, the quantity's.
  const quantity = quantityOf(target.type) ? undefined : options.find(({ type }) => quantityOf(type));
  for (const [at, option] of options.entries())
    if (quantity && option.type.kind === 'int' && !option.type.quantity)
      comparesQuantities(scope, expr.options[at], quantity, option);
  return { kind: 'oneOf', type: BOOL, target, options };
}

export function typeIs(scope: Scope, expr: Extract<Expr, { kind: 'is' }>): TypedExpr {
  if (isAction(scope, expr.target)) return actionIs(scope, expr.constructors.map(joinPath));
  const target = infer(scope, expr.target);
  if (target.type.kind !== 'union') return reportMisuse(scope.unit, expr.target, target.type, 'an enum or a union');
  const tags = expr.constructors.flatMap((path) => {
    const found = findConstructor(scope, path, target.type);
    if (found && !sameType(found.type, target.type))
      reportMismatch(scope.unit, joinPath(path), found.type, target.type);
    return found ? [found.tag] : [];
  });
  return { kind: 'is', type: BOOL, target, tags };
}
