import { resolve } from 'node:path';
import { UsageError } from '@poly-lang/core';
import type { Invocation } from './command.ts';

/** The `--from` option, which every command that reads tarballs has. */
export function givenSources({ options, cwd }: Invocation): string[] {
  if (options.from === '') throw new UsageError('`--from` needs a folder of tarballs.');
  return typeof options.from === 'string' ? [resolve(cwd, options.from)] : [];
}
