export * from '../advice/index.ts';
export { isIntentId } from '../kernel/ids.ts';
export { eventsOfIntent } from '../ledger/intent-events.ts';
export { type Announcer, createAnnouncer } from './announcer.ts';
export { escalationOf, payloadDigest, readInbox, type Waiting, waitingOf } from './escalations.ts';
export { explainIntent } from './explain.ts';
export type { Filed } from './filing.ts';
export { governing } from './governor.ts';
export { answerCommand, findIntent, noIntent } from './intents.ts';
export type { OpenPolicy } from './policies.ts';
export { storedBuilds } from './proposals.ts';
export { type ChangedDecision, type Fate, type Replay, replayPolicies } from './replay.ts';
export type { Explanation, Moment, Opinion } from './results.ts';
export { signForStore } from './signing.ts';
export {
  ACCOUNTS_SHOWN_MAX,
  type Authority,
  type BudgetView,
  type CapView,
  readAuthority,
  readBudgets,
} from './views.ts';
