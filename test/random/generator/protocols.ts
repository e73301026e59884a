// Small machines that talk to each other. The general ones have too many states for several to be explored together.
import { times } from '../dice.ts';
import { condition, successor, value } from './expressions.ts';
import { REASONS } from './names.ts';
import { speller } from './scope.ts';
import { call, indented } from './statements.ts';
import { BOOL, bare, constant, declaration, declarations, identity, range } from './types.ts';

const NARROW = { ...range(0, 1), text: '0..2', max: 2, check: ' check 0..1' };

export const refTo = (name) => identity(`Ref<${name}>`);

/** No two machines share an action's name, which is all that a send to `none` tells of its receiver. */
function signature(dice, world, name, names) {
  const small = () =>
    dice.weighted(
      [4, () => BOOL],
      [4, () => range(0, 1)],
      [3, () => NARROW],
      [1, () => identity('Principal')],
      [1, () => world.quantity],
    );
  const peer = () => refTo(dice.pick(names));
  const others = names.filter((other) => other !== name);
  const fields = [
    { name: 'at', type: world.enums[0] },
    ...times(dice.between(0, 1), () => ({ name: 'n', type: small() })),
    ...dice.some(dice.chance(80) ? others : names, 1, 2).map((other) => ({ name: `to${other}`, type: refTo(other) })),
  ];
  const params = () => [
    ...times(Number(dice.chance(30)), () => ({ name: 'from', type: peer() })),
    ...times(Number(dice.chance(40)), () => ({
      name: 'v',
      type: dice.chance(50) ? (fields.find((f) => f.name === 'n')?.type ?? NARROW) : small(),
    })),
  ];
  const actions = dice.some(['Ask', 'Tell', 'Stop'], 2, 3).map((verb) => ({ name: verb + name, params: params() }));
  return { name, fields, actions, effects: [], definitions: [], carelessness: 0 };
}

function sendLine(scope, machines) {
  const { dice, machine } = scope;
  const own = { name: 'self', type: refTo(machine.name) };
  const refs = [...scope.variables, ...scope.fields].filter(({ type }) => type.text.startsWith('Ref<'));
  const target = dice.chance(8) ? own : dice.pick(refs);
  const receiver = machines.find(({ name }) => refTo(name).text === target.type.text);
  const argument = (type) => {
    if (type.text === own.type.text) return own.name;
    return value(scope, type === NARROW && dice.chance(30) ? range(0, 2) : type, 0).text;
  };
  return `send ${target.name} <- ${call(dice, dice.pick(receiver.actions), argument)}`;
}

function effectsOf(scope, machines, phase) {
  const { dice, machine } = scope;
  const written = machine.fields
    .slice(1)
    .filter(({ name, type }) =>
      name === 'n' ? dice.chance(60) : scope.variables.some((param) => param.type.text === type.text),
    );
  const isCareless = (type) => type === NARROW && dice.chance(30);
  const write = ({ name, type }) =>
    isCareless(type)
      ? `${name}' = ${name} + ${dice.between(1, 2)}`
      : `${name}' = ${dice.chance(75) ? successor(scope, type, name) : value(scope, type, 1).text}`;
  const timer = () => call(dice, dice.pick(machine.actions), (type) => value(scope, type, 0).text);
  return [
    `at' = ${phase()}`,
    ...written.map(write),
    ...times(dice.pick([0, 1, 1, 1, 1, 2]), () => sendLine(scope, machines)),
    ...times(Number(machine.hasEffect && dice.chance(40)), () => 'emit work()'),
    ...times(Number(dice.chance(5)), () => `after 1s -> ${timer()} as lapse`),
  ];
}

/** Most handlers wait for one phase and go on to a later one, so that the talk comes to an end. */
function handlerLines(scope, machines, { name, params }, position) {
  const { dice, world } = scope;
  const inner = { ...scope, variables: params };
  const phases = world.enums[0].constructors.map((each) => speller(scope, true)(world.enums[0], each.name));
  const mayLoop = dice.chance(20);
  const awaited = position === 0 ? 0 : dice.between(0, phases.length - (mayLoop ? 1 : 2));
  const phase = () => (mayLoop ? dice.pick(phases) : phases[awaited + 1]);
  const body = () => effectsOf(inner, machines, phase);
  const test = dice.weighted(
    [8, () => `at == ${phases[awaited]}`],
    [1, () => condition(inner, 1)],
    [mayLoop, () => 'true'],
  );
  const isNamed = params.some((param) => param.name === 'from') && dice.chance(80) ? 'from != none && ' : '';
  const acts = dice.chance(25)
    ? [`if (${condition(inner, 0)}) {`, ...indented(body()), '} else {', ...indented(body()), '}']
    : body();
  return [`on ${name} {`, ...indented([`require ${isNamed}${test} else reject ${dice.pick(REASONS)}`, ...acts]), '}'];
}

function machineLines(dice, world, machine, machines) {
  const { name, fields, actions } = machine;
  const scope = { dice, world, machine, fields, variables: [], setting: 'state' };
  const phases = world.enums[0].constructors;
  const initial = ({ type }, at) => (at === 0 ? phases[0].name : constant(dice, type)(bare));
  const completion = (outcome) => `${outcome} -> ${call(dice, actions[0], (type) => constant(dice, type)(bare))}`;
  const completions = dice.some(['ok', 'failed', 'exhausted'], 0, 2).map(completion);
  const handled = actions.filter((_, at) => at === 0 || dice.chance(95));
  const items = [
    ...times(Number(dice.chance(45)), () => `terminal at == ${phases.at(-1).name}`),
    ...actions.map((action) => `action ${action.name}(${declarations(action.params)})`),
    ...times(Number(machine.hasEffect), () => `effect work() { labels { exec } ${completions.join(' ')} }`),
    ...handled.flatMap((action, at) => handlerLines(scope, machines, action, at)),
  ];
  const state = `state { ${fields.map((field, at) => `${declaration(field)} = ${initial(field, at)}`).join(', ')} }`;
  return [
    `${dice.pick(['', 'service '])}machine ${name} {`,
    ...indented([state, ...items, ...machine.definitions]),
    '}',
  ];
}

export function randomProtocol(dice, world) {
  const names = dice.some(['Hub', 'Node', 'Sink'], 2, dice.pick([2, 2, 3]));
  const machines = names.map((name) => ({ ...signature(dice, world, name, names), hasEffect: dice.chance(20) }));
  return { machines, lines: machines.flatMap((machine) => machineLines(dice, world, machine, machines)) };
}
