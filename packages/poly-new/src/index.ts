export { readDescription } from './description.ts';
export type { Checker } from './draft.ts';
export { claimFolder } from './folder.ts';
export { rankSeeds } from './nearest.ts';
export { readSeeds, type Seed, seedCalled } from './seeds.ts';
export { type NewReport, type Started, startFromDrafter, startFromSeed, startSmall } from './start.ts';
