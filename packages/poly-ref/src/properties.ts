// Properties: what each declares, and the probes that evaluate it. What a probe's answer means is the checker's job.
import type {
  Expr,
  FairAction,
  FairMember,
  Item,
  PathRule,
  Property,
  PropertyDescription,
  Truth,
} from '@poly-lang/core';
import { binderRange, prepareCondition } from './expressions.ts';
import { constantValue } from './literals.ts';
import { conjuncts, emissionTest, withActionFixedBy } from './observations.ts';
import { UNHANDLED } from './outcomes.ts';
import type { Reference } from './reference.ts';
import { bind, type Judged, type Scope } from './scope.ts';
import { constantTerm, type Evaluate, NO_OFFER } from './terms.ts';
import { positionOf, unexpected } from './values.ts';

type StateProbe = Reference['stateProbes'][number];
type StepProbe = Reference['stepProbes'][number];

export interface PreparedProperty {
  readonly description: PropertyDescription;
  readonly stateProbes?: readonly StateProbe[];
  readonly stepProbes?: readonly StepProbe[];
}

/** The groups that one written group of `under fair` stands for. */
export type FairGroups = (written: readonly FairAction[]) => FairMember[][];

/** Null for an item that is no property. */
export function prepareProperty(item: Item, scope: Scope, fairGroups: FairGroups): PreparedProperty | null {
  switch (item.kind) {
    case 'invariant': {
      const truth = prepareTruth(item.condition, scope);
      return {
        description: { name: item.name.text, kind: 'invariant' },
        stateProbes: [(state) => truth(state, NO_OFFER)],
      };
    }
    case 'reachable':
      return {
        description: { name: item.name.text, kind: 'reachable' },
        stateProbes: [stateProbe(item.condition, scope)],
      };
    case 'stepProperty':
    case 'rejectProperty': {
      const kind = item.kind === 'stepProperty' ? 'step' : 'reject';
      return { description: { name: item.name.text, kind }, stepProbes: [stepProbe(item.condition, kind, scope)] };
    }
    case 'never': {
      const effect = positionOf(scope.effects, item.effect.text);
      const emits = emissionTest(effect, item.values, scope);
      return {
        description: { name: item.name.text, kind: 'never', effect },
        stateProbes: [stateProbe(item.while, scope)],
        stepProbes: [(pre, offer, step) => (emits(pre, offer, step) ? 1 : 0)],
      };
    }
    case 'pathProperty': {
      const rules = conjuncts(item.condition).map((rule) => pathRule(rule, scope));
      return { description: { name: item.name.text, kind: 'path', rules, per: item.per?.text ?? null } };
    }
    case 'liveness':
      return liveness(item, scope, fairGroups);
    default:
      return null;
  }
}

/** Tells a property that holds from one that holds only because the left of its `implies` is false. */
function prepareTruth(condition: Expr, scope: Scope): Evaluate<Truth> {
  if (condition.kind !== 'binary' || condition.operator !== 'implies') {
    const holds = prepareCondition(condition, scope);
    return (state, offer) => (holds(state, offer) ? 1 : 0);
  }
  const applies = prepareCondition(condition.left, scope);
  const follows = prepareCondition(condition.right, withActionFixedBy(condition.left, scope));
  return (state, offer) => {
    if (!applies(state, offer)) return 2;
    return follows(state, offer) ? 1 : 0;
  };
}

/** A missing condition is true. */
function stateProbe(condition: Expr | null, scope: Scope): StateProbe {
  if (condition === null) return () => 1;
  const holds = prepareCondition(condition, scope);
  return (state) => (holds(state, NO_OFFER) ? 1 : 0);
}

function stepProbe(condition: Expr, kind: 'step' | 'reject', scope: Scope): StepProbe {
  const judged: Judged = { step: UNHANDLED, post: [] };
  const truth = prepareTruth(condition, { ...scope, sees: { action: true, post: kind === 'step', judged } });
  return (pre, offer, step, post) => {
    judged.step = step;
    judged.post = post;
    return truth(pre, offer);
  };
}

function pathRule(expr: Expr, scope: Scope): PathRule {
  if (expr.kind === 'call') {
    const [earlier, later] = kindsIn(expr, 'before', scope);
    return { kind: 'before', earlier, later };
  }
  if (expr.kind === 'binary' && (expr.operator === '<' || expr.operator === '<=')) {
    const limit = (constantValue(expr.right, scope, null) as number) - (expr.operator === '<' ? 1 : 0);
    return { kind: 'count', effectKind: kindsIn(expr.left, 'count', scope)[0], limit };
  }
  return unexpected('this form of path property');
}

function kindsIn(expr: Expr, callee: string, scope: Scope): string[] {
  if (expr.kind !== 'call' || expr.call.callee.text !== callee) return unexpected('this form of path property');
  return expr.call.args.map(({ value }) => constantValue(value, scope, null) as string);
}

function liveness(
  { name, forall, from, goal, fair }: Property & { kind: 'liveness' },
  scope: Scope,
  fairGroups: FairGroups,
): PreparedProperty {
  const cases: Scope[] = [];
  if (forall === null) {
    cases.push(scope);
  } else {
    const { shape, first, last } = binderRange(forall.over, scope);
    for (let i = first; i <= last; i++) cases.push(bind(scope, forall.binder.text, constantTerm(shape, i)));
  }
  const groups = fair.flatMap(fairGroups);
  return {
    description: { name: name.text, kind: 'liveness', eventually: from === null, cases: cases.length, fair: groups },
    stateProbes: cases.flatMap((inner) => [stateProbe(from, inner), stateProbe(goal, inner)]),
  };
}
