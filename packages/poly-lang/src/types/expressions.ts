// Types flow both ways: `infer` takes the expected type as a hint for literals, and `check` then insists on it.
import type { Expr, Ident, Span, Value } from '@poly-lang/core';
import { fixedAction } from '../fixed-action.ts';
import { typeCall } from './calls.ts';
import { checkConditional, typeConditional } from './choices.ts';
import { typeEquality, typeIn, typeIs, typeOrder } from './comparisons.ts';
import { constantNamed } from './definitions.ts';
import { fold } from './fold.ts';
import { intervalOf, sizeOf } from './intervals.ts';
import { typeBraces, typeComprehension, typeConstruct, typeList, typeNumber, typeUpdate } from './literals.ts';
import { CONF_RULE, reportMismatch, reportMisuse } from './mismatch.ts';
import {
  bareConstructor,
  hasConstructor,
  isAction,
  isVariable,
  nameOf,
  overType,
  readField,
  typeName,
} from './names.ts';
import { placed, reportQuantity } from './quantities.ts';
import { bind, charge, deeper, FAILED, positionOf, report, type Scope } from './scope.ts';
import type { TypedExpr } from './tree.ts';
import {
  BOOL,
  canStray,
  INT,
  integer,
  isUnknown,
  type MapType,
  measure,
  STRING,
  sameType,
  showType,
  staticRange,
  type Type,
} from './type.ts';

type Of<Kind extends Expr['kind']> = Extract<Expr, { kind: Kind }>;
type Arithmetic = Extract<TypedExpr, { kind: 'arithmetic' }>['operator'];

export function infer(scope: Scope, expr: Expr, expected?: Type): TypedExpr {
  return deeper(scope, expr, () => scope.ofPolicy?.(scope, expr) ?? typeNode(scope, expr, expected));
}

function typeNode(scope: Scope, expr: Expr, expected: Type | undefined): TypedExpr {
  switch (expr.kind) {
    case 'int':
    case 'decimal':
      return typeNumber(scope, expr, expected);
    case 'string':
      return { kind: 'constant', type: STRING, value: expr.value };
    case 'name':
      if (!isAction(scope, expr)) return typeName(scope, nameOf(expr), expected);
      return report(
        scope.unit,
        'PL1201',
        expr,
        '`action` can only be compared with actions',
        'a field of that name is `pre.action`.',
      );
    case 'primed': {
      const hint = `expressions read the state before the step. Name the new value with \`let\`; a step property reads \`post.${expr.name}\`.`;
      return report(
        scope.unit,
        'PL1202',
        { text: expr.name, span: expr.span },
        `\`${expr.name}'\` can only be written`,
        hint,
      );
    }
    case 'member':
      return typeMember(scope, expr);
    case 'index': {
      const target = infer(scope, expr.target);
      if (target.type.kind !== 'map')
        return skipping(scope, expr.index, reportMisuse(scope.unit, expr.target, target.type, 'a map'));
      return { kind: 'entry', type: target.type.entry, target, key: checkKey(scope, expr.index, target.type) };
    }
    case 'call':
      return typeCall(scope, expr.call);
    case 'unary':
      if (expr.operator === '!') return { kind: 'not', type: BOOL, operand: condition(scope, expr.operand) };
      return arithmetic(scope, expr, '-', literal(0), integerOperand(scope, expr.operand));
    case 'binary':
      return typeBinary(scope, expr);
    case 'in':
      return typeIn(scope, expr);
    case 'is':
      return typeIs(scope, expr);
    case 'quantified':
      return typeQuantified(scope, expr);
    case 'construct':
      return typeConstruct(scope, expr, expected);
    case 'braces':
      return typeBraces(scope, expr, expected);
    case 'list':
      return typeList(scope, expr, expected);
    case 'conditional':
      return typeConditional(scope, expr, expected);
    case 'comprehension':
      return typeComprehension(scope, expr, expected);
    case 'update':
      return typeUpdate(scope, expr, expected);
    case 'each': {
      const hint = 'over a map, write a quantifier, as in `forall i in 0..3: m[i]`.';
      return report(scope.unit, 'PL5403', expr, '`[*]` is for the groups of a configuration', hint);
    }
  }
}

/** Types an expression whose surroundings are wrong, for its own errors and the binders that it uses. */
export function skipping(scope: Scope, expr: Expr, failed: TypedExpr = FAILED): TypedExpr {
  infer(scope, expr, FAILED.type);
  return failed;
}

