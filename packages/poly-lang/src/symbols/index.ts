export { tokenize } from '../parse/lexer.ts';
export { showType } from '../types/type.ts';
export { complete } from './complete.ts';
export { declareModule } from './declare.ts';
export { type Draft, draftOf } from './loose.ts';
export { readNames } from './read.ts';
export type { Offer, Project } from './sight.ts';
export type { Declared, Mention, Sort, SymbolKind, Table } from './symbol.ts';
