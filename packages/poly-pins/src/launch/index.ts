export { type Launched, type LaunchOptions, launch } from './launch.ts';
export { minerTool } from './miners.ts';
export type { LaunchRecord, Tool } from './tool.ts';
