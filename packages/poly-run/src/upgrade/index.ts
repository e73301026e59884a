export type * from './report.ts';
export { type Ask, type Judge, upgradeStore } from './upgrade.ts';
export { readOnlySubject, type Subject } from './subject.ts';
