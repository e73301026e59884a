// The arguments of actions, effects and functions, and the two built-in tests, `emits` and `rejected`.
import { type Argument, type Call, type Entry, type Expr, type Ident, showCount } from '@poly-lang/core';
import { typeExtreme } from './choices.ts';
import { constantNamed, functionNamed, namesDefined, typeFunctionCall } from './definitions.ts';
import { check, skipping } from './expressions.ts';
import { hasConstantQuantities, reportComparison } from './quantities.ts';
import { distinct, FAILED, positionOf, report, reportUnknown, type Scope } from './scope.ts';
import type { EmissionFilter, TypedExpr } from './tree.ts';
import { BOOL, type Member } from './type.ts';

const namedOnly = (args: readonly Argument[]): Entry[] =>
  args.flatMap(({ name, value }) => (name ? [{ key: name, value }] : []));

/** The arguments in the order of the parameters, or null once a mistake has been reported. */
export function inParamOrder(scope: Scope, call: Call, params: readonly Member[]): Expr[] | null {
  const { unit } = scope;
  const named = distinct(unit, namedOnly(call.args), 'the argument', ({ key }) => key);
  const positions = named.map(({ key }) =>
    positionOf(unit, key, `parameter of \`${call.callee.text}\` called`, params),
  );
  if (named.length > 0 && call.args.some(({ name }) => !name))
    report(unit, 'PL0001', call, 'this call names some of its arguments and not others', 'name them all, or none.');
  if (positions.includes(-1) || (named.length > 0 && named.length < call.args.length)) return null;
  if (call.args.length !== params.length) {
    const message = `\`${call.callee.text}\` takes ${showCount(params.length, 'argument')}, and is given ${call.args.length}`;
    report(
      unit,
      'PL1201',
      call,
      message,
      `write \`${call.callee.text}(${params.map(({ name }) => `${name}: …`).join(', ')})\`.`,
    );
    return null;
  }
  return params.map((_, at) => call.args[named.length > 0 ? positions.indexOf(at) : at].value);
}

/** `params` is undefined when the callee has been reported as unknown. */
export function typeArguments(scope: Scope, call: Call, params: readonly Member[] | undefined): TypedExpr[] {
  const args = params && inParamOrder(scope, call, params);
  if (!args) return call.args.map(({ value }) => skipping(scope, value));
  return args.map((arg, at) => check(scope, arg, params[at].shape));
}

/** Whether the step emits one of `effects` with these values. */
export function typeEmits(scope: Scope, effects: readonly number[], given: readonly Entry[]): TypedExpr {
  const entries = distinct(scope.unit, given, 'the argument', ({ key }) => key);
  const filters = effects.map((effect): EmissionFilter => {
    const { name, params } = scope.machine?.effects[effect] ?? { name: '', params: [] };
    const values = entries.map(({ key, value }) => {
      const param = positionOf(scope.unit, key, `parameter of \`${name}\` called`, params);
      if (param < 0) return { param, value: skipping(scope, value) };
      const typed = check({ ...scope, keepsQuantities: true }, value, params[param].shape);
      scope.tally.sought.push({ effect, param, value: typed });
      return { param, value: hasConstantQuantities(typed) ? typed : reportComparison(scope.unit, value) };
    });
    return { effect, values };
  });
  return { kind: 'emits', type: BOOL, filters };
}

/** The effects of this kind, of which there is at least one unless that has been reported. */
export function effectsOfKind(scope: Scope, kind: Ident): number[] {
  const effects = scope.machine?.effects ?? [];
  const found = effects.flatMap((effect, at) => (effect.kind === kind.text ? [at] : []));
  if (found.length > 0) return found;
  const named = effects.find(({ name }) => name === kind.text);
  const hint = named && `the kind of \`${named.name}\` is ${JSON.stringify(named.kind)}.`;
  reportUnknown(
    scope.unit,
    kind,
    'effect of the kind',
    effects.map((effect) => effect.kind),
    hint,
  );
  return [];
}

function emitsCall(scope: Scope, call: Call): TypedExpr {
  const [first, ...rest] = call.args;
  const target = first?.name ? undefined : first?.value;
  const values = namedOnly(rest);
  if ((target?.kind !== 'name' && target?.kind !== 'string') || values.length < rest.length) {
    return report(
      scope.unit,
      'PL1201',
      call,
      '`emits` takes an effect and then named values',
      'write `emits(pay, amount: 5)`.',
    );
  }
  const effects = scope.machine?.effects ?? [];
  const name = { text: target.kind === 'name' ? target.name : target.value, span: target.span };
  const isKind =
    target.kind === 'string' &&
    (effects.some(({ kind }) => kind === name.text) || !effects.some((effect) => effect.name === name.text));
  if (isKind) return typeEmits(scope, effectsOfKind(scope, name), values);
  const effect = positionOf(scope.unit, name, 'effect', effects);
  return effect < 0 ? FAILED : typeEmits(scope, [effect], values);
}

const HOMES: ReadonlyMap<string, string> = new Map([
  ['emits', '`emits` is for step properties.'],
  ['rejected', '`rejected` is for reject properties.'],
  ['count', '`count("kind")` is for path properties; to count values, write `count i in 0..3: P`.'],
  ['before', '`before` is for path properties.'],
  ...['init', 'sum', 'all', 'any'].map((name) => [name, `\`${name}(e)\` is for configurations.`] as const),
]);

export function typeCall(scope: Scope, call: Call): TypedExpr {
  const { callee, args } = call;
  const def = functionNamed(scope, callee.text);
  if (def) return typeFunctionCall(scope, def, call);
  if (callee.text === 'min' || callee.text === 'max') return typeExtreme(scope, callee.text, call);
  if (callee.text === 'emits' && scope.setting === 'step') return emitsCall(scope, call);
  if (callee.text === 'rejected' && scope.setting === 'reject') {
    const reason = args.length === 1 && !args[0].name ? args[0].value : undefined;
    if (reason?.kind === 'string') return { kind: 'rejected', type: BOOL, reason: reason.value };
    return report(scope.unit, 'PL1201', call, '`rejected` takes one reason', 'write `rejected("too-late")`.');
  }
  const tests = scope.setting === 'step' ? ['emits'] : scope.setting === 'reject' ? ['rejected'] : [];
  const known = [...namesDefined(scope, 'def'), ...tests, 'min', 'max'];
  const hint = constantNamed(scope, callee.text)
    ? `\`${callee.text}\` is a constant: leave out the parentheses.`
    : HOMES.get(callee.text);
  return reportUnknown(scope.unit, callee, 'function here called', known, hint);
}
