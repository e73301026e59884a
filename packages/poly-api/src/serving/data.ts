// An action's data from the command line: one JSON object, or NAME=VALUE pairs that are read by the parameter's type.
import { type Place, type Shape, UsageError } from '@poly-lang/core';
import { parseJson, Refused } from '@poly-lang/serve';

function jsonOperand(text: string, what: string): unknown {
  try {
    return parseJson(text, what);
  } catch (error) {
    throw error instanceof Refused ? new UsageError(error.message) : error;
  }
}

/** So `order=123` is text and `cents=123` a number. What does not fit is left for the runtime to explain. */
function typedValue(name: string, text: string, shape: Shape | undefined): unknown {
  if (shape?.kind === 'string') return text;
  // An order may be called "none", and no id of a body or an instance is.
  if (shape?.kind === 'identity') return text === 'none' && /^(Content$|Ref<)/.test(shape.type) ? null : text;
  return /^([[{"]|(true|false|-?(0|[1-9]\d*)(\.\d+)?)$)/.test(text) ? jsonOperand(text, `The value of ${name}`) : text;
}

export function dataOf(operands: readonly string[], params: readonly Place[]): unknown {
  if (operands.length === 1 && operands[0].trimStart().startsWith('{')) return jsonOperand(operands[0], 'The data');
  const data = new Map<string, unknown>();
  for (const operand of operands) {
    const [, given, text] = /^([^={]+)=(.*)$/s.exec(operand) ?? [];
    if (given === undefined)
      throw new UsageError(`Give the data as NAME=VALUE pairs, or as one JSON object in quotes, not \`${operand}\`.`);
    const name = given.normalize();
    if (data.has(name)) throw new UsageError(`The data gives ${name} twice. Keep one.`);
    data.set(name, typedValue(name, text, params.find((param) => param.name === name)?.shape));
  }
  return Object.fromEntries(data);
}
