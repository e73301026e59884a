// Random handlers that obey the rules along each path. `path` says what some path may have done so far: `written` maps
// a field to 'whole' or 'entry', `armed` holds timers, and `hasActed` is true once every path has done something.
import { times } from '../dice.ts';
import { anything, condition, integer, key, placesOf, successor, value, wrapped } from './expressions.ts';
import { REASONS, TIMERS } from './names.ts';
import { binderName, isHidden, roots, speller, withVariables } from './scope.ts';
import { assignable, bare, constant, holds, OWN_REF, PEER_REF, range } from './types.ts';

export const PEER_ACTION = { name: 'Ping', params: [{ name: 'n', type: range(0, 2) }] };

export const indented = (lines) => lines.map((line) => `  ${line}`);

/** In a head, a brace after a name would open the block. */
const head = (text) => (text.includes('{') ? `(${text})` : text);

/** `argument` writes the value for one parameter. */
export function call(dice, { name, params }, argument) {
  const named = () => dice.shuffled(params).map((param) => `${param.name}: ${argument(param.type)}`);
  return `${name}(${(dice.chance(50) ? named() : params.map(({ type }) => argument(type))).join(', ')})`;
}

/** Now and then a quantity, where a plain integer is wanted. Otherwise null. */
function passedQuantity(scope, type) {
  const { dice, world } = scope;
  const readable = type.kind === 'int' && !world.isExact ? placesOf(scope, world.quantity, 1) : [];
  return readable.length > 0 && dice.chance(15) ? dice.pick(readable).read() : null;
}

const callIn = (scope, callee) =>
  call(scope.dice, callee, (type) => passedQuantity(scope, type) ?? value(scope, type, 1).text);

function delay(scope) {
  const { dice, world } = scope;
  const amounts = world.quantity.max <= 100_000_000 ? placesOf(scope, world.quantity, 1) : [];
  const unit = dice.pick(['ms', 's', 'm', 'h', 'd']);
  return dice.weighted(
    [4, () => dice.pick(['0ms', '250ms', '30s', '5m', '2h', '3d'])],
    [2, () => `(${wrapped(integer(scope, 1), -3, 9).text}) ${unit}`],
    [amounts.length > 0 && 4, () => `(${dice.pick(amounts).read()}) ${unit}`],
  );
}

/** A loop's body runs again, so it may reject or write but not both, and it can write only entries. */
const canReject = (scope, path) => path.written.size === 0 && scope.loop?.mode !== 'writes';

function writes(scope, path) {
  const { dice } = scope;
  const options = [];
  for (const { name, type } of scope.loop?.mode === 'rejects' ? [] : scope.fields) {
    const option = (weight, extent, text) => [
      weight,
      () => {
        path.written.set(name, extent);
        return `${name}' = ${text()}`;
      },
    ];
    const replacing = (current, part) =>
      passedQuantity(scope, part) ?? (dice.chance(60) ? successor(scope, part, current) : value(scope, part, 2).text);
    const changed = (base) => {
      const index = key(scope, type.key, 1);
      return `${base} with [${index}] = ${replacing(`${base}[${index}]`, type.entry)}`;
    };
    if (type.kind === 'map' && !isHidden(scope, name) && path.written.get(name) !== 'whole')
      options.push(option(6, 'entry', () => changed(name)));
    if (scope.loop || path.written.has(name)) continue;
    options.push(option(3, 'whole', () => replacing(`pre.${name}`, type)));
    const others = [...scope.variables, ...scope.fields.filter((f) => f.name !== name && !isHidden(scope, f.name))];
    for (const other of others.filter((each) => type.kind === 'map' && assignable(each.type, type)))
      options.push(option(3, 'whole', () => changed(other.name)));
  }
  return options;
}

function intent(scope, path) {
  const { dice, machine, loop } = scope;
  const timerKey = (name) =>
    dice.chance(35) ? `${name}[${anything(scope, 0, (type) => !holds(type, 'quantity'))?.text ?? 0}]` : name;
  const free = TIMERS.filter((name) => !path.armed.has(name));
  const canArm = free.length > 0 && (!loop || (!loop.isNested && scope.variables.includes(loop.binder)));
  const arm = () => {
    const name = dice.pick(free);
    path.armed.add(name);
    const timer = loop ? `${name}[${loop.binder.name}]` : timerKey(name);
    return `after ${delay(scope)} -> ${callIn(scope, dice.pick(machine.replies))} as ${timer}`;
  };
  const send = () => {
    const refs = roots(scope).filter(({ type }) => [OWN_REF.text, PEER_REF.text].includes(type.text));
    const { type, read } = dice.pick([...refs, { type: OWN_REF, read: () => 'self' }]);
    return `send ${read()} <- ${callIn(scope, type.text === PEER_REF.text ? PEER_ACTION : dice.pick(machine.actions))}`;
  };
  const emit = () => {
    const effect = dice.pick(machine.effects);
    return `${effect.answer ? 'decide' : 'emit'} ${callIn(scope, effect)}`;
  };
  return dice.weighted(
    [machine.effects.length > 0 && 10, emit],
    [canArm && 2, arm],
    [1, send],
    [1, () => `cancel ${timerKey(dice.pick(TIMERS))}`],
  );
}

/** Makes one block for each scope, and notes in `path` what any of them may do. */
function branches(scopes, path, depth) {
  const ends = scopes.map(() => structuredClone(path));
  const blocks = scopes.map((scope, at) => {
    if (at === 0 || !canReject(scope, path) || scope.dice.chance(70)) return block(scope, ends[at], depth - 1);
    return [`reject ${scope.dice.pick(REASONS)}`];
  });
  for (const { written, armed } of ends) {
    for (const [name, extent] of written) if (path.written.get(name) !== 'whole') path.written.set(name, extent);
    for (const name of armed) path.armed.add(name);
  }
  return blocks;
}

