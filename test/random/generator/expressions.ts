// Random expressions of a wanted type. Each is `{ text, type }`, where the type's static ranges hold the real ones,
// so that no divisor can be zero, no index outside its map and no result inexact.
import { times } from '../dice.ts';
import { called } from './functions.ts';
import { REASONS } from './names.ts';
import { binderName, roots, seesAction, speller, withVariables } from './scope.ts';
import {
  assignable,
  BOOL,
  bare,
  CONF,
  constant,
  declaredConstant,
  holds,
  hull,
  isEnum,
  keyNames,
  OWN_REF,
  range,
} from './types.ts';

const ORDERS = ['<', '<=', '>', '>=', '==', '!='];

const ranged = (text, min, max) => ({ text, type: { kind: 'int', min, max } });
const number = (n) => ranged(n < 0 ? `(${n})` : String(n), n, n);

/** Every variable, and every part of one. */
function places(scope, depth) {
  const within = (place) => {
    const { type, read } = place;
    if (type.kind === 'record') {
      const member = (field) => within({ type: field.type, read: () => `${read()}.${field.name}` });
      return [place, ...type.fields.flatMap(member)];
    }
    if (type.kind !== 'map') return [place];
    return [place, ...within({ type: type.entry, read: () => `${read()}[${key(scope, type.key, depth - 1)}]` })];
  };
  return roots(scope).flatMap(within);
}

export const placesOf = (scope, type, depth) => places(scope, depth).filter((place) => assignable(place.type, type));
const reading = ({ type, read }) => ({ text: read(), type });

/** Null when the result could be inexact. */
function arithmetic(left, operator, right) {
  const [a, b] = [left.type, right.type];
  const text = `(${left.text} ${operator} ${right.text})`;
  if (operator === '%') {
    const most = Math.max(-b.min, b.max) - 1;
    return ranged(text, Math.min(0, Math.max(a.min, -most)), Math.max(0, Math.min(a.max, most)));
  }
  const apply = { '+': (x, y) => x + y, '-': (x, y) => x - y, '*': (x, y) => x * y, '/': (x, y) => x / y }[operator];
  const corners = [a.min, a.max].flatMap((x) => [b.min, b.max].map((y) => apply(x, y)));
  const [min, max] = [Math.floor(Math.min(...corners)), Math.ceil(Math.max(...corners))];
  return Number.isSafeInteger(min) && Number.isSafeInteger(max) ? ranged(text, min, max) : null;
}

/** Brings an integer inside a small range. */
export function wrapped(expr, min, max) {
  if (expr.type.min >= min && expr.type.max <= max) return expr;
  const size = number(max - min + 1);
  const remainder = arithmetic(expr, '%', size);
  const natural = remainder.type.min < 0 ? arithmetic(arithmetic(remainder, '+', size), '%', size) : remainder;
  return min === 0 ? natural : arithmetic(natural, '+', number(min));
}

export function over(scope) {
  const { dice } = scope;
  const min = dice.pick([0, 0, 0, 1, -2]);
  return dice.chance(40) ? dice.pick(scope.world.enums) : range(min, min + dice.between(0, 2));
}

function quantified(scope, quantifier, body) {
  const [name, type] = [binderName(scope), over(scope)];
  const inner = body(withVariables(scope, [{ name, type }]));
  return { text: `(${quantifier} ${name} in ${type.text}: ${inner.text})`, cases: type.size, body: inner.type };
}

function conditional(scope, depth, branch) {
  const [test, a, b] = [condition(scope, depth - 1), branch(), branch()];
  return { text: `(${test} ? ${a.text} : ${b.text})`, type: hull(a.type, b.type) };
}

function extreme(name, a, b) {
  const [min, max] = ['min', 'max'].map((end) => Math[name](a.type[end], b.type[end]));
  return ranged(`${name}(${a.text}, ${b.text})`, min, max);
}

/** A constant that is worked out. Its range is that one value, whatever interval arithmetic makes of its text. */
function namedInteger({ dice, world }) {
  const n = dice.pick([1, 2, 3, -2]);
  const text = dice.pick([() => n, () => `${n * 8} % 7`, () => `${declaredConstant(world, 2 * n)} / 2`])();
  return ranged(declaredConstant(world, text), n, n);
}

