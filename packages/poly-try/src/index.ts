export { replayFile, stepByHand } from './sessions.ts';
