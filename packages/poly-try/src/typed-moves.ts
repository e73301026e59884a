// From what was typed to the moves that it could mean.
import { type Place, sameValue, UsageError, type Value } from '@poly-lang/core';
import { deliveries, isInput, rowsIn, strangerIn } from './moves.ts';
import type { System } from './system.ts';
import { expected, indexedName, meantBy, oneMeantBy, readPlaces, take, type Words, wordsOf } from './words.ts';
import type { Move, World } from './world.ts';

type Given = readonly (Value | undefined)[];

/** Takes `buyers[0].`, `buyers[0] <-` or `buyers[0]` off the front, and gives the members that it could be. */
function readAddress({ members, transit }: System, words: Words): { members: number[]; onlyDeliveries: boolean } {
  const everyone = { members: [...members.keys()], onlyDeliveries: false };
  if (transit === null) return everyone;
  const rest = [...words];
  const [address, ...action] = indexedName(rest, 'an instance or an action').split('.');
  const names = members.map(({ name }) => name as string);
  const isPlain = action.length === 0 && !address.endsWith(']') && rest[0] !== '<-';
  if (isPlain && !names.some((name) => name.split('[')[0] === address)) return everyone;
  const group = names.filter((name) => name.startsWith(`${address}[`));
  const chosen = group.length > 0 && !names.includes(address) ? group : [oneMeantBy(address, names, 'an instance')];
  words.splice(
    0,
    words.length,
    ...[...action, ...rest].map((word, at) => (at === 0 ? word.replace(/^\./, '') : word)).filter(Boolean),
  );
  take(words, ':');
  return { members: chosen.map((name) => names.indexOf(name)), onlyDeliveries: take(words, '<-') };
}

function readGiven(typed: Words, params: readonly Place[], claims: readonly Place[] | null): [Given, Given] {
  const words = [...typed];
  const isBracketed = take(words, '(');
  const data = readPlaces(words, params, [isBracketed ? ')' : 'by']);
  if (isBracketed && !take(words, ')')) expected(words, '`)`');
  let claimed: Given = (claims ?? []).map(() => undefined);
  if (take(words, 'by')) {
    if (!claims) throw new UsageError('This action takes no claims. Leave out `by`.');
    const isBraced = take(words, '{');
    claimed = readPlaces(words, claims, ['}']);
    if (isBraced && !take(words, '}')) expected(words, '`}`');
  }
  return words.length > 0 ? expected(words, 'the end of the line') : [data, claimed];
}

/** What is given stays as it is, even outside its domain, and the rest takes each value of its own. */
function filled(system: System, world: World, places: readonly Place[], given: Given): Value[][] {
  const open = places.filter((_, at) => given[at] === undefined);
  return rowsIn(system, world, open).map((row) =>
    given.map((value) => (value === undefined ? (row.shift() as Value) : value)),
  );
}

function movesOf(
  system: System,
  world: World,
  member: number,
  name: string,
  words: Words,
  onlyDeliveries: boolean,
): Move[] {
  const { actions } = system.members[member].description;
  const action = actions.findIndex((each) => each.name === name);
  if (action < 0) return [];
  const { params, claims } = actions[action];
  const [data, claimed] = readGiven(words, params, claims);
  if (onlyDeliveries || !isInput(system, member, action)) {
    const fits = ({ offer }: Move): boolean =>
      offer.action === action && data.every((value, at) => value === undefined || sameValue(value, offer.data[at]));
    return deliveries(world).filter((move) => move.member === member && fits(move));
  }
  const rows = claims ? filled(system, world, claims, claimed) : [null];
  return filled(system, world, params, data).flatMap((row) =>
    rows.map((each) => ({ member, offer: { action, data: row, claims: each }, isDelivery: false })),
  );
}

/** At least one. `commands` are suggested for a word that is no action. */
export function typedMoves(system: System, world: World, line: string, commands: readonly string[] = []): Move[] {
  const words = wordsOf(line);
  const { members, onlyDeliveries } = readAddress(system, words);
  const names = members.flatMap((member) => system.members[member].description.actions.map(({ name }) => name));
  const word = words.length > 0 ? (words.shift() as string) : expected(words, 'an action');
  if (meantBy(word, names).length === 0 && meantBy(word, commands).length > 0)
    throw new UsageError(`\`${word}\` is not an action; did you mean \`${meantBy(word, commands)[0]}\`?`);
  const name = oneMeantBy(word, names, 'an action');

  // Machines may each have an action of this name, and what was typed need fit only one.
  const mistakes: UsageError[] = [];
  const moves = members.flatMap((member) => {
    try {
      return movesOf(system, world, member, name, words, onlyDeliveries);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      mistakes.push(error);
      return [];
    }
  });
  const known = moves.filter((move) => strangerIn(system, move) === undefined);
  if (known.length > 0) return known;
  if (moves.length > 0)
    throw new UsageError(`\`${strangerIn(system, moves[0])}\` is not an instance of the right machine.`);
  throw (
    mistakes[0] ?? new UsageError(`No such ${name} is in transit${onlyDeliveries ? '' : ', and it is not an input'}.`)
  );
}
