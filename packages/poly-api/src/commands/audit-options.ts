import { resolve } from 'node:path';
import { missingText } from '@poly-lang/audit';
import { UsageError } from '@poly-lang/core';
import type { CommandResult, Invocation } from './command.ts';

export function pathOption({ options, cwd }: Invocation, name: string): string | undefined {
  const value = options[name];
  if (value === '') throw new UsageError(`\`--${name}\` needs a path.`);
  return typeof value === 'string' ? resolve(cwd, value) : undefined;
}

/** It succeeds whatever else was found, so that a pipeline goes on to fetch them. */
export const missingResult = ({ missing }: { readonly missing: readonly string[] }): CommandResult => ({
  exitCode: 0,
  json: { format: 1, missing },
  text: () => missingText({ missing }),
});
