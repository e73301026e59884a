import type { Field, HandlerItem, Item, MachineDecl } from '@poly-lang/core';
import type { Cursor } from './cursor.ts';
import { def } from './definitions.ts';
import { effect } from './effects.ts';
import { expression, wholeNumber } from './expressions.ts';
import { PROPERTY_KEYWORDS, property } from './properties.ts';
import { block } from './statements.ts';
import { looseFields, typed } from './typed.ts';

const KEYWORDS = ['terminal', 'action', 'on', 'guard', 'effect', 'decision', 'def', ...PROPERTY_KEYWORDS];

export function machine(cursor: Cursor): MachineDecl {
  const first = cursor.peek();
  const service = cursor.take('service');
  cursor.expect('machine');
  const name = cursor.ident();
  const span = cursor.from(first);
  cursor.expect('{');
  const version = cursor.take('version') ? wholeNumber(cursor).value : null;
  if (cursor.at('def')) cursor.fail('`state`', 'the state comes first. Move this function below it.');
  cursor.expect('state');
  const fields = looseFields(cursor, () => field(cursor));
  const starts = (): boolean => cursor.resumesAt(KEYWORDS);
  const items = cursor.sequence(starts, () => item(cursor));
  cursor.expect('}');
  return { kind: 'machine', name, service, version, fields, items, span };
}

function field(cursor: Cursor): Field {
  const declared = typed(cursor);
  if (!cursor.take('=')) cursor.fail('`=` and the initial value');
  const initial = expression(cursor);
  if (!cursor.takeKeyword('internal')) cursor.takeKeyword('derived');
  return { ...declared, initial };
}

function item(cursor: Cursor): Item {
  const first = cursor.peek();
  if (cursor.take('terminal')) return { kind: 'terminal', condition: expression(cursor), span: cursor.from(first) };
  if (cursor.take('action')) {
    const name = cursor.ident();
    return { kind: 'action', name, params: cursor.list('()', 0, () => typed(cursor)), span: cursor.from(first) };
  }
  if (cursor.take('guard')) {
    cursor.expect('all', 'when');
    const condition = expression(cursor);
    cursor.expect('reject');
    return { kind: 'guard', condition, reason: cursor.string(), span: cursor.from(first) };
  }
  if (cursor.at('def')) return def(cursor);
  if (cursor.at('on')) return handler(cursor);
  if (cursor.at('effect') || cursor.at('decision')) return effect(cursor);
  if (PROPERTY_KEYWORDS.some((word) => cursor.at(word))) return property(cursor);
  return cursor.failToStart('an action, a handler, an effect or a property', KEYWORDS);
}

function handler(cursor: Cursor): HandlerItem {
  const first = cursor.next();
  const action = cursor.ident('an action');
  const params = cursor.at('(')
    ? cursor.list('()', 0, () => cursor.ident(), 'a handler lists only the names; their types are in the `action`.')
    : null;
  const name = cursor.take('by') ? cursor.ident() : null;
  if (name) cursor.expect(':');
  const by = name && { name, claims: cursor.ident('the name of a `claims` declaration') };
  return { kind: 'handler', action, params, by, span: cursor.from(first), body: block(cursor) };
}