function ifStatement(scope, path, depth) {
  const { dice } = scope;
  const [tests, hasElse] = [dice.pick([1, 1, 1, 2]), dice.chance(70)];
  const scopes = times(tests + Number(hasElse), () => scope);
  const opening = (at) => (at < tests ? `if ${head(condition(scope, 1))} {` : '{');
  const lines = branches(scopes, path, depth).flatMap((body, at) => [
    `${at > 0 ? '} else ' : ''}${opening(at)}`,
    ...indented(body),
  ]);
  path.hasActed ||= hasElse;
  return [...lines, '}'];
}

/** A pattern is written after its arm, so that a binder which the arm never reads can become `_`. */
const binderText = (binder) => (binder.isUsed ? binder.name : '_');

function constructorArm(scope, type, { name, fields }, tested) {
  const { dice } = scope;
  const binders = [];
  for (const field of fields.filter((each) => each !== tested && dice.chance(75))) {
    const taken = binders.map((binder) => binder.name);
    binders.push({ name: binderName(scope, taken), type: field.type, field: field.name });
  }
  const literals = tested ? [`${tested.name}: ${constant(dice, tested.type)(bare)}`] : [];
  const pattern = () => {
    const entries = dice.shuffled([...literals, ...binders.map((each) => `${each.field}: ${binderText(each)}`)]);
    return speller(scope, true)(type, name) + (entries.length > 0 ? ` { ${entries.join(', ')} }` : '');
  };
  return { binders, pattern };
}

function armsFor(scope, type) {
  const { dice } = scope;
  const whole = { name: binderName(scope), type };
  const rest = { binders: [whole], pattern: () => binderText(whole) };
  if (type.kind === 'bool') {
    const [first, second] = dice.shuffled(['true', 'false']).map((text) => ({ binders: [], pattern: () => text }));
    return [first, dice.pick([second, rest])];
  }
  const named = dice.some(type.constructors, 1, 3);
  const arms = named.flatMap((each) => {
    // A literal must leave something for the arm after it.
    const testable = each.fields.filter((field) => field.type.size > 1 && !field.type.listed && !field.type.entry);
    const special = testable.length > 0 && dice.chance(60);
    const general = constructorArm(scope, type, each, null);
    return special ? [constructorArm(scope, type, each, dice.pick(testable)), general] : [general];
  });
  return named.length < type.constructors.length ? [...arms, rest] : arms;
}

function matchStatement(scope, path, depth) {
  const hasPayload = (type) => type.constructors?.some(({ fields }) => fields.length > 0);
  const subject =
    anything(scope, 1, hasPayload) ?? anything(scope, 1, ({ kind }) => kind === 'union' || kind === 'bool');
  if (!subject) return ifStatement(scope, path, depth);
  const arms = armsFor(scope, subject.type);
  const scopes = arms.map(({ binders }) => withVariables(scope, binders));
  const lines = branches(scopes, path, depth).flatMap((body, at) =>
    body.length === 1
      ? [`${arms[at].pattern()} => ${body[0]},`]
      : [`${arms[at].pattern()} => {`, ...indented(body), '}'],
  );
  path.hasActed = true;
  return [`match ${head(subject.text)} {`, ...indented(lines), '}'];
}

function forStatement(scope, path, depth) {
  const { dice } = scope;
  const from = dice.pick([0, 0, 0, 1, -1]);
  const top = dice.between(0, 2);
  const to = dice.chance(35) ? String(top) : head(wrapped(integer(scope, 1), -1, 3).text);
  const binder = { name: binderName(scope), type: range(from, Math.max(from, to === String(top) ? top : 3)) };
  const mode = scope.loop?.mode ?? (canReject(scope, path) && dice.chance(25) ? 'rejects' : 'writes');
  const inner = { ...withVariables(scope, [binder]), loop: { binder, mode, isNested: Boolean(scope.loop) } };
  return [`for ${binder.name} in ${from}..${to} {`, ...indented(branches([inner], path, depth)[0]), '}'];
}

/** Every path through it writes, has an intent or rejects. */
function block(outer, path, depth) {
  const { dice } = outer;
  let scope = outer;
  const [lines, lets] = [[], []];
  const bind = () => {
    const bound = anything(scope, 2) ?? integer(scope, 1);
    lets.push(binderName(scope, lets));
    scope = withVariables(scope, [{ name: lets.at(-1), type: bound.type }]);
    return [`let ${lets.at(-1)} = ${bound.text}`];
  };
  const acting = (line) => {
    path.hasActed = true;
    return [line];
  };
  if (canReject(scope, path) && dice.chance(depth === 2 ? 40 : 15))
    lines.push(`require ${condition(scope, 1)} else reject ${dice.pick(REASONS)}`);
  path.hasActed = false;
  for (let left = dice.between(depth === 2 ? 2 : 1, depth + 2); left > 0 || !path.hasActed; left--) {
    const options = writes(scope, path);
    const statement = dice.weighted(
      [options.length > 0 && 12, () => acting(dice.weighted(...options))],
      [4, () => acting(intent(scope, path))],
      [2, bind],
      [depth > 0 && 2, () => ifStatement(scope, path, depth)],
      [depth > 0 && 2, () => matchStatement(scope, path, depth)],
      [depth > 0 && 1, () => forStatement(scope, path, depth)],
    );
    lines.push(...statement);
  }
  const unwritten = depth === 2 ? writes(scope, path) : [];
  if (unwritten.length > 0 && dice.chance(70)) lines.push(dice.weighted(...unwritten));
  return lines;
}

export const handlerBody = (scope) => block(scope, { written: new Map(), armed: new Set(), hasActed: false }, 2);
