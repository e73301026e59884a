export { decode } from './decode.ts';
export { readSources } from './sources.ts';
export { readStandardLibrary } from './standard-library.ts';
