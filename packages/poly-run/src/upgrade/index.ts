export type * from './report.ts';
export { readOnlySubject, type Subject } from './subject.ts';
export { type Ask, type Judge, upgradeStore } from './upgrade.ts';
