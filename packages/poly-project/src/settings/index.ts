export type { RequestSetting } from './request.ts';
export { type PerformerSetting, parseProjectName, parseSettings, type Settings } from './settings.ts';
export { at, Fault, inSettings, oneOf } from './shapes.ts';
