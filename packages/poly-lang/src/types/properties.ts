import type { Expr, Ident, PathRule, Property, PropertyDescription } from '@poly-lang/core';
import { effectsOfKind, typeEmits } from './calls.ts';
import { condition } from './expressions.ts';
import { sizeOf } from './intervals.ts';
import { reportMismatch } from './mismatch.ts';
import { overType } from './names.ts';
import { reportQuantity } from './quantities.ts';
import { bind, positionOf, report } from './scope.ts';
import type { MachineScope } from './statements.ts';
import type { ProbeGroup, TypedExpr } from './tree.ts';
import { BOOL, holdsQuantity, sameType, staticRange, type Type } from './type.ts';

export interface TypedProperty {
  readonly description: PropertyDescription;
  readonly stateProbes?: ProbeGroup;
  readonly stepProbes?: ProbeGroup;
  /** The types of the parameter after `per`. */
  readonly watches?: readonly Type[];
}

const TRUE: TypedExpr = { kind: 'constant', type: BOOL, value: true };

const probe = (test: TypedExpr, notesVacuity: boolean): ProbeGroup => ({
  cases: null,
  conditions: [test],
  notesVacuity,
});

export function typeProperty(machineScope: MachineScope, property: Property): TypedProperty {
  const scope = { ...machineScope, setting: 'state' } as const;
  const name = property.name.text;
  switch (property.kind) {
    case 'invariant':
    case 'reachable':
      return {
        description: { name, kind: property.kind },
        stateProbes: probe(condition(scope, property.condition), property.kind === 'invariant'),
      };
    case 'stepProperty':
    case 'rejectProperty': {
      const kind = property.kind === 'stepProperty' ? 'step' : 'reject';
      return {
        description: { name, kind },
        stepProbes: probe(condition({ ...scope, setting: kind }, property.condition), true),
      };
    }
    case 'never': {
      const effect = positionOf(scope.unit, property.effect, 'effect', scope.machine.effects);
      return {
        description: { name, kind: 'never', effect },
        stepProbes: probe(typeEmits(scope, effect < 0 ? [] : [effect], property.values), false),
        stateProbes: probe(property.while ? condition(scope, property.while) : TRUE, false),
      };
    }
    case 'pathProperty':
      return typePathProperty(scope, property);
    case 'liveness':
      return typeLiveness(scope, property);
  }
}

function typeLiveness(scope: MachineScope, property: Extract<Property, { kind: 'liveness' }>): TypedProperty {
  const { forall, from, goal } = property;
  const type = forall && overType(scope.unit, forall.over);
  const over = type ? staticRange(type) : { min: 0, max: 0 };
  const bound = forall && type && bind({ ...scope, copies: sizeOf(over) }, forall.binder, type);
  const inner = bound?.scope ?? scope;
  for (const { instance, action } of property.fair.flat()) {
    const hint = `write just \`${action.text}\`, or move the property into a configuration.`;
    if (instance)
      report(scope.unit, 'PL1001', instance.name, `a machine has no instance \`${instance.name.text}\``, hint);
  }
  const fair = property.fair.map((group) =>
    group.map(({ action, perData }) => ({
      action: positionOf(scope.unit, action, 'action', scope.machine.actions),
      perData,
    })),
  );
  return {
    description: { name: property.name.text, kind: 'liveness', eventually: !from, cases: sizeOf(over), fair },
    stateProbes: {
      cases: bound && { binder: bound.local, over },
      conditions: [from ? condition(inner, from) : TRUE, condition(inner, goal)],
      notesVacuity: false,
    },
  };
}

/** The strings of `callee("a", …)`, when that is all that the expression is. */
function stringsOf(expr: Expr, callee: string, count: number): Ident[] | null {
  if (expr.kind !== 'call' || expr.call.callee.text !== callee || expr.call.args.length !== count) return null;
  const strings = expr.call.args.flatMap(({ name, value }) =>
    !name && value.kind === 'string' ? [{ text: value.value, span: value.span }] : [],
  );
  return strings.length === count ? strings : null;
}

function typePathProperty(scope: MachineScope, property: Extract<Property, { kind: 'pathProperty' }>): TypedProperty {
  const { unit, machine } = scope;
  const kinds: Ident[] = [];

  function rulesOf(expr: Expr): PathRule[] {
    if (expr.kind === 'binary' && expr.operator === '&&') return [...rulesOf(expr.left), ...rulesOf(expr.right)];
    const ordered = stringsOf(expr, 'before', 2);
    if (ordered) {
      kinds.push(...ordered);
      return [{ kind: 'before', earlier: ordered[0].text, later: ordered[1].text }];
    }
    if (expr.kind === 'binary' && (expr.operator === '<=' || expr.operator === '<') && expr.right.kind === 'int') {
      const [counted] = stringsOf(expr.left, 'count', 1) ?? [];
      if (counted) {
        kinds.push(counted);
        return [{ kind: 'count', effectKind: counted.text, limit: expr.right.value - (expr.operator === '<' ? 1 : 0) }];
      }
    }
    const hint =
      'join `count("kind") <= n`, `count("kind") < n` and `before("a", "b")` with `&&`. For one effect or another, and never both, make them one effect with a parameter, or give them one `kind`, and count that.';
    report(unit, 'PL1701', { text: property.name.text, span: expr.span }, 'a path property cannot say this', hint);
    return [];
  }

  const rules = rulesOf(property.condition);
  const { per } = property;
  const watches = kinds
    .flatMap((kind) => effectsOfKind(scope, kind))
    .flatMap((effect) => {
      const { name, params } = machine.effects[effect];
      return (per && params[positionOf(unit, per, `parameter of \`${name}\` called`, params)]?.shape) ?? [];
    });
  const odd = watches.find((type) => !sameType(type, watches[0]));
  if (per && odd) reportMismatch(unit, per, odd, watches[0]);
  if (per && watches.some(holdsQuantity)) reportQuantity(unit, per, 'a property cannot be `per` a quantity');
  return { description: { name: property.name.text, kind: 'path', rules, per: per?.text ?? null }, watches };
}
