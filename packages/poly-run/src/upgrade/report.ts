/** More may be added. */
export type StayCode =
  | 'open-intent'
  | 'open-message'
  | 'marked'
  | 'no-machine'
  /** Its own build cannot be opened. */
  | 'build'
  /** A field's value has no place in the new build. */
  | 'field'
  | 'timer'
  | 'state'
  | 'history'
  /** The search was stopped. */
  | 'limit'
  /** It was deployed with an instance that stays. */
  | 'deployment'
  /** It took a step while it was being judged. */
  | 'changed';

export interface UpgradedInstance {
  readonly id: string;
  readonly machine: string;
  readonly key: string | null;
  /** The digest of the build that it ran. */
  readonly from: string;
}

export interface StayingInstance extends UpgradedInstance {
  readonly code: StayCode;
  readonly reason: string;
}

export interface UpgradeReport {
  /** The digest of the loaded build. */
  readonly build: string;
  /** If so, `moved` lists those that would move. */
  readonly dryRun: boolean;
  readonly moved: readonly UpgradedInstance[];
  readonly stayed: readonly StayingInstance[];
  /** How many ran the loaded build already. */
  readonly current: number;
  /** How many have finished on an older build. They are left as they ended. */
  readonly finished: number;
}
