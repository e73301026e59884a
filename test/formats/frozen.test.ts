import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MANIFEST_FORMAT } from '@poly-lang/core';
import { expect, it } from 'vitest';
import { filesUnder, sha256 } from '../../tools/files.ts';
import { run } from '../../tools/programs.ts';
import { folderWith } from '../cli.ts';
import { FIXTURES, RELEASES } from './fixtures.ts';
import { formatsIn } from './numbers.ts';

it('no fixture has been changed, removed or made again', () => {
  const paths = filesUnder(FIXTURES).filter((path) => /^\d|^format-1\.json$/.test(path));
  const digests = paths.map((path) => `${sha256(readFileSync(join(FIXTURES, path)))}  ${path}`);
  const recorded = readFileSync(join(FIXTURES, 'SHA256SUMS'), 'utf8').trim().split('\n');
  expect(digests.sort(), 'Users hold files like these. Put the fixture back, and migrate it').toEqual(recorded.sort());
});

it('each format that Poly writes today has a fixture, and its number is in docs/promises.md', async () => {
  const today = join(folderWith({}), 'today');
  run(process.execPath, ['tools/run.js', 'formats', '--out', today]);
  const written = await formatsIn(today);
  const frozen = [];
  for (const release of RELEASES) frozen.push(...(await formatsIn(join(FIXTURES, release))));
  expect(
    [...written, `build ${MANIFEST_FORMAT}`].filter((format) => !frozen.includes(format)),
    'These have no fixture. Raise the version in package.json, and run `node tools/run.js formats`',
  ).toEqual([]);
  const rows = readFileSync('docs/promises.md', 'utf8').matchAll(/^\| `?([^|`]+?)`? +\| (\d+) +\|/gm);
  expect([...rows].map(([, name, number]) => `${name} ${number}`)).toEqual(written);
});
