export { renderCheck, renderDiagnostics } from './check.ts';
export { VERDICT_STYLES } from './diagnostic.ts';
export { UNSOLICITED } from './story.ts';
export { type Paint, padding, painter, widthOf } from './terminal.ts';
export { renderWitness } from './witness.ts';
