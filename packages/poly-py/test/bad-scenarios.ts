// Files that are wrong, or odd, in every way that the two languages might read differently.
import fc from 'fast-check';
import { thrown } from '../../../test/random/dice.ts';

const emitting = (value: string): string =>
  `{"scenario":"s","topology":{"a":[]},"sequence":[{"emit":"a","value":${value}},{"expect":"a","value":0}]}`;
const utf16 = (text: string): Buffer => Buffer.from(`\ufeff${text}`, 'utf16le');
const nested = (depth: number): string => '['.repeat(depth) + ']'.repeat(depth);

const VALUES = String.raw`NaN Infinity -Infinity 01 1. .5 +1 0x1 1e999 -0 -0.0 1E2 1e-400 1e-6 9.9e-7 1e16 1e21 1.5e300
  999999999999999900000 9007199254740993 True None 'a' [1,] {"a":1,} {1:2} "\x41" "\uD83D\uDE00" "\ude00\ud83d" "\u12"
  "\u001b[2J\u009b\u202e\u2028\u007f" {"a":1,"a":2} ${'\u0661'} ${'9'.repeat(5000)} "${'long'.repeat(50_000)}"`;

export const ODD_FILES = {
  ...Object.fromEntries(
    [...VALUES.split(/\s+/), '"a\tb"', '"a\nb"', '/**/1', nested(97), nested(98), nested(5000)].map((value, at) => [
      `value-${at}.json`,
      emitting(value),
    ]),
  ),
  'empty.json': '',
  'blank.json': ' \r\n\u00a0',
  'separator.json': '\u001c',
  'merged.json': '{\r<<<<<<< HEAD\n}',
  'deep.json': nested(5000),
  'unclosed.json': '{"a":'.repeat(5000),
  'twice.json': emitting('1').repeat(2),
  'marked.json': `\ufeff${emitting('1')}\r\n`,
  'marked-twice.json': `\ufeff\ufeff${emitting('1')}`,
  'little-endian.json': utf16(emitting('"\u{1f600}\ud83d"')),
  'big-endian.json': utf16(emitting('"\u00e9"')).swap16(),
  'cut.json': Buffer.concat([utf16(emitting('1')), Buffer.of(10)]),
  'latin-1.json': Buffer.from(emitting('"caf\u00e9 \u00f0\u009f \u00ed\u00a0\u0080"'), 'latin1'),
  'two-stray-keys.json': '{"b":1,"10":1,"9":1}',
  'folder.json/inside.json': '',
  '.hidden.json': '',
  'UPPER.JSON': '[]',
  'long-s.j\u017fon': '',
  '\uffee.json': '"\u{1f600}" x',
  '\u{1f600}.json': 'null',
  'line\nend\u001b.json': '1',
};

const STRANGERS = [null, true, 0, 1.5, -1, 1e7, '', 'nobody', 'toString', 'DATA', 'active', [], [[]], {}, { emit: 1 }];
const KEYS = `scenario topology sequence deps fn equals track merge among concurrency innerErrors emit pause batch error
  lock as retry times unsubscribe expect value hasValue status via messages 7`.split(/\s+/);

function placesIn(json) {
  if (typeof json !== 'object' || json === null) return [];
  return Object.keys(json).flatMap((key) => [{ parent: json, key }, ...placesIn(json[key])]);
}

function damaged(dice, text: string): string {
  if (dice.chance(15)) {
    const at = dice.between(0, text.length);
    return text.slice(0, at) + dice.pick(['', ...'"\\,:[]{}0e-\n']) + text.slice(at + dice.between(0, 2));
  }
  const json = JSON.parse(text);
  const places = placesIn(json);
  for (let left = dice.between(1, 2); left > 0; left--) {
    const [{ parent, key }, other] = [dice.pick(places), dice.pick(places)];
    const value = structuredClone(dice.chance(50) ? dice.pick(STRANGERS) : other.parent[other.key]);
    if (dice.chance(20)) delete parent[key];
    else parent[dice.chance(25) ? dice.pick(KEYS) : key] = value;
  }
  return JSON.stringify(json);
}

/** Each is one of the texts with a fault or two, in its syntax, its shape or what it expects. */
export const damagedFiles = (texts: readonly string[], seed: number, count: number): string[] =>
  fc.sample(
    thrown((dice) => damaged(dice, dice.pick(texts))),
    { seed, numRuns: count },
  );
