export { shellWord } from './shell-word.ts';
export { moreLines, paragraphs, tableLines, verdictLine } from './table.ts';