export function integer(scope, depth) {
  const { dice } = scope;
  const readable = placesOf(scope, { kind: 'int' }, depth);
  const deeper = (inner = scope) => integer(inner, depth - 1);
  const binary = () => {
    const operator = dice.pick(['+', '+', '-', '*', '/', '%']);
    const [left, right] = [deeper(), deeper()];
    if ('/%'.includes(operator)) {
      const isSafe = right.type.min > 0 || right.type.max < 0;
      return arithmetic(
        left,
        operator,
        isSafe
          ? right
          : wrapped(
              right,
              ...dice.pick([
                [1, 3],
                [-3, -2],
              ]),
            ),
      );
    }
    return arithmetic(left, operator, right) ?? arithmetic(wrapped(left, 0, 4), operator, wrapped(right, 0, 4));
  };
  const negated = () => {
    const { text, type } = deeper();
    return ranged(`(-${text})`, -type.max, -type.min);
  };
  const count = () => {
    const { text, cases } = quantified(scope, 'count', (inner) => ({ text: condition(inner, depth - 1) }));
    return ranged(text, 0, cases);
  };
  const sum = () => {
    const { text, cases, body } = quantified(scope, 'sum', (inner) => wrapped(deeper(inner), -9, 9));
    return ranged(text, cases * body.min, cases * body.max);
  };
  const clamped = () => {
    const [n, low, high] = [deeper(), number(dice.between(-1, 1)), number(dice.between(1, 3))];
    return { ...extreme('max', low, extreme('min', n, high)), text: `clamp(${n.text}, ${low.text}, ${high.text})` };
  };
  return dice.weighted(
    [1, () => namedInteger(scope)],
    [depth > 0 && 1, () => conditional(scope, depth, deeper)],
    [depth > 0 && 1, () => dice.pick([clamped, () => extreme(dice.pick(['min', 'max']), deeper(), deeper())])()],
    [depth > 0 && 1, () => called(scope, depth, deeper)],
    [readable.length > 0 && depth >= 0 && 8, () => reading(dice.pick(readable))],
    [2, () => number(dice.pick([0, 1, 1, 1, 2, 2, 3, -1, -2, 10, 2 ** 31]))],
    [depth > 0 && 7, binary],
    [depth > 0 && 1, negated],
    [depth > 0 && 1, count],
    [depth > 0 && 1, sum],
    [
      depth > 0 && 1,
      () =>
        lookup(
          scope,
          times(dice.between(1, 3), () => deeper()),
          depth,
        ),
    ],
  );
}

export function key(scope, type, depth) {
  return (type.kind === 'int' ? wrapped(integer(scope, depth), 0, type.max) : value(scope, type, depth)).text;
}

const hullOf = (items) => items.map(({ type }) => type).reduce(hull);

function lookup(scope, items, depth) {
  const index = key(scope, range(0, items.length - 1), Math.max(0, depth - 1));
  return { text: `[${items.map(({ text }) => text).join(', ')}][${index}]`, type: hullOf(items) };
}

/** Mostly inside the domain. A careless machine sometimes leaves it, and the type too. */
function integerFor(scope, type, depth) {
  const { dice } = scope;
  const { values } = type;
  if (!values || (!type.unbounded && dice.chance(scope.machine.carelessness))) return integer(scope, depth);
  const isContiguous = values.every((each, at) => each === values[0] + at) && Math.abs(values[0]) < 100;
  if (isContiguous) return wrapped(integer(scope, depth), values[0], values.at(-1));
  return lookup(scope, values.map(number), depth);
}

/** A literal whose parts come from `part`. */
function compound(scope, type, part, isExpected) {
  const { dice } = scope;
  const braces = (names, parts) =>
    `{ ${dice.shuffled(parts.map(({ text }, at) => `${names[at]}: ${text}`)).join(', ')}${dice.pick(['', '', ','])} }`;
  const filled = (fields) => {
    const parts = fields.map((field) => part(field.type));
    const widened = fields.map((field, at) => ({ ...field, type: hull(field.type, parts[at].type) }));
    const names = fields.map(({ name }) => name);
    return [braces(names, parts), widened];
  };
  if (type.kind === 'record') {
    const [text, fields] = filled(type.fields);
    return { text, type: { ...type, fields } };
  }
  if (type.kind === 'union') {
    const tag = dice.between(0, type.constructors.length - 1);
    const { name, fields } = type.constructors[tag];
    const head = speller(scope, isExpected)(type, name);
    if (fields.length === 0) return { text: head, type };
    const [payload, widened] = filled(fields);
    const constructors = type.constructors.with(tag, { name, fields: widened });
    return { text: `${head} ${payload}`, type: { ...type, constructors } };
  }
  const parts = keyNames(type).map(() => part(type.entry));
  const isList = type.key.kind === 'int' && dice.chance(75);
  const text = isList ? `[${parts.map((each) => each.text).join(', ')}]` : braces(keyNames(type), parts);
  return { text, type: { ...type, entry: hull(type.entry, hullOf(parts)) } };
}

