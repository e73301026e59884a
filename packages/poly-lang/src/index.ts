export { type Parsed, parse } from './parse/module.ts';
