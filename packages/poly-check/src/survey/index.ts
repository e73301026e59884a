export { refuseUnknownSettings } from '../check-sources.ts';
export { outlinesOf } from './outline.ts';
export { type Program, readProgram } from './program.ts';
export { nodeLabel } from './sketch.ts';
export { type SurveyOptions, survey } from './survey.ts';
