import { accountOf, difference, exceeds, sum, whyUnfit, whyWider } from '@poly-lang/gate';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { trials } from '../../../test/random/settings.ts';

it.each([
  ['0.1', '0.2', '0.3'],
  ['0.25', '0.75', '1'],
  ['99.5', '0.50', '100'],
  ['9007199254740991', '2', '9007199254740993'],
  ['-0.5', '0.25', '-0.25'],
  ['0.5', '-0.5', '0'],
])('%s and %s are exactly %s', (a, b, total) => {
  expect([sum(a, b), exceeds(difference(total, b), a), exceeds(a, difference(total, b))]).toEqual([
    total,
    false,
    false,
  ]);
});

it('amounts compare as the numbers that they write', () => {
  const written = (thousandths) => (thousandths / 1000).toFixed(3).replace(/\.?0+$/, '');
  const some = fc.integer({ min: -20_000, max: 20_000 });
  fc.assert(
    fc.property(some, some, (a, b) => {
      expect([sum(written(a), written(b)), exceeds(written(a), written(b))]).toEqual([written(a + b), a > b]);
    }),
    trials(500),
  );
});

it('periods are UTC, and turn on the millisecond', () => {
  const windows = (now) =>
    ['hour', 'day', 'month'].map(
      (period) => accountOf('b', { period, perScope: false }, { id: 'i', machine: 'a.M' }, now).window,
    );
  expect(windows(Date.UTC(2032, 2) - 1)).toEqual(['2032-02-29T23', '2032-02-29', '2032-02']);
  expect(windows(Date.UTC(2032, 2))).toEqual(['2032-03-01T00', '2032-03-01', '2032-03']);
});

it('whatever fits a mandate that is no wider fits its parent too', () => {
  const name = fc.constantFrom('n', 'constructor');
  const small = fc.integer({ min: 0, max: 2 });
  const table = (value) => fc.dictionary(name, value, { maxKeys: 2, noNullPrototype: true });
  const allowance = fc.record({
    kind: fc.constantFrom('a', 'a', 'b'),
    values: table(fc.array(small, { minLength: 1, maxLength: 3 })),
    ceilings: table(small),
  });
  const mandate = fc.record({
    agent: fc.constant('x'),
    expiresAt: fc.constant(1),
    allows: fc.array(allowance, { minLength: 1, maxLength: 2 }),
  });
  const values = [undefined, 0, 1, 2, 3];
  const payloads = values.flatMap((n) => values.map((other) => JSON.parse(JSON.stringify({ n, constructor: other }))));
  let compared = 0;
  fc.assert(
    fc.property(mandate, mandate, (child, parent) => {
      if (whyWider(child, parent) !== null) return;
      for (const kind of ['a', 'b']) {
        for (const data of payloads.filter((each) => whyUnfit([{ id: '', body: child }], kind, each) === null)) {
          expect(whyUnfit([{ id: '', body: parent }], kind, data)).toBeNull();
          compared++;
        }
      }
    }),
    trials(1000),
  );
  expect(compared).toBeGreaterThan(100);
});
