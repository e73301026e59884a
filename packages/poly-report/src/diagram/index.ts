export { toDot } from './dot.ts';
export { panelsOf } from './figure.ts';
export { toMermaid } from './mermaid.ts';
