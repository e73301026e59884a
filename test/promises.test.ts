import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const PAGE = readFileSync('docs/promises.md', 'utf8');
const CITATION = /^ *- `([^`]+\.test\.ts)`: “(.+?)”/gm;

/** A title is the whole first argument of a call. */
const hasTest = (file, title) =>
  existsSync(file) &&
  [...readFileSync(file, 'utf8').matchAll(/(?:\bit|\bdescribe|\))\(\s*(['"`])(.+?)\1,/g)].some(
    (call) => call[2] === title,
  );

const missingFrom = (page) =>
  [...page.matchAll(CITATION)].filter(([, file, title]) => !hasTest(file, title)).map(([line]) => line);

it('each test that docs/promises.md cites is there, by its file and title', () => {
  expect(missingFrom(PAGE)).toEqual([]);
  const [[line, file, title]] = PAGE.matchAll(CITATION);
  for (const wrong of [line.replace(file, `x${file}`), line.replace(title, title.slice(1))])
    expect(missingFrom(wrong)).toEqual([wrong]);
});

it('each promise cites a test, and each path on the page exists', () => {
  const promises = PAGE.split(/^(?=\d+\. \*\*)/m).slice(1);
  expect(promises.length).toBeGreaterThanOrEqual(11);
  expect(promises.filter((text) => !text.split('\n#')[0].match(CITATION))).toEqual([]);
  const paths = [...PAGE.matchAll(/`((?:test|packages|tools)\/[^`]*)`/g)].map(([, path]) => path);
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});
