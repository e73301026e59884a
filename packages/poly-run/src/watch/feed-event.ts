import type { LedgerEvent } from '../ledger/events.ts';

export type FeedEvent = LedgerEvent & {
  readonly hash: string;
  /** Keep it as it is, and give it as `after` to go on from this event. */
  readonly cursor: string;
};
