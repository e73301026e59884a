export * from './codec.ts';
export * from './json.ts';
export * from './lower.ts';
export * from './module.ts';
export * from './slots.ts';
