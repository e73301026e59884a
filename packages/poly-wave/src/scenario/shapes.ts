/** The file is not a scenario. The message names the place and the fix. */
export class ScenarioError extends Error {}

export type Fields = Readonly<Record<string, unknown>>;

const DEPTH_MAX = 100;

export const quote = (text: string): string => JSON.stringify(text);
export const listed = (words: readonly string[]): string => words.map(quote).join(', ');

export function refuse(where: string, fault: string): never {
  throw new ScenarioError(`${where} ${fault}`);
}

export function fieldsAt(value: unknown, where: string, allowed?: readonly string[]): Fields {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) refuse(where, 'must be an object');
  const stray = Object.keys(value).find((key) => allowed && !allowed.includes(key));
  if (allowed && stray !== undefined) refuse(where, `has the unknown key ${quote(stray)}. Use ${listed(allowed)}`);
  return value as Fields;
}

export function listAt(value: unknown, where: string): readonly unknown[] {
  return Array.isArray(value) ? value : refuse(where, 'must be a list');
}

export function textAt(value: unknown, where: string): string {
  return typeof value === 'string' && value !== '' ? value : refuse(where, 'must be a string that is not empty');
}

export function oneOf<Word extends string>(value: unknown, where: string, words: readonly Word[]): Word {
  return words.find((word) => word === value) ?? refuse(where, `must be one of ${listed(words)}`);
}

export function countAt(value: unknown, where: string, max: number): number {
  const isCount = typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= max;
  return isCount ? value : refuse(where, `must be a whole number from 1 to ${max}`);
}

/** What one language would read and another would not is refused by both. */
export function requirePortable(value: unknown, depth = 1): void {
  if (typeof value === 'number' && !Number.isFinite(value)) refuse('a number', 'is too large for a double');
  if (typeof value !== 'object' || value === null) return;
  if (depth > DEPTH_MAX) refuse('the file', `nests more than ${DEPTH_MAX} deep`);
  for (const part of Object.values(value)) requirePortable(part, depth + 1);
}
