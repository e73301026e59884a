export { type Attention, type AttentionItem, IDLE_DEFAULT_MS, readAttention, readIdle } from './attention.ts';
export { refuseUnknownKind } from './pausing.ts';
export { type KeyTrail, readKeyTrail } from './trail.ts';
