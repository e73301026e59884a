import fc from 'fast-check';
import { expect, it } from 'vitest';
import { canonicalJson } from '../src/index.ts';

it('sorts keys by UTF-16 code unit, and writes numbers as JavaScript does', () => {
  const value = { '\ufb33': -0, '😀': 1e21, 10: [null, true], 9: 0.000001, left: undefined, '\n': 'a"b\\' };
  expect(canonicalJson(value)).toBe('{"\\n":"a\\"b\\\\","10":[null,true],"9":0.000001,"😀":1e+21,"\ufb33":0}');
  expect(() => canonicalJson([Number.NaN])).toThrow('NaN has no JSON');
});

it('quotes every string as JSON does', () => {
  const texts = fc.oneof(fc.string({ unit: 'binary-ascii', maxLength: 3 }), fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(texts, (text) => canonicalJson(text) === JSON.stringify(text)),
    { seed: 1, numRuns: 5000 },
  );
});
