export * from '../advice/index.ts';
export { causeText } from '../kernel/cause.ts';
export { isIntentId } from '../kernel/ids.ts';
export { eventsOfIntent } from '../ledger/intent-events.ts';
export { createAnnouncer } from './announcer.ts';
export { payloadDigest, readInbox, waitingOf } from './escalations.ts';
export { explainIntent } from './explain.ts';
export { governing, outdatedGovernor } from './governor.ts';
export { answerCommand, findIntent, noIntent } from './intents.ts';
export { storedBuilds } from './proposals.ts';
export { type ChangedDecision, type Fate, type Replay, replayPolicies } from './replay.ts';
export type { Explanation, Filed, Moment, Opinion, Waiting } from './results.ts';
export { signForStore } from './signing.ts';
export {
  ACCOUNTS_SHOWN_MAX,
  type Authority,
  type BudgetView,
  type CapView,
  readAuthority,
  readBudgets,
} from './views.ts';
