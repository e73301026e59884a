// What the library exports of the runtime. It loads none of the kernel.
export * from './effects/handler-types.ts';
export { RuntimeError, type RuntimeErrorCode } from './errors.ts';
export type * from './gate/results.ts';
export type * from './kernel/keyed.ts';
export type * from './kernel/results.ts';
export type { LedgerEvent } from './ledger/events.ts';
export type { PostgresPool } from './store/pool.ts';
export type { StepResult } from './store/rows.ts';
export type { FeedEvent } from './watch/feed-event.ts';
