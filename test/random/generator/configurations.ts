// Random configurations. What a property can read of the instances is handed to the expressions as variables whose
// names are such texts as `g[*].n` and `count(…)`.
import { thrown, times } from '../dice.ts';
import { condition, integer, wrapped } from './expressions.ts';
import { moduleText, randomMachines, smallerPrograms } from './programs.ts';
import { claim } from './properties.ts';
import { randomProtocol, refTo } from './protocols.ts';
import { indented } from './statements.ts';
import { BOOL, bare, constant, declaredConstant, randomWorld, range } from './types.ts';

/** Expressions write `self` for a `Ref<Main>`, and a configuration's properties have no `self`. */
const hasNoSelf = ({ type }) => !JSON.stringify(type).includes(refTo('Main').text);

function membersOf(dice, machines, instancesMax) {
  const members = machines.map((machine) => ({ machine, size: null }));
  for (let left = instancesMax - members.length; left > 0; left--) {
    const member = dice.pick(members);
    if (dice.chance(20)) members.push({ machine: member.machine, size: dice.pick([null, 1]) });
    else if (dice.chance(85)) member.size = (member.size ?? 1) + 1;
  }
  return members.map((member, at) => ({ ...member, name: `${member.size ? 'group' : 'one'}${at}` }));
}

const instancesOf = ({ name, size }) => (size ? times(size, (at) => `${name}[${at}]`) : [name]);

function instanceLine(dice, world, { name, size, machine }, members) {
  const given = machine.fields.flatMap((field) => {
    const peers = members.filter((other) => refTo(other.machine.name).text === field.type.text).flatMap(instancesOf);
    if (field.type.text === refTo(machine.name).text) peers.push('self');
    if (!dice.chance(peers.length > 0 ? 92 : 10)) return [];
    return [`${field.name}: ${peers.length > 0 ? dice.pick(peers) : constant(dice, field.type)(bare)}`];
  });
  const count = size && dice.chance(25) ? declaredConstant(world, size) : size;
  return `${name}${size ? `[${count}]` : ''}: ${machine.name}${given.length > 0 ? ` { ${given.join(', ')} }` : ''}`;
}

/** Each is written once, and knows the ways in which `under fair` may name it. */
function inputsOf(dice, members) {
  const inputs = members.flatMap((member) =>
    member.machine.actions.map(({ name }, at) => {
      const all = instancesOf(member);
      const isSpread = member.size !== null && dice.chance(75);
      const targets = isSpread ? [`${member.name}[*]`, `${member.name}[*]`, dice.pick(all)] : [dice.pick(all)];
      return { names: targets.map((target) => `${target}.${name}`), isListed: dice.chance(at === 0 ? 70 : 20) };
    }),
  );
  return inputs.filter(({ isListed }, at) => isListed || at === 0);
}

function readingsOf(dice, machine, instance) {
  const tests = machine.fields.flatMap((field) => {
    const tag = field.type.constructors && dice.pick(field.type.constructors).name;
    const owners = machine.fields.filter(({ type }) => type.constructors?.some(({ name }) => name === tag));
    return owners.length === 1 ? [{ name: `(${instance} is ${tag})`, type: BOOL }] : [];
  });
  const fields = machine.fields.filter(hasNoSelf).map(({ name, type }) => ({ name: `${instance}.${name}`, type }));
  const initial = fields.filter(() => dice.chance(20)).map(({ name, type }) => ({ name: `init(${name})`, type }));
  return [...tests, ...fields, ...initial, ...[{ name: instance, type: refTo(machine.name) }].filter(hasNoSelf)];
}

