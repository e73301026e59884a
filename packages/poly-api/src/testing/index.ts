// `@poly-lang/poly/testing`
import type { AnyProgram, ProgramTypes } from '../running/runtime.ts';
import type { TestOptions, TestRuntime } from './test-runtime.ts';

export type * from './test-runtime.ts';

/**
 * Runs a project from its source, in memory: it needs no key, certificate or secret, writes no file and opens no socket.
 * Rejects with `Failure` if the program's text or `poly.json` has an error. It proves nothing; `poly check` does.
 */
export async function loadForTest<Program extends ProgramTypes = AnyProgram>(
  dir: string | URL,
  options?: TestOptions,
): Promise<TestRuntime<Program>> {
  const { openKit } = await import('./kit.ts');
  return (await openKit(dir, options)) as unknown as TestRuntime<Program>;
}
