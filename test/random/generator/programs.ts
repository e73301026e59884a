// Random well-typed programs, as source text with one item or statement to a line.
import { analyze } from '@poly-lang/lang';
import { thrown, times } from '../dice.ts';
import { effectLines, effectSignatures } from './effects.ts';
import { condition, fixingAction } from './expressions.ts';
import { ACTIONS, REASONS } from './names.ts';
import { propertyLine } from './properties.ts';
import { binderName, speller, withVariables } from './scope.ts';
import { handlerBody, indented, PEER_ACTION } from './statements.ts';
import {
  bare,
  CONF,
  constant,
  declaration,
  declarations,
  PEER_REF,
  placesWithin,
  randomWorld,
  range,
  typeWithin,
  uncheckedWide,
} from './types.ts';

const STATES_MAX = 400;
const DATA_MAX = 12;

const PEER = [
  'service machine Peer {',
  '  state { last: 0..2 = 0 }',
  '  action Ping(n: 0..2)',
  "  on Ping { last' = n }",
  '}',
];

const PEER_MACHINE = { name: 'Peer', fields: [{ name: 'last', type: range(0, 2) }], actions: [PEER_ACTION] };

function randomMachine(dice, world) {
  const fieldType = (room) => (dice.chance(8) ? uncheckedWide(dice) : typeWithin(dice, world, Math.min(room, 40)));
  const fields = placesWithin(dice, world, dice.between(2, 5), STATES_MAX, fieldType);
  const stored = fields.flatMap(({ type }) => [type, type.key ?? type, type.entry ?? type]).filter((t) => !t.unbounded);
  const paramType = (room) => {
    const fitting = stored.filter(({ size }) => size <= room);
    return dice.weighted(
      [fitting.length > 0 && 7, () => dice.pick(fitting)],
      [4, () => typeWithin(dice, world, room)],
      [room >= CONF.size && 1, () => CONF],
    );
  };
  const actions = [];
  for (const name of dice.some(ACTIONS, 2, 6)) {
    const claims = dice.chance(40) ? world.claims : null;
    // Twins have equal data for `A(*) | B(*)` to pair.
    const twin = dice.chance(20) ? actions.at(-1) : null;
    const params = twin?.params ?? placesWithin(dice, world, dice.between(0, 2), claims ? 4 : DATA_MAX, paramType);
    actions.push({ name, params, claims, isHandled: actions.length < 2 || dice.chance(92) });
  }
  const replies = dice.some(
    actions.filter(({ isHandled }) => isHandled),
    1,
    2,
  );
  const effects = effectSignatures(dice, world, [...stored, world.enums[0]]);
  return {
    name: 'Main',
    fields,
    actions,
    replies,
    effects,
    definitions: [],
    carelessness: dice.pick([0, 0, 0, 5, 25]),
  };
}

function handlerLines(machineScope, { name, params, claims }) {
  const { dice } = machineScope;
  const names = params.map((param) => param.name);
  const caller = claims ? [{ name: binderName(machineScope), type: claims }] : [];
  const scope = withVariables(withVariables(machineScope, params), caller);
  const list = dice.chance(50) ? `(${names.join(', ')})` : '';
  const by = claims ? ` by ${caller[0].name}: ${claims.text}` : '';
  return [`on ${name}${list}${by} {`, ...indented(handlerBody(scope)), '}'];
}

/** The machine `Main`, and `Peer` if it can be sent to, with the lines that declare them. */
export function randomMachines(dice, world) {
  const machine = randomMachine(dice, world);
  const { fields, actions, effects } = machine;
  const scope = { dice, world, machine, fields, variables: [], setting: 'state' };
  const initials = new Map(fields.map((each) => [each, constant(dice, each.type)]));
  const field = (each) =>
    `${declaration(each)} = ${initials.get(each)(bare)}${dice.pick(['', '', '', ' internal', ' derived'])},`;
  const guard = () => {
    const guardScope = { ...scope, setting: 'guard' };
    const [test, inner] = dice.chance(60) ? fixingAction(guardScope) : [condition(guardScope, 0), guardScope];
    return [`guard all when ${test} && ${condition(inner, 1)} reject ${dice.pick(REASONS)}`];
  };
  const terminal = () => {
    const hasMoved = `pre.${fields[0].name} != ${initials.get(fields[0])(speller(scope, true))}`;
    return [`terminal ${dice.chance(90) ? `${hasMoved} && ` : ''}${condition({ ...scope, fields: [fields[0]] }, 1)}`];
  };
  const items = [
    ...times(Number(dice.chance(20)), terminal),
    ...actions.map(({ name, params }) => [`action ${name}(${declarations(params)})`]),
    ...effects.map((effect) => effectLines(dice, effect, machine.replies)),
    ...times(dice.pick([0, 0, 0, 1, 2]), guard),
    ...actions.filter(({ isHandled }) => isHandled).map((action) => handlerLines(scope, action)),
    ...times(dice.between(1, 6), (at) => [propertyLine(scope, at)]),
  ];
  items.push(...machine.definitions.map((line) => [line]));
  const hasPeer = world.identities.includes(PEER_REF);
  const lines = [
    `${dice.pick(['', '', 'service '])}machine Main {`,
    ...indented(['state {', ...indented(fields.map(field)), '}']),
    ...indented((dice.chance(30) ? dice.shuffled(items) : items).flat()),
    '}',
    ...(hasPeer ? PEER : []),
  ];
  return { machines: hasPeer ? [machine, PEER_MACHINE] : [machine], lines };
}

/** Constants and functions come before their uses or after them. */
export function moduleText(dice, world, lines) {
  return ['module random.trial', ...world.lines, ...dice.shuffled([world.definitions, lines]).flat()].join('\n');
}

const randomProgram = (options) => (dice) => {
  const world = randomWorld(dice, options);
  return moduleText(dice, world, randomMachines(dice, world).lines);
};

/** Drops one line with all that is indented under it, so long as that leaves a machine and adds no static error. */
export function* smallerPrograms(source) {
  const errorsOf = (text) => {
    const { ok, problems } = analyze(text);
    return ok ? [] : problems.map(({ message }) => message);
  };
  const known = errorsOf(source);
  const lines = source.split('\n');
  for (let start = 1; start < lines.length; start++) {
    const closing = `${/^ */.exec(lines[start])[0]}}`;
    const end = lines[start].endsWith('{') ? lines.indexOf(closing, start) : start;
    const smaller = lines.toSpliced(start, Math.max(start, end) - start + 1).join('\n');
    if (/machine (?!Peer)/.test(smaller) && errorsOf(smaller).every((message) => known.includes(message)))
      yield smaller;
  }
}

export const programs = thrown(randomProgram(), smallerPrograms);

/** Those whose quantity stands for its whole range without loss. */
export const exactPrograms = thrown(randomProgram({ isExact: true }), smallerPrograms);
