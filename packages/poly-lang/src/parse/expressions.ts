import type {
  Argument,
  BinaryOperator,
  Call,
  Entry,
  Expr,
  Integer,
  Over,
  Path,
  Quantifier,
  RangeSyntax,
} from '@poly-lang/core';
import { integerOf } from './constants.ts';
import type { Cursor } from './cursor.ts';

const [IMPLIES, OR, AND, EQUALITY, RELATION, SUM, PRODUCT] = [1, 2, 3, 4, 5, 6, 7];

const BINDING: ReadonlyMap<string, number> = new Map([
  ['implies', IMPLIES],
  ['||', OR],
  ['&&', AND],
  ...['==', '!='].map((operator) => [operator, EQUALITY] as const),
  ...['<', '<=', '>', '>=', 'in', 'is', 'has'].map((operator) => [operator, RELATION] as const),
  ...['+', '-'].map((operator) => [operator, SUM] as const),
  ...['*', '/', '%'].map((operator) => [operator, PRODUCT] as const),
]);

const QUANTIFIERS: readonly Quantifier[] = ['forall', 'exists', 'count', 'sum'];

/** In the `head` of an `if`, `match` or `for`, a `{` after a name opens the block. */
export type Setting = 'head' | 'free';

export function expression(cursor: Cursor, setting: Setting = 'free'): Expr {
  const first = cursor.peek();
  const condition = binary(cursor, IMPLIES, setting);
  if (!cursor.take('?')) return condition;
  return cursor.nested(() => {
    const consequent = expression(cursor);
    if (!cursor.take(':')) cursor.fail('`:`', 'write `condition ? a : b`.');
    const alternate = expression(cursor, setting);
    return { kind: 'conditional', condition, consequent, alternate, span: cursor.from(first) };
  });
}

function bindingHere(cursor: Cursor): number {
  const { kind, text } = cursor.peek();
  const isOperator = kind === 'mark' || (kind === 'word' && cursor.atKeyword(text));
  return (isOperator && BINDING.get(text)) || 0;
}

function binary(cursor: Cursor, loosest: number, setting: Setting): Expr {
  return cursor.nested(() => {
    const first = cursor.peek();
    let left = unary(cursor, setting);
    for (let binding = bindingHere(cursor); binding >= loosest; binding = bindingHere(cursor)) {
      const operator = cursor.next().text;
      if (operator === 'in') {
        const options = cursor.list('{}', 0, () => expression(cursor));
        left = { kind: 'in', target: left, options, span: cursor.from(first) };
      } else if (operator === 'is') {
        const constructors = [cursor.path('a constructor')];
        while (cursor.take('|')) constructors.push(cursor.path('a constructor'));
        left = { kind: 'is', target: left, constructors, span: cursor.from(first) };
      } else {
        const right = binary(cursor, binding === IMPLIES ? IMPLIES : binding + 1, setting);
        left = { kind: 'binary', operator: operator as BinaryOperator, left, right, span: cursor.from(first) };
      }
      if ((binding === EQUALITY || binding === RELATION) && bindingHere(cursor) >= binding) {
        cursor.fail('the comparison to end', 'comparisons do not chain. Join them with `&&`, or add parentheses.');
      }
    }
    return left;
  });
}

function unary(cursor: Cursor, setting: Setting): Expr {
  const first = cursor.peek();
  if (cursor.at('!') || (cursor.at('-') && !cursor.atInteger())) {
    const operator = cursor.oneOf(['!', '-']);
    const operand = cursor.nested(() => unary(cursor, setting));
    return { kind: 'unary', operator, operand, span: cursor.from(first) };
  }
  const quantifier = QUANTIFIERS.find((word) => cursor.at(word));
  if (quantifier && cursor.peek(1).kind === 'word' && cursor.at('in', 2) && !cursor.at('{', 3) && !cursor.at(':', 3)) {
    cursor.next();
    const { binder, over } = binding(cursor);
    const body = expression(cursor, setting);
    return { kind: 'quantified', quantifier, binder, over, body, span: cursor.from(first) };
  }
  return postfix(cursor, setting);
}

/** `i in Over:` */
export function binding(cursor: Cursor): Pick<Extract<Expr, { kind: 'quantified' }>, 'binder' | 'over'> {
  const binder = cursor.ident();
  cursor.expect('in');
  const first = cursor.peek();
  const over: Over = atRange(cursor)
    ? range(cursor)
    : { kind: 'named', path: cursor.path('a range or an enum'), span: cursor.from(first) };
  cursor.expect(':');
  return { binder, over };
}

/** What may stand where the grammar says `Int`. */
export function constantExpression(cursor: Cursor): Expr {
  const { kind } = cursor.peek();
  if (kind !== 'int' && kind !== 'word' && !cursor.at('-') && !cursor.at('(')) cursor.fail('a whole number');
  return binary(cursor, SUM, 'head');
}

export function wholeNumber(cursor: Cursor): Integer {
  const first = cursor.peek();
  return { value: integerOf(cursor, constantExpression(cursor)), span: cursor.from(first) };
}

