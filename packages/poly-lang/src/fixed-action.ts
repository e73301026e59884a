import type { Expr } from '@poly-lang/core';

/** The action that `expr` being true pins down. `isAction` knows the word `action` where it is the action. */
export function fixedAction(expr: Expr, isAction: (expr: Expr) => boolean): string | undefined {
  if (expr.kind !== 'binary') return undefined;
  if (expr.operator === '&&') return fixedAction(expr.right, isAction) ?? fixedAction(expr.left, isAction);
  const other = isAction(expr.left) ? expr.right : isAction(expr.right) ? expr.left : null;
  return expr.operator === '==' && other?.kind === 'name' ? other.name : undefined;
}
