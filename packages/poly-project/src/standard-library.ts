import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@poly-lang/core';
import { installRoot } from '@poly-lang/pins/root';

export function readStandardLibrary(): { readonly natures: readonly string[] } {
  const path = join(installRoot(), 'pins', 'stdlib.json');
  try {
    const { natures } = JSON.parse(readFileSync(path, 'utf8')) as { natures?: unknown };
    if (Array.isArray(natures) && natures.every((nature) => typeof nature === 'string')) return { natures };
  } catch {
    // Missing, unreadable and malformed all have the one cure below.
  }
  throw new Failure(`Poly's standard library, ${path}, is missing or damaged. Install Poly again.`);
}
