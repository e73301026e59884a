import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CODES, LIMITS, showNumber } from '@poly-lang/core';
import { renderManual } from '@poly-lang/report/manual';
import { expect, it } from 'vitest';
import { PAGES, textOf } from './manual.ts';

it('docs/diagnostics.md is what `node tools/run.js diagnostics` writes', () => {
  expect(textOf('docs/diagnostics.md')).toBe(renderManual());
});

it('every code and limit is documented', () => {
  const page = textOf('docs/diagnostics.md');
  const listed = [...page.matchAll(/^### (PL\d+)$/gm)].map(([, code]) => code);
  expect(listed).toEqual(Object.values(CODES).flat());
  expect([...page.matchAll(/\| ([\d,]+) +\|$/gm)].map(([, limit]) => limit)).toEqual(
    Object.values(LIMITS).map(showNumber),
  );
});

const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it.each(PAGES)('the links of %s lead somewhere', (page) => {
  const broken = [...textOf(page).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
