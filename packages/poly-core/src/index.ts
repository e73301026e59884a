export type * from './description.ts';
export * from './errors.ts';
export * from './printable.ts';
export * from './suggest.ts';
export type * from './syntax.ts';
export * from './verdict.ts';