/** Tells a range from the name of a type. */
export function atRange(cursor: Cursor): boolean {
  const { kind, text } = cursor.peek();
  if (kind !== 'word') return kind === 'int' || cursor.at('-') || cursor.at('(');
  if (cursor.isUnbuilt(cursor.peek())) return false;
  const followers = ['..', ...'+-*/%(', ...(cursor.declarationOf('const', text) === undefined ? '' : '.[')];
  return followers.some((mark) => cursor.at(mark, 1));
}

export function range(cursor: Cursor): RangeSyntax {
  const min = wholeNumber(cursor);
  cursor.expect('..');
  return { kind: 'range', min: min.value, max: wholeNumber(cursor).value, span: cursor.from(min) };
}

/** The names of `a.b.c`, or null for any other expression. */
export function asPath(expr: Expr): Path | null {
  const path = [];
  let part = expr;
  for (; part.kind === 'member'; part = part.target) path.push(part.member);
  return part.kind === 'name' ? [{ text: part.name, span: part.span }, ...path.reverse()] : null;
}

export function postfix(cursor: Cursor, setting: Setting = 'free'): Expr {
  const first = cursor.peek();
  let target = primary(cursor);
  for (;;) {
    const path = setting === 'free' && cursor.at('{') && !cursor.at('}', 1) ? asPath(target) : null;
    if (path) {
      target = { kind: 'construct', path, entries: entries(cursor, '{}'), span: cursor.from(first) };
    } else if (cursor.take('.')) {
      target = { kind: 'member', target, member: cursor.ident(), span: cursor.from(first) };
      if (cursor.take("'")) target = { kind: 'primed', name: target.member.text, span: cursor.from(first) };
    } else if (cursor.at('[') && cursor.at('*', 1)) {
      cursor.expect('[', '*', ']');
      target = { kind: 'each', target, span: cursor.from(first) };
    } else if (cursor.take('[')) {
      const index = expression(cursor);
      cursor.expect(']');
      target = { kind: 'index', target, index, span: cursor.from(first) };
    } else {
      return target;
    }
  }
}

function primary(cursor: Cursor): Expr {
  const token = cursor.peek();
  if (cursor.atInteger()) return { kind: 'int', ...cursor.integer() };
  if (token.kind === 'decimal') return { kind: 'decimal', text: cursor.next().text, span: token.span };
  if (token.kind === 'string') return { kind: 'string', ...cursor.string() };
  if (token.kind === 'word') return named(cursor);
  if (cursor.at('{') && cursor.at('...', 1)) return update(cursor);
  if (cursor.at('{')) return { kind: 'braces', entries: entries(cursor, '{}'), span: cursor.from(token) };
  if (cursor.at('[')) {
    if (cursor.at('for', 1) && cursor.peek(2).kind === 'word' && cursor.at('in', 3)) return comprehension(cursor);
    return { kind: 'list', items: cursor.list('[]', 0, () => expression(cursor)), span: cursor.from(token) };
  }
  if (!cursor.take('(')) cursor.fail('a value', cursor.at("'") ? 'strings take double quotes.' : undefined);
  const inner = expression(cursor);
  cursor.expect(')');
  return inner;
}

function comprehension(cursor: Cursor): Expr {
  const first = cursor.peek();
  cursor.expect('[', 'for');
  const { binder, over } = binding(cursor);
  const body = expression(cursor);
  cursor.take(',');
  cursor.expect(']');
  return { kind: 'comprehension', binder, over, body, span: cursor.from(first) };
}

function update(cursor: Cursor): Expr {
  const first = cursor.peek();
  cursor.expect('{', '...');
  const base = expression(cursor);
  const replaced: Entry[] = [];
  while (cursor.take(',') && !cursor.at('}')) replaced.push(entry(cursor));
  if (!cursor.take('}')) cursor.fail('`,` or `}`');
  return { kind: 'update', base, entries: replaced, span: cursor.from(first) };
}

function named(cursor: Cursor): Expr {
  const { text, span } = cursor.peek();
  if (cursor.at('(', 1)) {
    if (text === 'decision' && cursor.peek(2).kind === 'string') cursor.refuseUnbuilt('decision("…")');
    if (cursor.isUnbuilt(cursor.peek())) cursor.refuseUnbuilt(text);
    const parsed = call(cursor);
    return { kind: 'call', call: parsed, span: parsed.span };
  }
  cursor.next();
  cursor.noteMention();
  return { kind: cursor.take("'") ? 'primed' : 'name', name: text, span: cursor.from({ span }) };
}

export function entry(cursor: Cursor): Entry {
  if (cursor.at('...')) cursor.fail('a field or a key', '`...r` comes first, and only in a record: `{ ...r, f: e }`.');
  const number = cursor.atInteger() ? cursor.integer() : null;
  const key = number ? { text: String(number.value), span: number.span } : cursor.ident('a field or a key');
  cursor.expect(':');
  return { key, value: expression(cursor) };
}

export function entries(cursor: Cursor, brackets: '{}' | '()'): Entry[] {
  return cursor.list(brackets, 1, () => entry(cursor));
}

export function call(cursor: Cursor): Call {
  const callee = cursor.ident();
  const args = cursor.list('()', 0, (): Argument => {
    const name = cursor.peek().kind === 'word' && cursor.at(':', 1) ? cursor.ident() : null;
    if (name) cursor.next();
    return { name, value: expression(cursor) };
  });
  return { callee, args, span: cursor.from(callee) };
}
