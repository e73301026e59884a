export { paragraphs, tableLines, verdictLine } from './table.ts';
export { shellWord } from './wording.ts';
