import inRange from 'semver/functions/satisfies.js';
import { expect, it } from 'vitest';
import { satisfies } from '../src/npm/ranges.ts';

it('judges the usual ranges, and those that are nearly usual, as the library does', () => {
  const numbers = [0, 1, 2, 10];
  const plain = numbers.flatMap((a) => numbers.flatMap((b) => numbers.map((c) => `${a}.${b}.${c}`)));
  const versions = [...plain, '1.1.1-beta', '1.1.1+build', '01.1.1', 'v1.1.1', '^1.1.1', '1.1', ''];
  const ranges = ['', '^', '~'].flatMap((mark) => versions.map((version) => mark + version));
  const differing = ranges.flatMap((range) =>
    versions
      .filter((version) => satisfies(version, range) !== inRange(version, range, { loose: true }))
      .map((version) => [version, range]),
  );
  expect(differing).toEqual([]);
});
