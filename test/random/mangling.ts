// Damage to a program's text. Rough damage tries the parser. Gentle damage often leaves a program that still has
// types, and so takes the compiler and poly-ref to corners that the generator avoids.
import { KEYWORDS } from './generator/names.ts';

const TOKEN =
  /"(?:[^"\\\n]|\\.)*"|[\p{ID_Start}_$][\p{ID_Continue}$]*|\d+(?:\.\d+|[a-z]+)?|\.\.\.?|[=!<>]=|[-=]>|<-|&&|\|\||\s+|./gsu;

const NAMES = [
  ...KEYWORDS,
  ...'true false none self pre post action _ int bool Conf Content emits rejected clamp Cents'.split(' '),
];
const SPECIAL_NAMES = ['true', 'false', 'none', 'self', 'pre', 'post', 'action', '_'];
const NUMBERS = ['0', '1', '2', '3', '-1', '64', '0.5', '9007199254740991', '9007199254740992'];
const OPERATORS = [
  '+ - * / %',
  '< <= > >= == !=',
  '&& || implies',
  'forall exists',
  'count sum',
  'strict disclosed',
  'min max',
  'all any init',
  'invariant reachable',
  'ms s m h d',
];
const BYTES = [0, 9, 10, 13, 27, 34, 39, 42, 47, 92, 123, 125, 0x80, 0xc3, 0xef, 0xff];

const tokensOf = (text) => text.replace(/^\s*\/\/.*\n/gm, '').match(TOKEN) ?? [' '];
const isWord = (token) => /^[\p{ID_Start}_$]/u.test(token);

function positionOf(dice, tokens, wanted = (token) => token.trim() !== '') {
  const positions = tokens.flatMap((token, at) => (wanted(token, at) ? [at] : []));
  return positions.length > 0 ? dice.pick(positions) : 0;
}

function roughly(dice, text, donor) {
  const [tokens, bytes, spare] = [tokensOf(text), [...Buffer.from(text)], tokensOf(donor)];
  const [at, other, from] = [positionOf(dice, tokens), positionOf(dice, tokens), positionOf(dice, spare)];
  const [length, byte] = [dice.pick([1, 1, 2, 5, 30]), dice.between(0, bytes.length)];
  return dice.weighted(
    [3, () => tokens.toSpliced(at, length).join('')],
    [2, () => tokens.with(at, tokens[other]).with(other, tokens[at]).join('')],
    [2, () => tokens.toSpliced(at, 0, ...tokens.slice(at, at + length), ' ').join('')],
    [2, () => tokens.toSpliced(at, dice.between(0, length), ...spare.slice(from, from + length)).join('')],
    [1, () => [...tokens.slice(0, at), ...spare.slice(from)].join('')],
    [1, () => tokens.slice(0, at).join('')],
    [2, () => Buffer.from(bytes.toSpliced(byte, length)).toString()],
    [2, () => Buffer.from(bytes.toSpliced(byte, dice.between(0, 1), dice.pick(BYTES))).toString()],
  );
}

/** Drops a bracket and its partner, so that precedence and the heads of blocks decide. */
function unbracketed(tokens, open) {
  let depth = 0;
  const closes = (token, at) => {
    if (at >= open) depth += Number(token === '(') - Number(token === ')');
    return at >= open && depth === 0;
  };
  return tokens.with(tokens.findIndex(closes), ' ').with(open, ' ');
}

function gently(dice, text) {
  const tokens = tokensOf(text);
  const lines = tokens.join('').split('\n');
  const where = (wanted) => positionOf(dice, tokens, wanted);
  const declares = (at) => /^(:|[,(]| [,}={|])/.test(tokens.slice(at + 1, at + 3).join(''));
  const declared = new Set(tokens.filter((token, at) => isWord(token) && declares(at)));
  const ownName = () => where((token) => declared.has(token));
  const newName = () => dice.pick([dice.pick(NAMES), dice.pick(SPECIAL_NAMES), tokens[ownName()], tokens[ownName()]]);
  const renamed = (old, name) => tokens.map((token) => (token === old ? name : token));
  const family = (token) => OPERATORS.map((each) => each.split(' ')).find((each) => each.includes(token));
  const otherOperator = (at) => tokens.with(at, dice.pick(family(tokens[at]) ?? ['+']));
  const line = () => dice.between(0, lines.length - 1);
  const moved = (at, removed) => [lines.toSpliced(at, removed).toSpliced(line(), 0, lines[at]).join('\n')];
  const unqualified = (at) => tokens.toSpliced(at - 1, 2);
  return dice
    .weighted(
      [8, () => renamed(tokens[ownName()], newName())],
      [3, () => tokens.with(ownName(), newName())],
      [
        3,
        () =>
          tokens.with(
            where((token) => /^\d+$/.test(token)),
            dice.pick(NUMBERS),
          ),
      ],
      [2, () => otherOperator(where(family))],
      [
        2,
        () =>
          unbracketed(
            tokens,
            where((token, at) => token === '(' && !isWord(tokens[at - 1] ?? '')),
          ),
      ],
      [1, () => unqualified(where((token) => token === '.'))],
      [1, () => [lines.toSpliced(line(), 1).join('\n')]],
      [2, () => moved(line(), dice.between(0, 1))],
    )
    .join('');
}

/** Slips that a programmer makes: a statement forgotten, a test reversed, a number off by one, fairness misplaced. */
export function withFault(dice, text) {
  const actions = [...text.matchAll(/^ *action (\S+)\(/gm)].map(([, name]) => name);
  const member = () => dice.pick(actions) + dice.pick(['', '(*)']);
  const faults = [
    [/^ +(require|emit|after|cancel|once per|\S+' =) .*\n/gm, () => ''],
    [/[=!]=/g, (operator) => (operator === '==' ? '!=' : '==')],
    [/&&|\|\|/g, (operator) => (operator === '&&' ? '||' : '&&')],
    [/(?<= )\d(?=\s)/g, (digit) => Number(digit) + dice.pick([-1, 1])],
    [/(?<=fair \{)/g, () => ` ${member()}${dice.pick([',', ' |'])}`],
    [/(?<=fair \{[^}]*)\(\*\)|(?<=fair \{[^}]*) \w+[,|]/g, () => ''],
  ];
  const faulted = (source, [pattern, replacement]) => {
    const places = [...source.matchAll(pattern)].map(({ index }) => index);
    const chosen = places.length > 0 ? dice.pick(places) : -1;
    return source.replace(pattern, (found, ...rest) => (rest.at(-2) === chosen ? replacement(found) : found));
  };
  return [faults[0], ...dice.some(faults, 1, 3)].reduce(faulted, tokensOf(text).join(''));
}

export function mangled(dice, text, donor) {
  const damage = dice.chance(35) ? roughly : gently;
  let result = text;
  for (let left = dice.pick([1, 1, 2, 3]); left > 0; left--) result = damage(dice, result, donor);
  return result;
}
