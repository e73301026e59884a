import type { Expr, Ident, PolicyDecl, PolicyItem } from '@poly-lang/core';
import { condition } from '../types/expressions.ts';
import { distinct, newScope, reportUnknown, type Scope, type Unit } from '../types/scope.ts';
import type { TypedExpr, TypedMachine } from '../types/tree.ts';
import { newReader } from './inputs.ts';
import type { TypedMonitor, TypedPolicy, TypedRule } from './tree.ts';

function checkStates(
  unit: Unit,
  { name, states, initial, edges, ends }: Extract<PolicyItem, { kind: 'monitor' }>,
): void {
  const known = distinct(unit, states, 'the state', (state) => state).map(({ text }) => text);
  const ofEdges = edges.flatMap((edge): readonly Ident[] =>
    edge.kind === 'from' ? [...(edge.from ?? []), edge.to] : edge.states,
  );
  for (const state of [initial, ...ofEdges, ...ends])
    if (!known.includes(state.text)) reportUnknown(unit, state, `state of \`${name.text}\` called`, known);
}

export function typePolicy(
  unit: Unit,
  machines: readonly TypedMachine[],
  module: string,
  decl: PolicyDecl,
): TypedPolicy {
  const { ofPolicy, inputs, takeReads } = newReader(unit, machines);
  const scope: Scope = { ...newScope(unit, null), setting: 'state', ofPolicy };
  const typed = (expr: Expr): TypedExpr => condition(scope, expr);
  const rules: TypedRule[] = [];
  const monitors: TypedMonitor[] = [];
  const nevers: TypedExpr[] = [];
  for (const item of distinct(unit, decl.items, 'the name', ({ name }) => name)) {
    takeReads();
    if (item.kind === 'rule') {
      rules.push({ item, when: item.when && typed(item.when), require: typed(item.require), reads: takeReads() });
    } else if (item.kind === 'monitor') {
      checkStates(unit, item);
      monitors.push({ item, conditions: item.edges.map(({ when }) => typed(when)), reads: takeReads() });
    } else {
      nevers.push(typed(item.when));
    }
  }
  for (const { param, thousandths } of scope.tally.comparisons) {
    const input = inputs[param];
    if (input.from === 'payload')
      unit.payloadPoints.set(input.field, [...(unit.payloadPoints.get(input.field) ?? []), thousandths]);
  }
  return { name: `${module}.${decl.name.text}`, decl, inputs, rules, monitors, nevers };
}
