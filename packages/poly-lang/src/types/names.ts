// What a name means where it stands.
import {
  type Expr,
  type Ident,
  isEnum,
  type Over,
  type Path,
  type RangeSyntax,
  showPath,
  unionValue,
} from '@poly-lang/core';
import { constantNamed, functionNamed, namesDefined, typeConstant } from './definitions.ts';
import { FAILED, homeOf, nameIn, positionOf, report, reportUnknownOrUnbuilt, type Scope, type Unit } from './scope.ts';
import type { TypedExpr } from './tree.ts';
import { BOOL, integer, isUnknown, refTo, showType, staticType, type Type, type UnionType } from './type.ts';

/** What `self` is in a constant, and in a check. */
export const SELF = 'self';

export function joinPath(path: Path): Ident {
  return {
    text: showPath(path),
    span: { start: path[0].span.start, end: path[path.length - 1].span.end },
  };
}

export const nameOf = (expr: Extract<Expr, { kind: 'name' }>): Ident => ({ text: expr.name, span: expr.span });

export function rangeType(unit: Unit, range: RangeSyntax): Type {
  if (range.min <= range.max) return integer(range);
  return report(
    unit,
    'PL1201',
    range,
    `the range \`${range.min}..${range.max}\` is empty`,
    'write the lower end first.',
  ).type;
}

/** The type of the binder in `i in Over`. */
export function overType(unit: Unit, over: Over): Type {
  if (over.kind === 'range') return rangeType(unit, over);
  const type = unit.typeNamed(joinPath(over.path));
  if (isUnknown(type) || (type.kind === 'union' && isEnum(type))) return type;
  return report(unit, 'PL1201', over, `\`${showType(type)}\` is not an enum`, 'quantify over an enum or a range.').type;
}

export function isAction(scope: Scope, expr: Expr): boolean {
  if (expr.kind !== 'name' || expr.name !== 'action' || !['guard', 'step', 'reject'].includes(scope.setting))
    return false;
  return !findBinding(scope, 'action');
}

function findBinding(scope: Scope, name: string): Scope['bindings'] {
  let binding = scope.bindings;
  while (binding && binding.name.text !== name) binding = binding.outer;
  return binding;
}

function paramsOf(scope: Scope): readonly { name: string; shape: Type }[] {
  return scope.machine && scope.action !== null ? scope.machine.actions[scope.action].params : [];
}

function fieldsOf(scope: Scope): readonly { name: string; shape: Type }[] {
  return scope.machine && scope.setting !== 'constant' ? scope.machine.fields : [];
}

export function isVariable(scope: Scope, name: string): boolean {
  const named = (member: { name: string }): boolean => member.name === name;
  return findBinding(scope, name) !== null || paramsOf(scope).some(named) || fieldsOf(scope).some(named);
}

export function readField(scope: Scope, name: Ident, post: boolean): TypedExpr {
  const fields = fieldsOf(scope);
  const field = positionOf(scope.unit, name, 'field', fields);
  if (field < 0) return FAILED;
  if (scope.setting === 'terminal' && field > 0) {
    const message = `\`terminal\` may read only the first field, \`${fields[0].name}\``;
    report(
      scope.unit,
      'PL1401',
      name,
      message,
      `make \`${name.text}\` the first field, or record the end in \`${fields[0].name}\`.`,
    );
  }
  return { kind: 'field', type: staticType(fields[field].shape), field, post };
}

function readVariable(scope: Scope, name: Ident): TypedExpr {
  const binding = findBinding(scope, name.text);
  if (binding) {
    binding.used = true;
    return binding.value;
  }
  const params = paramsOf(scope);
  const param = params.findIndex((each) => each.name === name.text);
  if (param < 0 || scope.action === null) return readField(scope, name, false);
  return { kind: 'param', type: staticType(params[param].shape), action: scope.action, param };
}

export function hasConstructor(type: Type | undefined, name: string): type is UnionType {
  return type?.kind === 'union' && type.constructors.some((each) => each.name === name);
}

/** The unions of the scope's own module that have this constructor. */
export const ownersOf = ({ unit, home }: Scope, name: string): readonly string[] =>
  unit.owners.get(nameIn(home, name)) ?? [];

export const KEYWORD_CONSTANTS: readonly string[] = ['true', 'false', 'none', 'self'];

function keywordConstant(scope: Scope, name: Ident, expected: Type | undefined): TypedExpr {
  if (name.text === 'true' || name.text === 'false')
    return { kind: 'constant', type: BOOL, value: name.text === 'true' };
  if (name.text === 'self' && scope.machine) return { kind: 'constant', type: refTo(scope.machine.name), value: SELF };
  if (name.text === 'self')
    return report(scope.unit, 'PL1001', name, '`self` means something only inside a machine', 'write `none`.');
  if (expected?.kind === 'identity') return { kind: 'constant', type: expected, value: null };
  if (expected && isUnknown(expected)) return FAILED;
  const message = expected
    ? `\`${showType(expected)}\` has no \`none\``
    : 'nothing here says which type this `none` has';
  return report(
    scope.unit,
    'PL1201',
    name,
    message,
    '`none` is a value of `Principal`, `Content`, `Ref` and opaque types.',
  );
}

