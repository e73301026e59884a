// Random types with small domains. `size` estimates a domain, `check` is its clause, and `listed` holds the constants
// that stay inside it. An integer's `min` and `max` contain its static range.
import { times } from '../dice.ts';
import { CONSTRUCTORS, freshName, STRINGS, TYPE_NAMES } from './names.ts';

const MOST = Number.MAX_SAFE_INTEGER;
const WIDE_RANGES = [
  [0, 50_000],
  [-(2 ** 31), 2 ** 31],
  [0, 2 ** 32],
  [-(2 ** 40), -1],
  [1, MOST],
  [-MOST, MOST],
];

export const BOOL = { kind: 'bool', text: 'bool', size: 2 };
export const CONF = { kind: 'conf', text: 'Conf', size: 6 };

export const identity = (text) => ({ kind: 'identity', text, size: 4 });
export const OWN_REF = identity('Ref<Main>');
export const PEER_REF = identity('Ref<Peer>');

export function range(min, max) {
  const values = times(max - min + 1, (at) => min + at);
  return { kind: 'int', text: `${min}..${max}`, min, max, values, size: values.length };
}

export const isEnum = (type) => type.kind === 'union' && type.constructors.every(({ fields }) => fields.length === 0);
export const sizeOfAll = (places) => places.reduce((size, { type }) => size * type.size, 1);
export const keyNames = (map) => map.key.constructors?.map(({ name }) => name) ?? map.key.values.map(String);

export function assignable(a, b) {
  if (a.kind !== b.kind) return false;
  if (a.kind === 'map') return a.key.text === b.key.text && assignable(a.entry, b.entry);
  return a.kind === 'int' || a.text === b.text;
}

/** The type `a`, with static ranges that hold those of `b` too. */
export function hull(a, b) {
  const places = (as, bs) => as.map((place, at) => ({ ...place, type: hull(place.type, bs[at].type) }));
  switch (a.kind) {
    case 'int':
      return { ...a, min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) };
    case 'map':
      return { ...a, entry: hull(a.entry, b.entry) };
    case 'record':
      return { ...a, fields: places(a.fields, b.fields) };
    case 'union': {
      const widened = (each, at) => ({ ...each, fields: places(each.fields, b.constructors[at].fields) });
      return { ...a, constructors: a.constructors.map(widened) };
    }
    default:
      return a;
  }
}

/** A constant inside the domain, as a function of how to write a constructor where the constant is used. */
export function constant(dice, type) {
  if (type.listed) return dice.pick(type.listed);
  const fixed = (text) => () => text;
  const braces = (places) => {
    const parts = dice.shuffled(places).map((place) => [place.name, constant(dice, place.type)]);
    return (spell) => `{ ${parts.map(([name, part]) => `${name}: ${part(spell)}`).join(', ')} }`;
  };
  switch (type.kind) {
    case 'bool':
      return fixed(dice.pick(['false', 'true']));
    case 'int':
    case 'quantity':
    case 'string':
      return fixed(String(dice.pick(type.values ?? [type.min, type.max])));
    case 'conf':
      return fixed(dice.pick(['0', '1', '0.5', '0.501', '0.001', '0.999', '0.80']));
    case 'identity':
      return fixed(type.text === OWN_REF.text && dice.chance(40) ? 'self' : 'none');
    case 'record':
      return braces(type.fields);
    case 'union': {
      const { name, fields } = dice.pick(type.constructors);
      const payload = fields.length > 0 && braces(fields);
      return (spell) => (payload ? `${spell(type, name)} ${payload(spell)}` : spell(type, name));
    }
    default: {
      const entries = keyNames(type).map((name) => ({ name, type: type.entry }));
      if (type.key.kind === 'union') return braces(entries);
      const items = entries.map(() => constant(dice, type.entry));
      return (spell) => `[${items.map((item) => item(spell)).join(', ')}]`;
    }
  }
}

/** Declares a `const` for some text, and gives its name. */
export function declaredConstant({ definitions }, text) {
  definitions.push(`const K${definitions.length} = ${text}`);
  return `K${definitions.length - 1}`;
}

