export { type Judged, judgeReach } from './judge.ts';
export type * from './question.ts';
