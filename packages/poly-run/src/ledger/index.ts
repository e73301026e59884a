export { eraseBodies, proposeErasure } from './erase.ts';
export type { Origin, RecordedIntent, StepEvent } from './events.ts';
export { exportLines } from './export.ts';
export { type Snapshot, withSnapshot } from './snapshot.ts';
export { instanceStarting, readTimeline, type Timeline } from './timeline.ts';
export type { Replayed, Replayer } from './verify/replayer.ts';
export type * from './verify/report.ts';
export { verifyStore } from './verify/verify.ts';