export const bare = (_, name) => name;

function withCheck(dice, type, domain) {
  const mode = dice.pick(['', '', ' strict', ' disclosed', ' disclosed']);
  return { ...type, check: ` check ${domain}${mode}` };
}

function wideInteger(dice) {
  const [min, max] = dice.pick(WIDE_RANGES);
  const values = dice.some([min, min + 1, Math.trunc(min / 2 + max / 2), max - 1, max], 2, 3);
  return { kind: 'int', text: `${min}..${max}`, min, max, values, size: values.length };
}

/** The constants that it meets are its `values`, so its `size` counts the stretches that they make. */
function quantityType(dice, isSmall) {
  const [min, max] = dice.pick([
    [0, 4],
    [-2, 3],
    ...(isSmall
      ? []
      : [
          [0, 100_000_000],
          [-MOST, MOST],
        ]),
  ]);
  const values = dice.some([min, min + 1, Math.trunc(min / 2 + max / 2), max], 1, 2);
  const starts = new Set([min, ...values.flatMap((each) => [each, Math.min(max, each + 1)])]);
  return { kind: 'quantity', text: 'Cents', min, max, values, size: Math.max(2, starts.size) };
}

function integerType(dice, world) {
  const min = dice.pick([0, 0, 0, 1, 1, -1, -2, -5, 7]);
  const small = range(min, min + dice.pick([0, 1, 1, 1, 2, 2, 2, 3, 4]));
  const listing = (type) => withCheck(dice, type, `{ ${type.values.join(', ')} }`);
  return dice.weighted(
    [6, () => small],
    [1, () => ({ ...small, text: `${min}..${declaredConstant(world, small.max + 1)} - 1` })],
    [2, () => withCheck(dice, { ...small, text: 'int' }, small.text)],
    [2, () => withCheck(dice, { ...small, text: `${min}..${small.max + 3}`, max: small.max + 3 }, small.text)],
    [
      1,
      () => {
        const values = dice.some([-7, -1, 0, 1, 2, 5, 1000], 2, 3);
        const [least, most] = [Math.min(...values), Math.max(...values)];
        return listing({ kind: 'int', text: 'int', min: least, max: most, values, size: values.length });
      },
    ],
    [2, () => listing(wideInteger(dice))],
  );
}

export function holds(type, kind) {
  const places = type.fields ?? type.constructors?.flatMap(({ fields }) => fields) ?? [];
  return type.kind === kind || (type.entry ? holds(type.entry, kind) : places.some((p) => holds(p.type, kind)));
}

function narrowed(dice, type) {
  if (holds(type, 'identity') || holds(type, 'quantity')) return type;
  const listed = times(dice.between(2, 3), () => constant(dice, type));
  const domain = `{ ${listed.map((each) => each(bare)).join(', ')} }`;
  return withCheck(dice, { ...type, listed, size: listed.length }, domain);
}

function mapType(dice, world, entry) {
  const key = dice.chance(50) ? dice.pick(world.enums) : range(0, dice.pick([0, 1, 1, 2]));
  const text = `map<${key.text}, ${entry.text}>`;
  return { kind: 'map', text, check: entry.check, key, entry, size: entry.size ** key.size };
}

function anyType(dice, world, depth) {
  const compounds = world.declared.filter((type) => !isEnum(type));
  return dice.weighted(
    [4, () => BOOL],
    [8, () => integerType(dice, world)],
    [world.quantityWeight, () => world.quantity],
    [4, () => dice.pick(world.enums)],
    [compounds.length > 0 && 6, () => dice.pick(compounds)],
    [2, () => narrowed(dice, dice.pick([BOOL, ...world.declared]))],
    [1, () => world.string],
    [world.identities.length > 0 && 4, () => dice.pick(world.identities)],
    [depth < 2 && 6, () => mapType(dice, world, anyType(dice, world, depth + 1))],
  );
}

