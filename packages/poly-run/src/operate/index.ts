export { refuseUnlessFiledInTime } from '../kernel/programs.ts';
export { type Attention, type AttentionItem, IDLE_DEFAULT_MS, readAttention, readIdle } from './attention.ts';
export { holdsIn } from './holds.ts';
export { refusePartialResumption, refuseUnknownKind } from './pausing.ts';
export type { Abandonment, Pause, Retry, Settlement } from './records.ts';
export { abandon, resolve, retry } from './repairs.ts';
export { readSetbacks, type Setback } from './setbacks.ts';
export { type KeyTrail, readKeyTrail } from './trail.ts';
