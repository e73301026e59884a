// What the two miners and the process that starts them have in common.
export * from './breaches.ts';
export * from './compact-log.ts';
export * from './confidence.ts';
export type * from './messages.ts';
export * from './names.ts';
export * from './rule.ts';
export * from './wire.ts';