export function typeName(scope: Scope, name: Ident, expected: Type | undefined): TypedExpr {
  if (isVariable(scope, name.text)) return readVariable(scope, name);
  const constant = constantNamed(scope, name.text);
  if (constant) return typeConstant(scope, constant, name, expected);
  if (!hasConstructor(expected, name.text) && KEYWORD_CONSTANTS.includes(name.text))
    return keywordConstant(scope, name, expected);
  return bareConstructor(scope, [name], expected);
}

export function bareConstructor(scope: Scope, path: Path, expected: Type | undefined): TypedExpr {
  const found = findConstructor(scope, path, expected);
  if (!found) return FAILED;
  const { name, fields } = found.type.constructors[found.tag];
  if (fields.length === 0) return { kind: 'constant', type: found.type, value: unionValue(found.type, found.tag, []) };
  const hint = `write \`${name} { ${fields.map((field) => `${field.name}: …`).join(', ')} }\`, or test it with \`is ${name}\`.`;
  return report(scope.unit, 'PL1502', joinPath(path), `\`${name}\` needs its payload`, hint);
}

export interface Constructor {
  readonly type: UnionType;
  readonly tag: number;
}

/** Null once it has been reported. */
export function findConstructor(scope: Scope, path: Path, expected: Type | undefined): Constructor | null {
  const { unit } = scope;
  const name = path[path.length - 1];
  const type = path.length > 1 ? unit.typeNamed(joinPath(path.slice(0, -1))) : ownerOf(scope, name, expected);
  if (isUnknown(type)) return null;
  const tag = positionOf(
    unit,
    name,
    `constructor of \`${showType(type)}\` called`,
    type.kind === 'union' ? type.constructors : [],
  );
  return type.kind === 'union' && tag >= 0 ? { type, tag } : null;
}

function ownerOf(scope: Scope, name: Ident, expected: Type | undefined): Type {
  if (hasConstructor(expected, name.text)) return expected;
  const { unit } = scope;
  const owners = ownersOf(scope, name.text);
  // In `action == Go`, where `action` cannot be read, that is the one mistake.
  if (expected && isUnknown(expected) && scope.machine?.actions.some((action) => action.name === name.text))
    return expected;
  if (owners.length === 0 && expected && isUnknown(expected) && foreignOwner(scope, name.text)) return expected;
  if (owners.length === 0) return reportUnknownName(scope, name, expected).type;
  if (owners.length === 1 || (expected && !isUnknown(expected)))
    return unit.typeNamed({ text: owners[0], span: name.span });
  if (expected) return expected;
  const message = `\`${name.text}\` is a constructor of ${owners.map((owner) => `\`${owner}\``).join(' and ')}`;
  return report(unit, 'PL1005', name, message, `say which, as in \`${owners[0]}.${name.text}\`.`).type;
}

function foreignOwner({ unit }: Scope, name: string): string | undefined {
  return [...unit.owners].find(([key]) => key.endsWith(`.${name}`))?.[1][0];
}

function reportUnknownName(scope: Scope, name: Ident, expected: Type | undefined): TypedExpr {
  const constructors = [
    ...[...scope.unit.owners.keys()].filter((key) => homeOf(key) === scope.home),
    ...(expected?.kind === 'union' ? expected.constructors.map((each) => each.name) : []),
  ];
  const known = [...paramsOf(scope), ...fieldsOf(scope)].map((member) => member.name);
  for (let binding = scope.bindings; binding; binding = binding.outer) known.push(binding.name.text);
  return reportUnknownOrUnbuilt(
    scope.unit,
    name,
    'name',
    [...known, ...namesDefined(scope, 'const'), ...constructors, 'true', 'false', 'none'],
    outOfReach(scope, name.text),
  );
}

/** Why a name that exists elsewhere cannot be read here. */
function outOfReach(scope: Scope, name: string): string | undefined {
  const { machine, setting } = scope;
  if (functionNamed(scope, name)) return `\`${name}\` is a function: call it, as in \`${name}(…)\`.`;
  const foreign = foreignOwner(scope, name);
  if (foreign)
    return `it is a constructor of \`${foreign}\`, which is in another module: write \`${foreign}.${name}\`.`;
  if (scope.unit.typeDecls.get(name)?.kind === 'record') return 'a record is written without its type: `{ f: … }`.';
  if (name === 'post') return '`post.f` is for step properties.';
  if (name === 'action') return '`action` is for guards, and for step and reject properties.';
  if (machine?.fields.some((field) => field.name === name))
    return 'a constant is needed here, so no field can be read.';
  const owner = machine?.actions.find(({ params }) => params.some((param) => param.name === name));
  if (!owner || setting === 'constant') return undefined;
  if (!['guard', 'step', 'reject'].includes(setting))
    return `it is a parameter of \`${owner.name}\`, and lasts for that step. Keep it in a field.`;
  return `to read this parameter, put \`action == ${owner.name} &&\` or \`action == ${owner.name} implies\` to its left.`;
}
