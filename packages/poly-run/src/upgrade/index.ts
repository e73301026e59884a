export { type Ask, type Judge, upgradeStore } from './upgrade.ts';
export type * from './report.ts';
