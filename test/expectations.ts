import { readFileSync } from 'node:fs';
import { check } from '@poly-lang/api';
import { expect } from 'vitest';

/** Checks a program against its own `// expect` lines. */
export async function expectAsStated(file: string) {
  const lines = [...readFileSync(file, 'utf8').matchAll(/^\/\/ expect (.*)$/gm)].map(([, words]) =>
    words.trim().split(' '),
  );
  const result = await check(file, { threads: 1 });
  expect(lines.length).toBeGreaterThan(0);
  for (const [first, ...rest] of lines) {
    const [subject, count] = rest;
    if (first === 'states') {
      expect(result.checked.find(({ name }) => name === subject)?.states).toBe(Number(count));
    } else if (first === 'witness') {
      const lengths = result.diagnostics
        .filter(({ code }) => code === subject)
        .map(({ witness }) => witness.steps.length);
      expect(Math.min(...lengths)).toBe(Number(count));
    } else {
      expect([result.verdict, ...new Set(result.diagnostics.map(({ code }) => code).sort())]).toEqual([
        first,
        ...rest.sort(),
      ]);
    }
  }
  return result;
}
