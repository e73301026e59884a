export { analyze } from './analyze.ts';
export type { TypedConfiguration } from './configuration/index.ts';
export { type Parsed, parse } from './parse/module.ts';
export { readModule, type Surroundings } from './read.ts';
export { SELF } from './types/names.ts';
export type * from './types/tree.ts';
export { canStray, staticRange, type Type } from './types/type.ts';