function comprehension(scope, type, entry) {
  const name = binderName(scope);
  const each = entry(withVariables(scope, [{ name, type: type.key }]));
  return {
    text: `[for ${name} in ${type.key.text}: ${each.text}]`,
    type: { ...type, entry: hull(type.entry, each.type) },
  };
}

function updated(scope, base, type, depth) {
  const replaced = scope.dice.some(type.fields, 1, 2).map((field) => [field, value(scope, field.type, depth - 1)]);
  const fields = type.fields.map((field) => {
    const part = replaced.find(([each]) => each === field)?.[1] ?? field;
    return { ...field, type: hull(field.type, part.type) };
  });
  const entries = replaced.map(([{ name }, { text }]) => `${name}: ${text}`);
  return { text: `{ ...${base.text}, ${entries.join(', ')} }`, type: hull({ ...type, fields }, base.type) };
}

/** For a place that expects `type`. */
export function value(scope, type, depth) {
  const { dice } = scope;
  const fixed = () => {
    const written = constant(dice, type);
    const isNamed = dice.chance(12) && !written(bare).includes('self');
    return { text: isNamed ? declaredConstant(scope.world, written(bare)) : written(speller(scope, true)), type };
  };
  if (type.kind === 'conf' || depth < 0) return fixed();
  const isCareless = dice.chance(scope.machine.carelessness);
  const readable = placesOf(scope, type, depth).filter((place) => isCareless || staysInside(place.type, type));
  const canBuild = !type.listed || isCareless;
  const isCompound = ['record', 'union', 'map'].includes(type.kind);
  const chosen = () => lookup(scope, dice.shuffled([reading(dice.pick(readable)), fixed()]), depth);
  const entry = (inner) => value(inner, type.entry, Math.max(0, depth - 1));
  return dice.weighted(
    [2, fixed],
    [depth > 0 && 1, () => conditional(scope, depth, () => value(scope, type, depth - 1))],
    [depth > 0 && 1, () => called(scope, depth, (inner) => value(inner, type, depth - 1))],
    [canBuild && type.kind === 'map' && 2, () => comprehension(scope, type, entry)],
    [
      canBuild && type.kind === 'record' && readable.length > 0 && 3,
      () => updated(scope, reading(dice.pick(readable)), type, depth),
    ],
    [readable.length > 0 && 4, () => reading(dice.pick(readable))],
    [readable.length > 0 && depth > 0 && 2, chosen],
    [canBuild && type.kind === 'int' && 8, () => integerFor(scope, type, depth)],
    [canBuild && type.kind === 'bool' && 5, () => ({ text: condition(scope, depth - 1), type })],
    [
      canBuild && isCompound && 4,
      () => compound(scope, type, (part) => value(scope, part, Math.max(0, depth - 1)), true),
    ],
  );
}

/** A value that differs from `current`, or follows the data. Values picked blindly seldom leave a few states. */
export function successor(scope, type, current) {
  const { dice } = scope;
  const given = placesOf({ ...scope, fields: [] }, type, 0).filter((place) => staysInside(place.type, type));
  const rotated = () => {
    const steps = times(4, () => constant(dice, type)(speller(scope, true)));
    const position = steps.slice(1).map((step, at) => `${at + 1} * (count _i in 0..0: ${current} == ${step})`);
    return `[${[...steps.slice(1), steps[0]].join(', ')}, ${current}][(${position.join(' + ')}) % 4]`;
  };
  const counted = () => {
    const next = arithmetic({ text: current, type }, '+', number(dice.pick([1, 1, -1]) - type.min));
    return arithmetic(wrapped(next, 0, type.size - 1), '+', number(type.min)).text;
  };
  const member = (field) => `${field.name}: ${successor(scope, field.type, `${current}.${field.name}`)}`;
  return dice.weighted(
    [given.length > 0 && 12, () => dice.pick(given).read()],
    [type.kind === 'bool' && !type.listed && 8, () => `!${current}`],
    [type.kind === 'int' && !type.check && !type.unbounded && 8, counted],
    [type.kind === 'record' && !type.listed && 8, () => `{ ${type.fields.map(member).join(', ')} }`],
    [2, rotated],
  );
}

