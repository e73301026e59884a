import { type Entry, type Expr, type Ident, misfit, type Pattern } from '@poly-lang/core';
import { constantNamed } from './definitions.ts';
import { constantOf } from './expressions.ts';
import { reportMismatch } from './mismatch.ts';
import { findConstructor, hasConstructor, joinPath, nameOf, ownersOf } from './names.ts';
import { type Binding, bind, distinct, positionOf, report, type Scope } from './scope.ts';
import type { TypedPattern } from './tree.ts';
import { isUnknown, sameType, showType, type Type, UNKNOWN } from './type.ts';

export interface TypedArmHead {
  readonly pattern: TypedPattern;
  /** With the binders added. */
  readonly scope: Scope;
  readonly bindings: readonly Binding[];
}

const ANY: TypedPattern = { kind: 'any', binder: null };

/** A name is a constant if there is one of that name, and otherwise a binder. */
function isConstant(scope: Scope, name: string, type: Type): boolean {
  if (name === 'true' || name === 'false' || constantNamed(scope, name)) return true;
  if (name === 'none' || name === 'self') return type.kind === 'identity' || hasConstructor(type, name);
  return hasConstructor(type, name) || ownersOf(scope, name).length > 0;
}

export function typePattern(outer: Scope, syntax: Pattern, subject: Type): TypedArmHead {
  const { unit } = outer;
  const bindings: Binding[] = [];
  let scope = outer;

  function binder(name: Ident, type: Type): TypedPattern {
    const bound = bind(scope, name, type);
    scope = bound.scope;
    bindings.push(bound.binding);
    return { kind: 'any', binder: bound.local };
  }

  function leaf(expr: Expr, type: Type): TypedPattern {
    if (expr.kind === 'name' && expr.name === '_') return ANY;
    if (expr.kind === 'name' && !isConstant(outer, expr.name, type)) return binder(nameOf(expr), type);
    if (expr.kind === 'name' && hasConstructor(type, expr.name)) {
      if (constantNamed(outer, expr.name)) {
        const message = `\`${expr.name}\` is both a constant and a constructor of \`${type.name}\``;
        report(unit, 'PL1005', nameOf(expr), message, `write \`${type.name}.${expr.name}\`, or rename the constant.`);
      }
      const tag = type.constructors.findIndex(({ name }) => name === expr.name);
      return { kind: 'constructor', tag, fields: type.constructors[tag].fields.map(() => ANY) };
    }
    const value = constantOf(outer, expr, type);
    if (value === undefined) return ANY;
    if (misfit({ name: '', shape: type, value }, 'type')) {
      report(
        unit,
        'PL1503',
        { span: expr.span },
        `no \`${showType(type)}\` has this value, so the arm is never taken`,
        'remove the arm.',
      );
    }
    return { kind: 'constant', value };
  }

  function whole({ path, entries }: Pattern): TypedPattern {
    const [{ text: name, span }] = path;
    if (path.length === 1 && entries.length === 0) return leaf({ kind: 'name', name, span }, subject);
    const found = findConstructor(outer, path, subject);
    if (found && !sameType(found.type, subject)) reportMismatch(unit, joinPath(path), found.type, subject);
    if (!found || subject.kind !== 'union' || !sameType(found.type, subject) || isUnknown(subject)) {
      for (const { value } of entries) leaf(value, UNKNOWN);
      return ANY;
    }
    const declared = subject.constructors[found.tag];
    const fields: TypedPattern[] = declared.fields.map(() => ANY);
    for (const { key, value } of distinct(unit, entries, 'the field', (entry: Entry) => entry.key)) {
      const at = positionOf(unit, key, `field of \`${declared.name}\` called`, declared.fields);
      const typed = leaf(value, declared.fields[at]?.shape ?? UNKNOWN);
      if (at >= 0) fields[at] = typed;
    }
    return { kind: 'constructor', tag: found.tag, fields };
  }

  const pattern = whole(syntax);
  distinct(unit, bindings, 'the binder', ({ name }) => name);
  return { pattern, scope, bindings };
}
