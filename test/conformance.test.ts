import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectAsStated } from './expectations.ts';

const LARGE = ['counters-6', 'flash-sale-7', 'orders-4', 'parcels-6', 'twophase-8', 'twophase-9'].map(
  (name) => `${name}.poly`,
);

/** Published with the models, and the same as Spin counts. */
const TRANSITIONS = {
  'diehard.poly': 96,
  'philosophers-12.poly': 304_104,
  'counters-6.poly': 6_000_000,
  'orders-4.poly': 7_474_896,
  'flash-sale-7.poly': 10_261_720,
  'twophase-8.poly': 18_507_777,
  'twophase-9.poly': 123_558_401,
};

describe.each([
  'test/conformance/machines',
  'test/conformance/configurations',
  'test/conformance/policies',
  'test/conformance/refused',
  'test/conformance/text',
  'bench',
])('%s', (folder) => {
  const files = readdirSync(folder)
    .filter((name) => /(?<!\.policy)\.poly$/.test(name) && (process.env.POLY_SOAK || !LARGE.includes(name)))
    .map((name) => `${folder}/${name}`);

  it.each(files)('%s is as it states', { timeout: 900_000 }, async (file) => {
    const { checked } = await expectAsStated(file);
    const transitions = TRANSITIONS[basename(file)];
    if (transitions) expect(checked.at(-1)?.transitions).toBe(transitions);
  });
});
