// The built Poly, as a user has it.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { attempt } from '../programs.ts';

export const PASSPHRASE = 'for tests only';

export const library: typeof import('@poly-lang/api') = await import(pathToFileURL('dist/index.js').href);

const POLY = resolve('dist/poly.js');

/** Gives what it printed. A finding is no failure here, since some of the files hold one. */
export function poly(cwd: string, ...args: string[]): string {
  const { stdout, stderr } = attempt(process.execPath, [POLY, ...args], { cwd });
  if (/^poly: /m.test(stderr)) throw new Error(`\`poly ${args.join(' ')}\` failed:\n${stderr}`);
  return stdout;
}
