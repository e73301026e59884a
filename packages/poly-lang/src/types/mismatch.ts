import type { Code, Span } from '@poly-lang/core';
import { FAILED, report, type Unit } from './scope.ts';
import type { TypedExpr } from './tree.ts';
import { isUnknown, showType, type Type } from './type.ts';

/** The types with restricted uses each have their own code. */
export function misuseCode(type: Type): Code {
  if (type.kind === 'conf') return 'PL1205';
  if (type.kind !== 'identity' || type.type.startsWith('Ref<')) return 'PL1201';
  return type.type === 'Content' ? 'PL1209' : 'PL1206';
}

export const CONF_RULE = 'a `Conf` can only be compared with a constant from 0 to 1, in thousandths.';

const describe = (type: Type): string =>
  type.kind === 'int' && !type.quantity ? 'an integer' : `\`${showType(type)}\``;

/** An operation that this type does not have. `wanted` is what would do, such as "an integer". */
export function reportMisuse(unit: Unit, where: { span: Span }, found: Type, wanted: string): TypedExpr {
  if (isUnknown(found)) return FAILED;
  const stored = `${describe(found)} can only be stored, passed and compared with \`==\` and \`!=\`.`;
  const hint = found.kind === 'conf' ? CONF_RULE : found.kind === 'identity' ? stored : undefined;
  return report(unit, misuseCode(found), { span: where.span }, `expected ${wanted}, found ${describe(found)}`, hint);
}

/** A value of one type where another belongs. */
export function reportMismatch(unit: Unit, where: { span: Span }, found: Type, expected: Type): TypedExpr {
  const message = `expected ${describe(expected)}, found ${describe(found)}`;
  const { span } = where;
  if (found.kind === 'conf' || expected.kind === 'conf') return report(unit, 'PL1205', { span }, message, CONF_RULE);
  return report(unit, 'PL1201', { span }, message, 'change the value, or the type that it goes into.');
}
