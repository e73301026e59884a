export { installRoot } from './install-root.ts';
