// What guards and properties can say about a step itself: `action`, `post.f`, `emits(…)` and `rejected(…)`.
import type { Call, Entry, Expr } from '@poly-lang/core';
import { prepare } from './expressions.ts';
import { constantValue } from './literals.ts';
import { noteWanted } from './quantities.ts';
import type { Offer, State, Step } from './reference.ts';
import { fieldNamed, lastName, localNamed, type Scope } from './scope.ts';
import { computed, type Term } from './terms.ts';
import { BOOL, equal, find, positionOf, unexpected } from './values.ts';

function isTheAction(expr: Expr, scope: Scope): boolean {
  return scope.sees.action && expr.kind === 'name' && expr.name === 'action' && localNamed(scope, 'action') === null;
}

function actionNamed(expr: Expr, scope: Scope): number {
  return expr.kind === 'name' ? find(scope.actions, expr.name) : -1;
}

/** The actions that `action` is compared with. Null if the expression is no such comparison. */
function actionsIn(expr: Expr, scope: Scope): number[] | null {
  let actions = [-1];
  if (expr.kind === 'binary' && (expr.operator === '==' || expr.operator === '!=')) {
    if (isTheAction(expr.left, scope)) actions = [actionNamed(expr.right, scope)];
    else if (isTheAction(expr.right, scope)) actions = [actionNamed(expr.left, scope)];
  } else if (expr.kind === 'in' && isTheAction(expr.target, scope)) {
    actions = expr.options.map((option) => actionNamed(option, scope));
  } else if (expr.kind === 'is' && isTheAction(expr.target, scope)) {
    actions = expr.constructors.map((path) => find(scope.actions, lastName(path)));
  }
  return actions.includes(-1) ? null : actions;
}

export function actionTest(expr: Expr, scope: Scope): Term | null {
  const named = actionsIn(expr, scope);
  if (named === null) return null;
  const negated = expr.kind === 'binary' && expr.operator === '!=';
  const holdsFor = scope.actions.map((_, action) => named.includes(action) !== negated);
  return computed(BOOL, (_, offer) => holdsFor[offer.action]);
}

export function conjuncts(expr: Expr): Expr[] {
  return expr.kind === 'binary' && expr.operator === '&&'
    ? [...conjuncts(expr.left), ...conjuncts(expr.right)]
    : [expr];
}

/** The scope to the right of `left &&` or `left implies`, where `action == A` brings in the parameters of `A`. */
export function withActionFixedBy(left: Expr, scope: Scope): Scope {
  if (!scope.sees.action) return scope;
  const fixed = conjuncts(left)
    .filter((conjunct) => conjunct.kind === 'binary' && conjunct.operator === '==')
    .flatMap((conjunct) => actionsIn(conjunct, scope) ?? [])
    .at(-1);
  return fixed === undefined ? scope : { ...scope, params: scope.actions[fixed].params };
}

export function postField(scope: Scope, name: string): Term | null {
  const { post, judged } = scope.sees;
  const field = fieldNamed(scope, name);
  if (!post || judged === null || field === null) return null;
  return computed(field.shape, (_, offer) => field.evaluate(judged.post, offer));
}

export function stepCall({ callee, args }: Call, scope: Scope): Term {
  const judged = scope.sees.judged ?? unexpected(`${callee.text}(…) outside a step or reject property`);
  const subject = args[0]?.value;
  if (callee.text === 'rejected' && subject !== undefined) {
    const reason = constantValue(subject, scope, null);
    return computed(BOOL, () => judged.step.outcome === 'rejected' && judged.step.reason === reason);
  }
  if (callee.text !== 'emits' || subject === undefined) return unexpected(`a call of ${callee.text}`);
  const values = args.slice(1).map(({ name, value }) => ({ key: name ?? unexpected('an unnamed value'), value }));
  const tests = effectsMeantBy(subject, scope).map((effect) => emissionTest(effect, values, scope));
  return computed(BOOL, (state, offer) => tests.some((emits) => emits(state, offer, judged.step)));
}

function effectsMeantBy(subject: Expr, scope: Scope): number[] {
  const { effects } = scope;
  if (subject.kind === 'name' && find(effects, subject.name) >= 0) return [positionOf(effects, subject.name)];
  const text = constantValue(subject, scope, null) as string;
  const ofKind = effects.flatMap(({ kind }, effect) => (kind === text ? [effect] : []));
  return ofKind.length > 0 ? ofKind : [positionOf(effects, text)];
}

type StepTest = (pre: State, offer: Offer, step: Step) => boolean;

/** Whether a step emits the effect with these values. Parameters that are not named may have any value. */
export function emissionTest(effect: number, values: readonly Entry[], scope: Scope): StepTest {
  const { params } = scope.effects[effect];
  // Effects that share a kind need not share their parameters.
  if (values.some(({ key }) => find(params, key.text) < 0)) return () => false;
  const wanted = values.map(({ key, value }) => {
    const param = positionOf(params, key.text);
    const term = prepare(value, scope, params[param].shape);
    noteWanted(params[param], term, scope);
    return { param, evaluate: term.evaluate };
  });
  return (pre, offer, step) =>
    step.outcome === 'accepted' &&
    step.intents.some(
      (intent) =>
        intent.kind === 'emit' &&
        intent.effect === effect &&
        wanted.every(({ param, evaluate }) => equal(intent.args[param], evaluate(pre, offer))),
    );
}
