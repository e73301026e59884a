import { checkSources, type Input } from '@poly-lang/check';
import { type CheckResult, UsageError } from '@poly-lang/core';
import { decode, readSources } from '@poly-lang/project';
import { environmentFor } from './environment.ts';
import type { CheckOptions } from './options.ts';

function checkWith(sources: readonly Input[], options: CheckOptions): Promise<CheckResult> {
  const set = new Map(Object.entries(options.set ?? {}).map(([name, value]) => [name.normalize(), String(value)]));
  return checkSources(
    sources.map((source) => ({ ...source, set })),
    environmentFor(options),
  );
}

/**
 * Checks files and folders, as `poly check` does. The result is what `--json` prints.
 * Rejects with `Failure` when a path cannot be read or holds no program, and with `UsageError` for a wrong argument.
 */
export async function check(
  paths: string | readonly string[] = '.',
  options: CheckOptions & { readonly cwd?: string } = {},
): Promise<CheckResult> {
  const list = [paths].flat();
  if (list.length === 0 || !list.every((path) => typeof path === 'string'))
    throw new UsageError('`check` takes a path, or a list of at least one.');
  return checkWith(readSources(list, options.cwd ?? process.cwd()), options);
}

/** Checks one program that is held in memory. `file` is the name that its diagnostics carry. */
export async function checkSource(
  text: string,
  options: CheckOptions & { readonly file?: string } = {},
): Promise<CheckResult> {
  if (typeof text !== 'string') throw new UsageError('`checkSource` takes the text of a program, as a string.');
  return checkWith([{ file: options.file ?? 'program.poly', ...decode(Buffer.from(text)) }], options);
}
