export { eventsOfIntent } from '../ledger/intent-events.ts';
export { escalationOf, payloadDigest, readInbox, type Waiting, waitingOf } from './escalations.ts';
export type { Filed } from './filing.ts';
export { governing } from './governor.ts';
export type { OpenPolicy } from './policies.ts';
export { signFor } from './signing.ts';
export { type Authority, type BudgetView, type CapView, readAuthority, readBudgets } from './views.ts';
