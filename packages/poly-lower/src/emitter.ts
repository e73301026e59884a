// The text of a module as it is written. No name from the program becomes a name here: all are numbered.
import { type MachineDescription, type Shape, unionParts, type Value } from '@poly-lang/core';
import { OUTSIDE_DOMAIN, RUNTIME_REASONS } from './module.ts';
import { ABSENT, NONE_SLOT, offsetsOf, payloadOffset, SELF_SLOT, widthOf } from './slots.ts';

/** A value in generated code: a pure expression for each slot, or a run of slots in an array. */
export type Operand =
  | { readonly slots: readonly string[] }
  | { readonly array: string; readonly base: string | null; readonly offset: number };

export interface Emitter {
  readonly description: MachineDescription;
  readonly fieldOffsets: readonly number[];
  readonly strings: Map<string, number>;
  readonly reasons: Map<string, number>;
  readonly locals: Map<number, Operand>;
  lines: string[];
  names: number;
  scratchLength: number;
  /** A step guards against disclosed values that stray. A probe sees only values inside the domains. */
  inStep: boolean;
}

export function newEmitter(description: MachineDescription): Emitter {
  return {
    description,
    fieldOffsets: offsetsOf(description.fields),
    strings: new Map(),
    reasons: new Map(RUNTIME_REASONS.map((reason, at) => [reason, at])),
    locals: new Map(),
    lines: [],
    names: 0,
    scratchLength: 0,
    inStep: true,
  };
}

export function intern(table: Map<string, number>, text: string): number {
  const number = table.get(text) ?? table.size;
  table.set(text, number);
  return number;
}

/** The only way that program text enters a module: as JSON, in a string literal of printable ASCII. */
export function quoted(data: unknown): string {
  const literal = JSON.stringify(JSON.stringify(data));
  return `JSON.parse(${literal.replace(/[^ -~]|</g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)})`;
}

export const number = (value: number): string => (value < 0 ? `(${value})` : String(value));

export const freshName = (emitter: Emitter): string => `v${emitter.names++}`;

export function line(emitter: Emitter, text: string): void {
  emitter.lines.push(text);
}

/** Runs `write`, and hands back its lines instead of adding them. */
export function captured<Result>(emitter: Emitter, write: () => Result): [lines: string[], result: Result] {
  const outer = emitter.lines;
  const inner: string[] = [];
  emitter.lines = inner;
  const result = write();
  emitter.lines = outer;
  return [inner, result];
}

/** `body` may be lines that were captured earlier. The text is indented once, when it is complete. */
export function block(emitter: Emitter, head: string, body: () => void): void {
  line(emitter, `${head} {`);
  body();
  line(emitter, '}');
}

export function indented(lines: readonly string[]): string {
  let depth = 0;
  return lines
    .map((text) => {
      if (text === '}') depth--;
      const result = '  '.repeat(Math.min(depth, 12)) + text;
      if (text.endsWith('{')) depth++;
      return result;
    })
    .join('\n');
}

/** A name for an expression that is used more than once. */
export function named(emitter: Emitter, expression: string): string {
  if (/^\w+$/.test(expression)) return expression;
  const name = freshName(emitter);
  line(emitter, `const ${name} = ${expression};`);
  return name;
}

export function rejectIf(emitter: Emitter, test: string): void {
  if (emitter.inStep) line(emitter, `if (${test}) return ${OUTSIDE_DOMAIN};`);
}

export function slotOf(operand: Operand, at: number): string {
  if ('slots' in operand) return operand.slots[at];
  const offset = operand.offset + at;
  return `${operand.array}[${operand.base === null ? offset : offset === 0 ? operand.base : `${operand.base} + ${offset}`}]`;
}

export function slotsOf(operand: Operand, shape: Shape): string[] {
  return Array.from({ length: widthOf(shape) }, (_, at) => slotOf(operand, at));
}

export function partOf(operand: Operand, offset: number, shape: Shape): Operand {
  if ('slots' in operand) return { slots: operand.slots.slice(offset, offset + widthOf(shape)) };
  return { ...operand, offset: operand.offset + offset };
}

/** Room in the module's scratch array. Each place in the text has its own. */
export function scratchFor(emitter: Emitter, shape: Shape): Extract<Operand, { array: string }> {
  const room = { array: 'scratch', base: null, offset: emitter.scratchLength };
  emitter.scratchLength += widthOf(shape);
  return room;
}

export function assign(emitter: Emitter, target: Operand, value: Operand, shape: Shape): void {
  for (const [at, slot] of slotsOf(value, shape).entries()) line(emitter, `${slotOf(target, at)} = ${slot};`);
}

/** A copy that can be indexed and changed. */
export function inScratch(emitter: Emitter, operand: Operand, shape: Shape): Extract<Operand, { array: string }> {
  const copy = scratchFor(emitter, shape);
  assign(emitter, copy, operand, shape);
  return copy;
}

/** The same value, cheap to read many times. */
export function settled(emitter: Emitter, operand: Operand, shape: Shape): Operand {
  if (!('slots' in operand)) return { ...operand, base: operand.base && named(emitter, operand.base) };
  return operand.slots.length > 4
    ? inScratch(emitter, operand, shape)
    : { slots: operand.slots.map((slot) => named(emitter, slot)) };
}

export function unionSlots(
  shape: Extract<Shape, { kind: 'union' }>,
  tag: number,
  payload: readonly string[],
): string[] {
  const slots = Array<string>(widthOf(shape)).fill(String(ABSENT));
  slots[0] = String(tag);
  for (const [at, slot] of payload.entries()) slots[payloadOffset(shape, tag) + at] = slot;
  return slots;
}

export function constantSlots(emitter: Emitter, shape: Shape, value: Value): string[] {
  switch (shape.kind) {
    case 'string':
      return [String(intern(emitter.strings, value as string))];
    case 'identity':
      return [String(value === null ? NONE_SLOT : SELF_SLOT)];
    case 'record':
      return shape.fields.flatMap((field, at) => constantSlots(emitter, field.shape, (value as Value[])[at]));
    case 'map':
      return (value as Value[]).flatMap((entry) => constantSlots(emitter, shape.entry, entry));
    case 'union': {
      const [tag, payload] = unionParts(value);
      return unionSlots(
        shape,
        tag,
        shape.constructors[tag].fields.flatMap((field, at) => constantSlots(emitter, field.shape, payload[at])),
      );
    }
    default:
      return [number(Number(value))];
  }
}

export function allOf(tests: readonly string[]): string {
  return tests.length === 1 ? tests[0] : `(${tests.join(' && ') || 'true'})`;
}

export function anyOf(tests: readonly string[]): string {
  return tests.length === 1 ? tests[0] : `(${tests.join(' || ') || 'false'})`;
}

export function equal(left: Operand, right: Operand, shape: Shape): string {
  return allOf(slotsOf(left, shape).map((slot, at) => `(${slot} === ${slotOf(right, at)})`));
}
