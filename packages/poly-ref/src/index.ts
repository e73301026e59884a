export { prepareReference } from './machine.ts';
export type * from './reference.ts';
