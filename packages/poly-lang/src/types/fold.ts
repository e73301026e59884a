import { sameValue, unionParts, type Value } from '@poly-lang/core';
import { calculate } from './intervals.ts';
import type { TypedExpr } from './tree.ts';
import { isUnknown } from './type.ts';

/** The expression's value, when it depends on nothing but constants and the locals in `known`. */
export function fold(expr: TypedExpr, known: ReadonlyMap<number, Value> = new Map()): Value | undefined {
  const from = (operands: readonly TypedExpr[], combine: (values: Value[]) => Value | undefined): Value | undefined => {
    const values = operands.map((operand) => fold(operand, known));
    return values.every((value) => value !== undefined) ? combine(values) : undefined;
  };
  if (isUnknown(expr.type)) return undefined;
  switch (expr.kind) {
    case 'constant':
      return expr.value;
    case 'local':
      return known.get(expr.id);
    case 'compound':
      return from(expr.parts, (parts) => (expr.tag === null ? parts : [expr.tag, ...parts]));
    case 'member':
      return from([expr.target], ([record]) => (record as Value[])[expr.member]);
    case 'entry':
      return from([expr.target, expr.key], ([map, key]) => (map as Value[])[key as number]);
    case 'not':
      return from([expr.operand], ([operand]) => !operand);
    case 'arithmetic':
      return from([expr.left, expr.right], ([a, b]) => calculate(expr.operator, a as number, b as number));
    case 'order':
      return from([expr.left, expr.right], (values) => {
        const [a, b] = values as number[];
        return { '<': a < b, '<=': a <= b, '>': a > b, '>=': a >= b }[expr.operator];
      });
    case 'logic':
      return from(
        [expr.left, expr.right],
        ([a, b]) => ({ '&&': a && b, '||': a || b, implies: !a || b })[expr.operator],
      );
    case 'oneOf':
      return from([expr.target, ...expr.options], ([target, ...options]) =>
        options.some((each) => sameValue(each, target)),
      );
    case 'is':
      return from([expr.target], ([target]) => expr.tags.includes(unionParts(target)[0]));
    default:
      return undefined;
  }
}
