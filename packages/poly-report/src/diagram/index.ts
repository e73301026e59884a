export { toDot } from './dot.ts';
export { captionOf, type Panel, panelsOf } from './figure.ts';
export { toMermaid } from './mermaid.ts';
