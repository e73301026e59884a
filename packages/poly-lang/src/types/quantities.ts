// A quantity is an integer that is only stored, passed and compared with constants. Each such use cuts its range, and
// between two cuts no part of the program can tell one value from another.
import type { Bounds, Span } from '@poly-lang/core';
import { fold } from './fold.ts';
import { report, type Scope, type Unit } from './scope.ts';
import type { TypedExpr } from './tree.ts';
import { holdsQuantity, hull, isUnknown, quantityOf, type Type } from './type.ts';

export const CALCULATE_OUTSIDE =
  'To calculate with amounts, have a `class none` effect work out the sum: see `poly new DIR --seed prorated-refund`.';

export function reportQuantity(
  unit: Unit,
  { span }: { span: Span },
  message: string,
  way = CALCULATE_OUTSIDE,
): TypedExpr {
  const hint = `a quantity can only be stored, passed and compared with constants. ${way}`;
  return report(unit, 'PL1201', { span }, message, hint);
}

function cut(scope: Scope, quantity: string, { min, max }: Bounds): void {
  if (scope.trial) return;
  const { cuts } = scope.unit;
  cuts.set(quantity, (cuts.get(quantity) ?? new Set<number>()).add(min).add(max + 1));
}

/** The least of each stretch, once every machine has been typed. */
export function stretchesOf({ cuts }: Unit, quantity: string, { min, max }: Bounds): number[] {
  const inside = [...(cuts.get(quantity) ?? [])].filter((start) => start > min && start <= max);
  return [min, ...inside.sort((a, b) => a - b)];
}

function isConstant(expr: TypedExpr): boolean {
  return expr.kind === 'constant' || (expr.kind === 'arithmetic' && isConstant(expr.left) && isConstant(expr.right));
}

/** Whether the expression is a constant, which then has a stretch of its own. */
function cutAt(scope: Scope, quantity: string, expr: TypedExpr): boolean {
  if (!isConstant(expr)) return false;
  const value = fold(expr);
  if (typeof value === 'number') cut(scope, quantity, { min: value, max: value });
  return true;
}

/** Records and unions are told apart by name, so two types that agree can differ in quantities only here. */
export const innermost = (type: Type): Type => (type.kind === 'map' ? innermost(type.entry) : type);

export function withQuantity(type: Type, quantity: string | undefined): Type {
  if (type.kind === 'map') return { ...type, entry: withQuantity(type.entry, quantity) };
  if (type.kind !== 'int') return type;
  return { kind: 'int', bounds: type.bounds, check: type.check, ...(quantity && { quantity }) };
}

/** Judges a value that is not constant as it goes into a place whose type otherwise agrees. */
export function passes(scope: Scope, where: { span: Span }, found: Type, expected: Type): boolean {
  const source = innermost(found);
  const place = innermost(expected);
  const from = quantityOf(source);
  const into = quantityOf(place);
  if (from === into || isUnknown(source) || place.kind !== 'int') return true;
  if (from && !into && !scope.keepsQuantities) {
    if (place.bounds) cut(scope, from, place.bounds);
    return true;
  }
  const message = into
    ? `expected the quantity \`${into}\` or a constant, found ${from ? `the quantity \`${from}\`` : 'an integer that is neither'}`
    : `the quantity \`${from}\` cannot become a plain integer here`;
  reportQuantity(scope.unit, where, message);
  return false;
}

/** The value as it is once it has gone into the place. */
export function placed(scope: Scope, where: { span: Span }, value: TypedExpr, place: Type): TypedExpr {
  const quantity = quantityOf(innermost(place));
  if (quantityOf(innermost(value.type)) === quantity || isUnknown(place)) return value;
  const isCut = quantity && place.kind === 'int' && cutAt(scope, quantity, value);
  if (!isCut) passes(scope, where, value.type, place);
  return {
    ...value,
    type: withQuantity(isCut ? hull(value.type, place) : value.type, quantity),
    passed: quantityOf(innermost(value.type)),
  };
}

export function quantitiesPassed(expr: TypedExpr): string[] {
  if (expr.passed) return [expr.passed];
  return expr.kind === 'conditional' ? [expr.consequent, expr.alternate].flatMap(quantitiesPassed) : [];
}

/** A property that looks for a constant in an effect's plain parameter compares it with the quantities passed there. */
export function cutAtSoughtValues(scope: Scope): void {
  const { emitted, sought } = scope.tally;
  const passed = new Map<string, Set<string>>();
  for (const { effect, param, value } of emitted)
    passed.set(
      `${effect} ${param}`,
      new Set([...(passed.get(`${effect} ${param}`) ?? []), ...quantitiesPassed(value)]),
    );
  for (const { effect, param, value } of sought)
    for (const quantity of passed.get(`${effect} ${param}`) ?? []) cutAt(scope, quantity, value);
}

/** Whether every quantity in the value is written as a constant. */
export function hasConstantQuantities(expr: TypedExpr): boolean {
  if (expr.kind === 'compound') return expr.parts.every(hasConstantQuantities);
  return isConstant(expr) || !holdsQuantity(expr.type);
}

export function reportComparison(unit: Unit, where: { span: Span }): TypedExpr {
  const way = `In a property, compare each side with one constant, as in \`(a > 0) == (b > 0)\`, and leave the amount out of \`emits\`. ${CALCULATE_OUTSIDE}`;
  return reportQuantity(unit, where, 'this compares a quantity with what is not a constant', way);
}

/** Judges a comparison of two values whose types otherwise agree. */
export function comparesQuantities(scope: Scope, where: { span: Span }, left: TypedExpr, right: TypedExpr): boolean {
  if (!holdsQuantity(left.type) && !holdsQuantity(right.type)) return true;
  const [ofLeft, ofRight] = [left, right].map(({ type }) => quantityOf(innermost(type)));
  const isSound =
    left.type.kind === 'int'
      ? (ofLeft && cutAt(scope, ofLeft, right)) || (ofRight && cutAt(scope, ofRight, left))
      : ofLeft === ofRight && (hasConstantQuantities(left) || hasConstantQuantities(right));
  if (!isSound) reportComparison(scope.unit, where);
  return Boolean(isSound);
}
