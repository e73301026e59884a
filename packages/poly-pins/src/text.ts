export { paragraphs, tableLines, verdictLine } from './table.ts';
export { counted, reasonOf, shellWord } from './wording.ts';
