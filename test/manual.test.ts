// A user of the installed package can follow every pointer in it.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { poly } from './cli.ts';
import { PUBLISHED } from './installed.ts';

const read = (path) => readFileSync(path, 'utf8');
const filesIn = (path) =>
  statSync(path).isDirectory() ? readdirSync(path, { recursive: true }).map((name) => join(path, name)) : [path];
const PAGES = PUBLISHED.filter((path) => !['dist', 'vendor'].includes(path))
  .flatMap(filesIn)
  .filter((path) => path.endsWith('.md'));
const SOURCES = readdirSync('packages')
  .flatMap((folder) => filesIn(`packages/${folder}/src`))
  .filter((path) => path.endsWith('.ts'));

/** For those who work on Poly, and so have a clone. */
const FOR_A_CLONE = ['docs/architecture.md', 'docs/performance.md', 'docs/promises.md'];

it('every link of a published page leads to a published file', () => {
  const isPublished = (target) => PUBLISHED.some((path) => `${target}/`.startsWith(`${path}/`));
  const strays = PAGES.filter((page) => !FOR_A_CLONE.includes(page)).flatMap((page) =>
    [...read(page).matchAll(/\]\(([\w./-]+)(?:#[\w-]*)?\)/g)]
      .map(([, target]) => join(dirname(page), target))
      .filter((target) => !isPublished(target))
      .map((target) => `${page}: ${target}`),
  );
  expect(strays).toEqual([]);
});

it('messages and seeds point at pages that exist, and by `poly docs`, since a project has no docs/', () => {
  const { pages } = JSON.parse(poly(['docs', '--json']).stdout);
  const texts = [...SOURCES, ...PAGES.filter((page) => page.startsWith('seeds/'))].map((path) =>
    read(path).replace(/^\s*(\/\/|\/?\*).*$/gm, ''),
  );
  const found = (pattern) => texts.flatMap((text) => text.match(pattern) ?? []);
  expect(pages.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['tutorial', ...found(/(?<=poly docs )[a-z-]+/g)]),
  );
  expect(found(/\bdocs\/[a-z-]+\.md/g)).toEqual([]);
});

it('`poly docs` lists the pages, and prints one by its name or by a link to it', () => {
  expect(poly(['docs']).stdout).toMatch(/^tutorial +Tutorial: an escrow$/m);
  for (const name of ['gate', 'Gate.md', '../docs/gate.md#budgets'])
    expect(poly(['docs', name])).toMatchObject({ status: 0, stdout: read('docs/gate.md') });
});

it.each([
  ['tutorail', 'did you mean `tutorial`?'],
  ['../README', '`poly docs` lists them'],
])('`poly docs %s` is refused', (name, advice) => {
  expect(poly(['docs', name])).toMatchObject({ status: 64, stderr: expect.stringContaining(advice) });
});
