export { decode } from './decode.ts';
export { isSkipped } from './neighbours.ts';
export { readSources } from './sources.ts';
export { readStandardLibrary } from './standard-library.ts';
