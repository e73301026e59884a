import { setFlagsFromString } from 'node:v8';

/** In bytes of bytecode that a function runs between two looks by the optimizer. The first is V8's own. */
const [USUAL_BUDGET, PATIENT_BUDGET] = [67_584, 1_000_000];
const PATIENCE_MS = 50;
const IS_NODE_20 = process.versions.v8.startsWith('11.');

/**
 * A small check ends before optimized code could repay its compiling, which the exit then waits for. So the optimizer is
 * held back for a moment. The flag is that of Node 20's V8, and is the command's to set, never the library's.
 */
export function postponeOptimizer(): void {
  if (!IS_NODE_20) return;
  setFlagsFromString(`--interrupt-budget=${PATIENT_BUDGET}`);
  setTimeout(() => setFlagsFromString(`--interrupt-budget=${USUAL_BUDGET}`), PATIENCE_MS).unref();
}

/**
 * An audit is many small functions around calls to the system. Inlining them gains nothing, and doubles the optimizer's
 * time, which is taken from the threads that unpack.
 */
export async function withoutInlining<Result>(work: () => Promise<Result>): Promise<Result> {
  if (!IS_NODE_20) return work();
  setFlagsFromString('--no-turbo-inlining');
  return work().finally(() => setFlagsFromString('--turbo-inlining'));
}
