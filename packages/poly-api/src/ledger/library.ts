// What the library exports of the ledger. It loads none of the runtime until it is called.
import type { LedgerOptions, LedgerReport } from './result.ts';

export type * from './result.ts';

/**
 * Verifies a project's ledger, as `poly ledger verify` does, and writes nothing. The result is what `--json` prints.
 * Rejects with `Failure` when there is no store to read.
 */
export async function verifyLedger(dir = '.', options: LedgerOptions = {}): Promise<LedgerReport> {
  return (await import('./verify.ts')).verifyLedger(dir, options);
}
