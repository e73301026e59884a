import { readdirSync, readFileSync } from 'node:fs';
import { parse } from '@poly-lang/lang';
import { format } from '@poly-lang/lang/format';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { thrown } from '../../../test/random/dice.ts';
import { systems } from '../../../test/random/generator/configurations.ts';
import { programs } from '../../../test/random/generator/programs.ts';
import { TIMEOUT_MS, trials } from '../../../test/random/settings.ts';
import { tokenize } from '../src/parse/lexer.ts';

const read = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.poly'))
    .sort()
    .map((name) => readFileSync(`${folder}/${name}`, 'utf8'));
const CORPUS = ['test/conformance', 'seeds', 'bench'].flatMap(read).filter((text) => parse(text).ok);

const BLANKS = [' ', '  ', '\t', '\u00a0', '\n', '\r\n', '\r', '\n\n\n'];
const COMMENTS = [(n) => `// #${n}# /* }\n`, (n) => `/* #${n}# // */`, (n) => `/* #${n}#\n  " */`];

const wordsOf = (text) => tokenize(text).map(({ span }) => text.slice(span.start, span.end));

/** Puts `filler()` between each two tokens, but for those that touch a `-`, which may be one name. */
function respaced(text, filler) {
  const tokens = tokenize(text);
  const words = wordsOf(text);
  const isJoined = (at) =>
    tokens[at].span.start === tokens[at - 1]?.span.end && [words[at], words[at - 1]].includes('-');
  return words.map((word, at) => (isJoined(at) ? '' : filler()) + word).join('');
}

function scattered(dice, text) {
  const percent = dice.pick([0, 2, 10, 50]);
  let count = 0;
  return respaced(text, () => {
    let gap = dice.chance(70) ? ' ' : dice.pick(BLANKS);
    while (dice.chance(percent)) gap += dice.pick(COMMENTS)(count++) + (dice.chance(50) ? dice.pick(BLANKS) : '');
    return gap;
  });
}

const tree = (text) => JSON.stringify(parse(text).module, (key, part) => (key === 'span' ? undefined : part));

/** Each comment's number, with how many tokens stand before it. Those that the layout may add do not count. */
function placesOfComments(text) {
  const words = wordsOf(text);
  const ends = tokenize(text).flatMap(({ kind, span }, at) =>
    kind === 'end' || words[at] === ',' || words[at] === '|'
      ? []
      : words[at] === '>='
        ? [span.end, span.end]
        : span.end,
  );
  let before = 0;
  return [...text.matchAll(/#(\d+)#/g)].map(({ 1: number, index }) => {
    while (ends[before] <= index) before++;
    return `${number} after ${before}`;
  });
}

function formatted(text) {
  const result = format(text);
  expect(result.kind).toBe('formatted');
  return result.text;
}

const DICE = thrown((dice) => ({ dice }));

describe.each([
  ['the programs of this repository', fc.constantFrom(...CORPUS)],
  ['random programs', programs],
  ['random configurations', systems],
])('on %s', { timeout: TIMEOUT_MS }, (_, sources) => {
  it('with comments and spaces anywhere, it keeps the tree and each comment in its place, and is idempotent', () => {
    fc.assert(
      fc.property(sources, DICE, (source, { dice }) => {
        const text = scattered(dice, source);
        const once = formatted(text);
        expect(tree(once)).toBe(tree(source));
        expect(placesOfComments(once)).toEqual(placesOfComments(text));
        expect(formatted(once)).toBe(once);
        expect(once).not.toMatch(/\r|\n\n\n| \n|\n\n$/);
      }),
      { ...trials(25), endOnFailure: true },
    );
  });

  it('the spaces and single line breaks of the input make no difference', () => {
    fc.assert(
      fc.property(sources, DICE, (source, { dice }) => {
        const loose = respaced(source, () => dice.pick([' ', '\t ', '\n', '\r\n   ']));
        expect(formatted(loose)).toBe(formatted(respaced(source, () => ' ')));
      }),
      { ...trials(25), endOnFailure: true },
    );
  });
});

it('every program of this repository keeps its tree, and fits in 100 columns but for its comments and strings', () => {
  for (const source of CORPUS) {
    const once = formatted(source);
    expect([tree(once), formatted(once)]).toEqual([tree(source), once]);
    expect(once.split('\n').filter((line) => line.replace(/".*"|\/\/.*/g, '').length > 100)).toEqual([]);
  }
});
