import { sameValue, unionParts, type Value } from '@poly-lang/core';
import { calculate, sizeOf } from './intervals.ts';
import type { TypedExpr } from './tree.ts';
import { isUnknown } from './type.ts';

type Folded = Value | undefined;

const whenKnown = (values: readonly Folded[], combine: (values: readonly Value[]) => Folded): Folded =>
  values.every((value) => value !== undefined) ? combine(values) : undefined;

/** The expression's value, when it depends on nothing but constants and the locals in `known`. */
export function fold(whole: TypedExpr, known: ReadonlyMap<number, Value> = new Map()): Folded {
  const bound = new Map<number, Folded>();
  const from = (operands: readonly TypedExpr[], combine: (values: readonly Value[]) => Folded): Folded =>
    whenKnown(operands.map(folded), combine);

  function cases({ binder, over, body }: Extract<TypedExpr, { kind: 'quantified' | 'comprehension' }>): Folded[] {
    return Array.from({ length: sizeOf(over) }, (_, at) => {
      bound.set(binder.id, over.min + at);
      return folded(body);
    });
  }

  function folded(expr: TypedExpr): Folded {
    if (isUnknown(expr.type)) return undefined;
    switch (expr.kind) {
      case 'constant':
        return expr.value;
      case 'local':
        return (bound.has(expr.id) ? bound : known).get(expr.id);
      case 'let':
        for (const { local, value } of expr.bindings) bound.set(local.id, folded(value));
        return folded(expr.body);
      case 'compound':
        return from(expr.parts, (parts) => (expr.tag === null ? parts : [expr.tag, ...parts]));
      case 'comprehension':
        return whenKnown(cases(expr), (entries) => entries);
      case 'quantified':
        return whenKnown(cases(expr), (values) => {
          if (expr.quantifier === 'forall') return values.every(Boolean);
          if (expr.quantifier === 'exists') return values.some(Boolean);
          return values.reduce<number>((sum, value) => sum + Number(value), 0);
        });
      case 'conditional':
        return from([expr.condition], ([holds]) => folded(holds ? expr.consequent : expr.alternate));
      case 'member':
        return from([expr.target], ([record]) => (record as Value[])[expr.member]);
      case 'entry':
        return from([expr.target, expr.key], ([map, key]) => (map as Value[])[key as number]);
      case 'not':
        return from([expr.operand], ([operand]) => !operand);
      case 'arithmetic':
        return from([expr.left, expr.right], ([a, b]) => calculate(expr.operator, a as number, b as number));
      case 'extreme':
        return from([expr.left, expr.right], ([a, b]) => Math[expr.operator](a as number, b as number));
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
  return folded(whole);
}
