// A function is written when an expression wants to call one, for the very arguments that it has.
import { times } from '../dice.ts';
import { anything, integer } from './expressions.ts';
import { binderName } from './scope.ts';

const IN_MACHINE = 'own';

/** A type that any value of this static type fits. */
function declared(dice, type) {
  if (type.kind === 'map') return `map<${type.key.text}, ${declared(dice, type.entry)}>`;
  if (type.kind !== 'int') return type.text;
  return dice.chance(50) ? 'int' : `${type.min}..${type.max}`;
}

/** A call of a new function, whose body comes from `bodyIn(scope)`. */
export function called(scope, depth, bodyIn) {
  const { dice, world, machine } = scope;
  const args = times(dice.between(1, 2), () => anything(scope, depth - 1) ?? integer(scope, depth - 1));
  const params = [];
  for (const { type } of args)
    params.push({
      name: binderName(
        scope,
        params.map(({ name }) => name),
      ),
      type,
    });
  const fields = dice.chance(40) ? scope.fields : [];
  const body = bodyIn({ dice, world, machine, fields, variables: params, setting: 'state' });

  const needsMachine = fields.length > 0 || body.text.includes('self') || body.text.includes(IN_MACHINE);
  const { definitions } = needsMachine ? machine : world;
  const name = `${needsMachine ? IN_MACHINE : 'fn'}${definitions.length}`;
  const signature = params.map((param) => `${param.name}: ${declared(dice, param.type)}`).join(', ');
  definitions.push(`def ${name}(${signature}): ${declared(dice, body.type)} = ${body.text}`);

  const named = () => dice.shuffled(args.map(({ text }, at) => `${params[at].name}: ${text}`));
  return { text: `${name}(${(dice.chance(30) ? named() : args.map(({ text }) => text)).join(', ')})`, type: body.type };
}
