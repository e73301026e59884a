// Where the grammar says `Int`, the tree holds a number, so constants are worked out while parsing and before any type
// is known. A declaration that is needed is parsed on the spot, wherever in the file it stands. What is ill-typed has
// no value here, and the constant is still typed later like any other expression.
import {
  type Call,
  type Code,
  type Decl,
  didYouMean,
  type Entry,
  type Expr,
  type Ident,
  LIMITS,
  type Over,
  type Span,
  showNumber,
} from '@poly-lang/core';
import { calculate } from '../types/intervals.ts';
import type { Cursor } from './cursor.ts';
import { declaration } from './module.ts';
import { Refusal } from './refusal.ts';

/** `text` is a string, a decimal's digits or a constructor's name. */
interface Composite {
  readonly kind: 'string' | 'decimal' | 'constructor' | 'compound';
  readonly text: string;
  readonly parts: ReadonlyMap<string, Constant>;
}

export type Constant = number | boolean | Composite;

/** What is known so far of one file's constants. */
export interface Constants {
  readonly set: ReadonlyMap<string, Expr>;
  /** By the position of its first token. Null while it is being parsed. */
  readonly declarations: Map<number, Decl | null>;
  /** Null while it is being worked out. */
  readonly values: Map<string, Constant | null>;
  work: number;
}

export function newConstants(set: ReadonlyMap<string, Expr> = new Map()): Constants {
  return { set, declarations: new Map(), values: new Map(), work: 0 };
}

type Locals = ReadonlyMap<string, Constant>;
type Of<Kind extends Expr['kind']> = Extract<Expr, { kind: Kind }>;

const composite = (kind: Composite['kind'], text: string, parts: Iterable<[string, Constant]> = []): Composite => ({
  kind,
  text,
  parts: new Map(parts),
});

function refuse(code: Code, { span }: { span: Span }, message: string, hint: string, subject?: string): never {
  throw new Refusal({ code, span, subject, message, hint });
}

const illTyped = (where: { span: Span }, wanted: string): never =>
  refuse('PL1201', where, `expected ${wanted}`, 'this is worked out before the check, from numbers and constants.');

/** Forgets the mark when `work` fails, so that a second use is not taken for a circle. */
function once<Key, Result>(known: Map<Key, Result | null>, key: Key, name: Ident, work: () => Result): Result {
  const found = known.get(key);
  if (found === null)
    refuse('PL1001', name, `\`${name.text}\` is defined in terms of itself`, 'break the circle.', name.text);
  if (found !== undefined) return found;
  known.set(key, null);
  try {
    const result = work();
    known.set(key, result);
    return result;
  } catch (error) {
    known.delete(key);
    throw error;
  }
}

export function declared(cursor: Cursor, keyword: string, name: Ident): Decl | undefined {
  const position = cursor.declarationOf(keyword, name.text);
  if (position === undefined) return undefined;
  return once(cursor.constants.declarations, position, name, () =>
    cursor.elsewhere(position, () => declaration(cursor)),
  );
}

function spend(cursor: Cursor, where: { span: Span }, work: number): void {
  cursor.constants.work += work;
  if (cursor.constants.work <= LIMITS.unrolledSize) return;
  const message = `the work of finding this constant is over the limit of ${showNumber(LIMITS.unrolledSize)}`;
  refuse('PL0902', where, message, 'write its value out.');
}

export function integerOf(cursor: Cursor, expr: Expr, locals: Locals = new Map()): number {
  const value = evaluate(cursor, expr, locals);
  if (typeof value === 'number') return value;
  if (expr.kind !== 'name' || cursor.declarationOf('const', expr.name) !== undefined)
    return illTyped(expr, 'a whole number');
  const hint =
    didYouMean(expr.name, cursor.namesDeclared('const')) ??
    `only a whole number or a constant can stand here. Declare \`const ${expr.name} = …\`.`;
  return refuse('PL1001', expr, `there is no constant \`${expr.name}\``, hint, expr.name);
}