function staysInside(from, to) {
  if (to.kind === 'map') return staysInside(from.entry, to.entry);
  if (to.kind === 'int') return !to.values || (from.values?.every((each) => to.values.includes(each)) ?? false);
  return !to.listed || from.listed === to.listed;
}

/** Whether a literal of this type can be written where no type is expected. */
function standsAlone(scope, type) {
  const keysOf = (each) => (each.fields ?? each.constructors).map(({ name }) => name).sort();
  const isUnique = (named) =>
    scope.world.declared.every((other) => other.text === named.text || `${keysOf(other)}` !== `${keysOf(named)}`);
  if (type.kind === 'map') return (type.key.kind === 'int' || isUnique(type.key)) && standsAlone(scope, type.entry);
  if (type.kind === 'record') return isUnique(type);
  if (type.kind === 'quantity') return false;
  return type.kind !== 'identity' || type.text === OWN_REF.text;
}

/** For a place that expects nothing. The type must stand alone, or be that of some variable. */
function selfTyped(scope, type, depth) {
  const { dice } = scope;
  if (type.kind === 'int') return integer(scope, Math.max(0, depth));
  if (type.kind === 'bool') return { text: condition(scope, depth), type };
  const readable = placesOf(scope, type, depth);
  const literal = () => {
    if (type.kind === 'identity') return { text: 'self', type };
    if (type.kind === 'string') return { text: dice.pick(type.values), type };
    return compound(scope, type, (part) => (type.kind === 'map' ? selfTyped : value)(scope, part, depth - 1), false);
  };
  const entry = () => {
    const map = { kind: 'map', key: over(scope), entry: type };
    if (map.key.kind === 'int') map.key = range(0, map.key.size - 1);
    if (!standsAlone(scope, map)) return literal();
    const table = compound(scope, map, () => selfTyped(scope, type, depth - 1), false);
    return { text: `${table.text}[${key(scope, map.key, depth - 1)}]`, type: table.type.entry };
  };
  return dice.weighted(
    [readable.length > 0 && 6, () => reading(dice.pick(readable))],
    [depth > 0 && 1, () => conditional(scope, depth, () => selfTyped(scope, type, depth - 1))],
    [standsAlone(scope, type) && 1, literal],
    [standsAlone(scope, type) && depth > 0 && 1, entry],
  );
}

/** An expression with a type of its own, of some type that `wanted` allows. Null if no variable has one. */
export function anything(scope, depth, wanted = () => true) {
  const types = places(scope, depth).flatMap(({ type }) => (type.kind !== 'conf' && wanted(type) ? [type] : []));
  return types.length > 0 ? selfTyped(scope, scope.dice.pick(types), depth) : null;
}

function testOf(scope, place, depth) {
  const { dice } = scope;
  const { type } = place;
  const subject = place.read();
  const other = () => {
    if (holds(type, 'quantity')) return value(scope, type, -1).text;
    const { text } = value(scope, type, depth - dice.between(0, 1));
    return text === subject ? value(scope, type, -1).text : text;
  };
  const compared = (operators, operand) => dice.shuffled([subject, operand]).join(` ${dice.pick(operators)} `);
  const tags = () => dice.some(type.constructors, 1, 2).map(({ name }) => speller(scope, true)(type, name));
  const test = dice.weighted(
    [type.kind === 'bool' && 12, () => dice.pick([subject, `!${subject}`])],
    [['int', 'quantity', CONF.kind].includes(type.kind) && 8, () => compared(ORDERS, other())],
    [type.kind === 'union' && (isEnum(type) ? 2 : 6), () => `${subject} is ${tags().join(' | ')}`],
    [4, () => compared(['==', '!=', '!='], other())],
    [1, () => `${subject} in { ${times(dice.between(1, 3), other).join(', ')} }`],
  );
  return test === subject ? test : `(${test})`;
}

