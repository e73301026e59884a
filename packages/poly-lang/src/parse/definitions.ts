import type { Decl, Def } from '@poly-lang/core';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { typed, typeSyntax } from './typed.ts';

export function constant(cursor: Cursor): Decl {
  const first = cursor.next();
  const name = cursor.ident();
  if (!cursor.take('=')) cursor.fail('`=`', 'a constant has no type of its own: write `const N = 8`.');
  const written = expression(cursor);
  return { kind: 'const', name, value: cursor.constants.set.get(name.text) ?? written, span: cursor.from(first) };
}

export function def(cursor: Cursor): Def {
  const first = cursor.next();
  const name = cursor.ident();
  const params = cursor.list('()', 0, () => typed(cursor));
  const hint = 'a function is one expression, as in `def full(n: 0..9): bool = n >= 8`.';
  if (!cursor.take(':')) cursor.fail('`:` and the type of the result', hint);
  const result = typeSyntax(cursor);
  if (!cursor.take('=')) cursor.fail('`=`', hint);
  return { kind: 'def', name, params, result, body: expression(cursor), span: cursor.from(first) };
}
