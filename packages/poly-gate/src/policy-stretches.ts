// Which contexts some statements cannot tell apart, read from Cedar's own parse of them. A number that they only compare
// with constants matters only by the stretch between those that it is in, so one answer of Cedar's serves the stretch.
import type { JsonObject } from '@poly-lang/core';

const COMPARISONS = ['<', '<=', '>', '>=', '==', '!='];

/** For each key that is read, the constants that it is compared with, or null if it is used in any other way. */
type Uses = Map<string, Set<number> | null>;

const partOf = (node: unknown, name: string): unknown =>
  typeof node === 'object' && node !== null && Object.hasOwn(node, name) ? Reflect.get(node, name) : undefined;

/** The key of `context[key]`, or of `context has key`. */
function keyIn(node: unknown, operator: '.' | 'has'): string | undefined {
  const operation = partOf(node, operator);
  const key = partOf(operation, 'attr');
  return partOf(partOf(operation, 'left'), 'Var') === 'context' && typeof key === 'string' ? key : undefined;
}

function comparisonIn(node: unknown): readonly [key: string, constant: number] | undefined {
  const operation = COMPARISONS.map((operator) => partOf(node, operator)).find(Boolean);
  const [left, right] = [partOf(operation, 'left'), partOf(operation, 'right')];
  const [key, constant] = [keyIn(left, '.') ?? keyIn(right, '.'), partOf(left, 'Value') ?? partOf(right, 'Value')];
  return key !== undefined && typeof constant === 'number' ? [key, constant] : undefined;
}

/** False if the context is used as a whole, so that nothing can be said. */
function noteUses(node: unknown, uses: Uses): boolean {
  if (typeof node !== 'object' || node === null || keyIn(node, 'has') !== undefined) return true;
  const [key, constant] = comparisonIn(node) ?? [keyIn(node, '.')];
  if (key === undefined)
    return partOf(node, 'Var') !== 'context' && Object.values(node).every((part) => noteUses(part, uses));
  const known = uses.get(key);
  uses.set(key, constant === undefined || known === null ? null : (known ?? new Set<number>()).add(constant));
  return true;
}

/** Each constant is a stretch of its own. */
function stretchOf(value: number, constants: readonly number[]): number {
  let below = 0;
  while (below < constants.length && constants[below] < value) below++;
  return 2 * below + Number(constants[below] === value);
}

/** Gives the same text for two sets of inputs, with the same keys, only if the statements have one answer for both. */
export function classifier(statements: readonly object[]): (inputs: JsonObject) => string {
  const uses: Uses = new Map();
  if (!statements.every((statement) => noteUses(statement, uses))) return (inputs) => JSON.stringify(inputs);
  const read = [...uses].map(([key, constants]) => ({ key, cuts: constants && [...constants].sort((a, b) => a - b) }));
  return (inputs) =>
    JSON.stringify(
      read.map(({ key, cuts }) => {
        const value = inputs[key];
        return cuts && typeof value === 'number' ? stretchOf(value, cuts) : value;
      }),
    );
}