/** Values for some parameters, as `emits` and `never` take them. */
export function filters(scope, params, depth) {
  const before = { ...scope, setting: seesAction(scope) ? 'guard' : scope.setting };
  const filter = ({ name, type }) => `${name}: ${value(before, type, holds(type, 'quantity') ? -1 : depth).text}`;
  return scope.dice.some(params, 0, 2).map(filter);
}

function emitsTest(scope, depth) {
  const { dice, machine } = scope;
  const effect = dice.pick(machine.effects);
  const kin = machine.effects.filter(({ kind }) => kind === effect.kind);
  const [target, params] = dice.chance(50)
    ? [effect.name, effect.params]
    : [`"${effect.kind}"`, effect.params.filter((param) => kin.every((each) => each.params.includes(param)))];
  return `emits(${[target, ...filters(scope, params, depth - 1)].join(', ')})`;
}

/** `action == A`, and the scope to its right. */
export function fixingAction(scope) {
  const { name, params } = scope.dice.pick(scope.machine.actions);
  const outer = scope.variables.filter(({ isParam }) => !isParam);
  const visible = params.filter((param) => param.name !== 'action').map((param) => ({ ...param, isParam: true }));
  const inner = withVariables({ ...scope, variables: visible }, outer);
  return [scope.dice.shuffled(['action', name]).join(' == '), inner];
}

function actionTest(scope, depth) {
  const { dice } = scope;
  const names = dice.some(scope.machine.actions, 1, 2).map(({ name }) => name);
  const fixed = () => {
    const [test, inner] = fixingAction(scope);
    const earlier = dice.chance(15) ? `action == ${names[0]} && ` : '';
    const right = condition(inner, depth - 1);
    // Without the `||`, a conjunction would go on fixing the action in whatever follows it.
    return dice.chance(35) ? `(${earlier}${test} implies ${right})` : `(${earlier}${test} && ${right} || false)`;
  };
  return dice.weighted(
    [4, fixed],
    [1, () => `(action != ${names[0]})`],
    [1, () => `(action in { ${names.join(', ')} })`],
    [1, () => `(action is ${names.join(' | ')})`],
  );
}

export function condition(scope, depth) {
  const { dice, setting } = scope;
  if (depth < -1) return dice.pick(['true', 'false']);
  const deeper = (inner = scope) => condition(inner, depth - 1);
  const equality = () => {
    const left = anything(scope, depth - 1, (type) => !holds(type, 'quantity'));
    return left ? `(${left.text} ${dice.pick(['==', '!='])} ${selfTyped(scope, left.type, depth - 1).text})` : 'true';
  };
  const quantifier = () => quantified(scope, dice.pick(['forall', 'exists']), (inner) => ({ text: deeper(inner) }));
  const chosen = () =>
    lookup(
      scope,
      times(2, () => ({ text: deeper(), type: BOOL })),
      depth,
    );
  const truth = (inner) => ({ text: deeper(inner), type: BOOL });
  const reason = () => dice.pick([...REASONS, '"terminal"']);
  return dice.weighted(
    [12, () => testOf(scope, dice.pick(places(scope, depth)), depth)],
    [depth > 0 && 5, () => `(${deeper()} ${dice.pick(['&&', '||', '||', 'implies'])} ${deeper()})`],
    [depth > 0 && 1, () => `(!${deeper()})`],
    [depth > 0 && 2, () => `(${integer(scope, depth).text} ${dice.pick(ORDERS)} ${integer(scope, depth - 1).text})`],
    [depth > 0 && 2, equality],
    [depth > 0 && 2, () => quantifier().text],
    [depth > 0 && 1, () => chosen().text],
    [depth > 0 && 1, () => conditional(scope, depth, () => truth(scope)).text],
    [depth > 0 && 1, () => called(scope, depth, truth).text],
    [seesAction(scope) && depth >= 0 && 6, () => actionTest(scope, depth)],
    [setting === 'step' && scope.machine.effects.length > 0 && 6, () => emitsTest(scope, depth)],
    [setting === 'reject' && 8, () => `rejected(${reason()})`],
  );
}
