import type { AnyProgram, LoadOptions, ProgramTypes, Runtime } from './running/runtime.ts';

/**
 * Runs an admitted project: verifies its certificate, hashes each bound file, and runs the bytes that it hashed.
 * Rejects with `Failure` when the project or its store cannot be used, and with `UsageError` for a wrong argument.
 */
export async function load<Program extends ProgramTypes = AnyProgram>(
  dir: string | URL,
  options?: LoadOptions,
): Promise<Runtime<Program>> {
  const { loadRuntime } = await import('./running/load.ts');
  return (await loadRuntime(dir, options)) as unknown as Runtime<Program>;
}
