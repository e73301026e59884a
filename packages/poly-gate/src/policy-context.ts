// A proposal as Cedar's context. Each key is an input as a policy writes it, and one that is unknown is left out.
import {
  type Calculation,
  cedarString,
  type PolicyInput,
  type PolicyPlan,
  type PolicyProposal,
  type Shape,
  unionParts,
  type Value,
  valueFromJson,
} from '@poly-lang/core';

export type Scalar = boolean | number | string;

/** A union is its constructor's name, and `none` the empty string. A record or a map only says that it is there. */
function scalarOf(shape: Shape, value: Value): Scalar {
  switch (shape.kind) {
    case 'union':
      return shape.constructors[unionParts(value)[0]].name;
    case 'record':
    case 'map':
      return true;
    case 'string':
    case 'identity':
      return cedarString((value as string | null) ?? '');
    default:
      return value as Scalar;
  }
}

/** Undefined where the path leads into another constructor than the value's. */
function partAt(shape: Shape, value: Value, path: readonly number[]): Scalar | undefined {
  if (path.length === 0) return scalarOf(shape, value);
  const [first, ...rest] = path;
  if (shape.kind === 'map') return partAt(shape.entry, (value as Value[])[first], rest);
  if (shape.kind === 'record') return partAt(shape.fields[first].shape, (value as Value[])[first], rest);
  const [position, payload] = unionParts(value);
  if (shape.kind !== 'union' || position !== first) return undefined;
  return partAt(shape.constructors[position].fields[rest[0]].shape, payload[rest[0]], rest.slice(1));
}

function inputValue({ from, machine, field, shape }: PolicyInput, proposal: PolicyProposal): Value | undefined {
  const holder = proposal[from];
  if (!holder || (from === 'state' && machine !== proposal.machine) || !Object.hasOwn(holder, field)) return undefined;
  return valueFromJson(shape, holder[field]);
}

const OPERATIONS = {
  '+': (a: number, b: number) => a + b,
  '-': (a: number, b: number) => a - b,
  '*': (a: number, b: number) => a * b,
  '/': (a: number, b: number) => (a - (a % b)) / b,
  '%': (a: number, b: number) => a % b,
};

/** NaN where there is no exact result. */
function calculate(calculation: Calculation, inputs: Readonly<Record<string, Scalar>>): number {
  if (typeof calculation === 'number') return calculation;
  if (typeof calculation === 'string') return Number(inputs[calculation]);
  const [operator, left, right] = calculation;
  const result = OPERATIONS[operator](calculate(left, inputs), calculate(right, inputs));
  return Number.isSafeInteger(result) ? result + 0 : Number.NaN;
}

/** A quotient with no result is left out too. Cedar then reports an error, if it gets as far as reading it. */
export function inputsOf(plan: PolicyPlan, proposal: PolicyProposal): Record<string, Scalar> {
  const inputs: Record<string, Scalar> = {};
  for (const input of plan.inputs) {
    const value = inputValue(input, proposal);
    if (value === undefined) continue;
    inputs[input.name] = scalarOf(input.shape, value);
    for (const { name, path } of input.parts) {
      const part = partAt(input.shape, value, path);
      if (part !== undefined) inputs[name] = part;
    }
  }
  for (const { name, of } of plan.quotients) {
    const result = calculate(of, inputs);
    if (!Number.isNaN(result)) inputs[name] = result;
  }
  return inputs;
}

/** What is the same for every proposal of one effect. */
export const declaredOf = ({ machine, kind, class: effectClass, labels }: PolicyProposal) => ({
  'proposal.kind': 'effect',
  'effect.machine': cedarString(machine),
  'effect.kind': cedarString(kind),
  'effect.class': effectClass,
  'effect.labels': labels.map(cedarString),
});
