import { times } from '../dice.ts';
import { condition, filters, fixingAction, over } from './expressions.ts';
import { binderName, seesAction, withVariables } from './scope.ts';
import { declaredConstant, holds } from './types.ts';

/** A random condition is nearly always broken, and early. Weakened ones hold, or break late, or are vacuous. */
export function claim(scope) {
  const { dice } = scope;
  const ofOneAction = () => {
    const [test, inner] = fixingAction(scope);
    return `${test} && ${condition(inner, 0)} implies ${condition(inner, 1)}`;
  };
  return dice.weighted(
    [1, () => condition(scope, 2)],
    [2, () => times(3, () => condition(scope, 1)).join(' || ')],
    [3, () => `${condition(scope, 1)} implies ${condition(scope, 2)}`],
    [seesAction(scope) && 3, ofOneAction],
  );
}

function never(scope) {
  const { dice } = scope;
  const { name, params } = dice.pick(scope.machine.effects);
  const values = filters(scope, params, 0);
  const during = dice.chance(75) ? ` while ${condition(scope, 1)}` : '';
  return `emit ${name}${values.length > 0 ? `(${values.join(', ')})` : ''}${during}`;
}

function pathRules({ dice, machine, world }) {
  const kinds = new Set();
  const kind = () => {
    const chosen = dice.pick(machine.effects).kind;
    kinds.add(chosen);
    return `"${chosen}"`;
  };
  const limit = (n) => (dice.chance(20) ? declaredConstant(world, n) : n);
  const rule = () =>
    dice.chance(60)
      ? `count(${kind()}) ${dice.pick(['<=', '<=', '<'])} ${limit(dice.pick([0, 1, 1, 1, 2, 2, 4]))}`
      : `before(${kind()}, ${kind()})`;
  const rules = times(dice.pick([1, 1, 2]), rule).join(' && ');
  const named = machine.effects.filter((effect) => kinds.has(effect.kind));
  const shared = named[0].params.filter(
    (param) => !holds(param.type, 'quantity') && named.every(({ params }) => params.includes(param)),
  );
  return shared.length > 0 && dice.chance(65) ? `${rules} per ${dice.pick(shared).name}` : rules;
}

function liveness(outer) {
  const { dice } = outer;
  const binder = dice.chance(30) ? { name: binderName(outer), type: over(outer) } : null;
  const scope = binder ? withVariables(outer, [binder]) : outer;
  const goal = condition(scope, 1);
  const promise = dice.chance(35) ? `eventually ${goal}` : `${condition(scope, 1)} leads to ${goal}`;
  const member = ({ name }) => (dice.chance(40) ? `${name}(*)` : name);
  const group = () =>
    dice
      .some(scope.machine.actions, 1, dice.pick([1, 2]))
      .map(member)
      .join(' | ');
  const fairness = dice.chance(90) ? ` under fair { ${times(dice.between(0, 4), group).join(', ')} }` : '';
  return `${binder ? `forall ${binder.name} in ${binder.type.text}: ` : ''}${promise}${fairness}`;
}

export function propertyLine(scope, at) {
  const { dice } = scope;
  const name = `${dice.pick(['p', 'never-twice', 'état', 'step'])}-${at}`;
  const hasEffects = scope.machine.effects.length > 0;
  return dice.weighted(
    [2, () => `invariant ${name}: ${claim(scope)}`],
    [1, () => `reachable ${name}: !(${claim(scope)})`],
    [2, () => `step property ${name}: ${claim({ ...scope, setting: 'step' })}`],
    [2, () => `reject property ${name}: ${claim({ ...scope, setting: 'reject' })}`],
    [hasEffects && 2, () => `never ${name}: ${never(scope)}`],
    [hasEffects && 3, () => `path property ${name}: ${pathRules(scope)}`],
    [4, () => `liveness ${name}: ${liveness(scope)}`],
  );
}
