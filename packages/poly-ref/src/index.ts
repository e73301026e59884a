export { prepareConfiguration, prepareReference } from './module.ts';
export { preparePolicy } from './policy.ts';
export type * from './reference.ts';