export function typeWithin(dice, world, sizeMax) {
  for (let attempt = 0; attempt < 20; attempt++) {
    const type = anyType(dice, world, 0);
    if (type.size <= sizeMax) return type;
  }
  return BOOL;
}

/** Its domain is the whole wide range, so only a field can have it: handlers write just a few of its values. */
export const uncheckedWide = (dice) => ({ ...wideInteger(dice), unbounded: true });

/** Up to `count` places, whose domains together have about `sizeMax` values at most. */
export function placesWithin(dice, world, count, sizeMax, choose = (room) => typeWithin(dice, world, room)) {
  const places = [];
  while (places.length < count && sizeOfAll(places) * 2 <= sizeMax) {
    const taken = places.map(({ name }) => name);
    places.push({ name: freshName(dice, taken), type: choose(sizeMax / sizeOfAll(places)) });
  }
  return places;
}

export const declaration = ({ name, type }) => `${name}: ${type.text}${type.check ?? ''}`;
export const declarations = (places) => places.map(declaration).join(', ');

function unionType(text, constructors) {
  const size = constructors.reduce((sum, { fields }) => sum + sizeOfAll(fields), 0);
  return { kind: 'union', text, constructors, size };
}

/**
 * The types of one module, and the lines that declare them. Its `definitions` grow as expressions ask for them.
 * In an `isExact` one the quantity is small, is much used, and is never passed into a plain range.
 */
export function randomWorld(dice, { isExact = false, refs = [OWN_REF, PEER_REF] } = {}) {
  const quantity = quantityType(dice, isExact);
  const names = dice.shuffled(TYPE_NAMES);
  const opaque = identity(names.pop());
  const strings = dice.some(STRINGS, 2, 3);
  const string = { kind: 'string', text: 'string', values: strings, size: strings.length };
  const world = {
    lines: [`opaque ${opaque.text}`, `quantity ${quantity.text} ${quantity.min}..${quantity.max}`],
    definitions: ['def clamp(n: int, low: int, high: int): int = max(low, min(n, high))'],
    quantity,
    quantityWeight: isExact ? 14 : dice.pick([0, 0, 6]),
    isExact,
    string: withCheck(dice, string, `{ ${strings.join(', ')} }`),
    identities: dice.some([identity('Principal'), identity('Content'), opaque, ...refs], 0, 2),
    enums: [],
    declared: [],
    claims: null,
  };
  const declare = (type, line) => {
    world.declared.push(type);
    world.lines.push(line);
    return type;
  };
  const record = (sizeMax, line) => {
    const [text, fields] = [names.pop(), placesWithin(dice, world, dice.between(1, 3), sizeMax)];
    return declare({ kind: 'record', text, fields, size: sizeOfAll(fields) }, line(text, declarations(fields)));
  };
  for (let left = dice.between(1, 2); left > 0; left--) {
    const members = dice.some(CONSTRUCTORS, 2, 3);
    const constructors = members.map((name) => ({ name, fields: [] }));
    const type = unionType(names.pop(), constructors);
    world.enums.push(declare(type, `enum ${type.text} { ${members.join(', ')} }`));
  }
  for (const kind of dice.some(['union', 'union', 'record', 'record'], 0, 3)) {
    if (kind === 'record') {
      record(8, (name, fields) => `type ${name} = { ${fields} }`);
      continue;
    }
    const payload = (at) => placesWithin(dice, world, dice.between(at === 0 ? 1 : 0, 2), 6);
    const constructors = dice.some(CONSTRUCTORS, 2, 3).map((name, at) => ({ name, fields: payload(at) }));
    const type = unionType(names.pop(), dice.shuffled(constructors));
    const written = type.constructors.map(({ name, fields }) =>
      fields.length > 0 ? `${name} { ${declarations(fields)} }` : name,
    );
    declare(type, `type ${type.text} = ${dice.pick(['', '| '])}${written.join(' | ')}`);
  }
  if (dice.chance(40)) world.claims = record(6, (name, fields) => `claims ${name} { ${fields} }`);
  return world;
}
