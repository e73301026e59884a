import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { prepareReference } from '../src/index.ts';
import { parsed } from './programs.ts';
import { explore } from './search.ts';

const ROOT = new URL('../../../', import.meta.url);
const CODES = { invariant: 'PL3001', step: 'PL3002', reject: 'PL3003' } as const;

const paths = ['test/conformance/machines/', 'test/conformance/text/']
  .flatMap((folder) => readdirSync(new URL(folder, ROOT)).map((name) => folder + name))
  .concat('bench/diehard.poly', 'bench/twophase-3.poly');

test.each(paths)('%s has the states and broken safety properties that it expects', (path) => {
  const text = readFileSync(new URL(path, ROOT), 'utf8');
  const counts = [...text.matchAll(/^\/\/ expect states (\S+) (\d+)/gm)];
  expect(counts).not.toEqual([]);
  const found = new Set<string>();
  for (const [, name, states] of counts) {
    const reference = prepareReference(parsed(text), name.slice(name.lastIndexOf('.') + 1), { self: 'self' });
    const exploration = explore(reference);
    expect([reference.description.name, exploration.states]).toEqual([name, Number(states)]);
    for (const kind of exploration.broken) found.add(CODES[kind]);
  }
  const verdict = /^\/\/ expect [A-Z]+.*/m.exec(text)?.[0] ?? '';
  expect(found).toEqual(new Set(Object.values(CODES).filter((code) => verdict.includes(code))));
});

test('the example in the manual has the states that the manual says', () => {
  const manual = readFileSync(new URL('docs/language.md', ROOT), 'utf8');
  const [, example, states] = /```poly\n(.*?)```\s+This machine has (\d+) states/s.exec(manual) ?? [];
  const reference = prepareReference(parsed(example), 'Stock', { self: 'self' });
  expect(explore(reference)).toEqual({ states: Number(states), broken: new Set() });
});
