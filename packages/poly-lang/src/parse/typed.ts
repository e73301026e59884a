import type { CheckClause, Typed, TypeSyntax } from '@poly-lang/core';
import type { Cursor } from './cursor.ts';
import { atRange, expression, range } from './expressions.ts';

export function typeSyntax(cursor: Cursor): TypeSyntax {
  const first = cursor.peek();
  if (atRange(cursor)) return range(cursor);
  if (cursor.at('<', 1) && cursor.take('map')) {
    return cursor.nested(() => {
      cursor.next();
      const key = typeSyntax(cursor);
      cursor.expect(',');
      const entry = typeSyntax(cursor);
      cursor.take(',');
      cursor.expectClosingAngle();
      return { kind: 'map', key, entry, span: cursor.from(first) };
    });
  }
  if (cursor.at('<', 1) && cursor.take('Ref')) {
    cursor.next();
    const machine = cursor.path('a machine');
    cursor.expectClosingAngle();
    return { kind: 'ref', machine, span: cursor.from(first) };
  }
  const path = cursor.path('a type');
  cursor.noteMention();
  return { kind: 'named', path, span: cursor.from(first) };
}

function checkClause(cursor: Cursor): CheckClause {
  const first = cursor.peek();
  const domain: CheckClause['domain'] = cursor.at('{')
    ? { kind: 'values', values: cursor.list('{}', 1, () => expression(cursor)), span: cursor.from(first) }
    : range(cursor);
  return { domain, disclosed: !cursor.takeKeyword('strict') && cursor.takeKeyword('disclosed') };
}

export function typed(cursor: Cursor): Typed {
  const name = cursor.ident();
  cursor.expect(':');
  const type = typeSyntax(cursor);
  return { name, type, check: cursor.takeKeyword('check') ? checkClause(cursor) : null };
}

/** `{ a: T b: T, }`, where commas are optional. */
export function looseFields<Field>(cursor: Cursor, parse: () => Field): Field[] {
  return cursor.braced(
    () => cursor.at(':', 1),
    () => {
      const field = parse();
      cursor.take(',');
      return field;
    },
  );
}