/** A value that is kept or passed on, which a `Conf` parameter cannot be. */
export function kept(scope: Scope, expr: Expr, expected?: Type): TypedExpr {
  const typed = infer(scope, expr, expected);
  charge(scope, expr, measure(typed.type).parts - 1);
  if (typed.type.kind !== 'conf' || typed.kind === 'constant') return typed;
  return report(scope.unit, 'PL1205', { span: expr.span }, 'a `Conf` cannot be stored or passed on', CONF_RULE);
}

export function check(scope: Scope, expr: Expr, expected: Type): TypedExpr {
  if (expr.kind === 'conditional') return deeper(scope, expr, () => checkConditional(scope, expr, expected));
  const typed = kept(scope, expr, expected);
  if (!sameType(typed.type, expected)) return reportMismatch(scope.unit, expr, typed.type, expected);
  return placed(scope, expr, typed, expected);
}

export function condition(scope: Scope, expr: Expr): TypedExpr {
  const typed = infer(scope, expr, BOOL);
  if (typed.type.kind === 'bool') return typed;
  if (typed.kind !== 'quantified') return reportMisuse(scope.unit, expr, typed.type, '`bool`');
  const hint = `to compare it, put it in parentheses: \`(${typed.quantifier} i in …: e) <= n\`.`;
  return report(scope.unit, 'PL1201', expr, 'expected `bool`, found an integer', hint);
}

export function integerOperand(scope: Scope, expr: Expr): TypedExpr {
  const typed = infer(scope, expr);
  if (typed.type.kind !== 'int') return reportMisuse(scope.unit, expr, typed.type, 'an integer');
  const { quantity } = typed.type;
  return quantity ? reportQuantity(scope.unit, expr, `expected an integer, found the quantity \`${quantity}\``) : typed;
}

/** Undefined once it has been reported. */
export function constantOf(scope: Scope, expr: Expr, expected: Type): Value | undefined {
  const { problems } = scope.unit;
  const problemsBefore = problems.length;
  const typed = check(
    { ...scope, setting: 'constant', action: null, bindings: null, trial: scope.trial && 'constant' },
    expr,
    expected,
  );
  if (problems.length > problemsBefore || isUnknown(expected)) return undefined;
  const value = fold(typed);
  if (value === undefined && problems.length === 0)
    report(scope.unit, 'PL1201', { span: expr.span }, 'a constant is needed here', 'write the value out.');
  return value;
}

export function checkKey(scope: Scope, expr: Expr, map: MapType): TypedExpr {
  const key = map.keys ? check(scope, expr, map.key) : integerOperand(scope, expr);
  const { min, max } = staticRange(key.type);
  if (isUnknown(key.type) || scope.trial === 'function' || (min >= 0 && max < map.size)) return key;
  const message = `this index has the range ${min}..${max}, and the map's keys are ${showType(map.key)}`;
  const hint = 'conditions do not narrow a range. Give the index a narrower type, or bring it inside with `%`.';
  return report(scope.unit, 'PL1201', { span: expr.span }, message, hint);
}

export const literal = (value: number): TypedExpr => ({
  kind: 'constant',
  type: integer({ min: value, max: value }),
  value,
});

function isTypeName(scope: Scope, target: Of<'name'>, member: Ident): boolean {
  const { unit } = scope;
  if (!unit.typeDecls.has(target.name) || isVariable(scope, target.name)) return false;
  return !constantNamed(scope, target.name) || hasConstructor(unit.typeNamed(nameOf(target)), member.text);
}

function typeMember(scope: Scope, { target, member }: Of<'member'>): TypedExpr {
  if (target.kind === 'name') {
    if (target.name === 'pre' && scope.setting !== 'constant') return readField(scope, member, false);
    if (target.name === 'post' && scope.setting === 'step') return readField(scope, member, true);
    if (isTypeName(scope, target, member)) return bareConstructor(scope, [nameOf(target), member], undefined);
  }
  const record = infer(scope, target);
  const { type } = record;
  if (type.kind === 'union') {
    const message = `\`${type.name}\` is a union, so it has no field \`${member.text}\` of its own`;
    return report(scope.unit, 'PL1201', member, message, 'read a payload with `match`.');
  }
  if (type.kind !== 'record' || isUnknown(type)) return reportMisuse(scope.unit, target, type, 'a record');
  const position = positionOf(scope.unit, member, `field of \`${type.name}\` called`, type.fields);
  return position < 0
    ? FAILED
    : { kind: 'member', type: type.fields[position].shape, target: record, member: position };
}

