import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export const HAS_PROC = process.platform === 'linux' && existsSync('/proc/self/fd');

/** The self-contained archive runs its Node through its own loader, and `execPath` is then the loader. */
export const RUNS_THROUGH_LOADER = /^ld-.*\.so/.test(basename(process.execPath));

/** Starts the Node that is running now, even if an upgrade has since replaced its file. */
export function thisNode(): { readonly file: string; readonly argv: readonly string[] } {
  const libraries = dirname(process.execPath);
  const loaded = RUNS_THROUGH_LOADER ? ['--library-path', libraries, join(libraries, '..', 'bin', 'node')] : [];
  return { file: HAS_PROC ? '/proc/self/exe' : process.execPath, argv: [process.execPath, ...loaded] };
}
