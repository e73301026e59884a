// `ok -> Action(…)` and its kin: the action that an effect's answer becomes, and where each argument comes from.
import type { Clause, Completion, CompletionArgument, Expr } from '@poly-lang/core';
import { misfit, showValue } from '@poly-lang/core';
import { inParamOrder } from './calls.ts';
import { constantOf } from './expressions.ts';
import { reportMismatch } from './mismatch.ts';
import { passes } from './quantities.ts';
import { positionOf, report } from './scope.ts';
import type { MachineScope } from './statements.ts';
import { CONF, type Member, sameType, showType, type Type } from './type.ts';

function leadingName(expr: Expr): string | null {
  if (expr.kind === 'name') return expr.name;
  if (expr.kind === 'binary') return leadingName(expr.left);
  return expr.kind === 'member' || expr.kind === 'index' ? leadingName(expr.target) : null;
}

export function typeCompletion(
  scope: MachineScope,
  { outcome, result, call }: Extract<Clause, { kind: 'completion' }>,
  params: readonly Member[],
  answer: Type | null,
  handled: ReadonlySet<string>,
): Completion[] {
  const { unit, machine } = scope;
  const action = positionOf(unit, call.callee, 'action', machine.actions);
  if (action < 0) return [];
  if (!handled.has(call.callee.text)) {
    report(
      unit,
      'PL6101',
      call.callee,
      `the completion \`${call.callee.text}\` has no handler`,
      `add \`on ${call.callee.text} { … }\`.`,
    );
  }
  const decided = answer && [
    { name: 'answer', shape: answer },
    { name: 'conf', shape: CONF },
    { name: 'margin', shape: CONF },
  ];

  function argument(expr: Expr, expected: Type): CompletionArgument {
    const agree = (found: Type | undefined): void => {
      if (found && !sameType(found, expected)) reportMismatch(unit, expr, found, expected);
      else if (found) passes(scope, expr, found, expected);
    };
    if (expr.kind === 'member' && expr.target.kind === 'name' && expr.target.name === result?.text) {
      if (decided) agree(decided[positionOf(unit, expr.member, "field of a decision's result called", decided)]?.shape);
      return { kind: 'result', field: expr.member.text };
    }
    const param = params.findIndex(({ name }) => expr.kind === 'name' && expr.name === name);
    if (param >= 0) {
      agree(params[param].shape);
      return { kind: 'param', param };
    }
    const named = leadingName(expr);
    if (named === result?.text || params.some(({ name }) => name === named)) {
      const message =
        "a completion's argument is a constant, a whole parameter of the effect, or one field of the result";
      report(unit, 'PL1201', { span: expr.span }, message, 'pass it as it is, and calculate in the handler.');
      return { kind: 'constant', value: null };
    }
    const value = constantOf(scope, expr, expected);
    if (value !== undefined && misfit({ name: '', shape: expected, value }, 'type')) {
      report(
        unit,
        'PL1201',
        { span: expr.span },
        `\`${showValue(expected, value)}\` is outside the type \`${showType(expected)}\``,
        'pass a value of that type.',
      );
    }
    return { kind: 'constant', value: value ?? null };
  }

  const expected = machine.actions[action].params;
  const args = inParamOrder(scope, call, expected) ?? [];
  return [{ outcome, action, args: args.map((expr, at) => argument(expr, expected[at].shape)) }];
}
