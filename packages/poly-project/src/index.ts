export { decode } from './decode.ts';
export { ifReadable, isSkipped, programsNear, projectAbove } from './neighbours.ts';
export { readSources } from './sources.ts';
export { readStandardLibrary } from './standard-library.ts';
