// What can be read at one point of a program. A scope holds the dice, the world of types, the machine so far,
// its `fields`, the other `variables` from outermost to innermost, and the `setting` that says what `action` means.
import { freshName } from './names.ts';

export const seesAction = ({ setting }) => ['guard', 'step', 'reject'].includes(setting);

export const withVariables = (scope, added) => ({
  ...scope,
  variables: [...scope.variables.filter((outer) => added.every(({ name }) => name !== outer.name)), ...added],
});

const isLocal = (scope, name) => scope.variables.some((variable) => variable.name === name);
export const isHidden = (scope, name) => isLocal(scope, name) || (name === 'action' && seesAction(scope));

/** Often one that is already in scope. Never a constructor's, which a pattern would take for the constructor. */
export function binderName(scope, taken = []) {
  return freshName(scope.dice, ['action', ...taken], { likeConstructor: false });
}

/** Writes a constructor, with its type's name where the bare name would mean something else. */
export const speller = (scope, isExpected) => (type, name) => {
  const owners = scope.world.declared.filter((each) => each.constructors?.some((c) => c.name === name));
  const isShadowed = isLocal(scope, name) || scope.machine.fields.some((field) => field.name === name);
  return isShadowed || (!isExpected && owners.length > 1) || scope.dice.chance(15) ? `${type.text}.${name}` : name;
};

/** Each has a type and a `read` that writes it. Reading notes the use, since an unused binder is an error. */
export function roots(scope) {
  const { dice } = scope;
  const variables = scope.variables.map((variable) => ({
    type: variable.type,
    read: () => {
      variable.isUsed = true;
      return variable.name;
    },
  }));
  const fields = scope.fields.map(({ name, type }) => ({
    type,
    read: () => {
      if (scope.setting === 'step' && dice.chance(50)) return `post.${name}`;
      return isHidden(scope, name) || dice.chance(10) ? `pre.${name}` : name;
    },
  }));
  // Twice, because data that is read is what makes a state space branch.
  return [...variables, ...variables, ...fields];
}
