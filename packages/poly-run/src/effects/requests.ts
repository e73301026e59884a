// What the build needs to judge a request of `poly.json` by the very rules that will send it.
export { urlFor } from './described.ts';
export { isWrite } from './exchange.ts';
export { isPlainHeader, isReservedHeader } from './headers.ts';
export { isTarget } from './targets.ts';
export { FACTS, type Part, partsOf, Unsendable, wholeValueOf } from './template.ts';
