import { type Arm, type Block, type Call, DURATION_UNITS_MS, type Stmt, type TimerKey } from '@poly-lang/core';
import type { Cursor } from './cursor.ts';
import { call, entries, expression, postfix, wholeNumber } from './expressions.ts';
import { Refusal } from './refusal.ts';

const KEYWORDS = ['require', 'reject', 'let', 'if', 'match', 'for', 'emit', 'decide', 'send', 'after', 'cancel'];

export function block(cursor: Cursor): Block {
  const starts = (): boolean => cursor.at("'", 1) || cursor.resumesAt(KEYWORDS);
  return cursor.braced(starts, () => statement(cursor));
}

function statement(cursor: Cursor): Stmt {
  return cursor.nested(() => (cursor.peek().kind === 'word' && cursor.at("'", 1) ? write(cursor) : keyworded(cursor)));
}

function keyworded(cursor: Cursor): Stmt {
  const first = cursor.peek();
  if (cursor.take('require')) {
    const condition = expression(cursor);
    if (!cursor.at('else')) cursor.fail('`else reject`', 'write `require CONDITION else reject "reason"`.');
    cursor.expect('else', 'reject');
    return { kind: 'require', condition, reason: cursor.string(), span: cursor.from(first) };
  }
  if (cursor.take('reject')) return { kind: 'reject', reason: cursor.string(), span: cursor.from(first) };
  if (cursor.take('let')) {
    const name = cursor.ident();
    cursor.expect('=');
    return { kind: 'let', name, value: expression(cursor), span: cursor.from(first) };
  }
  if (cursor.take('if')) {
    const condition = expression(cursor, 'head');
    const span = cursor.from(first);
    const consequent = block(cursor);
    const alternate = !cursor.takeKeyword('else') ? [] : cursor.at('if') ? [statement(cursor)] : block(cursor);
    return { kind: 'if', condition, consequent, alternate, span };
  }
  if (cursor.take('match')) {
    const subject = expression(cursor, 'head');
    const span = cursor.from(first);
    const starts = (): boolean => cursor.at('=>', 1) || cursor.at('{', 1);
    return { kind: 'match', subject, arms: cursor.braced(starts, () => arm(cursor)), span };
  }
  if (cursor.take('for')) {
    const binder = cursor.ident();
    cursor.expect('in');
    const from = wholeNumber(cursor).value;
    cursor.expect('..');
    const to = expression(cursor, 'head');
    return { kind: 'for', binder, from, to, span: cursor.from(first), body: block(cursor) };
  }
  return intent(cursor) ?? notAStatement(cursor);
}

function intent(cursor: Cursor): Stmt | null {
  const first = cursor.peek();
  if (cursor.take('emit')) return { kind: 'emit', call: invocation(cursor), span: cursor.from(first) };
  if (cursor.take('decide')) return { kind: 'decide', call: invocation(cursor), span: cursor.from(first) };
  if (cursor.take('cancel')) return { kind: 'cancel', key: timerKey(cursor), span: cursor.from(first) };
  if (cursor.take('send')) {
    const target = postfix(cursor);
    if (!cursor.take('<') || !cursor.take('-')) cursor.fail('`<-`');
    return { kind: 'send', target, call: invocation(cursor), span: cursor.from(first) };
  }
  if (!cursor.take('after')) return null;
  const wait = delay(cursor);
  cursor.expect('->');
  const action = invocation(cursor);
  cursor.expect('as');
  return { kind: 'after', ...wait, call: action, key: timerKey(cursor), span: cursor.from(first) };
}

function delay(cursor: Cursor): Pick<Extract<Stmt, { kind: 'after' }>, 'delayMs' | 'times'> {
  if (!cursor.take('(')) {
    const hint = 'join a whole number to `ms`, `s`, `m`, `h` or `d`, as in `30s`, or work it out, as in `(n * 2) s`.';
    return { delayMs: cursor.durationMs(hint), times: null };
  }
  const times = expression(cursor);
  cursor.expect(')');
  const unitMs = cursor.peek().kind === 'word' ? DURATION_UNITS_MS.get(cursor.peek().text) : undefined;
  if (!unitMs) return cursor.fail('a unit', 'write `ms`, `s`, `m`, `h` or `d`.');
  cursor.next();
  return { delayMs: unitMs, times };
}

function notAStatement(cursor: Cursor): never {
  const { kind } = cursor.peek();
  // What is wrong with `x’ = 1` is the quote.
  if (kind === 'word' && cursor.peek(1).kind === 'invalid' && !cursor.isUnbuilt(cursor.peek())) cursor.next();
  return cursor.failToStart('a statement', KEYWORDS);
}

function write(cursor: Cursor): Stmt {
  const field = cursor.ident();
  cursor.expect("'", '=');
  if (cursor.peek().kind !== 'word' || !cursor.at('with', 1) || !cursor.at('[', 2)) {
    return { kind: 'write', field, value: expression(cursor), span: cursor.from(field) };
  }
  const base = cursor.ident();
  cursor.expect('with', '[');
  const key = expression(cursor);
  cursor.expect(']', '=');
  return { kind: 'writeEntry', field, base, key, value: expression(cursor), span: cursor.from(field) };
}

function arm(cursor: Cursor): Arm {
  if (cursor.atInteger() || cursor.peek().kind === 'string')
    cursor.fail('a constructor or `_`', '`match` is for enums and unions. Test a number or a string with `if`.');
  const path = cursor.path('a constructor or `_`');
  const pattern = { path, entries: cursor.at('{') ? entries(cursor, '{}') : [], span: cursor.from(path[0]) };
  cursor.expect('=>');
  const body = cursor.at('{') ? block(cursor) : [statement(cursor)];
  cursor.take(',');
  return { pattern, body };
}

function timerKey(cursor: Cursor): TimerKey {
  const name = cursor.ident('a name for the timer');
  if (!cursor.take('[')) return { name, index: null };
  const index = expression(cursor);
  cursor.expect(']');
  return { name, index };
}

/** A call of an action or an effect. */
export function invocation(cursor: Cursor): Call {
  const parsed = call(cursor);
  if (new Set(parsed.args.map(({ name }) => name === null)).size < 2) return parsed;
  const message = 'this call names some of its arguments and not others';
  throw new Refusal({ code: 'PL0001', span: parsed.span, message, hint: 'name them all, or none.' });
}
