// Text in which `{name}` stands for a value. The build judges a template and the runtime fills it, both through `partsOf`.
import type { Json, JsonObject } from '@poly-lang/core';

/** What a template may name besides the payload. Each is the same on every attempt, as the request must be. */
export const FACTS = ['@instance', '@instanceKey', '@machine', '@intent', '@idempotencyKey'] as const;

/** Fixed text, or the names that lead to a value. */
export type Part = string | readonly string[];

/** Undefined if a brace stands alone. `{{` and `}}` are the braces themselves. */
export function partsOf(template: string): Part[] | undefined {
  const tokens = template.match(/\{\{|\}\}|\{[^{}]+\}|[^{}]+|[{}]/g) ?? [];
  if (tokens.some((token) => token === '{' || token === '}')) return undefined;
  return tokens.map((token) => {
    if (token === '{{' || token === '}}') return token[0];
    return token.startsWith('{') ? token.slice(1, -1).normalize().split('.') : token;
  });
}

/** The names of the one value that it stands for, if it has nothing else. */
export const wholeValueOf = (parts: readonly Part[]): readonly string[] | undefined =>
  parts.length === 1 && typeof parts[0] !== 'string' ? parts[0] : undefined;

export function valueAt(json: Json | undefined, [key, ...rest]: readonly string[]): Json | undefined {
  if (key === undefined) return json;
  const has = typeof json === 'object' && json !== null && Object.prototype.propertyIsEnumerable.call(json, key);
  return has ? valueAt((json as JsonObject)[key], rest) : undefined;
}

/** A value that its place cannot carry. The message never quotes it. */
export class Unsendable extends Error {}

/** `escaped` makes a value's text safe for its place. Throws `Unsendable`. */
export function fillText(
  template: string,
  values: JsonObject,
  escaped: (text: string, name: string) => string,
): string {
  const filled = (partsOf(template) as Part[]).map((part) => {
    if (typeof part === 'string') return part;
    const [name, value] = [`{${part.join('.')}}`, valueAt(values, part) ?? null];
    if (value === null) throw new Unsendable(`${name} is none, and text cannot say so`);
    return escaped(String(value), name);
  });
  return filled.join('');
}

/** A string that is only `{name}` becomes that value, whatever its type. Throws `Unsendable`. */
export function fillJson(template: Json, values: JsonObject): Json {
  if (typeof template === 'string') {
    const whole = wholeValueOf(partsOf(template) as Part[]);
    return whole ? (valueAt(values, whole) ?? null) : fillText(template, values, (text) => text);
  }
  if (typeof template !== 'object' || template === null) return template;
  if (Array.isArray(template)) return template.map((part) => fillJson(part, values));
  return Object.fromEntries(Object.entries(template).map(([key, part]) => [key, fillJson(part, values)]));
}
