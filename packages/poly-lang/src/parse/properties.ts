import type { Expr, FairAction, Ident, InstancePath, Property } from '@poly-lang/core';
import { integerOf } from './constants.ts';
import type { Cursor } from './cursor.ts';
import { binding, entries, expression, wholeNumber } from './expressions.ts';

export const PROPERTY_KEYWORDS = ['invariant', 'reachable', 'step', 'reject', 'path', 'never', 'liveness'] as const;

export function property(cursor: Cursor): Property {
  const first = cursor.peek();
  const word = cursor.oneOf(PROPERTY_KEYWORDS);
  if (word === 'step' || word === 'reject' || word === 'path') cursor.expect('property');
  const name = cursor.dashedName();
  cursor.expect(':');
  switch (word) {
    case 'invariant':
    case 'reachable':
      return { kind: word, name, condition: expression(cursor), span: cursor.from(first) };
    case 'step':
    case 'reject':
      return { kind: `${word}Property`, name, condition: expression(cursor), span: cursor.from(first) };
    case 'path': {
      const condition = withLimits(cursor, expression(cursor));
      const per = cursor.take('per') ? cursor.ident('a parameter of the effect') : null;
      return { kind: 'pathProperty', name, condition, per, span: cursor.from(first) };
    }
    case 'never': {
      cursor.expect('emit');
      const effect = cursor.ident('an effect');
      const values = cursor.at('(') ? entries(cursor, '()') : [];
      const during = cursor.take('while') ? expression(cursor) : null;
      return { kind: 'never', name, effect, values, while: during, span: cursor.from(first) };
    }
    case 'liveness':
      return { ...liveness(cursor, name), span: cursor.from(first) };
  }
}

/** The `n` of each `count("kind") <= n` is an `Int`. */
function withLimits(cursor: Cursor, rule: Expr): Expr {
  if (rule.kind !== 'binary') return rule;
  const { operator, left, right } = rule;
  if (operator === '&&')
    return cursor.nested(() => ({ ...rule, left: withLimits(cursor, left), right: withLimits(cursor, right) }));
  const value = operator === '<' || operator === '<=' ? cursor.attempt(() => integerOf(cursor, right)) : undefined;
  return value === undefined ? rule : { ...rule, right: { kind: 'int', value, span: right.span } };
}

function liveness(cursor: Cursor, name: Ident): Omit<Extract<Property, { kind: 'liveness' }>, 'span'> {
  const forall = cursor.at('in', 2) && cursor.take('forall') ? binding(cursor) : null;
  // A field may be called `eventually`, and only what follows the whole expression tells the two apart.
  const leadsTo = (): boolean => expression(cursor) && cursor.take('leads') && cursor.take('to');
  const isEventually = cursor.at('eventually') && !cursor.foresees(leadsTo) && cursor.take('eventually');
  const from = isEventually ? null : expression(cursor);
  if (from && !cursor.at('leads')) cursor.fail('`leads to`', 'write `eventually P` or `P leads to Q`.');
  if (from) cursor.expect('leads', 'to');
  const goal = expression(cursor);
  if (!cursor.take('under')) return { kind: 'liveness', name, forall, from, goal, fair: [] };
  cursor.expect('fair');
  const fair = cursor.list('{}', 0, () => {
    const group = [fairAction(cursor)];
    while (cursor.take('|')) group.push(fairAction(cursor));
    return group;
  });
  return { kind: 'liveness', name, forall, from, goal, fair };
}

export function instancePath(cursor: Cursor): InstancePath {
  const name = cursor.ident('an instance');
  if (!cursor.take('[')) return { name, index: null };
  const index = cursor.take('*') ? '*' : wholeNumber(cursor);
  cursor.expect(']');
  return { name, index };
}

function fairAction(cursor: Cursor): FairAction {
  const instance = cursor.at('.', 1) || cursor.at('[', 1) ? instancePath(cursor) : null;
  if (instance) cursor.expect('.');
  const action = cursor.ident('an action');
  const perData = cursor.take('(');
  if (perData) cursor.expect('*', ')');
  return { instance, action, perData };
}
