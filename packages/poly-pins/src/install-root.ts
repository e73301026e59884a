import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Failure } from '@poly-lang/core';

/** The folder of the running Poly, a checkout or an installed release: the nearest one above this code with `pins/`. */
export function installRoot(): string {
  for (let folder = dirname(fileURLToPath(import.meta.url)); ; folder = dirname(folder)) {
    if (existsSync(join(folder, 'pins')) && existsSync(join(folder, 'package.json'))) return folder;
    if (folder === dirname(folder)) throw new Failure('This copy of Poly has no pins/ folder. Install it again.');
  }
}