/** `count`, `sum`, `all` or `any`, over `g[*]` or with a binder. */
function aggregate(scope, { name, size, machine }) {
  const { dice } = scope;
  const index = dice.pick(['*', '*', 'k']);
  const each = readingsOf(dice, machine, `${name}[${index}]`);
  const inner = { ...scope, variables: [...each, ...dice.some(scope.variables, 0, 2)] };
  // The conditional makes sure that the group is named outside any inner aggregate.
  const about = (text) => `${name}[${index}] == none ? ${text} : ${text}`;
  const form = (starred, bound, body) =>
    index === '*' ? `${starred}(${about(body)})` : `(${bound} k in ${name}: ${body})`;
  const sum = () => ({ name: form('sum', 'sum', wrapped(integer(inner, 1), 0, 3).text), type: range(0, 3 * size) });
  return dice.weighted(
    [2, () => ({ name: form('count', 'count', condition(inner, 0)), type: range(0, size) })],
    [1, sum],
    [1, () => ({ name: form('all', 'forall', condition(inner, 0)), type: BOOL })],
    [1, () => ({ name: form('any', 'exists', condition(inner, 0)), type: BOOL })],
  );
}

function propertyScope(dice, world, members) {
  const variables = members.flatMap((member) => readingsOf(dice, member.machine, dice.pick(instancesOf(member))));
  if (variables.length === 0) variables.push({ name: declaredConstant(world, 'true'), type: BOOL });
  const machine = { fields: [], effects: [], carelessness: 0 };
  const scope = { dice, world, machine, fields: [], variables, setting: 'state' };
  for (const group of members.filter(({ size }) => size))
    for (let left = 3; left > 0; left--) scope.variables.push(aggregate(scope, group));
  return scope;
}

function liveness(outer, members, inputs) {
  const { dice } = outer;
  const groups = members.filter(({ size }) => size);
  const group = groups.length > 0 && dice.chance(50) ? dice.pick(groups) : null;
  const each = group ? readingsOf(dice, group.machine, `${group.name}[j]`) : [];
  const scope = { ...outer, variables: [...each, ...dice.some(outer.variables, 1, 4)] };
  const goal = times(dice.between(1, 2), () => condition(scope, 0)).join(' || ');
  const promise = dice.chance(45) ? `eventually ${goal}` : `${condition(scope, 0)} leads to ${goal}`;
  const member = ({ names }) => dice.pick(names) + dice.pick(['', '', '(*)']);
  const fair = inputs.filter(() => dice.chance(75)).map((input) => [input, ...dice.some(inputs, 0, dice.pick([0, 1]))]);
  const fairness = ` under fair { ${fair.map((members) => [...new Set(members)].map(member).join(' | ')).join(', ')} }`;
  return `${group ? `forall j in ${group.name}: ` : ''}${promise}${dice.chance(85) ? fairness : ''}`;
}

function configurationLines(dice, world, machines, instancesMax) {
  const members = membersOf(dice, machines, instancesMax);
  const inputs = inputsOf(dice, members);
  const scope = propertyScope(dice, world, members);
  const property = (at) =>
    dice.weighted(
      [2, () => `invariant p-${at}: ${claim(scope)}`],
      [1, () => `reachable p-${at}: !(${claim(scope)})`],
      [3, () => `liveness p-${at}: ${liveness(scope, members, inputs)}`],
    );
  const items = [
    ...members.map((member) => instanceLine(dice, world, member, members)),
    `inputs { ${inputs.map(({ names }) => names[0]).join(', ')} }`,
    `bounds { transit ${dice.pick([1, 2, 3, 3, 4, 6])} }`,
    ...times(dice.between(1, 5), property),
  ];
  return ['configuration all-together {', ...indented(items), '}'];
}

/** Mostly small machines that talk much, and sometimes a general one, whose messages carry every type. */
function randomSystem(dice) {
  const isGeneral = dice.chance(20);
  const world = randomWorld(dice, isGeneral ? {} : { refs: [] });
  const { machines, lines } = (isGeneral ? randomMachines : randomProtocol)(dice, world);
  const configuration = configurationLines(dice, world, machines, isGeneral ? 1 : dice.pick([2, 3, 3, 4]));
  return moduleText(dice, world, [...lines, ...configuration]);
}

export const systems = thrown(randomSystem, smallerPrograms);