/** The action whose parameters can be read where `premise` is known to be true. */
function actionGiven(scope: Scope, premise: Expr): number | null {
  const fixed = fixedAction(premise, (expr) => isAction(scope, expr));
  const action = scope.machine?.actions.findIndex(({ name }) => name === fixed) ?? -1;
  return action < 0 ? scope.action : action;
}

function typeBinary(scope: Scope, expr: Of<'binary'>): TypedExpr {
  const { operator } = expr;
  switch (operator) {
    case '&&':
    case '||':
    case 'implies': {
      const left = condition(scope, expr.left);
      const action = operator === '||' ? scope.action : actionGiven(scope, expr.left);
      return { kind: 'logic', type: BOOL, operator, left, right: condition({ ...scope, action }, expr.right) };
    }
    case '==':
      return typeEquality(scope, expr.left, expr.right);
    case '!=':
      return { kind: 'not', type: BOOL, operand: typeEquality(scope, expr.left, expr.right) };
    case '<':
    case '<=':
    case '>':
    case '>=':
      return typeOrder(scope, operator, expr.left, expr.right);
    case 'has':
      return report(
        scope.unit,
        'PL1201',
        expr,
        '`has` tests the labels of an effect, in a policy',
        'for a value among several, write `x in { … }`.',
      );
    default:
      return arithmetic(scope, expr, operator, integerOperand(scope, expr.left), integerOperand(scope, expr.right));
  }
}

function arithmetic(
  scope: Scope,
  where: { span: Span },
  operator: Arithmetic,
  left: TypedExpr,
  right: TypedExpr,
): TypedExpr {
  if (isUnknown(left.type) || isUnknown(right.type)) return FAILED;
  if (scope.trial === 'function') return { kind: 'arithmetic', type: INT, operator, left, right };
  const { min, max } = staticRange(right.type);
  if ((operator === '/' || operator === '%') && min <= 0 && max >= 0) {
    const hint = 'conditions do not narrow a range. Give the divisor a type without 0.';
    return report(scope.unit, 'PL1204', where, `this divisor has the range ${min}..${max}, which holds 0`, hint);
  }
  const range = intervalOf(operator, staticRange(left.type), { min, max });
  if (!range) return reportInexact(scope, where);
  return {
    kind: 'arithmetic',
    type: integer(range, canStray(left.type) || canStray(right.type)),
    operator,
    left,
    right,
  };
}

function reportInexact(scope: Scope, where: { span: Span }): TypedExpr {
  return report(
    scope.unit,
    'PL1201',
    where,
    'this result can leave ±(2^53 − 1), where integers are exact',
    'give its operands narrower types.',
  );
}

function typeQuantified(scope: Scope, expr: Of<'quantified'>): TypedExpr {
  const { quantifier } = expr;
  const binderType = overType(scope.unit, expr.over);
  const over = staticRange(binderType);
  const cases = sizeOf(over);
  const { scope: inner, local: binder } = bind({ ...scope, copies: scope.copies * cases }, expr.binder, binderType);
  if (quantifier === 'sum' && expr.body.kind === 'binary' && !'+-*/%'.includes(expr.body.operator)) {
    const hint = '`sum` reaches as far right as it can. Put it in parentheses: `(sum i in …: e) <= n`.';
    return skipping(
      inner,
      expr.body,
      report(scope.unit, 'PL1201', expr.body, 'expected an integer, found `bool`', hint),
    );
  }
  if (quantifier !== 'sum') {
    const type = quantifier === 'count' ? integer({ min: 0, max: cases }) : BOOL;
    return { kind: 'quantified', type, quantifier, binder, over, body: condition(inner, expr.body) };
  }
  const body = integerOperand(inner, expr.body);
  if (isUnknown(body.type)) return FAILED;
  if (scope.trial === 'function') return { kind: 'quantified', type: INT, quantifier, binder, over, body };
  const range = intervalOf('*', staticRange(body.type), { min: cases, max: cases });
  if (!range) return reportInexact(scope, expr);
  return { kind: 'quantified', type: integer(range, canStray(body.type)), quantifier, binder, over, body };
}
