export { renderCheck } from './check.ts';
