import type { Verdict } from '@poly-lang/core';

/** More may be added. */
export type LedgerFindingKind =
  | 'edited'
  | 'dropped'
  | 'reordered'
  | 'truncated'
  | 'removed'
  /** Events that no root signs and no commit lists. */
  | 'added'
  /** The program would not have done what an event says. */
  | 'replay'
  /** The runtime would not have written these events in this order. */
  | 'unlawful'
  /** A row of the store is not what the ledger makes it. */
  | 'row'
  | 'body'
  | 'root'
  | 'anchor'
  | 'record';

export interface LedgerFinding {
  readonly kind: LedgerFindingKind;
  readonly instance?: string;
  /** Of the event at which it shows. */
  readonly position?: number;
  readonly message: string;
}

export interface LedgerReport {
  /** `FINDINGS` with any finding, `INCONCLUSIVE` with any doubt, and otherwise `CLEAN`. */
  readonly verdict: Verdict;
  /** At most 1,000, of `findingCount`. */
  readonly findings: readonly LedgerFinding[];
  readonly findingCount: number;
  /** What could not be ruled out, and what to do about it. */
  readonly doubts: readonly string[];
  readonly instances: number;
  readonly events: number;
  /** The steps that poly-ref took again. */
  readonly replayed: number;
  readonly roots: number;
  /** The last root that an anchor holds, or null. */
  readonly anchoredRoot: number | null;
  /** How many events are newer than the last root. */
  readonly unsealed: number;
  /** How often a person has reconciled it with a restore. What each restore lost is not in the ledger. */
  readonly reconciliations: number;
}