function truthOf(cursor: Cursor, expr: Expr, locals: Locals): boolean {
  const value = evaluate(cursor, expr, locals);
  return typeof value === 'boolean' ? value : illTyped(expr, '`bool`');
}

function compositeOf(cursor: Cursor, expr: Expr, locals: Locals): Composite {
  const value = evaluate(cursor, expr, locals);
  return typeof value === 'object' ? value : illTyped(expr, 'a record, a map or a constructor');
}

export function evaluate(cursor: Cursor, expr: Expr, locals: Locals = new Map()): Constant {
  spend(cursor, expr, 1 + locals.size);
  return cursor.nested(() => evaluateNode(cursor, expr, locals));
}

function evaluateNode(cursor: Cursor, expr: Expr, locals: Locals): Constant {
  const value = (part: Expr): Constant => evaluate(cursor, part, locals);
  const partsOf = (entries: readonly Entry[]): [string, Constant][] =>
    entries.map((entry) => [entry.key.text, value(entry.value)]);
  const partAt = (target: Expr, key: string): Constant =>
    compositeOf(cursor, target, locals).parts.get(key) ?? illTyped(expr, 'a field or key of a constant');
  switch (expr.kind) {
    case 'int':
    case 'string':
      return typeof expr.value === 'number' ? expr.value : composite('string', expr.value);
    case 'decimal':
      return composite('decimal', expr.text);
    case 'name':
      return locals.get(expr.name) ?? named(cursor, { text: expr.name, span: expr.span });
    case 'member': {
      const { target, member } = expr;
      const owner = value(target);
      const isTypeName = typeof owner === 'object' && owner.kind === 'constructor';
      return isTypeName ? composite('constructor', member.text) : partAt(target, member.text);
    }
    case 'index':
      return partAt(expr.target, keyOf(value(expr.index)));
    case 'call':
      return called(cursor, expr.call, locals);
    case 'unary':
      return expr.operator === '!'
        ? !truthOf(cursor, expr.operand, locals)
        : 0 - integerOf(cursor, expr.operand, locals);
    case 'binary':
      return binary(cursor, expr, locals);
    case 'conditional':
      return value(truthOf(cursor, expr.condition, locals) ? expr.consequent : expr.alternate);
    case 'in': {
      const target = value(expr.target);
      return expr.options.some((option) => isSame(cursor, expr, target, value(option)));
    }
    case 'is': {
      const { text } = compositeOf(cursor, expr.target, locals);
      return expr.constructors.some((path) => path[path.length - 1].text === text);
    }
    case 'quantified':
    case 'comprehension':
      return quantified(cursor, expr, locals);
    case 'construct':
      return composite('constructor', expr.path[expr.path.length - 1].text, partsOf(expr.entries));
    case 'braces':
      return composite('compound', '', partsOf(expr.entries));
    case 'update':
      return composite('compound', '', [...compositeOf(cursor, expr.base, locals).parts, ...partsOf(expr.entries)]);
    case 'list':
      return composite(
        'compound',
        '',
        expr.items.map((item, at) => [String(at), value(item)]),
      );
    case 'primed':
    case 'each':
      return illTyped(expr, 'a constant');
  }
}

const keyOf = (key: Constant): string => (typeof key === 'object' ? key.text : String(key));

function named(cursor: Cursor, name: Ident): Constant {
  const decl = declared(cursor, 'const', name);
  if (decl?.kind === 'const') return once(cursor.constants.values, name.text, name, () => evaluate(cursor, decl.value));
  return name.text === 'true' || name.text === 'false' ? name.text === 'true' : composite('constructor', name.text);
}

function isSame(cursor: Cursor, where: Expr, a: Constant, b: Constant | undefined): boolean {
  spend(cursor, where, 1);
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  return a.text === b.text && [...a.parts].every(([key, part]) => isSame(cursor, where, part, b.parts.get(key)));
}

