export * from './accounts.ts';
export * from './amounts.ts';
export type * from './facts.ts';
export * from './judge.ts';
export * from './mandates.ts';
export * from './records.ts';
export * from './rulings.ts';
