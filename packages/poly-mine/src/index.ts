export { type MineOptions, MiningFailure, mine } from './mine.ts';
export type * from './result.ts';
export { renderMine } from './text.ts';