function called(cursor: Cursor, call: Call, locals: Locals): Constant {
  const { callee, args } = call;
  const decl = declared(cursor, 'def', callee);
  if (decl?.kind === 'def') {
    const given = decl.params.map(({ name }, at): [string, Constant] => {
      const arg = args[0]?.name ? args.find((each) => each.name?.text === name.text) : args[at];
      if (!arg || args.length !== decl.params.length) return illTyped(call, 'one argument for each parameter');
      return [name.text, evaluate(cursor, arg.value, locals)];
    });
    // Marked only while its body is worked out: the next call may have other arguments.
    const { values } = cursor.constants;
    const result = once(values, `${callee.text}()`, callee, () => evaluate(cursor, decl.body, new Map(given)));
    values.delete(`${callee.text}()`);
    return result;
  }
  if (callee.text !== 'min' && callee.text !== 'max')
    refuse('PL1001', callee, `the module has no function \`${callee.text}\``, 'declare it with `def`.', callee.text);
  if (args.length !== 2) illTyped(call, 'two integers');
  return Math[callee.text](...args.map((arg) => integerOf(cursor, arg.value, locals)));
}

function exact(where: Expr, value: number): number {
  if (Number.isSafeInteger(value)) return value;
  return refuse('PL1201', where, 'this result is too large to be exact', 'stay within ±(2^53 − 1).');
}

function binary(cursor: Cursor, expr: Of<'binary'>, locals: Locals): Constant {
  const { operator, left, right } = expr;
  if (operator === '&&') return truthOf(cursor, left, locals) && truthOf(cursor, right, locals);
  if (operator === '||') return truthOf(cursor, left, locals) || truthOf(cursor, right, locals);
  if (operator === 'implies') return !truthOf(cursor, left, locals) || truthOf(cursor, right, locals);
  if (operator === '==' || operator === '!=')
    return (
      isSame(cursor, expr, evaluate(cursor, left, locals), evaluate(cursor, right, locals)) === (operator === '==')
    );
  if (operator === 'has') return illTyped(expr, 'a constant');
  const a = integerOf(cursor, left, locals);
  const b = integerOf(cursor, right, locals);
  if (operator === '<' || operator === '>=') return a < b === (operator === '<');
  if (operator === '>' || operator === '<=') return a > b === (operator === '>');
  if (b === 0 && (operator === '/' || operator === '%'))
    refuse('PL1204', expr, 'this divides by 0', 'change the divisor.');
  return exact(expr, calculate(operator, a, b));
}

function valuesOver(cursor: Cursor, over: Over): Constant[] {
  if (over.kind === 'range') {
    const length = Math.max(0, over.max - over.min + 1);
    spend(cursor, over, length);
    return Array.from({ length }, (_, at) => over.min + at);
  }
  const decl = declared(cursor, 'enum', over.path[0]) ?? declared(cursor, 'type', over.path[0]);
  if (decl?.kind !== 'union') return illTyped(over, 'a range, or an enum of this module');
  return decl.constructors.map(({ name }) => composite('constructor', name.text));
}

function quantified(cursor: Cursor, expr: Of<'quantified' | 'comprehension'>, locals: Locals): Constant {
  const values = valuesOver(cursor, expr.over);
  const given = (value: Constant): Locals => new Map(locals).set(expr.binder.text, value);
  const holds = (value: Constant): boolean => truthOf(cursor, expr.body, given(value));
  if (expr.kind === 'comprehension') {
    const parts = values.map((value): [string, Constant] => [keyOf(value), evaluate(cursor, expr.body, given(value))]);
    return composite('compound', '', parts);
  }
  if (expr.quantifier === 'forall') return values.every(holds);
  if (expr.quantifier === 'exists') return values.some(holds);
  if (expr.quantifier === 'count') return values.filter(holds).length;
  return values.reduce<number>((sum, value) => exact(expr, sum + integerOf(cursor, expr.body, given(value))), 0);
}
