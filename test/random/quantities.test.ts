// The check takes one value from each stretch of a quantity. That is exact if it finds just what it would have found
// by taking them all.
import { checkSource } from '@poly-lang/api';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactPrograms } from './generator/programs.ts';
import { TIMEOUT_MS, trials } from './settings.ts';

const STATES_MAX = 2000;

function withPlainRange(source) {
  const [line, name, range] = /^quantity (\S+) (.*)$/m.exec(source) ?? ['', 'no quantity', ''];
  return source.replace(line, '').replaceAll(name, range);
}

const outcomeOf = ({ verdict, diagnostics, checked }) => ({
  verdict,
  findings: diagnostics.map(({ code, subject }) => `${code} ${subject}`).sort(),
  statuses: checked.flatMap(({ properties }) => properties.map(({ status }) => status)),
});

/** Both results, with the quantity first. */
const bothWays = (source) =>
  Promise.all([source, withPlainRange(source)].map((text) => checkSource(text, { maxStates: STATES_MAX })));

test.each([
  ['a value between two constants', "on Put { q' = p } invariant i: q <= 10 || q >= 12", ['PL3001 i']],
  ['no value between neighbours', "on Put { q' = p } invariant i: q <= 10 || q >= 11", []],
  ['the top of the range', "on Put { q' = p } reachable r: q > 29", []],
  ['nothing past the top', "on Put { q' = p } reachable r: q > 30", ['PL3004 r']],
  ['a value too great for a range', 'on Put { require p > 3 else reject "low" send self <- Take(p) }', ['PL3102 Put']],
  ['a value too small for a range', 'on Put { require p < 9 else reject "high" send self <- Take(p) }', ['PL3102 Put']],
  [
    'a value asked of a plain parameter',
    'effect e(n: int) { labels { exec } } on Put { require q == 0 && p > 0 else reject "no" q\' = p emit e(p) } never n: emit e(n: 17)',
    ['PL3002 n'],
  ],
  ['only values that fit', 'on Put { require p > 3 && p < 9 else reject "out" send self <- Take(p) }', []],
])('a quantity shows %s', async (_, items, findings) => {
  const [cut, plain] = await bothWays(`module m
quantity Cents 0..30
service machine M { state { q: Cents = 0 } action Put(p: Cents) action Take(n: 4..20) ${items} }`);
  expect(outcomeOf(cut).findings).toEqual(findings);
  expect(outcomeOf(plain)).toEqual(outcomeOf(cut));
});

test('a random machine has the same findings with a plain range for its quantity', {
  timeout: TIMEOUT_MS,
}, async () => {
  const parameters = trials(100);
  let reduced = 0;
  const isExact = async (source) => {
    const [cut, plain] = await bothWays(source);
    expect(cut.verdict, cut.diagnostics[0]?.message).not.toBe('REFUSED');
    fc.pre(plain.diagnostics.every(({ code }) => code !== 'PL3903' && code !== 'PL0902'));
    expect(outcomeOf(cut)).toEqual(outcomeOf(plain));
    if (cut.checked[0].validated < plain.checked[0].validated) reduced++;
  };
  await fc.assert(fc.asyncProperty(exactPrograms, isExact), parameters);
  expect(reduced).toBeGreaterThan(parameters.numRuns / 3);
});
