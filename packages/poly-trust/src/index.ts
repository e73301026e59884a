export type * from './certified.ts';
export * from './digest.ts';
