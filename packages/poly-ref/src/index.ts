export { prepareConfiguration, prepareReference } from './module.ts';
export type * from './reference.ts';
