import type { JsonObject } from './description.ts';

/** Of what `JSON.parse` gave: whether it is neither a list nor a plain value. */
export const isObject = (json: unknown): json is JsonObject =>
  typeof json === 'object' && json !== null && !Array.isArray(json);
