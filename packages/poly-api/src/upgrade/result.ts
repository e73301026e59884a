export type { StayCode, StayingInstance, UpgradedInstance, UpgradeReport } from '@poly-lang/run/upgrade-report';

export interface UpgradeOptions {
  /** Judges every instance, and moves none. */
  readonly dryRun?: boolean;
  /** Limits on the search of the new build, as for `check`. An instance whose search is stopped stays. */
  readonly maxStates?: number;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}
