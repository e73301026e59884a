export type * from './effects/attempt.ts';
export * from './effects/handler-types.ts';
export { createPerformer, type PerformerParts } from './effects/performer.ts';
export { checkEnvironment, checkSetup, type Setup } from './effects/setup.ts';
export { isTarget } from './effects/targets.ts';
export type * from './effects/transport.ts';
export { closedError, RuntimeError, type RuntimeErrorCode } from './errors.ts';
export { BODY_BYTES_MAX } from './kernel/bodies.ts';
export type { Caller, Context } from './kernel/context.ts';
export { idForKey } from './kernel/create.ts';
export { runtimeActions } from './kernel/dispatch.ts';
export { readUntaken, type Untaken } from './kernel/due.ts';
export { evaluate } from './kernel/evaluate.ts';
export { isInstanceId, keyedId } from './kernel/ids.ts';
export { type Kernel, type KernelParts, openKernel } from './kernel/kernel.ts';
export { evaluateBuild, type Machine, noSuch, type Program } from './kernel/programs.ts';
export type {
  Body,
  BodyOptions,
  Created,
  Deployed,
  InstancePage,
  InstanceSummary,
  InstanceView,
  ListOptions,
  Notice,
  Status,
} from './kernel/results.ts';
export { isUntrusted } from './kernel/untrusted.ts';
export type { LedgerEvent } from './ledger/events.ts';
export { openAnchorFolder, readAnchors } from './restore/anchor-folder.ts';
export { proposeReconciliation, type Reconciled, reconcile } from './restore/reconcile.ts';
export * from './store/database.ts';
export type { Sent, StepResult } from './store/rows.ts';
export { openSqlite } from './store/sqlite.ts';
export type { Clock } from './store/time.ts';
export { createWatcher, type Watcher } from './watch/watcher.ts';
