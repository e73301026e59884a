// A machine's names and types, which are all that another machine, or its own handlers, need to know of it.
import type { Field, Ident, Item, MachineDecl, Span, Typed } from '@poly-lang/core';
import { kindOf } from './clauses.ts';
import { members } from './declarations.ts';
import { declareFunctions } from './definitions.ts';
import { hasFiniteDomain } from './domains.ts';
import { CALCULATE_OUTSIDE } from './quantities.ts';
import { charge, distinct, newScope, report, type Scope, type Signature, type Unit, withinLimits } from './scope.ts';
import { type Member, measure, type RecordType } from './type.ts';

type Of<Kind extends Item['kind']> = Extract<Item, { kind: Kind }>;

/** A machine's items by kind, each name once. */
export interface Outline {
  readonly decl: MachineDecl;
  readonly signature: Signature;
  readonly fields: readonly Field[];
  readonly actions: readonly Of<'action'>[];
  readonly effects: readonly Of<'effect'>[];
}

export const itemsOf = <Kind extends Item['kind']>({ items }: MachineDecl, kind: Kind): Of<Kind>[] =>
  items.filter((item): item is Of<Kind> => item.kind === kind);

export const recordOf = (fields: readonly Member[]): RecordType => ({ kind: 'record', name: '', fields, check: null });

export function requireFinite(unit: Unit, declared: readonly Typed[], resolved: readonly Member[]): void {
  for (const { name, shape } of resolved) {
    const where = hasFiniteDomain(shape) ? undefined : declared.find((each) => each.name.text === name)?.name;
    const hint = `give each \`int\` and \`string\` in it a domain, as in \`int check 0..3\` or \`string check { "a", "b" }\`, or use a range, or for real amounts a \`quantity\`. ${CALCULATE_OUTSIDE}`;
    if (where) report(unit, 'PL1101', where, `\`${name}\` has no finite domain`, hint);
  }
}

export function chargeForTypes(scope: Scope, where: { span: Span }, declared: readonly Member[]): void {
  const { parts, terms } = measure(recordOf(declared));
  charge(scope, where, parts + terms);
}

export function outline(unit: Unit, decl: MachineDecl): Outline {
  const scope = newScope(unit, { name: decl.name.text, fields: [], actions: [], effects: [] });
  declareFunctions(unit, decl);
  const sized = (where: Ident, declared: readonly Typed[], role: 'field' | 'parameter'): readonly Member[] =>
    withinLimits(unit, where, recordOf(members(scope, declared, role))).fields;
  const fields = distinct(unit, decl.fields, 'the field', ({ name }) => name);
  const actions = distinct(unit, itemsOf(decl, 'action'), 'the action', ({ name }) => name);
  const effects = distinct(unit, itemsOf(decl, 'effect'), 'the effect', ({ name }) => name);
  const signature: Signature = {
    name: decl.name.text,
    fields: sized(decl.name, fields, 'field'),
    actions: actions.map(({ name, params }) => ({ name: name.text, params: sized(name, params, 'parameter') })),
    effects: effects.map((effect) => ({
      name: effect.name.text,
      kind: kindOf(effect),
      isDecision: effect.answer !== null,
      params: sized(effect.name, effect.params, 'parameter'),
    })),
  };
  for (const { params } of [{ params: signature.fields }, ...signature.actions, ...signature.effects]) {
    chargeForTypes(scope, decl, params);
  }
  requireFinite(unit, fields, signature.fields);
  for (const [at, { params }] of actions.entries()) requireFinite(unit, params, signature.actions[at].params);
  return { decl, signature, fields, actions, effects };
}
