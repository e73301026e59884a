import { attempt } from './programs.ts';

/** Runs the pinned compiler, and fails with its diagnostics. */
export function compile(args: readonly string[], failure: string): void {
  const { ok, stdout, stderr } = attempt(process.execPath, ['node_modules/typescript/bin/tsc', ...args]);
  if (!ok) throw new Error(`${failure}\n${(stdout + stderr).trimEnd()}`);
}
