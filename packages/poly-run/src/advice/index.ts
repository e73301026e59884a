export { readAdjudications, readVerdicts, type StoreView, verdictOn } from './judged.ts';
export { answerOf } from './recorded.ts';
export * from './words.ts';
