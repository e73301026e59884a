export { DEFAULT_MIN_PERCENT, type GradeOptions, type GradeProgress, gradeSources } from './grade.ts';
export { conjunctsOf, definitionsReadBy, nodesIn } from './reads.ts';
export type * from './result.ts';
