export type { LedgerFinding, LedgerFindingKind, LedgerReport } from '@poly-lang/run/ledger-report';

export interface LedgerOptions {
  /** Trusts the project's development key. */
  readonly dev?: boolean;
  /** As for `load`. */
  readonly store?: string;
  readonly anchor?: string;
  /** Told how many events have been read. */
  readonly onProgress?: (events: number) => void;
}
